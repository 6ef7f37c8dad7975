"""A manual that quotes the code follows it."""

import pytest

from tests.support.reviewing import believing, fixes  # noqa: F401

HELP = "Write all buffers to disk and close"
CODE = f'def commands():\n    add("quit", "{HELP}")\n'


def test_a_quote_of_a_rewritten_string_is_named_without_a_fix(repo):
    repo.commit({"app.py": CODE})
    repo.commit({"docs/commands.md": f"| `quit` | {HELP} |\n"})
    repo.replace("all buffers", "all changed buffers", "app.py")
    assert fixes(repo) == {"docs/commands.md:1": None}


@pytest.mark.parametrize(
    "files",
    [
        {"docs/commands.md": f"{HELP}\n", "other.py": f'add("exit", "{HELP}")\n'},
        {"CHANGELOG.md": f"{HELP}\n"},
        {"docs/commands.md": f"It previously said: {HELP}\n"},
    ],
)
def test_a_quote_of_other_code_or_of_the_past_stays_silent(repo, files):
    repo.commit({"app.py": CODE})
    repo.commit(files)
    repo.replace("all buffers", "all changed buffers", "app.py")
    assert fixes(repo) == {}


@pytest.mark.parametrize("form", ["<>: %s", "{name}: <>", "<b><></b>"])
@pytest.mark.parametrize(("new", "stale"), [("all changed buffers", ["tests/test_app.py:1"]), ("all buffers,", [])])
@pytest.mark.usefixtures("believing")
def test_a_test_quotes_only_the_fixed_part_of_a_string(repo, form, new, stale):
    repo.commit({"app.py": CODE.replace(HELP, form.replace("<>", HELP))})
    repo.commit({"tests/test_app.py": f'assert "{HELP}" in said\n'})
    repo.replace("all buffers", new, "app.py")
    assert list(fixes(repo)) == stale
