"""A lock file records what its manifest asks for, from the first day."""

import json

import pytest

from tests.support.reviewing import append, missed_files, only_comment, review

CARGO = '[package]\nname = "shop"\nversion = "0.1.0"\n\n[dependencies]\nserde = "1.0"\n'
CARGO_LOCK = '[[package]]\nname = "serde"\nversion = "1.0.9"\n\n[[package]]\nname = "shop"\nversion = "0.1.0"\n'
PACKAGE = json.dumps({"scripts": {"test": "tap"}, "dependencies": {"pino": "^8.0.0"}}, indent=2) + "\n"
UV_LOCK = '[[package]]\nname = "rich"\nversion = "13.7.1"\n'
PROJECTS = {
    "crates/shop/Cargo.toml": {"crates/shop/Cargo.toml": CARGO, "Cargo.lock": CARGO_LOCK},
    "package.json": {"package.json": PACKAGE, "yarn.lock": 'pino@^8.0.0:\n  version "8.4.0"\n'},
    "go.mod": {"go.mod": "require (\n\tx.io/log v1.2.0\n)\n", "go.sum": "x.io/log v1.2.0 h1:abc=\n"},
    "pyproject.toml": {"pyproject.toml": '[project]\ndependencies = ["rich>=13"]\n', "uv.lock": UV_LOCK},
    "Gemfile": {"Gemfile": 'gem "rake", "~> 12"\n', "Gemfile.lock": "DEPENDENCIES\n  rake (~> 12)\n"},
}


def start(repo, manifest):
    for path, text in PROJECTS[manifest].items():
        repo.commit({path: text})
    return next(path for path in PROJECTS[manifest] if path != manifest)


@pytest.mark.parametrize(
    ("manifest", "old", "new"),
    [
        ("crates/shop/Cargo.toml", 'serde = "1.0"', 'serde = "1.0"\nregex = { version = "1" }'),
        ("crates/shop/Cargo.toml", '"1.0"', '"1.1"'),
        ("package.json", "^8.0.0", "^8.1.0"),
        ("go.mod", "v1.2.0", "v1.3.0"),
        ("pyproject.toml", '"rich>=13"', '"rich>=13", "click"'),
        ("Gemfile", "12", "13"),
    ],
)
def test_a_new_request_asks_for_the_lock_file_to_be_regenerated(repo, manifest, old, new):
    lock = start(repo, manifest)
    repo.replace(old, new, manifest)
    finding = only_comment(repo)
    assert (finding.missed.path, finding.generated, finding.edit) == (lock, True, None)


@pytest.mark.parametrize(
    ("manifest", "old", "new"),
    [
        ("crates/shop/Cargo.toml", '"1.0"', '"1.0.5"'),
        ("package.json", '"tap"', '"node --test"'),
        ("package.json", '"^8.0.0"', "broken"),
        ("pyproject.toml", "rich>=13", "rich >= 13"),
    ],
)
def test_an_edit_that_the_lock_file_does_not_record_asks_nothing(repo, manifest, old, new):
    start(repo, manifest)
    repo.replace(old, new, manifest)
    assert missed_files(repo) == []


def test_a_package_outside_the_workspace_does_not_use_its_lock_file(repo):
    start(repo, "crates/shop/Cargo.toml")
    repo.commit({"fuzz/Cargo.toml": CARGO.replace("shop", "fuzz")})
    append(repo, "fuzz/Cargo.toml", 'regex = "1"\n')
    assert missed_files(repo) == []


def test_a_crate_that_hundreds_of_others_use_is_still_found_in_the_lock_file(repo):
    users = '[[package]]\nname = "other"\nversion = "1.0.0"\ndependencies = [\n "serde",\n]\n\n' * 500
    repo.commit({"Cargo.toml": CARGO, "Cargo.lock": users + CARGO_LOCK})
    repo.replace('"1.0"', '"1.0.5"', "Cargo.toml")
    assert missed_files(repo) == []


def test_a_request_for_an_address_asks_nothing_and_so_quotes_no_password(repo):
    start(repo, "package.json")
    repo.replace("^8.0.0", "git+https://ci:hunter2hunter2@git.test/pino.git", "package.json")
    assert review(repo).findings == ()


def test_half_a_character_in_a_manifest_asks_nothing(repo):
    start(repo, "package.json")
    repo.replace("^8.0.0", r"\ud800", "package.json")
    assert missed_files(repo) == []


@pytest.mark.parametrize(
    ("manifest", "old", "new", "line"),
    [
        ("go.mod", "v1.2.0", "v1.3.0", "\tx.io/log v1.3.0"),
        ("package.json", "^8.0.0", "^9.1.0", '    "pino": "^9.1.0"'),
        ("crates/shop/Cargo.toml", "0.1.0", "0.2.0", 'version = "0.2.0"'),
    ],
)
def test_a_lock_file_that_moved_past_its_manifest_names_the_line_that_stayed(repo, manifest, old, new, line):
    repo.replace(old, new, start(repo, manifest))
    finding = only_comment(repo)
    assert (finding.missed.path, finding.expected) == (manifest, line)


def test_a_lock_file_may_move_within_what_its_manifest_allows(repo):
    repo.commit({"Cargo.toml": CARGO.replace('"1.0"', '"1.0.9"'), "Cargo.lock": CARGO_LOCK})
    repo.replace("1.0.9", "1.4.0", "Cargo.lock")
    assert missed_files(repo) == []


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_crates_own_version_is_asked_only_of_a_lock_file_that_had_it(repo, is_recorded):
    repo.commit({"Cargo.toml": CARGO, "Cargo.lock": CARGO_LOCK if is_recorded else CARGO_LOCK.split("\n\n")[0]})
    repo.replace("0.1.0", "0.2.0", "Cargo.toml")
    found = [(each.changed.line, each.missed.path) for each in review(repo).comments]
    assert found == ([(3, "Cargo.lock")] if is_recorded else [])


def test_each_of_two_packages_with_one_version_is_found_at_its_own_lines(repo):
    manifest = json.dumps({"dependencies": {"react": "^18.2.0", "react-dom": "^18.2.0"}}, indent=2)
    lock = "dependencies:\n  react: ^18.2.0\n  react-dom: ^18.2.0\n"
    repo.commit({"package.json": manifest, "pnpm-lock.yaml": lock})
    repo.replace("18.2.0", "19.0.0", "pnpm-lock.yaml")
    assert [(each.changed.line, each.missed.line) for each in review(repo).comments] == [(2, 3), (3, 4)]


def test_a_crates_own_version_is_not_taken_for_that_of_a_namesake(repo):
    core = '[[package]]\nname = "shop-core"\nversion = "0.1.0"\n\n'
    repo.commit({"Cargo.toml": CARGO + 'shop-core = "0.1.0"\n', "Cargo.lock": core + CARGO_LOCK})
    repo.replace('"shop"\nversion = "0.1.0"', '"shop"\nversion = "0.2.0"', "Cargo.lock")
    assert only_comment(repo).expected == 'version = "0.2.0"'


def test_a_lock_file_that_went_back_does_not_lower_its_manifest(repo):
    repo.replace("v1.2.0", "v1.1.0", start(repo, "go.mod"))
    finding = only_comment(repo)
    assert (finding.missed.path, finding.edit) == ("go.mod", None)
