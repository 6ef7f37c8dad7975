"""What the tests of a memory's life share."""

from ghapp.engine.remember import Statement
from ghapp.memory.model import Kind, Origin, Source
from ghapp.text.document import Document
from tests.support.repos import version_files

AGENT = Source(Origin.AGENT, agent="coder", person="writer")
PERSON = Source(Origin.PERSON, agent="", person="maintainer")

CLIENT, SERVER, DOCS = "src/client/sdk/constants.ts", "server/routes/api.go", "docs/api-reference.md"
VERSION_LINES = [f"{CLIENT}:2", f"{SERVER}:3", f"{DOCS}:3"]
IN_STEP = Statement("API version", "The API version is the same in the client, server and docs.", VERSION_LINES)

SETTINGS = "import os\n\nTIMEOUT_SECONDS = 30\n\n\ndef load_settings(path):\n    return read_file(path)\n"
TIMEOUT = Statement("Timeout", "TIMEOUT_SECONDS is 30, to stay under the proxy's limit.", ["settings.py:3"])
LOADING = Statement("Settings", "Read settings only through load_settings.", ["settings.py:6-7"])


class Files:
    """A tree that needs no repository."""

    object_id = ""

    def __init__(self, files):
        self.files = files

    def document(self, path):
        return Document(self.files[path].splitlines()) if path in self.files else None

    def exists(self, path):
        return path in self.files or bool(self.names_in(path))

    def paths(self):
        return sorted(self.files)

    def names_in(self, folder):
        start = f"{folder.rstrip('/')}/" if folder else ""
        return sorted({path.removeprefix(start).partition("/")[0] for path in self.files if path.startswith(start)})


def start_unlinked(repo, workspace):
    """Three places with one version, which history knows nothing of: it starts after they were written."""
    repo.commit(version_files("v2.1.4"))
    repo.commit()
    workspace.learn(max_changes=1)


def labels(memory):
    return [citation.label for citation in memory.citations]


def value_memory(workspace):
    workspace.learn()
    [memory] = [memory for memory in workspace.store.recent() if memory.kind is Kind.VALUE]
    return memory


def missed(workspace, **options):
    return sorted(finding.missed.path for finding in workspace.check(**options).comments)
