"""What a maintainer does with a clone: edit it, then ask what is missing."""

import pytest

from ghapp.engine.workspace import Workspace
from ghapp.review import scorer
from ghapp.review.candidate import Check

CLIENT, SERVER, DOCS = "src/client/sdk/constants.ts", "server/routes/api.go", "docs/api-reference.md"


def review(repo):
    """The verdict on the working tree against the default branch."""
    with Workspace(repo.path) as workspace:
        return workspace.check()


def place(location):
    return f"{location.path}:{location.line}"


def fixes(repo):
    """The places that get a comment, each with its line as it should read."""
    comments = review(repo).comments
    found = {place(finding.missed): finding.expected for finding in comments}
    assert len(found) == len(comments), "one place was reported twice"
    return found


def missed_files(repo):
    return sorted(finding.missed.path for finding in review(repo).comments)


def only_comment(repo):
    verdict = review(repo)
    assert len(verdict.comments) == 1, [(f.level.value, f.confidence, f.message) for f in verdict.findings]
    return verdict.comments[0]


def memories(repo, kind):
    with Workspace(repo.path) as workspace:
        workspace.learn()
        return [memory for memory in workspace.store.recent() if memory.kind == kind]


def cited(memory):
    return sorted(citation.label for citation in memory.citations)


def filled(templates, value):
    return {path: text.replace("<>", value) for path, text in templates.items()}


def teach(repo, templates, *values):
    """One commit for each value, which stands wherever a file says `<>`."""
    for value in values:
        repo.commit(filled(templates, value), f"Use {value}")


def prepend(repo, path, text):
    repo.write({path: text + repo.read(path)})


def insert_above(repo, path, anchor, text):
    assert repo.read(path).count(anchor) == 1
    repo.replace(anchor, text + anchor, path)


def append(repo, path, text):
    repo.write({path: repo.read(path) + text})


def move(repo, old, new):
    repo.write({new: repo.read(old), old: None})


def applied(repo, finding):
    """The missed file with the finding's fix made."""
    lines, edit = repo.read(finding.missed.path).split("\n"), finding.edit
    span = slice(edit.line - 1, edit.line - 1 + len(edit.removed))
    assert tuple(lines[span]) == edit.removed
    lines[span] = edit.added
    return "\n".join(lines)


@pytest.fixture
def believing(monkeypatch):
    """The scorer believes every candidate, so that a test sees what the checks and the gate do by themselves."""
    monkeypatch.setattr(scorer, "_FITTED", scorer._Fitted({check: {"bias": 2} for check in Check}, set()))


@pytest.fixture
def commenting_on_copies(monkeypatch):
    """As at a high sensitivity, but without lowering the bar."""
    monkeypatch.setattr(scorer, "_FITTED", scorer._Fitted(scorer._FITTED.weights, set()))
