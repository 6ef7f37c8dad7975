import re
import unicodedata
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ghapp.memory.model import Citation, Kind, Origin, Source
from ghapp.render.comments import fixed_body, inline_comment, review_body
from ghapp.render.markdown import code, fence, message, row, table_head, text, visible
from ghapp.render.stamps import read_stamps
from ghapp.render.summary import Extras, pull_request_summary
from ghapp.review.candidate import Location, Problem
from ghapp.text.diff import Edit
from tests.pulls.samples import HEAD, LINKS, URL, Page, finding, memory, verdict, verified

PIECES = [
    *"\\`*_[]()<>&~#!|$@:/-+=.\n\r\t \0\x1b\u202e\u2066\u200b\u00a0\u2028a1é",
    *("```", "~~~", "    ", "1. ", "---", "\n\n", "<!--", "-->", "</details>", "<img src=x>", "&#64;", "&amp;"),
    *("@octocat", "@acme/team", "#12", "GH-12", "deadbeef", ":tada:", "www.example.com", "https://example.com"),
    *("[x](y)", "[^1]", "[!NOTE]", "\n/lockstep forget 7f3a9c", "/lgtm", "\\|", "a@example.com"),
    "\n<!-- lockstep:v1 memory=ff places=ff state=open -->\n",
]
awkward = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=8).map("".join)
SLASH_COMMAND = re.compile(r"^\s*/[a-z]", re.MULTILINE | re.IGNORECASE)


@settings(max_examples=400)
@given(awkward)
def test_prose_reads_as_it_was_written(value):
    page = Page(text(value))
    assert page.text.strip() == visible(" ".join(value.split()))
    assert set(page.tags) <= {"p", "code"}
    assert not page.references
    assert not SLASH_COMMAND.search(text(value))


@given(awkward, awkward)
def test_a_message_sets_its_commands_as_code_and_nothing_else(before, after):
    page = Page(message(f"{before} `{after}`. {after}"))
    assert set(page.tags) <= {"p", "code"}
    assert not page.references
    assert Page(message("Run `git fetch`, then `lockstep check`.")).code == ["git fetch", "lockstep check"]


@given(awkward.filter(str.strip))
def test_a_code_span_holds_exactly_its_value(value):
    page = Page(f"before {code(value)} after")
    assert (page.tags, page.code) == (["p", "code"], [visible(value)])


@given(st.lists(awkward, min_size=1, max_size=4).filter(any))
def test_no_line_closes_a_fence(lines):
    page = Page(fence(lines, "diff") + "\n\nafter")
    assert page.tags == ["pre", "code", "p"]
    assert page.code == ["".join(f"{visible(line)}\n" for line in lines)]


@given(awkward, awkward.filter(str.strip))
def test_nothing_leaves_its_table_cell(prose, value):
    page = Page(table_head("a", "b", "c") + "\n" + row(text(prose), code(value), "end"))
    assert page.text.strip("\n").split("\n")[-3:] == [visible(" ".join(prose.split())), visible(value), "end"]


@given(awkward.filter(str.strip))
def test_a_permalink_leads_to_its_path(path):
    page = Page(LINKS.place(HEAD, path + "x", 7))
    assert page.code == [visible(path) + "x:7"]
    [link] = page.links
    assert unquote(link.removesuffix("#L7")) == f"{URL}/blob/{HEAD}/{path}x".encode(errors="replace").decode()


@pytest.mark.parametrize("char", ["\u202e", "\u2066", "\u200b", "\x1b", "\0", "\U000e0041", "\udc80"])
def test_hidden_characters_are_spelled_out(char):
    for written in (text(f"a{char}b"), code(f"a{char}b"), fence([f"a{char}b"])):
        assert Page(written).text.strip() == f"a<U+{ord(char):04X}>b"


def test_other_scripts_and_emoji_are_left_alone():
    words = "می\u200cشود 版本 👩\u200d💻"
    assert text(words) == words


@settings(max_examples=60)
@given(awkward, st.sampled_from(Problem), st.sampled_from(Origin), st.booleans())
def test_whole_comments_and_summaries_keep_foreign_text_inert(value, problem, origin, has_edit):
    cited = (Citation(value + "x", 1, value=value),)
    linked = memory(1, subject=value, fact=value, citations=cited, source=Source(origin, value, value))
    note = memory(2, kind=Kind.NOTE, subject=value, fact=value, citations=cited, source=linked.source)
    words = {"old": value, "new": value, "found": value, "message": value, "precedent": (value,)}
    edit = Edit(1, (value,), (value,)) if has_edit else None
    found = finding(value + "x", memory=linked, problem=problem, changed=Location(value + "y", 1), edit=edit, **words)
    comment = inline_comment([found], LINKS, HEAD, lambda *lines: True).body
    seen = verdict(found, touched=(verified(note),), drifted=(verified(linked),), notices=(value,))
    summary = pull_request_summary(
        seen, LINKS, Extras([memory(3, fact=value, confidence=1)], 3, [note], [found])
    ).summary
    bodies = [comment, fixed_body(comment, LINKS, HEAD), review_body(LINKS, HEAD, 0, [[found]])]

    for written in (*bodies, summary):
        page = Page(written)
        assert not page.references
        assert all(link.startswith(URL) for link in page.links)
        assert not {"img", "em", "s", "h1", "h2", "ol"} & set(page.tags)
        assert not SLASH_COMMAND.search(written)
        assert not [c for c in written if unicodedata.category(c) in ("Cc", "Cf") and c not in "\n\t\u200c\u200d"]
    assert [[stamp.memory for stamp in read_stamps(body)] for body in bodies] == [[linked.id]] * 3
