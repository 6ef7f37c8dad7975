"""The SDK's own client, over stdio, with the real command and the running service."""

import os
from concurrent.futures import ThreadPoolExecutor

from tests.agents.mcp_client import CLIENT, HISTORY, LINK, NOTE, SERVER, connected, route, stdio
from tests.fake_github import replace
from tests.support.repos import version_files


def test_agents_and_review_share_one_memory(service, clone_of, tmp_path):
    hosted = service.repo(*HISTORY[:-1])
    release = hosted.open_pull(version_files("v2.1.4"))
    service.settle()
    first, second = clone_of(hosted), clone_of(hosted)

    def agent_in(clone, user, **options):
        variables = {"GH_TOKEN": service.github.user_token(user), "LOCKSTEP_DATA_DIR": str(tmp_path / user)}
        return connected(stdio(clone.path, "--server", service.url, **variables), **options)

    with agent_in(first, "writer") as writer, agent_in(second, "reader", mode="legacy") as reader:
        release.merge("squash")
        service.settle()
        # These clones lack the merge, so only the server can know this.
        [learned] = writer.recall(paths=[CLIENT])
        assert learned["source"]["agent"] == "review"
        assert learned["cited_lines"][f"{SERVER}:3"] == ['const APIVersion = "v2.1.3"']

        link = writer.call("store_memory", **LINK)
        assert (link["result"], link["kind"]) == ("stored", "value")
        incomplete = hosted.open_pull({"app/settings.py": replace("7.14.2", "7.15.0")})
        service.settle()
        [comment] = incomplete.review_comments
        assert comment.path == "app/settings.py" and "+wire_protocol: 7.15.0" in comment.body
        assert link["id"][:8] in comment.body

        assert reader.recall(paths=["app/log.py"]) == []
        writer.call("store_memory", **NOTE)
        [convention] = reader.recall(paths=["app/log.py"])
        assert (convention["fact"], convention["contradicted"]) == (NOTE["fact"], False)
        assert convention["source"] == {"agent": "test-agent", "origin": "agent", "person": "writer"}
        assert "write access" in reader.refusal("store_memory", **NOTE)
    assert len(service.api("GET", route(hosted, "/recent"), "reader").json()) == 3


def test_two_agents_write_at_once_and_lose_nothing(project):
    before = sorted(os.walk(project.path))
    with connected(stdio(project.path)) as one, connected(stdio(project.path)) as two:
        one.memory("create", "/memories/repo/log.md", file_text="")

        def write(agent, name):
            for letter in "abcde":
                agent.memory("insert", "/memories/repo/log.md", insert_line=0, insert_text=name + letter)
                agent.call("store_memory", subject=name + letter, fact=f"Mind {name}{letter}.", citations="app/log.py")

        with ThreadPoolExecutor() as pool:
            list(pool.map(write, (one, two), ("one", "two")))
        expected = {name + letter for name in ("one", "two") for letter in "abcde"}
        assert set(two.memory("view", "/memories/repo/log.md").split()[1::2]) == expected
        assert {memory["subject"] for memory in one.recall(paths=["app/log.py"], limit=50)} == expected
    assert sorted(os.walk(project.path)) == before
