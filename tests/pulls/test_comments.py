import pytest
from msgspec.structs import replace

from ghapp.memory.model import ChangeRef, Kind, Origin, Record, Source
from ghapp.render.annotations import annotations
from ghapp.render.comments import comment_body, fixed_body, ignored_body, inline_comment, review_body
from ghapp.render.stamps import Stamp, State, read_stamps, split_stamps
from ghapp.review.candidate import Location, Problem
from ghapp.review.verdict import Level
from ghapp.text.diff import Edit
from tests.pulls.samples import API_VERSION, EXAMPLE, HEAD, LINKS, URL, Page, finding, memory


def diff_of(*paths):
    return lambda path, first, last: path in paths


CHANGED_ONLY = diff_of("src/client/sdk/constants.ts")
EVERYTHING = diff_of("src/client/sdk/constants.ts", "server/routes/api.go")


def said(*findings):
    return Page(inline_comment(findings, LINKS, HEAD, CHANGED_ONLY).body).text


def test_the_comment_for_a_missed_version():
    comment = inline_comment(EXAMPLE, LINKS, HEAD, CHANGED_ONLY)

    assert (comment.path, comment.line, comment.start_line) == ("src/client/sdk/constants.ts", 14, None)
    assert split_stamps(comment.body)[1].splitlines() == [
        f"**2 other places still say `v2.1.4`.** They changed together with this line in [#412]({URL}/pull/412).",
        "",
        f"[`server/routes/api.go:11`]({URL}/blob/{HEAD}/server/routes/api.go#L11)",
        "",
        "```diff",
        '-const APIVersion = "v2.1.4"',
        '+const APIVersion = "v2.2.0"',
        "```",
        "",
        f"[`docs/api-reference.md:37`]({URL}/blob/{HEAD}/docs/api-reference.md?plain=1#L37)",
        "",
        "```diff",
        "-The current API version is `v2.1.4`.",
        "+The current API version is `v2.2.0`.",
        "```",
        "",
        "<sub>Intended? Reply `/lockstep ignore`. Wrong for good? `/lockstep forget 7f3a9c21`.</sub>",
    ]


def test_a_missed_line_inside_the_diff_takes_the_comment_and_gets_a_suggestion():
    comment = inline_comment(EXAMPLE, LINKS, HEAD, EVERYTHING)

    assert (comment.path, comment.line) == ("server/routes/api.go", 11)
    assert '```suggestion\nconst APIVersion = "v2.2.0"\n```' in comment.body
    assert "together with src/client/sdk/constants.ts:14" in Page(comment.body).text
    assert "+The current API version is `v2.2.0`." in comment.body


def test_a_suggestion_spans_all_the_lines_that_it_replaces():
    comment = inline_comment([finding(edit=Edit(11, ("a", "b", "c"), ("```",)))], LINKS, HEAD, EVERYTHING)
    assert (comment.start_line, comment.line) == (11, 13)
    assert Page(comment.body).code.count("```\n") == 1


@pytest.mark.parametrize(
    "edit", [Edit(11, (), ("new",)), Edit(11, ("a",), ("b\u202e",)), Edit(11, ("a",), ("/lgtm",)), None]
)
def test_what_cannot_be_committed_as_written_is_not_suggested(edit):
    comment = inline_comment([finding(edit=edit)], LINKS, HEAD, EVERYTHING)
    assert comment.path == "src/client/sdk/constants.ts"
    assert "suggestion" not in comment.body


def test_without_a_line_in_the_diff_the_finding_goes_into_the_review_body():
    assert inline_comment(EXAMPLE, LINKS, HEAD, diff_of()) is None

    body = review_body(LINKS, HEAD, 1, [EXAMPLE], held_back=2)

    assert read_stamps(body) == [Stamp.of(EXAMPLE)]
    assert "4 changes" in body
    assert "together with src/client/sdk/constants.ts:14" in Page(body).text
    assert "/lockstep ignore 7f3a9c21" in body


WORDING = {
    Problem.STALE_VALUE: "1 other place still says v2.1.4.",
    Problem.DIVERGED: "server/routes/api.go:11 says v3.",
    Problem.MISSING_EDIT: "1 copy of this code lacks this edit.",
    Problem.UNTOUCHED: "1 linked place did not change.",
    Problem.MISSING_NAME: "v2.2.0 is missing from 1 other place.",
    Problem.STALE_NAME: "1 other place still uses the old name v2.1.4.",
    Problem.MISSING_FILE: "server/routes/api.go was not added.",
    Problem.UNKNOWN_TARGET: "A marker cannot be followed.",
    Problem.BROKEN_CONVENTION: "1 place departs from a convention.",
    Problem.DEAD_LINK: "1 link leads nowhere.",
}


@pytest.mark.parametrize("problem", Problem)
def test_every_problem_has_its_words(problem):
    assert WORDING[problem] in said(finding(problem=problem, found="v3"))


def test_different_problems_of_one_memory_are_told_apart():
    words = said(finding(), finding("b.py", 2, problem=Problem.DIVERGED, found="v3"))
    assert "2 other places are out of step." in words
    assert "api.go:11 still says v2.1.4." in words
    assert "b.py:2 says v3." in words


def test_a_generated_file_is_to_be_regenerated_and_a_neighbour_shows_the_form():
    generated = said(finding(problem=Problem.UNTOUCHED, edit=None, generated=True, precedent=("checksum",)))
    assert "1 generated file was not regenerated." in generated
    assert "checksum" not in generated
    assert "A neighbour shows the form:\n| retries |" in said(finding(edit=None, precedent=("| retries |",)))


def test_a_copy_is_shown_the_edit_that_it_lacks():
    copy = finding(problem=Problem.MISSING_EDIT, precedent=("close()",))
    assert "Add above that line:\n+close()" in said(replace(copy, edit=Edit(11, (), ("close()",))))
    assert "It needs its own version of this:\n+close()" in said(replace(copy, edit=None))


def test_the_grounds_name_whoever_vouches_for_the_link():
    often = replace(API_VERSION, evidence=tuple(ChangeRef(c * 40, pull=n) for n, c in enumerate("abcd")))
    stated = replace(API_VERSION, kind=Kind.DECLARED, source=Source(Origin.PERSON, "", "mona"), fact="Keep them equal")
    stamp = replace(API_VERSION, kind=Kind.DECLARED, evidence=())

    assert "in aaaaaaa, #1, #2 and 6 other changes." in said(finding(memory=replace(often, record=Record(held=9))))
    assert "mona linked it to this line: “Keep them equal”" in said(finding(memory=stated))
    assert "NO_IFTTT" in said(finding(memory=stamp))


def test_a_marker_knows_its_finding_after_a_join_a_relearning_and_a_partial_fix():
    [stamp] = read_stamps(comment_body(EXAMPLE[:1], LINKS, HEAD, Stamp.of(EXAMPLE)).replace("\n", "\r\n"))

    assert stamp.covers(finding("new.py", memory=memory(1, former_ids=(API_VERSION.id,))))
    assert stamp.covers(replace(EXAMPLE[1], memory=memory(2)))
    assert not stamp.covers(finding("new.py", memory=memory(2)))


def test_markers_already_on_github_stay_readable():
    body = "<!-- lockstep:v1 memory=7f3a places=0a,1b state=ignored -->\n\nText"
    assert read_stamps(body) == [Stamp("7f3a", frozenset({"0a", "1b"}), State.IGNORED)]


def test_a_fixed_comment_folds_the_finding_and_leaves_nothing_to_apply():
    original = inline_comment(EXAMPLE, LINKS, HEAD, EVERYTHING).body
    fixed = fixed_body(original, LINKS, HEAD)

    assert read_stamps(fixed) == [replace_state(original, State.FIXED)]
    assert Page(fixed).text.strip().startswith("✅ Fixed as of 5d41402.")
    assert "still say" in fixed
    assert "suggestion" not in fixed
    assert "/lockstep" not in fixed
    assert fixed_body(ignored_body(original, "mona"), LINKS, HEAD) == fixed


def replace_state(body, state):
    [stamp] = read_stamps(body)
    return Stamp(stamp.memory, stamp.places, state)


def test_huge_findings_fit_a_comment_and_a_review():
    edit = Edit(1, ("語" * 5000,) * 200, ("\u202e" * 5000,) * 200)
    group = [finding(f"{'深' * 200}/{number}", edit=edit) for number in range(500)]
    comment = inline_comment(group, LINKS, HEAD, CHANGED_ONLY).body

    for body in (comment, fixed_body(comment, LINKS, HEAD), review_body(LINKS, HEAD, 0, [group] * 50)):
        assert len(body.encode()) < 65_536
        assert "500 other places" in Page(body).text
        assert "… and" in body


def test_annotations_mark_the_missed_lines():
    absent = finding("docs/new.md", 0, problem=Problem.MISSING_FILE, edit=None)
    missed, placeless = annotations([finding(), finding(level=Level.HINT), absent])

    assert (missed["path"], missed["start_line"]) == ("server/routes/api.go", 11)
    assert missed["message"].endswith('\n+const APIVersion = "v2.2.0"')
    assert Location(placeless["path"], placeless["start_line"]) == absent.changed
    assert len(annotations([finding()] * 51)) == 50
