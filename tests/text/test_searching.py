"""The short cuts in searching a tree give the answers of the long way."""

import pytest

from ghapp.git.cache import load, save
from ghapp.git.repository import Repository
from ghapp.index.syntax import Role, usage_at
from ghapp.text.document import Document
from ghapp.text.vocabulary import WordIndex, holders, is_searched, only_searched, vocabulary
from tests.support.repos import clone

TEXTS = {
    "a.py": "dry_run = True\nport = 80",
    "b.sh": "APP_DRY_RUN=1 support",
    "c.md": "Pass --dry-run, or set server.port.",
    "d.txt": "",
}


@pytest.mark.parametrize("name", ["dryRun", "port", "support", "server.port", "port.absent", "run", "é", ""])
def test_the_index_finds_what_a_scan_finds(name):
    files = {path: vocabulary(text.encode()) for path, text in TEXTS.items()}
    likely = WordIndex.of(files).likely_holders(name)
    assert set(holders(files, name)) <= set(likely) < set(files)


@pytest.mark.parametrize("path", ["a.py", "src/dist", "vendor/a.go", "redist/a.js", "a.png/b.py", "a/" * 2000 + "b.py"])
def test_what_is_searched(path):
    assert is_searched(path)


@pytest.mark.parametrize("path", ["a.PNG", "a/yarn.lock", "dist/a.js", "a/fixtures/b/c/d.js", "a/vendor/b/c/d.go"])
def test_what_is_not_searched(path):
    assert not is_searched(path)


def test_a_skipped_folder_hides_no_neighbour():
    paths = ["a/dist/b/c.js", "a/dist/d.js", "a/distant.js", "a/e.png", "a/f.js", "vendor/a/b.go", "vendor/a.go"]
    assert list(only_searched(dict.fromkeys(paths, ""))) == ["a/distant.js", "a/f.js", "vendor/a.go"]


def test_the_index_of_an_earlier_tree_serves_a_later_one(repo, tmp_path):
    filler = {f"{letter}.txt": f"{letter} " + " ".join(letter * n for n in range(2, 30)) for letter in "klmnop"}
    first = repo.commit(filler | {"a.py": "dry_run", "b.py": "dry_run", "c.py": "DryRun = 1"})
    second = repo.commit({"a.py": "other", "d.py": "--dry-run", "e.py": "dry_run"})
    saved = []
    for commit, expected in ((first, ["a.py", "b.py", "c.py"]), (second, ["b.py", "c.py", "d.py", "e.py"])):
        with Repository(repo.path) as repository:
            repository.vocabularies.folder = tmp_path / "cache"
            assert repository.vocabularies.search(repository.tree(commit))("dry_run") == expected
        saved.append((tmp_path / "cache/index-1").read_bytes())
    assert saved[0] == saved[1]


def test_one_parsed_file_answers_in_any_order():
    document = Document(["const table = {", *(f"  key{n}: value{n}, // why" for n in range(10, 99)), "}"])
    for line in (50, 2, 90, 50):
        roles = [usage_at("a.js", document, line, start).role for start in (2, 9, 21)]
        assert roles == [Role.KEY, Role.USE, Role.COMMENT]


def test_any_damaged_byte_in_a_cache_only_costs_time(tmp_path):
    index = WordIndex.of({"a.py": vocabulary(b"dry_run")})
    save(tmp_path, "index", index)
    whole = (tmp_path / "index").read_bytes()
    assert load(tmp_path, "index", WordIndex) == index
    for at in range(len(whole)):
        (tmp_path / "index").write_bytes(whole[:at] + bytes([whole[at] ^ 0x80]) + whole[at + 1 :])
        assert load(tmp_path, "index", WordIndex) is None


def test_a_partial_clone_is_not_asked_about_earlier_versions(repo):
    repo.commit({"a.py": "old"})
    commit = repo.commit({"a.py": "new"})
    with Repository(clone(repo, "partial", "--filter=blob:none", "--no-checkout").path) as repository:
        assert repository.objects.unfetched(commit) == {repository.tree(commit).blob("a.py")}


def test_a_file_that_a_partial_clone_fetches_later_is_searched_then(repo, tmp_path):
    commit = repo.commit({"a.py": "dry_run", "b.py": "other"})
    partial = clone(repo, "partial", "--filter=blob:none", "--no-checkout")

    def found():
        with Repository(partial.path) as repository:
            repository.vocabularies.folder = tmp_path / "cache"
            return repository.vocabularies.search(repository.tree(commit))("dry_run")

    assert found() == []
    partial.git("checkout", commit)
    assert found() == ["a.py"]


def test_the_vocabularies_of_earlier_trees_are_let_go(repo):
    commits = [repo.commit({"a.py": f"word{number} " * 50}) for number in range(12)]
    with Repository(repo.path) as repository:
        for commit in commits:
            repository.vocabularies.of_tree(repository.tree(commit))
        assert len(repository.vocabularies._vocabularies._known) <= 2
