import subprocess
import sys

import pytest

from ghapp.engine.provisional import confirm_pull, learn_from_pull
from ghapp.engine.recall import recall
from ghapp.engine.remember import remember
from ghapp.engine.why import why
from ghapp.memory.model import Kind, Origin
from tests.stated.statements import (
    AGENT,
    CLIENT,
    DOCS,
    LOADING,
    PERSON,
    SERVER,
    SETTINGS,
    TIMEOUT,
    Files,
    missed,
    start_unlinked,
    value_memory,
)
from tests.support.repos import version_files


@pytest.fixture
def push(repo, workspace):
    """Commits to a pull request's branch, and returns the values that the pull request teaches."""
    start_unlinked(repo, workspace)

    def push(files, number=7):
        repo.git("checkout", "-q", *([] if repo.git("branch", "-l", f"pr{number}") else ["-b"]), f"pr{number}")
        head = repo.commit(files) if files else repo.git("rev-parse", "HEAD")
        repo.switch("main")
        taught = learn_from_pull(workspace.repository, workspace.store, workspace.default_tip(), head, number)
        return [memory for memory in taught if memory.kind is Kind.VALUE]

    return push


def test_a_title_is_not_cut_in_the_middle_of_a_credential(repo, workspace, push):
    push(version_files("v2.2.0"))
    head, title = repo.git("rev-parse", "pr7"), "Rotate " * 15 + "AKIA" + "Q7" * 8
    [memory] = learn_from_pull(workspace.repository, workspace.store, workspace.default_tip(), head, 8, title)
    assert {change.title for change in memory.evidence} == {"", "Rotate " * 15 + "[withheld]"}


def test_an_open_pull_request_teaches_other_branches_for_28_days_after_its_last_push(repo, workspace, push, clock):
    [memory] = push(version_files("v2.2.0"))
    assert (memory.source.origin, memory.source.pull) == (Origin.PULL_REQUEST, 7)
    clock.advance(days=10)
    assert [taught.id for taught in push(version_files("v2.3.0"))] == [memory.id]
    clock.advance(days=27)
    push(None)
    repo.replace("v2.1.4", "v2.1.5", CLIENT)
    assert missed(workspace) == [DOCS, SERVER]
    clock.advance(days=1)
    assert (missed(workspace), why(workspace.store, memory.id).state) == ([], "expired")


def test_a_plain_number_from_an_open_pull_request_is_only_a_hint(repo, workspace, push):
    repo.commit({"a.py": "MAX_UPLOAD_MB = 250\n", "b.py": "MAX_UPLOAD_MB = 250\n"})
    repo.commit()
    workspace.learn(max_changes=1)
    [memory] = push({"a.py": "MAX_UPLOAD_MB = 350\n", "b.py": "MAX_UPLOAD_MB = 350\n"})
    repo.replace("250", "450", "a.py")
    assert [(found.memory.id, found.level) for found in workspace.check().findings] == [(memory.id, "hint")]


def test_a_later_push_withdraws_only_its_own_support(workspace, push):
    [memory] = push(version_files("v2.2.0"))
    assert [taught.id for taught in push(version_files("v3.0.0"), number=8)] == [memory.id]
    assert push(version_files("v2.1.4"), number=8) == []
    assert workspace.store.find(memory.id).source.pull == 7
    push(version_files("v2.1.4"))
    assert workspace.store.count() == 0


@pytest.mark.parametrize("closed_first", [True, False])
def test_a_merge_confirms_it(repo, workspace, push, clock, closed_first):
    [memory] = push(version_files("v2.2.0"))
    repo.git("merge", "-q", "pr7")
    if not closed_first:
        workspace.learn()
    confirm_pull(workspace.store, 7)
    workspace.learn()
    clock.advance(days=400)
    assert workspace.store.find(memory.id) == value_memory(workspace)


def test_a_merge_confirms_it_also_where_history_learns_nothing(repo, workspace, push, clock):
    [memory] = push(version_files("v2.2.0"))
    repo.git("merge", "-q", "pr7")
    repo.commit()
    confirm_pull(workspace.store, 7)
    workspace.learn(max_changes=1)
    clock.advance(days=400)
    repo.replace("v2.2.0", "v2.3.0", CLIENT)
    assert (missed(workspace), workspace.store.find(memory.id).expires) == ([DOCS, SERVER], 0)


def test_the_default_branch_refutes_it_by_changing_one_place_alone(repo, workspace, push):
    [memory] = push(version_files("v2.2.0"))
    repo.commit({DOCS: version_files("v2.1.5")[DOCS]})
    workspace.learn()
    assert (why(workspace.store, memory.id).state, push(None)) == ("retired", [])


def test_it_cannot_overrule_what_history_knows_of_a_line(repo, workspace, push):
    for version in ("v2.2.0", "v2.3.0", "v2.1.4"):
        repo.commit({path: version_files(version)[path] for path in (CLIENT, SERVER)})
    workspace.learn()
    assert push({path: version_files("v3.0.0")[path] for path in (CLIENT, DOCS)}) == []


def test_an_agents_memory_lives_on_valid_use_and_a_persons_for_good(store, clock):
    tree, changed = Files({"settings.py": SETTINGS}), Files({"settings.py": SETTINGS.replace("30", "45")})
    note, kept = remember(store, tree, TIMEOUT, AGENT).memory, remember(store, tree, LOADING, PERSON).memory
    clock.advance(days=27)
    recall(store, tree, "timeout")
    clock.advance(days=27)
    assert recall(store, changed, "timeout")[0].problem
    clock.advance(days=1)
    assert (store.citing(["settings.py"]), store.recent(), store.count()) == ([kept], [kept], 1)
    assert why(store, note.id).state == "expired"
    assert remember(store, tree, TIMEOUT, AGENT).result == "stored"
    assert why(store, note.id).state == "live"


def test_other_processes_share_the_clock(clock):
    clock.set(1234)
    assert subprocess.check_output([sys.executable, "-c", "import ghapp.clock as c; print(c.now())"]) == b"1234\n"
