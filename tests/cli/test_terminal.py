"""What a verdict looks like."""

import re
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghapp.memory.model import ChangeRef, Kind, Memory, Record
from ghapp.render.actions import workflow_commands
from ghapp.render.printable import printable
from ghapp.render.style import Style
from ghapp.render.terminal import Terminal
from ghapp.review.candidate import Location, Problem
from ghapp.review.verdict import Finding, Level, Verdict
from ghapp.text.diff import Edit
from ghapp.text.document import Document

MEMORY = Memory(
    "7f3a9c00aa",
    Kind.VALUE,
    "API version",
    "It is stated twice.",
    (),
    evidence=(ChangeRef("c" * 40, 1_700_000_000, 412, "Release (#412)"),),
    record=Record(held=3, broken=1),
)
FILES = {"a.ts": ['const V = "v2.2"'], "b.go": ["package b", '\tV = "v2.1"']}


class Files(dict):
    def document(self, path):
        return Document(self[path]) if path in self else None


def finding(problem=Problem.STALE_VALUE, **fields):
    usual = {"changed": Location("a.ts", 1), "missed": Location("b.go", 2), "message": "Said.", "level": Level.COMMENT}
    return Finding(memory=MEMORY, problem=problem, confidence=0.9, key="key", **usual | fields)


def shown(*findings, files=FILES, colour=False, **fields):
    return "\n".join(Terminal(Files(files), Style(colour)).report(Verdict("b", "h", "b", findings, **fields))) + "\n"


def test_a_stale_value():
    stale = finding(old="v2.1", new="v2.2", edit=Edit(2, ('\tV = "v2.1"',), ('\tV = "v2.2"',)))
    assert shown(stale, finding(level=Level.HINT), remarks=("The rule is valid.",)) == dedent("""\
        error[value]: 1 other place still says `v2.1`
          --> a.ts:1:12
         1 | const V = "v2.2"
           |            ---- changed from `v2.1`
          --> b.go:2:7
         2 |     V = "v2.1"
           |          ^^^^ should be `v2.2`
           = fix:
         2 -     V = "v2.1"
         2 +     V = "v2.2"
           |
           = evidence: changed together in #412 on 2023-11-14: Release
           = record: kept in step 3 of 4 times
           = help: see `lockstep why 7f3a9c00`; wrong for good? `lockstep forget 7f3a9c00`

        hint: Said. [7f3a9c00]
        note: The rule is valid.

        1 missed place (1 hint). `lockstep check --fix` puts 1 right.
        """)


EXAMPLES = {
    Problem.STALE_VALUE: ({"old": "v2.1", "new": "v2.2", "generated": True}, "help: this file is generated"),
    Problem.DIVERGED: ({"old": "v2.0", "new": "v2.2", "found": "v2.1"}, "^^^^ became `v2.1`, not `v2.2`"),
    Problem.MISSING_EDIT: ({"edit": Edit(2, (), ("one", "two"))}, " 2 + one\n 3 + two\n"),
    Problem.UNTOUCHED: ({"precedent": ("- Fixed it",)}, "a neighbour shows the form\n  | - Fixed it\n"),
    Problem.MISSING_NAME: ({"new": "V"}, "`V` is missing from 1 other place"),
    Problem.STALE_NAME: ({"old": "V", "new": "W"}, "|     ^ renamed to `W`"),
    Problem.MISSING_FILE: ({"missed": Location("changes/", 1)}, "--> changes/\n  | no file was added"),
    Problem.DEAD_LINK: (
        {"message": "b.go:2 links to a section that is gone."},
        "problem: links to a section",
    ),
    Problem.BROKEN_CONVENTION: ({}, "1 place departs from a convention"),
    Problem.UNKNOWN_TARGET: ({"message": "b.go:2: No such file."}, "here\n  = problem: No such file."),
}


@pytest.mark.parametrize("problem", Problem)
def test_every_problem_is_explained(problem):
    fields, wanted = EXAMPLES[problem]
    assert wanted in shown(finding(problem, **fields))


def test_carets_stand_under_the_value_that_the_fix_rewrites():
    line = "日本 1.0 or 1.0"
    text = shown(finding(old="1.0", new="2.0", edit=Edit(1, (line,), ("日本 1.0 or 2.0",))), files={"b.go": ["", line]})
    assert "|             ^^^ should be" in text


def test_a_long_line_is_cut_around_the_value():
    lines = shown(finding(old="v2.1", new="v2.2"), files={"b.go": ["", "x" * 5000 + "v2.1" + "y" * 5000]}).split("\n")
    source, carets = next(pair for pair in zip(lines, lines[1:], strict=False) if "^" in pair[1])  # noqa: RUF007
    assert source.index("v2.1") == carets.index("^^^^")
    assert max(map(len, lines)) < 200


def test_printable():
    assert printable("a\x1b[2J\r\n\x9b\u202e\U0010fee9é") == r"a\x1b[2J\r\n\x9b\u202e\xe9é"


@given(st.sampled_from(Problem), st.text("a\x1b\x07\x9b\r\n\u202e%:,{}", min_size=1), st.booleans())
def test_repository_text_stays_text(problem, text, colour):
    place = Location(text, 1)
    fields = {"old": text, "new": text, "message": text, "changed": place, "missed": place, "precedent": (text,)}
    findings = (finding(problem, **fields), finding(problem, edit=Edit(1, (text,), (text,)), **fields))
    output = re.sub(r"\x1b\[[\d;]+m", "", shown(*findings, files={text: [text]}, colour=colour, notices=(text,)))
    assert all(line.isprintable() for line in output.split("\n"))
    for command in workflow_commands(Verdict("b", "h", "b", findings)):
        assert command.isprintable()
        assert re.match("::error file=[^:,]+,line=1,title=[^:,]+::", command)


def test_workflow_commands_are_escaped():
    odd = finding(missed=Location("a,b:c%.go", 2), message="100%", edit=Edit(2, ("x",), ("y",)), level=Level.HINT)
    assert list(workflow_commands(Verdict("b", "h", "b", (odd,)))) == [
        "::notice file=a%2Cb%3Ac%25.go,line=2,title=Lockstep%3A API version::100%25%0A-x%0A+y"
    ]
