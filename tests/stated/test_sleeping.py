"""A stated memory outlasts a moment in which the default branch lacks its lines."""

import pytest

from ghapp.engine.remember import Statement
from ghapp.engine.why import why
from ghapp.engine.workspace import Workspace
from ghapp.exchange.lines import read_lines, write_lines
from ghapp.store.archive import dump, restore
from tests.stated.statements import AGENT, CLIENT, DOCS, IN_STEP, PERSON, SERVER, SETTINGS, TIMEOUT, labels, missed
from tests.support.repos import Repo, version_files


@pytest.fixture
def landed(repo):
    repo.commit({"README": "A project.\n"})
    return repo.commit({"settings.py": SETTINGS, **version_files("v2.1.4")})


def state_of(workspace, memory):
    workspace.learn()
    return why(workspace.store, memory.id).state


def revert_and_land_again(repo, landed):
    repo.git("revert", "--no-edit", "HEAD")
    yield
    repo.git("revert", "--no-edit", "HEAD")


def force_push_and_undo(repo, landed):
    repo.git("reset", "-q", "--hard", "HEAD~")
    yield
    repo.git("reset", "-q", "--hard", landed)


def switch_the_default_and_back(repo, landed):
    repo.git("branch", "-m", "main", "former")
    repo.git("checkout", "-q", "--orphan", "main")
    repo.git("rm", "-qrf", ".")
    repo.commit({"other": "Something else.\n"})
    yield
    repo.git("reset", "-q", "--hard", "former")


def grow_too_large_and_shrink(repo, landed):
    files = {path: repo.read(path) for path in ("settings.py", CLIENT, SERVER)}
    repo.commit({path: text + "# filler\n" * 250_000 for path, text in files.items()})
    yield
    repo.commit(files)


@pytest.mark.parametrize(
    "story", [revert_and_land_again, force_push_and_undo, switch_the_default_and_back, grow_too_large_and_shrink]
)
def test_it_sleeps_and_wakes_with_its_lines(repo, landed, workspace, story):
    memories = [workspace.remember(statement, PERSON).memory for statement in (TIMEOUT, IN_STEP)]
    for _ in story(repo, landed):
        assert [state_of(workspace, memory) for memory in memories] == ["sleeping"] * 2
        assert {memory.id for memory in workspace.store.sleeping()} == {memory.id for memory in memories}
        assert workspace.store.stated() == []
    for memory in memories:
        assert state_of(workspace, memory) == "live"
        now = why(workspace.store, memory.id)
        assert (labels(now.memory), now.memory.fact) == (labels(memory), memory.fact)
        assert [revision.event for revision in now.revisions[:2]] == ["woke", "slept"]
    assert workspace.store.sleeping() == []
    repo.replace("v2.1.4", "v2.2.0", CLIENT)
    assert missed(workspace) == [DOCS, SERVER]


def test_one_place_of_three_comes_back(repo, landed, workspace):
    memory = workspace.remember(IN_STEP, PERSON).memory
    repo.commit({DOCS: None})
    workspace.learn()
    assert labels(workspace.store.find(memory.id)) == labels(memory)[:2]
    repo.git("revert", "--no-edit", "HEAD")
    workspace.learn()
    now = why(workspace.store, memory.id)
    assert (labels(now.memory), now.absent) == (labels(memory), ())


def test_a_lookalike_does_not_wake_it(repo, workspace):
    first, second = "def a():\n    retry(times=3)\n", "def b():\n    retry(times=3)\n"
    repo.commit({"jobs.py": first + second})
    memory = workspace.remember(Statement("", "Only b may retry.", ["jobs.py:4"]), PERSON).memory
    states = []
    for text in (first, f"import os\n{first}", f"import os\n{first}{second}"):
        repo.commit({"jobs.py": text})
        states.append(state_of(workspace, memory))
    assert (states, labels(workspace.store.find(memory.id))) == (["sleeping", "sleeping", "live"], ["jobs.py:5"])


def test_asleep_it_expires_is_forgotten_or_is_said_again(repo, landed, workspace, clock):
    agents = workspace.remember(Statement("", "Imports come first.", ["settings.py:1"]), AGENT).memory
    unwanted = workspace.remember(Statement("", "Load once.", ["settings.py:6"]), PERSON).memory
    repeated = workspace.remember(TIMEOUT, PERSON).memory
    repo.commit({"settings.py": None})
    assert state_of(workspace, agents) == "sleeping"
    workspace.forget(unwanted.id, "maintainer")
    repo.commit({"limits.py": "TIMEOUT_SECONDS = 30\n"})
    assert workspace.remember(Statement("", TIMEOUT.fact, ["limits.py:1"]), PERSON).memory.id == repeated.id
    clock.advance(days=29)
    repo.commit({"settings.py": SETTINGS})
    assert [state_of(workspace, memory) for memory in (agents, unwanted, repeated)] == ["expired", "forgotten", "live"]
    assert (workspace.store.sleeping(), len(workspace.store.stated())) == ([], 1)


def test_it_wakes_in_the_store_that_it_was_exported_to(repo, landed, workspace, tmp_path):
    memory = workspace.remember(TIMEOUT, PERSON).memory
    repo.commit({"settings.py": None})
    workspace.learn()
    exported = b"".join(write_lines(dump(workspace.store)))
    assert b'"sleeping":true' in exported
    other = Repo(tmp_path / "other")
    other.commit({"settings.py": SETTINGS})
    with Workspace(other.path) as elsewhere:
        restore(elsewhere.store, read_lines(exported, anchor=None))
        assert state_of(elsewhere, memory) == "live"
