"""An MCP client that tests can call without `await`, and what their stories share."""

import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.support.repos import version_files
from tests.support.running import LOCKSTEP

CLIENT, SERVER, DOCS = version_files("")
FILES = {
    "app/settings.py": 'import os\n\nPROTOCOL_VERSION = "7.14.2"\n',
    "app/log.py": "def log(event, **fields):\n    print(event, fields)\n",
}
# Added apart from the settings and under another name, so that history does not link the two.
DEPLOYMENT = {"deploy/agent.yml": "name: agent\nwire_protocol: 7.14.2\n"}
HISTORY = (version_files("v2.1.3") | FILES, DEPLOYMENT, version_files("v2.1.4"))
LINK = {
    "subject": "Protocol version",
    "fact": "The protocol version must be the same in the settings and the deployment.",
    "citations": ["app/settings.py:3", "deploy/agent.yml:2"],
    "reason": "The handshake fails otherwise.",
}
NOTE = {
    "subject": "Logging",
    "fact": "Log through log() with keyword fields.",
    "citations": ["app/log.py:1"],
    "reason": "Logs are parsed.",
}
TOKEN = "ghp_" + "aB3d" * 9


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.instructions = client.instructions

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def call(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content or result.content[0].text

    def refusal(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error, result
        return result.content[0].text

    def memory(self, command, path=None, **arguments):
        return self.call("memory", command=command, path=path, **arguments)

    def recall(self, **arguments):
        return self.call("recall_memories", **arguments)["memories"]


@contextmanager
def connected(server, **options):
    client = Client(server, client_info=Implementation(name="test-agent", version="1"), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)


def stdio(folder, *arguments, **variables):
    environment = {"LOCKSTEP_DATA_DIR": os.environ["LOCKSTEP_DATA_DIR"], **variables}
    return StdioServerParameters(command=LOCKSTEP, args=["mcp", *arguments], cwd=folder, env=environment)


def route(repo, rest=""):
    return f"/memory/v0/{repo.full_name}{rest}"


def cite(memory):
    return ["--subject", memory["subject"], "--fact", memory["fact"], "--cite", *memory["citations"]]
