"""Notes reach new files, and stay honest."""

import pytest
from msgspec.structs import replace

from ghapp.engine.recall import recall
from ghapp.engine.remember import Statement
from ghapp.memory.model import Terms
from tests.stated.statements import AGENT, PERSON, labels
from tests.support.reviewing import append
from tests.support.services import NAMES, NEW, SCOPE, services

BILLING, ORDERS = "services/billing/index.js", "services/orders/index.js"
LOGGING = Statement("Logging", "Every service logs with Winston.", [f"{BILLING}:2"])


@pytest.fixture
def project(repo):
    repo.commit(services([*NAMES[1:2], *NAMES[4:]]) | {"README.md": "Hello\n"})
    return repo


def recalled(workspace, path):
    workspace.learn()
    return recall(workspace.store, workspace.checkout(), paths=[path])


def shown(workspace):
    return [seen.memory.fact for seen in workspace.check().touched]


def test_a_note_reaches_new_siblings_of_what_it_cites(project, workspace):
    assert workspace.remember(LOGGING, AGENT).memory.terms.applies_to == SCOPE
    for path, count in {NEW: 1, "services/shipping": 1, "services/shipping/README.md": 0, "tools": 0}.items():
        assert len(recalled(workspace, path)) == count, path
    append(project, ORDERS, "exports.more = 1;\n")
    assert shown(workspace) == []
    project.write({NEW: "ship();\n"})
    assert shown(workspace) == [LOGGING.fact]


def test_a_stated_scope_shows_a_note_for_every_edit_in_it(project, workspace):
    workspace.remember(replace(LOGGING, citations=[], terms=Terms(applies_to="*.js")), PERSON)
    append(project, "README.md", "More\n")
    assert shown(workspace) == []
    append(project, ORDERS, "exports.more = 1;\n")
    assert shown(workspace) == [LOGGING.fact]


@pytest.mark.parametrize("line", ['LOG_FILE_OF_THE_DAY = "<>"', 'handler = open_log_file(folder, "<>", append=True)'])
def test_a_rewritten_line_stays_changed_until_someone_says_it_again(repo, workspace, line):
    def status_after(name):
        repo.commit({"log.py": f"import os\n{line.replace('<>', name)}\nLEVEL = 1\n"})
        return [(one.verified.spots[0].status, bool(one.problem)) for one in recalled(workspace, "log.py")]

    note = Statement("Log names", "Log files are named app-YYYYMMDD.log.", ["log.py:2"])
    status_after("app-20250101.log")
    workspace.remember(note, AGENT)
    assert status_after("app-20250102.log") == [("intact", False)]
    assert status_after("billing.txt") == status_after("billing.csv") == [("changed", True)]
    assert status_after("app-20250103.log") == [("intact", False)]
    status_after("billing.txt")
    workspace.remember(replace(note, fact="The log is called billing.txt."), AGENT)
    assert status_after("billing.txt") == [("intact", False)]


def test_a_paraphrase_is_answered_with_the_memory_that_says_so(project, workspace):
    first = workspace.remember(LOGGING, AGENT).memory
    again = workspace.remember(Statement("Logger", "All services must log through winston.", [f"{ORDERS}:2"]), AGENT)
    assert (again.result, again.memory.id, len(workspace.store.stated())) == ("known", first.id, 1)


@pytest.mark.parametrize("fact", ["Services never log with Winston.", "Create one logger for each process."])
def test_another_claim_is_kept_and_answered_with_the_first(project, workspace, fact):
    first = workspace.remember(LOGGING, AGENT).memory
    other = workspace.remember(Statement("Other", fact, [f"{BILLING}:1-2"]), AGENT)
    assert (other.result, [old.id for old in other.similar]) == ("stored", [first.id])


def test_a_further_citation_keeps_the_first(project, workspace):
    workspace.remember(LOGGING, AGENT)
    again = workspace.remember(replace(LOGGING, citations=[f"{ORDERS}:2"]), AGENT)
    assert (again.result, labels(again.memory), again.similar) == ("refreshed", [f"{BILLING}:2", f"{ORDERS}:2"], ())
