"""`check --explain` shows the weighing, and `check --all` what was out of step before."""

from msgspec.structs import replace

from ghapp.memory.model import Feedback
from ghapp.review.candidate import Doubt
from ghapp.review.scorer import level_of, score
from tests.links.test_list import FLAGS, manual, parser
from tests.pulls.samples import finding
from tests.support.repos import version_files
from tests.support.reviewing import SERVER, filled, move, teach


def test_no_feedback_lifts_a_doubt_into_a_comment():
    sure, praised = finding(signals={"strength": 0.9}), Feedback(acted_on=20)
    assert level_of(score(sure, praised), "normal") == "comment"
    assert level_of(score(replace(sure, doubts=(Doubt("any", "A reason."),)), praised), "high") == "hint"


def test_explain_shows_why_a_candidate_was_rejected(repo, lockstep):
    repo.commit({"old-guide.md": "# Guide\n", "README.md": "Previously, `old-guide.md` said this.\n"})
    repo.write({"old-guide.md": None})
    assert "rejected" not in lockstep("check").out
    said = lockstep("check", "--explain").out
    assert "rejected[reference]: README.md:1" in said
    assert "of_the_past 1" in said and "why: The evidence is too weak for a hint." in said
    [rejected] = lockstep("check", "--explain", "--json").json["rejected"]
    assert (rejected["name"], rejected["level"]) == ("old-guide.md", None)


def test_all_finds_old_drift_and_fixes_what_it_can(versioned, lockstep):
    flags = [*FLAGS, "keep-going", "fail-fast", "hard-links"]
    faq = (
        "# Questions\n\nWhy is the first run slow? It reads all of the history once, and later runs only what is new.\n"
    )
    versioned.commit(
        {"cli.py": parser(flags), "options.md": manual(flags), "faq.md": faq, "index.md": "[FAQ](faq.md)\n"}
    )
    assert lockstep("check", "--all").status == 0
    move(versioned, "faq.md", "help/faq.md")
    versioned.commit()
    versioned.commit({"cli.py": parser([*flags, "sticky-query"])})
    versioned.commit({SERVER: version_files("v2.2.0")[SERVER]})
    assert lockstep("check").status == 0
    assert lockstep("check", "--all", "--json").missed == [
        "docs/api-reference.md:3",
        "index.md:1",
        "options.md:13",
        "src/client/sdk/constants.ts:2",
    ]
    assert lockstep("check", "--all", "--fix", "--json").missed == ["options.md:13"]
    assert versioned.read("index.md") == "[FAQ](help/faq.md)\n"
    assert "--all reads the whole checkout" in lockstep("check", "--all", "--base", "main").refusal


def test_an_import_between_files_that_moved_together_is_no_drift(repo, lockstep):
    repo.commit({"lib/base-cursor.js": "exports.step = 1;\n", "lib/skip.js": 'require("./base-cursor");\n'})
    for name in ("base-cursor.js", "skip.js"):
        move(repo, f"lib/{name}", f"src/store/{name}")
    repo.commit()
    assert lockstep("check", "--all", "--json").missed == []


def test_a_lock_file_that_moved_within_its_range_is_only_a_hint_and_left_to_explain(repo, lockstep):
    lock = '[[package]]\nname = "opener"\nversion = "<>"\n'
    files = {"Cargo.toml": '[dependencies]\nopener = "<>"\n', "Cargo.lock": lock}
    teach(repo, files, *(f"5.3.{patch}" for patch in range(1, 7)))
    repo.commit({"Cargo.lock": filled(files, "5.3.7")["Cargo.lock"]})
    assert lockstep("check", "--all", "--json").missed == []
    assert "It is only a hint" in lockstep("check", "--all", "--explain").out


def test_places_that_each_went_their_own_way_are_listed_but_get_no_guessed_value(repo, lockstep):
    files = dict.fromkeys(("newest.env", "middle.env", "oldest.env"), "KUBECTL_VERSION=<>\n")
    teach(repo, files, "1.29.1", "1.30.1", "1.31.1", "1.32.1", "1.33.1")
    repo.commit({"newest.env": "KUBECTL_VERSION=1.36.1\n", "middle.env": "KUBECTL_VERSION=1.34.1\n"})
    assert "oldest.env:1" in lockstep("check", "--all", "--fix", "--json").missed
    assert repo.git("status", "--porcelain") == ""
