"""Equal text that is not one value, and must never be "fixed"."""

import pytest

from tests.links.histories import play
from tests.support.reviewing import believing, filled, fixes, memories, missed_files, review  # noqa: F401

CHECKSUM = "a4abd4448c49562d828115d13a1fccea927f52b4d5459297f8b43e42da89238b"


@pytest.mark.parametrize(
    ("form", "is_linked"),
    [("locales/{}.json", False), ("i18n/{}/app.json", False), ("app_{}.properties", False), ("{}x/app.json", True)],
)
def test_a_translation_is_not_a_shared_value(repo, form, is_linked):
    files = {form.format(code): '"hook": "<>",\n' for code in ("en", "tr", "de")}
    play(repo, *(filled(files, text) for text in ("Hook URL", "Webhook URL", "Default Webhook URL")))
    repo.replace("Default", "Varsayilan", form.format("tr"))
    assert len(fixes(repo)) == 2 * is_linked


@pytest.mark.parametrize("suffix", [f"+sha512.{CHECKSUM}", f"@sha256:{CHECKSUM}"])
@pytest.mark.parametrize(("version", "expected"), [("4.14.1", {}), ("4.15.0", {"rc.yml:1": "path: yarn-4.15.0.cjs"})])
def test_a_checksum_is_no_part_of_a_version(repo, suffix, version, expected):
    files = {"package.json": '"packageManager": "yarn@<>"\n', "rc.yml": "path: yarn-<>.cjs\n"}
    play(repo, *(filled(files, old) for old in ("4.11.0", "4.12.0", "4.14.1")))
    repo.replace("4.14.1", version + suffix, "package.json")
    assert fixes(repo) == expected


def test_git_lfs_pointers_hold_no_values(repo):
    def pointer(number):
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{number}{CHECKSUM[1:]}\nsize 1234{number}7\n"

    play(repo, *({"web/logo.psd": pointer(number), "app/logo.psd": pointer(number)} for number in range(4)))
    assert memories(repo, "value") == []
    repo.write({"web/logo.psd": pointer(4)})
    assert [finding for finding in review(repo).findings if finding.edit] == []


@pytest.mark.parametrize(("other", "expected"), [("1.0.5", ["package-lock.json"]), ("1.0.6", [])])
def test_a_lock_file_that_was_half_bumped_by_hand(repo, other, expected):
    """With other versions changed too, a tool wrote it and left that line on purpose."""
    lock = '"name": "plumb",\n"version": "{}",\n"": {{\n  "name": "plumb",\n  "version": "{}"\n}}\n"left-pad": "{}"\n'
    versions = ("2.3.1", "2.3.2", "2.3.3")
    manifest = '"name": "plumb",\n"version": "{}"\n'
    play(
        repo, *({"package.json": manifest.format(v), "package-lock.json": lock.format(v, v, "1.0.5")} for v in versions)
    )
    repo.write({"package.json": manifest.format("2.3.4"), "package-lock.json": lock.format("2.3.4", "2.3.3", other)})
    assert missed_files(repo) == expected


def test_a_name_in_code_that_was_renamed_once_is_no_memory(repo):
    files = {"form.html": '<div class="<>">\n', "list.html": '<li class="<>">\n'}
    play(repo, filled(files, "label-row"), filled(files, "form-row"))
    assert memories(repo, "value") == []


@pytest.mark.parametrize(
    ("path", "text", "new"),
    [
        ("page.html", f'<script src="https://cdn.example/lib@<>/a.js" integrity="sha384-{"oqVuAfXR" * 8}">\n', "1.5.0"),
        ("PKGBUILD", f"pkgver=<>\npkgrel=1\nsource=(x)\nsha256sums=('{CHECKSUM}')\n", "1.5.0"),
        ("Cargo.toml", 'version = "<>"\n', "1.5.0rc1"),
        ("plugin/requirements.txt", "shop<2,>=<>\n", "2.0.0"),
        ("about.xml", '<release version="<>" date="2024-01-01"/>\n', "1.5.0"),
    ],
)
@pytest.mark.usefixtures("believing")
def test_a_version_that_cannot_change_alone_gets_no_fix(repo, path, text, new):
    files = {"shop.cfg": "version = <>\n", "README.md": "Version <>\n", path: text}
    play(repo, *(filled(files, old) for old in ("1.2.0", "1.3.0", "1.4.0")))
    repo.replace("1.4.0", new, "shop.cfg")
    assert fixes(repo) == {f"{path}:1": None, "README.md:1": f"Version {new}"}


@pytest.mark.parametrize(("lock", "fixed"), [("yarn.lock", None), ("uv.lock", '"shop": "1.5.0"')])
@pytest.mark.usefixtures("believing")
def test_a_pin_is_not_fixed_ahead_of_its_workspaces_lock_file(repo, lock, fixed):
    files = {"VERSION": "<>\n", "web/package.json": '"shop": "<>"\n', lock: "# locked\n"}
    play(repo, *(filled(files, old) for old in ("1.2.0", "1.3.0", "1.4.0")))
    repo.replace("1.4.0", "1.5.0", "VERSION")
    assert fixes(repo) == {"web/package.json:1": fixed}
