import re

import pytest

from ghapp.memory.model import Citation, Feedback, Kind, Origin, Source
from ghapp.memory.verification import Status
from ghapp.render.memory_rows import brief
from ghapp.render.summary import Extras, branch_summary, config_summary, failure_summary, pull_request_summary
from ghapp.review.verdict import Level
from tests.pulls import samples
from tests.pulls.samples import API_VERSION, EXAMPLE, HEAD, LINKS, Page, finding, verdict, verified

PAGE = "https://lockstep.example/repos/acme/widgets"


def memory(number, **fields):
    return samples.memory(
        number, **{"fact": f"The version of p{number} is in `two` files.", "confidence": 0.9} | fields
    )


NOTE = memory(9, kind=Kind.NOTE, fact="Handlers never log tokens.", source=Source(Origin.AGENT, "coder"))


def unfolded(summary):
    return Page(re.sub(r"<details>.*?</details>", "", summary, flags=re.DOTALL)).text


def test_a_repository_without_memories_says_how_to_get_some():
    output = pull_request_summary(verdict(), LINKS)
    assert output.title == "No memories yet"
    assert "<details>" not in output.summary


def test_the_verdict_comes_first_and_only_what_matters_is_unfolded():
    seen = verdict(
        *EXAMPLE,
        finding("maybe.py", memory=memory(1), level=Level.HINT),
        touched=(verified(API_VERSION, Status.CHANGED, Status.MOVED, Status.GONE), verified(NOTE)),
        drifted=(verified(memory(2), values=("1.0", "1.1")),),
        notices=("big.bin is too large to read.",),
    )
    extras = Extras([API_VERSION, memory(3)], 2, learned=[memory(4)], feedback=Feedback(6, 1, 1, 3, 1))

    output = pull_request_summary(seen, LINKS, extras)

    assert output.title == "2 places out of step (only partly checked)"
    assert "missed 2 places" in output.summary.splitlines()[0]
    shown, everything = unfolded(output.summary), Page(output.summary).text
    for words in ("still say v2.1.4", "never log tokens", "not whether the notes are true", "big.bin", "75% (6 of 8"):
        assert words in shown
    assert "Positive feedback: 75% (3 of 4)" in shown
    for words in ("maybe.py", "ts:14 changed", "go:8 moved", "md:37 gone", "json:3 says 1.0", "of p3", "of p4"):
        assert words in everything
        assert words not in shown
    assert "Lockstep has 2 memories" in shown
    assert "confidence" not in everything and "97%" not in everything


def test_a_family_is_one_row_however_many_members_are_touched():
    family = memory(0)
    touched = tuple(verified(memory(number, family=family.id, is_member=True)) for number in (1, 2, 3))
    summary = pull_request_summary(verdict(touched=touched), LINKS, Extras([family], 1)).summary
    assert "against 1 memory" in summary and summary.count("The version of") == 1


@pytest.mark.parametrize(
    ("fact", "shown"),
    [
        ("Keep `a. b` in step. Also `one/long/path`.", "Keep `a. b` in step."),
        ("Keep `a. b` in step with `one long path`.", "Keep `a. b` in step with …"),
        ("x" * 50, "x" * 34 + "…"),
    ],
)
def test_a_long_fact_is_not_cut_inside_its_code(fact, shown):
    assert brief(fact, 35) == shown


def test_an_ignored_finding_is_not_shown_as_a_hint_too():
    hint = finding(level=Level.HINT)
    output = pull_request_summary(verdict(hint), LINKS, Extras(ignored=[hint], still_failing=True))
    assert output.title == "Ignored findings need a maintainer"
    assert output.summary.count("still says") == 1


def test_a_green_summary_folds_the_best_twenty_that_can_comment_and_links_the_page():
    memories = [memory(0, confidence=0.6), *map(memory, range(1, 200))]

    summary = pull_request_summary(verdict(), LINKS, Extras(memories, 5000, page_url=PAGE)).summary

    page = Page(summary)
    assert re.findall(r"of p(\d+) is", page.text) == [str(number) for number in range(1, 21)]
    assert "two" in page.code and PAGE in page.links
    assert "Browse 5,000 memories" in unfolded(summary) and "of p1" not in unfolded(summary)


@pytest.mark.parametrize("fact", ["Short", "語" * 300, "\u202e" * 300], ids=["short", "wide", "escaped"])
def test_a_green_summary_stays_short_whatever_the_change_touches(fact):
    memories = [memory(number, fact=fact) for number in range(400)]
    hints = [finding(f"f{number}", memory=each, level=Level.HINT) for number, each in enumerate(memories[:50])]
    touched = (*map(verified, memories[:100]), *[verified(NOTE)] * 50)
    seen = verdict(*hints[1:], touched=touched, drifted=touched[:50], remarks=("x" * 500,) * 20)

    summary = pull_request_summary(seen, LINKS, Extras(memories, 5000, memories[100:200], hints[:1])).summary

    assert len(summary) < 8000
    assert summary.count("<details>") == summary.count("</details>")
    assert "49 hints" in summary and "100 memories that this pull request touches" in summary
    assert "Checked at" in unfolded(summary)


def test_no_section_crowds_out_the_others():
    memories = [memory(number) for number in range(2000)]
    findings = [finding(f"f{number}", memory=each) for number, each in enumerate(memories)]
    seen = verdict(*findings, touched=(*map(verified, memories), verified(NOTE)), notices=("x" * 500,) * 500)

    summary = pull_request_summary(seen, LINKS, Extras([memory(-1)], 9000, learned=memories)).summary

    assert len(summary.encode()) <= 65_535
    for words in ("f0:11", "never log tokens", "2,000 memories that", "2,000 memories learned", "of p-1"):
        assert words in Page(summary).text


def test_older_drift_lists_the_odd_place_out_first():
    summary = pull_request_summary(verdict(drifted=(verified(API_VERSION, values=("v3", "v3", "v2")),)), LINKS).summary
    assert re.search(r"api-reference.md:37 says v2.*constants.ts:14 says v3", Page(summary).text)


def test_the_default_branch_lists_old_drift_and_then_the_best_memories():
    memories = [memory(2), NOTE, memory(1)]
    dead = finding("README.md", 7, message="README.md:7 names `old.sh`, which is gone.")

    output = branch_summary("main", HEAD, [dead], LINKS, Extras(memories, 3))

    assert output.title == "1 place out of step"
    assert branch_summary("main", HEAD, [], LINKS, Extras(total=1)).title == "Nothing found"
    order = r"names old.sh, which.*p2 .*log tokens.*p1 "
    assert re.search(order, unfolded(output.summary), re.DOTALL)


def test_many_places_are_listed_by_file_with_the_edited_ones_first():
    wide = memory(1, citations=tuple(Citation(f"f{line // 10}.py", line) for line in range(1, 100)))
    edited = verified(wide, *[Status.INTACT] * 98, Status.CHANGED)

    listed = Page(pull_request_summary(verdict(), LINKS, Extras([wide], 1)).summary).text
    touched = Page(pull_request_summary(verdict(touched=(edited,)), LINKS).summary).text

    assert "f0.py:1, 2, 3, 4, …" in listed
    assert "and 8 more files" in listed
    assert "f9.py:99 changed" in touched


def test_failures_quote_their_cause_as_text():
    cause = "line 3: unknown key ```\n</details> @octocat"
    for output in (failure_summary(cause), config_summary(cause, LINKS, HEAD)):
        page = Page(output.summary)
        assert cause + "\n" in page.code
        assert not page.references
