"""Only what a formatter does is formatting."""

import pytest

from ghapp.engine.remember import Statement
from ghapp.engine.workspace import Workspace
from ghapp.memory.model import Origin, Source
from tests.support.reviewing import missed_files

EDITS = [
    ('SEP = ","', 'SEP = ";"'),
    ('PREFIX = "Bearer "', 'PREFIX = "Bearer"'),
    ("SIZES = [1, 23]", "SIZES = [12, 3]"),
    ('ROLES = ["admin", "user"]', 'ROLES = ["admin" "user"]'),
    ('ONLY = ("a",)', 'ONLY = ("a")'),
    ("if ready:\n    start()\n    report()", "if ready:\n    start()\nreport()"),
]
FORMATTING = [
    ("NAME='it';", 'NAME = "it"'),
    ("send(first, second)", "send(\n    first,\n    second,\n)"),
    ("SIZES = [1,2,]", "SIZES = [1, 2]"),
    ("if ready:\n  start(a,\n        b)\n  report()", "if ready:\n\tstart(a, b)\n\n\treport()"),
    ("# It's the user's own \"short\n# name\"", "#It's the user's own  \"short\n# name\""),
]
CASES = [(*edit, ["notes.md"]) for edit in EDITS] + [(*edit, []) for edit in FORMATTING]


@pytest.mark.parametrize(("before", "after", "missed"), CASES)
def test_inside_a_marked_block(repo, before, after, missed):
    repo.commit({"app.py": f"# LINT.IfChange\n{before}\n# LINT.ThenChange(notes.md)\n", "notes.md": "Notes\n"})
    repo.replace(before, after, "app.py")
    assert missed_files(repo) == missed


@pytest.mark.parametrize(("before", "after", "missed"), CASES)
def test_on_lines_that_a_person_linked(repo, before, after, missed):
    repo.commit({"app.py": f"import os\n{before}\nfinish()\n", "notes.md": "Notes\n"})
    cited = [f"app.py:1-{before.count(chr(10)) + 3}", "notes.md"]
    with Workspace(repo.path) as workspace:
        workspace.remember(Statement("", "The notes describe this.", cited), Source(Origin.PERSON, "", "maintainer"))
    repo.replace(before, after, "app.py")
    assert missed_files(repo) == missed


@pytest.mark.parametrize(
    ("after", "missed"),
    [("ports:\n    - 80\ntls: on", []), ("ports:\n- 80\n  tls: on", ["notes.md"])],
    ids=["list indented", "key moved in"],
)
def test_indentation_in_yaml(repo, after, missed):
    before = "ports:\n- 80\ntls: on"
    repo.commit({"app.yml": f"# LINT.IfChange\n{before}\n# LINT.ThenChange(notes.md)\n", "notes.md": "Notes\n"})
    repo.replace(before, after, "app.yml")
    assert missed_files(repo) == missed
