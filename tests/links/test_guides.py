"""What AGENTS.md, CONTRIBUTING and their like say becomes notes and rules."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ghapp.engine.recall import recall
from ghapp.engine.workspace import Workspace
from ghapp.git.cache import kept
from ghapp.links.guides import memories as guides
from ghapp.links.guides import passages
from ghapp.links.guides.passages import passages_of
from ghapp.text.document import Document
from tests.stated.statements import Files
from tests.support.reviewing import append, cited, memories, missed_files, only_comment, review

PROJECT = {
    "kiln/codes.py": "OK = 0\nFAILED = 1\n",
    "kiln/http.py": "def retry_request(url):\n    return url\n\n\nclass RetryPolicy:\n    tries = 3\n",
    "kiln/jobs.py": "import os\n",
    "docs/exit.md": "# Exit\n\nZero means success.\n",
    "web/app.tsx": "export const App = 1;\n",
    "Makefile": "build:\n\tcc main.c\n\nschema:\n\t./schema\n",
}
RULE = "Whenever you change `kiln/codes.py`, you must also update `docs/exit.md`."
WORDS = "Always call `retry_request` instead of opening a socket."


def facts(repo):
    return [seen.memory.fact for seen in review(repo).touched if seen.memory.is_quoted]


def recalled(repo, *paths):
    with Workspace(repo.path) as workspace:
        workspace.learn()
        return [found.verified.memory.fact for found in recall(workspace.store, workspace.checkout(), "", paths)]


@pytest.mark.parametrize(
    ("sentence", "levels"),
    [
        (RULE, ["comment"]),
        ("If you edit kiln/codes.py, don't forget to update [the page](docs/exit.md).", ["comment"]),
        ("Update `exit.md` whenever `codes.py` changes.", ["comment"]),
        ("`docs/exit.md` must be updated when any file in `kiln/` is modified.", ["comment"]),
        ("Keep `docs/exit.md` in sync with `kiln/*.py`.", ["comment"]),
        ("After changing `kiln/codes.py`, regenerate `docs/exit.md` with `make schema`.", ["comment"]),
        ("When you change `kiln/codes.py`, update:\n\n- `docs/exit.md`\n- `web/app.tsx`", ["comment", "comment"]),
        ("When you add a fatal code to `kiln/codes.py`, document it in `docs/exit.md`.", ["hint"]),
        ("When you change `kiln/codes.py`, do not update `docs/exit.md`.", []),
        ("When you change `kiln/codes.py`, update `docs/exit.md` or `web/app.tsx`.", []),
        ("When you change `kiln/codes.py`, update `docs/absent.md`.", []),
        ("When you change `docs/exit.md`, update `kiln/codes.py`.", []),
        ("`kiln/codes.py` has the codes, and `docs/exit.md` explains them.", []),
        (f"```\n{RULE}\n```", []),
        (f"<!-- {RULE} -->", []),
    ],
)
def test_a_sentence_that_says_what_follows_what_is_a_rule(repo, sentence, levels):
    repo.commit(PROJECT | {"AGENTS.md": f"# Notes\n\n{sentence}\n"})
    append(repo, "kiln/codes.py", "BUSY = 2\n")
    assert [finding.level for finding in review(repo).findings] == levels


def test_a_rule_is_quoted_comes_from_the_base_and_ends_with_its_sentence(repo):
    repo.commit(PROJECT)
    repo.write({"CLAUDE.md": f"- {RULE}\n"})
    append(repo, "kiln/codes.py", "BUSY = 2\n")
    assert (missed_files(repo), facts(repo)) == ([], [])

    repo.commit({})
    append(repo, "kiln/codes.py", "# The codes.\n")
    assert missed_files(repo) == []
    append(repo, "kiln/codes.py", "LOST = 3\n")
    repo.write({"CLAUDE.md": None})
    finding = only_comment(repo)
    assert f"CLAUDE.md says: “{RULE}”" in finding.message
    assert cited(finding.memory) == ["CLAUDE.md:1", "docs/exit.md", "kiln/codes.py"]
    assert [memory.id for memory in memories(repo, "sync")] == [finding.memory.id]
    append(repo, "docs/exit.md", "Three means lost.\n")
    assert (missed_files(repo), facts(repo)) == ([], [RULE])

    repo.commit({})
    append(repo, "kiln/codes.py", "LATE = 4\n")
    assert (missed_files(repo), facts(repo), memories(repo, "sync")) == ([], [], [])


def test_a_removed_sentence_ends_at_once_in_a_long_history(repo, monkeypatch):
    monkeypatch.setattr("ghapp.engine.survey._STALE_SHARE", 10)
    repo.commit(PROJECT | {"AGENTS.md": WORDS + "\n"})
    assert recalled(repo, "kiln/http.py") == [WORDS]
    repo.commit({"kiln/http.py": "def fetch(url):\n    return url\n"})
    assert recalled(repo, "kiln/http.py") == []
    repo.commit({"AGENTS.md": "Keep `kiln/http.py` small.\n"})
    assert recalled(repo, "kiln/http.py") == ["Keep `kiln/http.py` small."]


def test_a_rule_about_a_symbol_binds_only_its_definition(repo):
    repo.commit(PROJECT | {"AGENTS.md": "When you change `RetryPolicy`, update `docs/`.\n"})
    repo.replace("return url", "return url.strip()", "kiln/http.py")
    assert missed_files(repo) == []
    repo.replace("tries = 3", "tries = None", "kiln/http.py")
    assert missed_files(repo) == ["docs/"]
    repo.write({"docs/retries.md": "# Retries\n"})
    assert missed_files(repo) == []


def test_a_passage_cites_itself_and_what_it_names(repo):
    guide = (
        f"# Rules\n\n{WORDS}\n\nBe kind. Never edit `kiln/absent.py`, and push to `origin`.\n\n"
        "To make the schema, run\n\n```sh\nmake schema\n```\n\nat the root.\n"
    )
    repo.commit(PROJECT | {"CONTRIBUTING.md": "\ufeff" + guide.replace("\n", "\r\n"), "CLAUDE.md": "# Empty\n"})
    assert {memory.fact: cited(memory) for memory in memories(repo, "note")} == {
        WORDS: ["CONTRIBUTING.md:3", "kiln/http.py:1"],
        "To make the schema, run `make schema` at the root.": ["CONTRIBUTING.md:7-13", "Makefile:4"],
    }
    assert (recalled(repo, "kiln/http.py"), recalled(repo, "web/app.tsx")) == ([WORDS], [])
    append(repo, "kiln/jobs.py", "import sys\n")
    assert facts(repo) == []
    append(repo, "kiln/jobs.py", "retry_request(URL)\n")
    assert facts(repo) == [WORDS]

    [note] = review(repo).touched
    with Workspace(repo.path) as workspace:
        workspace.forget(note.memory.short_id, "maintainer")
    assert (facts(repo), recalled(repo, "kiln/http.py")) == ([], [])


@pytest.mark.parametrize(
    ("path", "front"),
    [
        ("web/AGENTS.md", ""),
        (".github/instructions/ui.instructions.md", '---\napplyTo: "**/*.ts,**/*.tsx"\n---\n'),
        (".cursor/rules/ui.mdc", "---\ndescription: UI\nglobs: *.{ts,tsx}\nalwaysApply: false\n---\n"),
        ("web/.cursor/rules/ui.mdc", "---\nglobs:\n---\n"),
        (".claude/rules/ui.md", "---\npaths:\n  - 'lib/**'\n  - 'web/**'\n---\n"),
    ],
)
def test_an_instruction_file_applies_in_its_scope(repo, path, front):
    repo.commit(PROJECT | {path: front + "Components have named exports.\n"})
    assert (recalled(repo, "web/new.tsx"), recalled(repo, "kiln/jobs.py")) == (["Components have named exports."], [])
    append(repo, "kiln/jobs.py", "import sys\n")
    assert facts(repo) == []
    repo.write({"web/new.tsx": "export default 1;\n"})
    assert facts(repo) == ["Components have named exports."]


def test_checklists_release_guides_and_other_markup_are_read(repo):
    repo.commit(
        PROJECT
        | {
            ".github/pull_request_template.md": "## Checklist\n\n- [ ] Tests added\n- [ ] Commits signed\n",
            "docs/releasing.rst": "Steps\n~~~~~\n\nBump the number in ``kiln/codes.py``.\n",
            "vendor/lib/AGENTS.md": "Never edit `kiln/jobs.py`.\n",
            "AGENTS.md": "Put `ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hL2nR4" + "` in `kiln/jobs.py`.\n",
        }
    )
    assert {(memory.subject, memory.fact) for memory in memories(repo, "note")} == {
        (".github/pull_request_template.md", "Tests added; Commits signed"),
        ("docs/releasing.rst: Steps", "Bump the number in `kiln/codes.py`."),
    }


@pytest.mark.parametrize(
    ("heading", "text", "is_kept"),
    [
        ("Commits", "We follow Conventional Commits.", True),
        ("Welcome", "Every pull request needs to have a test.", True),
        ("Style\n\n### Errors", "Do not start a message with a capital.", True),
        ("Reporting bugs", "Search the tracker first, and attach the log.", False),
        ("Style", "- Use tabs in Go files.", True),
        ("Welcome", "You should feel at home here.", False),
        ("Style", "The project has grown over the years.", False),
        ("Style", "Always call `vanished_helper` first.", False),
    ],
)
def test_a_demand_on_every_change_is_kept_although_it_names_no_place(repo, heading, text, is_kept):
    repo.commit(PROJECT | {"docs/contributing/basics.md": f"## {heading}\n\n{text}\n"})
    assert [memory.fact for memory in memories(repo, "note")] == [text.removeprefix("- ")] * is_kept


def test_stale_and_translated_passages_are_not_listed(repo, lockstep):
    guide = "# Tests\n\nAlways update `kiln/codes.py` and `old/codes.txt`.\n\nDo not edit `kiln/jobs.py`.\n"
    repo.commit(PROJECT | {"AGENTS.md": guide, "docs/pt-br/contributing.md": "# Style\n\n- Sempre use tabulações\n"})
    repo.commit({"old/codes.txt": "0\n"})
    repo.commit({"old/codes.txt": None})
    printed = lockstep("memories").said
    assert [word in printed for word in ("Do not edit", "old/codes.txt", "Sempre")] == [True, False, False]


def test_nested_lists_stay_apart_and_examples_go_with_their_introduction():
    lines = ["Do this:", "1. Test:", "   - units", "   - pages", "2. Wrap errors. Like so:", "   ```go"]
    lines += ["   if bad {", "   }", "   ```", "3. Sign"]
    [passage] = passages_of({"HACKING.md": Document(lines)}, NoFiles(), partial(kept, None))
    assert passage.text == "Do this: Test: [units; pages]; Wrap errors. Sign"


def test_a_guide_is_parsed_once_until_it_changes(monkeypatch, tmp_path):
    def texts(line, tree):
        return [each.text for each in passages_of({"HACKING.md": Document([line])}, tree, partial(kept, tmp_path))]

    assert texts("Be kind.", NoFiles()) == ["Be kind."]
    saved = tmp_path / "guides"
    saved.write_bytes(saved.read_bytes().replace(b"kind", b"rude"))
    assert texts("Be kind.", NoFiles()) == ["Be kind."]
    assert texts("See [the steps](steps.md).", NoFiles()) == ["See the steps."]
    monkeypatch.delattr(passages, "_parsed")
    assert texts("See [the steps](steps.md).", Files({"steps.md": ""})) == ["See the steps (`steps.md`)."]


def test_guides_past_the_limits_are_not_passed_in_silence(repo, monkeypatch):
    monkeypatch.setattr(guides, "MAX_GUIDES", 1)
    monkeypatch.setattr(guides, "MAX_GUIDE_LENGTH", 10)
    repo.commit(PROJECT | {"AGENTS.md": RULE, "web/AGENTS.md": WORDS})
    append(repo, "kiln/codes.py", "BUSY = 2\n")
    assert review(repo).notices == (
        "Only 1 of the 2 instruction files were read.",
        "AGENTS.md was not read, as it has over 10 characters.",
    )


class NoFiles:
    def exists(self, path):
        return False


PIECES = [
    "",
    "- ",
    "- [ ] x",
    "  - y:",
    "1. z",
    "> ",
    "```",
    "    a",
    "Run:",
    "|a|b|",
    "|-|-|",
    "# H",
    "<!--",
    "[l]()",
    "[a. b](c. \0d)",
    "[a. b](c.md)",
    "\r",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES, "a\rb", "====", "x" * 901]), max_size=10),
    st.sampled_from(["HACKING.md", "HACKING.rst"]),
)
def test_any_text_gives_passages_that_start_on_a_line_of_the_file(lines, path):
    document = Document(lines)
    for passage in passages_of({path: document}, NoFiles(), partial(kept, None)):
        assert document.text(passage.line)
        assert passage.line <= passage.end_line <= len(lines)
