"""What a release rewrites, and what it must leave alone."""

import pytest

from tests.support.reviewing import believing, fixes, only_comment, review, teach  # noqa: F401

COMPARE = "[Unreleased]: https://example.com/tool/compare/v<>...main"


def test_a_changelogs_link_to_unreleased_work_follows_the_version(repo):
    changelog = f"## <>\n\n{COMPARE}\n[<>]: https://example.com/tool/releases/v<>\n"
    teach(repo, {"VERSION": "<>\n", "CHANGELOG.md": changelog}, "1.4.2", "1.4.3")
    repo.write({"VERSION": "1.5.0\n"})
    assert fixes(repo) == {"CHANGELOG.md:3": COMPARE.replace("<>", "1.5.0")}


@pytest.mark.parametrize("path", ["docs/announce/release-1.4.3.rst", "site/_posts/faster.md", "blog/2024-05-01-new.md"])
def test_an_announcement_keeps_its_version(repo, path):
    repo.commit({"start.rst": "tool 1.4.2\n"})
    repo.commit({"start.rst": "tool 1.4.3\n", "install.rst": "tool 1.4.3\n", path: "tool 1.4.3\n"})
    repo.write({"start.rst": "tool 1.5.0\n"})
    assert [finding.missed.path for finding in review(repo).findings] == ["install.rst"]


BUILD = {"gradle.properties": "VERSION_NAME=<>\n", "Version.java": 'VERSION = "<>";\n', "README.md": "Use tool:<>.\n"}


@pytest.mark.parametrize("version", ["2.10.0-SNAPSHOT", "2.10.0.dev0"])
def test_docs_of_released_versions_do_not_follow_into_development(repo, version):
    teach(repo, BUILD, "2.8.0", "2.8.1", "2.9.0")
    repo.write({"gradle.properties": f"VERSION_NAME={version}\n"})
    assert fixes(repo) == {"Version.java:1": f'VERSION = "{version}";'}


def test_docs_that_have_named_development_versions_follow(repo):
    teach(repo, BUILD, "2.8.0", "2.9.0-SNAPSHOT", "2.9.0")
    repo.write({"gradle.properties": "VERSION_NAME=2.10.0-SNAPSHOT\n"})
    assert fixes(repo)["README.md:1"] == "Use tool:2.10.0-SNAPSHOT."


def pin(version, hashed=True):
    commit = version.replace(".", "").ljust(40, "c")
    return f"- uses: astral/ruff@{commit} # v{version}\n" if hashed else f"ruff=={version}\n"


def test_a_version_is_not_written_beside_the_old_versions_hash(repo):
    for version in ("0.15.1", "0.15.2", "0.15.5"):
        repo.commit({"lint.yml": pin(version), "tools.txt": pin(version, hashed=False)})
    repo.write({"tools.txt": pin("0.15.9", hashed=False)})
    finding = only_comment(repo)
    assert (finding.missed.path, finding.new, finding.expected) == ("lint.yml", "0.15.9", None)


def test_a_version_and_its_hash_are_fixed_together(repo):
    for version in ("0.15.1", "0.15.2", "0.15.5"):
        repo.commit({"lint.yml": pin(version), "test.yml": "  " + pin(version).removeprefix("- ")})
    repo.write({"lint.yml": pin("0.15.9")})
    assert fixes(repo) == {"test.yml:1": "  " + pin("0.15.9").removeprefix("- ").rstrip()}


@pytest.mark.parametrize(
    "line", ["export const API_VERSION = '<>'", 'export const API_VERSION: string = "<>";', 'const API_VERSION = "<>";']
)
@pytest.mark.parametrize("merged", [False, True])
def test_a_version_is_followed_though_its_line_is_reworded(repo, line, merged):
    files = {"sdk.ts": 'export const API_VERSION = "<>";\n', "api.go": 'const APIVersion = "<>"\n'}
    teach(repo, files, "v2.1.3", "v2.1.4")
    if merged:
        teach(repo, files | {"sdk.ts": f"{line}\n"}, "v2.1.5")
    repo.write({"sdk.ts": line.replace("<>", "v2.2.0") + "\n"})
    assert fixes(repo) == {"api.go:1": 'const APIVersion = "v2.2.0"'}


def test_another_names_version_in_the_place_of_a_removed_line_is_no_bump(repo):
    teach(repo, {"sdk.ts": 'const API_VERSION = "<>";\n', "api.go": 'const APIVersion = "<>"\n'}, "v2.1.3", "v2.1.4")
    repo.write({"sdk.ts": "export let minimumNode: string = '18.2.0'\n"})
    assert fixes(repo) == {}


@pytest.mark.usefixtures("believing")
def test_a_file_that_holds_only_a_short_number(repo):
    teach(repo, {".nvmrc": "<>\n", "Dockerfile": "FROM node:<>-alpine\n"}, "12", "14", "16", "18", "20", "22")
    repo.write({".nvmrc": "24\n"})
    assert fixes(repo) == {"Dockerfile:1": "FROM node:24-alpine"}


def test_an_unquoted_colour(repo):
    teach(repo, {"a.scss": "$brand: <>;\n", "b.css": "  --brand: <>;\n"}, "#ff6600", "#1a73e8")
    repo.write({"a.scss": "$brand: #0b8043;\n"})
    assert fixes(repo) == {"b.css:1": "  --brand: #0b8043;"}
