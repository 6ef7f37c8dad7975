"""The passages that a change may have left behind, as people and agents get them."""

import pytest

from ghapp.config.model import Config
from ghapp.engine.comparing import compare
from ghapp.git.repository import Repository
from ghapp.render.links import Links
from ghapp.render.summary import pull_request_summary
from ghapp.review.verdict import Verdict
from ghapp.search import ranked_files, related_passages
from ghapp.search.blocks import blocks_of, size_of
from ghapp.search.files import file_features

TOKEN = "ghp_" + "a1B2" * 9
FILLER = "".join(f"## Topic {n}\n\n" + f"Sentence {n} is about gardens and their soil.\n" * 8 + "\n" for n in range(12))
TABLE = "## Options\n\n| Option | Meaning |\n|---|---|\n| `--keep-going` | Goes on |\n| `--max-depth` | Stops |\n"
FLAGS = 'flag("keep_going")\nflag("max_depth")\n'
FILES = {
    "src/flags.py": FLAGS,
    "docs/manual.md": FILLER + TABLE + "\n" + FILLER,
    **{f"docs/{name}.md": FILLER for name in ("birds", "trees", "ponds")},
    **{f"src/part{n}.py": f"def part{n}():\n    return {n}\n" for n in range(20)},
}


@pytest.fixture
def related(repo):
    def search(before, change, config=None, **options):
        base, head = repo.commit(before), repo.commit(change)
        with Repository(repo.path) as repository:
            return related_passages(compare(repository, base, head), [], config or Config(), **options)

    return search


def test_a_new_entry_leads_to_the_whole_table_of_its_siblings(related):
    best, *_ = related(FILES, {"src/flags.py": FLAGS + 'flag("dry_run")\n'}, budget=1000)
    assert best.path == "docs/manual.md" and TABLE in best.text + "\n"
    assert best.text.split("\n") == FILES[best.path].split("\n")[best.line - 1 : best.end]
    assert (best.present, best.absent) == ((), ("dry_run",))


def test_a_name_that_was_left_in_the_edited_file_is_found(related):
    before = "def load_settings():\n    pass\n\n\n" + "x = 1\n" * 400 + "\n\nload_settings()\n"
    passages = related(FILES | {"app.py": before}, {"app.py": before.replace("load_settings", "read", 1)}, budget=2500)
    assert ("app.py", "still mentions load_settings") in [(passage.path, passage.why) for passage in passages[:2]]


def test_history_finds_a_file_that_shares_no_word(related, repo):
    repo.commit(FILES)
    for number in range(5):
        repo.commit({"src/part1.py": f"a = {number}\n", "zebra.txt": f"{'z' * number}\n"})
    best, *_ = related({}, {"src/part1.py": "a = 9\n"})
    assert (best.path, best.why) == ("zebra.txt", "often changes with these files")


def test_the_budget_ignored_paths_and_credentials_are_respected(related):
    before = FILES | {"deploy.sh": f"run --keep-going --max-depth 2 --token {TOKEN}\n"}
    passages = related(before, {"src/flags.py": 'flag("max_depth")\n'}, Config(ignore_paths=("docs/**",)), budget=200)
    assert passages[0].path == "deploy.sh" and TOKEN not in repr(passages)
    assert sum(len(passage.text) for passage in passages) <= 200
    assert not any(passage.path.startswith("docs/") for passage in passages)


@pytest.mark.parametrize("text", [FILLER, "x" * 5000, "\n" * 3000, "    deep\n" * 500, "one line"])
def test_blocks_cover_a_text_and_none_is_large(text):
    lines = text.split("\n")
    blocks = blocks_of(lines)
    assert [at for block in blocks for at in block] == list(range(len(lines)))
    assert all(size_of(lines[block.start : block.stop]) <= 900 for block in blocks)


def test_the_summary_folds_three_files_and_still_finds_nothing(related):
    uses = {f"docs/{name}.md": "Pass --keep-going.\n" for name in "abcde"}
    passages = related(FILES | uses, {"src/flags.py": 'flag("max_depth")\n'})
    output = pull_request_summary(Verdict("a", "b", "a", related=passages), Links("https://github.example/o/r"))
    fold = output.summary.partition("<summary>Places to look at</summary>")[2].partition("</details>")[0]
    assert fold.count("/blob/b/") == 3 and "still mentions keep-going" in fold
    assert "out of step" not in output.title


def test_each_of_many_missed_copies_is_ranked(repo):
    copies = {f"services/{number}/settings.py": "old_name = 1\n" for number in range(80)}
    base, head = repo.commit(copies), repo.commit({"services/0/settings.py": "new_name = 1\n"})
    with Repository(repo.path) as repository:
        assert ranked_files(compare(repository, base, head), []).keys() == copies.keys()


def test_the_file_that_has_a_lost_phrase_comes_before_those_that_have_its_words(related):
    phrase = "providing several useful properties"
    notes = {f"docs/{name}.md": f"It is {' '.join(reversed(phrase.split()))}.\n" for name in "abcde"}
    before = FILES | notes | {"docs/m.md": f"It is {phrase}.\n", "src/a.py": f"# {phrase}\nx = 1\n"}
    assert related(before, {"src/a.py": "x = 1\n"})[0].path == "docs/m.md"


def test_siblings_speak_for_a_file_only_while_it_lacks_the_new_entry(repo):
    entries = "".join(f'flag("{name}")\n' + "x = 1\n" * 20 for name in ("keep_going", "max_depth"))
    listing = "--keep-going --max-depth"
    base = repo.commit(FILES | {"src/flags.py": entries, "behind.sh": listing, "ahead.sh": f"{listing} --dry-run"})
    head = repo.commit({"src/flags.py": entries + 'flag("dry_run")\n'})
    with Repository(repo.path) as repository:
        features = file_features(compare(repository, base, head))
    assert features["behind.sh"]["siblings"] > 0 and "siblings" not in features["ahead.sh"]


def test_past_changes_with_a_like_title_decide_between_two_followers(repo):
    repo.commit(FILES)
    for number in range(4):
        for path, title in (("north.txt", "Support a currency"), ("south.txt", "Tune the timeout")):
            base = repo.commit({"src/part1.py": f"a = {number}  # {len(title)}\n", path: "z" * number}, title)
    head = repo.commit({"src/part1.py": "a = 9\n"})
    for title, path in (("Support one more currency", "north.txt"), ("Tune that timeout again", "south.txt")):
        with Repository(repo.path) as repository:
            comparison = compare(repository, base, head)
            comparison.description = title
            assert related_passages(comparison, [], Config())[0].path == path
