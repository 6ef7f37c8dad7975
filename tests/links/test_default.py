"""A value that changes for the first time is still stated beside its name."""

import pytest

from tests.support.reviewing import believing, filled, fixes, memories  # noqa: F401


@pytest.mark.parametrize(
    ("path", "code", "page", "old", "new"),
    [
        (
            "values.yaml",
            "web:\n  replicas: <>\ndb:\n  replicas: 2\n",
            "| db.replicas | `2` |\n| web.replicas | `<>` |",
            "2",
            "3",
        ),
        ("config.py", "DEFAULT_MAX_DEPTH = <>\n", "## `--max-depth`\nThe default is <>.", "10", "25"),
    ],
)
def test_the_old_value_is_replaced(repo, path, code, page, old, new):
    repo.commit(filled({path: code, "README.md": page + "\n"}, old))
    repo.write(filled({path: code}, new))
    assert fixes(repo) == {"README.md:2": page.split("\n")[1].replace("<>", new)}


@pytest.mark.parametrize(
    ("path", "code", "page", "old", "new"),
    [
        (
            "look.go",
            'var D = P{\n\tHeading: Parse("<>"),\n}\n',
            "\n| `APP_COLOR_HEADING` | first row | `<>` |",
            "navy / teal",
            "red / tan",
        ),
        ("pyproject.toml", 'requires-python = ">=<>"\n', "\nThis needs Python <> or newer.", "3.9", "3.11"),
    ],
)
def test_a_phrase_or_the_middle_of_a_sentence_gets_no_fix(repo, path, code, page, old, new):
    repo.commit(filled({path: code, "README.md": page + "\n"}, old))
    repo.write(filled({path: code}, new))
    assert fixes(repo) == {"README.md:2": None}


@pytest.mark.usefixtures("believing")
def test_a_remark_on_the_line_itself(repo):
    repo.commit({"io.rs": "const BUFFER_SIZE: usize = 8 * 1024; // 8 KB\n"})
    repo.replace("= 8", "= 64", "io.rs")
    assert fixes(repo) == {"io.rs:1": None}


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": "For example, pass `--max-depth 10`.\n"},
        {"README.md": "| `--min-depth` | `10` |\n| `--max-depth` | `100` |\n"},
        {"README.md": "## `--max-depth`\nStops early.\n## `--jobs`\nThe default is 10.\n"},
        {"UPGRADING.md": "The default of `--max-depth` is 10.\n"},
    ],
)
def test_examples_other_settings_and_the_past_stay_silent(repo, files):
    repo.commit({"config.py": "MAX_DEPTH = 10\n", **files})
    repo.write({"config.py": "MAX_DEPTH = 25\n"})
    assert fixes(repo) == {}


def test_a_stated_value_that_holds_is_a_memory(repo):
    repo.commit({"config.py": "MAX_DEPTH = 250\n", "README.md": "`--max-depth` has the default 250.\n"})
    [memory] = memories(repo, "default")
    assert [citation.label for citation in memory.citations] == ["config.py:1", "README.md:1"]


def test_a_value_that_is_handed_on_is_no_memory(repo):
    repo.commit({"walk.py": "self.max_depth = max_depth\n", "README.md": "`--max-depth` has the default max_depth.\n"})
    assert memories(repo, "default") == []


def test_a_credential_is_not_copied_into_a_page(repo):
    repo.commit({"config.py": 'API_TOKEN = "change-me"\n', "README.md": "| `API_TOKEN` | `change-me` |\n"})
    repo.replace("change-me", "ghp_" + "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5", "config.py")
    assert fixes(repo) == {"README.md:1": None}


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("Dockerfile", "FROM golang:1.24.7-alpine\n", 1),
        (".github/workflows/ci.yml", "go-version: ['1.24', '1.26']\n", 1),
        (".github/workflows/ci.yml", "go:\n  - 1.26.x\n  - 1.25.x\n", 3),
    ],
)
@pytest.mark.usefixtures("believing")
def test_a_toolchain_that_is_no_longer_supported_is_named_without_a_fix(repo, path, text, line):
    repo.commit({"go.mod": "module shop\n\ngo 1.24.0\n"})
    repo.commit({path: text})
    repo.replace("1.24.0", "1.26.0", "go.mod")
    assert fixes(repo) == {f"{path}:{line}": None}


@pytest.mark.parametrize("text", ["go-version: 1.26", "go-version: 1.27.1", "go-version: 1.19", "cargo: 1.24"])
def test_a_toolchain_that_this_change_did_not_drop_stays_silent(repo, text):
    repo.commit({"go.mod": "module shop\n\ngo 1.24.0\n"})
    repo.commit({"ci.yml": f"{text}\n"})
    repo.replace("1.24.0", "1.26.2", "go.mod")
    assert fixes(repo) == {}


def test_a_minimum_is_corrected_as_briefly_as_the_page_wrote_it(repo):
    repo.commit({"go.mod": "module shop\n\ngo 1.24.0\n"})
    repo.commit({"README.md": "You need Go >= 1.24\n"})
    repo.replace("1.24.0", "1.26.0", "go.mod")
    assert fixes(repo) == {"README.md:1": "You need Go >= 1.26"}


@pytest.mark.parametrize(("old", "new"), [("tool_path", "tool_path()"), ('"gpg.exe"', '["gpg.exe"]')])
def test_a_value_that_is_only_written_differently_stays_silent(repo, old, new):
    repo.commit({"sign.py": f"sign_command = {old}\n"})
    repo.commit({"README.md": f"`sign_command` defaults to {old}.\n"})
    repo.replace(old, new, "sign.py")
    assert fixes(repo) == {}


def test_a_new_remark_may_name_the_version_that_a_hash_replaced(repo):
    repo.commit({"hooks.yaml": "rev: v0.11.9\n"})
    repo.replace("v0.11.9", "24e02b24b8ab  # frozen: v0.11.9", "hooks.yaml")
    assert fixes(repo) == {}


@pytest.mark.parametrize(
    ("page", "other", "is_fixed"),
    [
        ("| Name | Default | Note |\n|---|---|---|\n| `pool_size` | 300 | - |", "", True),
        ("| Name | Most | Default |\n|---|---|---|\n| `pool_size` | 300 | auto |", "", False),
        ("| Name | v1 default | Now |\n|---|---|---|\n| `pool_size` | 300 | - |", "", False),
        ("\n\nIn 2.0, the default of `pool_size` is 300.", "", False),
        ("| Name | Default | Note |\n|---|---|---|\n| `pool_size` | 300 | - |", "pool_size = 300\n", False),
    ],
)
@pytest.mark.usefixtures("believing")
def test_no_fix_for_what_may_be_another_value_of_that_name(repo, page, other, is_fixed):
    repo.commit({"server.py": "pool_size = 300\n", "client.py": other, "README.md": f"{page}\n"})
    repo.replace("300", "600", "server.py")
    assert fixes(repo) == {"README.md:3": page.split("\n")[2].replace("300", "600") if is_fixed else None}
