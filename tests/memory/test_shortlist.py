"""The default listing has one memory for each rule, and none that holds by chance or no longer holds."""

import pytest
from msgspec.structs import replace

from ghapp.config.model import Config
from ghapp.engine.comparing import compare
from ghapp.engine.config import read_config
from ghapp.engine.overview import best_memories, survey_drift
from ghapp.engine.shortlist import shortlist
from ghapp.engine.workspace import Workspace
from ghapp.links.candidates import worth_judging
from ghapp.memory.model import QUOTED, ChangeRef, Citation, Kind, Memory, Origin, Record, Source, digest
from ghapp.memory.redaction import unworded
from ghapp.review import merit
from ghapp.review.strength import can_comment
from tests.support.reviewing import review
from tests.support.services import SCOPE, services

YEAR = 365 * 24 * 60 * 60
NAMES = ["dry-run", "log-level", "max-depth", "no-cache", "out-dir", "skip-tests", "time-limit", "user-agent"]


@pytest.fixture
def every_link_is_likely(monkeypatch):
    """So that what is grouped does not depend on the fitted weights."""
    monkeypatch.setitem(merit._models(), "link", {"bias": 5})


def link(kind, *paths, held=20, **fields):
    facts = {
        Kind.LIST: f"Every name like `dry_run` in `{paths[0]}` is also listed in `{paths[-1]}` ({held} of {held}).",
        Kind.COMPANION: f"When `{paths[0]}` changes, `{paths[-1]}` changes too.",
    }
    fields = {"confidence": 0.9, "record": Record(held), "fact": facts.get(kind, "Fact."), "subject": "", **fields}
    evidence = () if kind in (Kind.LIST, Kind.DEFAULT) else (ChangeRef("c0ffee"),)
    return Memory(
        digest(kind, fields["fact"], *paths), kind, citations=tuple(map(Citation, paths)), evidence=evidence, **fields
    )


def value(text, *paths, held=3):
    memory = link(Kind.VALUE, *paths, held=held, fact=f"The version is the same in `{paths[0]}` and `{paths[-1]}`.")
    return replace(memory, citations=tuple(Citation(path, 1, text=text, value=text) for path in paths))


def quoted(fact, *paths, subject="AGENTS.md: Rules", confidence=0.9):
    return link(Kind.NOTE, "AGENTS.md", *paths, fact=fact, subject=subject, category=QUOTED, confidence=confidence)


def listed(*best_first):
    return shortlist(best_first, {memory.id: 100 / (place + 1) for place, memory in enumerate(best_first)})


def ids(memories):
    return [memory.id for memory in memories]


FLAGS = link(Kind.LIST, "cli.py", "manual.md")
PIN = value("3.13.2", "ci/a.env", "setup.sh")
DIFFERING = replace(PIN, citations=(PIN.citations[0], replace(PIN.citations[1], value="3.12.0")))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FLAGS, link(Kind.COMPANION, "cli.py", "manual.md")),
        (FLAGS, link(Kind.COPY, "manual.md", "cli.py")),
        (FLAGS, link(Kind.LIST, "commands/run.py", "manual.md", held=9)),
        (link(Kind.LIST, "a/", "a/mod.rs"), link(Kind.LIST, "b/", "b/mod.rs")),
        (link(Kind.LIST, "a.vue", "locales/de.json"), link(Kind.LIST, "b.vue", "locales/it.json")),
        (link(Kind.COPY, "crds/a.yml", "crds/b.yml"), link(Kind.COPY, "crds/c.yml", "crds/d.yml")),
        (value("1.8.0", "go.mod", "go.sum"), link(Kind.COMPANION, "package.json", "package-lock.json")),
        (PIN, value("3.13.2", "ci/a.env", "Dockerfile")),
        (quoted("New features need tests."), quoted("Please add a unit test for your change.", subject="HACKING.md")),
        (quoted("Add an entry to the changelog.", "CHANGELOG.md"), link(Kind.COMPANION, "b.go", "CHANGELOG.md")),
        (quoted("Document each flag.", "cli.py", "manual.md"), FLAGS),
        (quoted("Run the linter.", "Makefile"), quoted("Always run the linter.", "Makefile", subject="CLAUDE.md")),
    ],
)
def test_one_of_two_memories_stands_for_their_rule(first, second, every_link_is_likely):
    assert ids(listed(second)) == [second.id]
    assert ids(listed(first, second)) == [first.id]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FLAGS, link(Kind.LIST, "manual.md", "completion.zsh", held=9)),
        (FLAGS, link(Kind.DECLARED, "cli.py", "manual.md")),
        (FLAGS, link(Kind.NOTE, "cli.py", "manual.md", source=Source(Origin.AGENT), confidence=0)),
        (PIN, value("1.28.1", "ci/a.env", "Dockerfile")),
        (quoted("Keep it small.", "cli.py"), FLAGS),
        (quoted("New features need tests."), quoted("Add tests, and use `FakeClock` in them.", subject="HACKING.md")),
    ],
)
def test_another_rule_about_the_same_files_stays(first, second, every_link_is_likely):
    assert ids(listed(first, second)) == [first.id, second.id]


@pytest.mark.parametrize(
    ("memory", "is_listed"),
    [
        (value("3.13.2", "a.env", "b.env", held=1), True),
        (value("3.13.2", "a.env", "b.env", held=0), False),
        (value("1.0.0", "tests/a.py", "tests/b.py", held=20), False),
        (value("3.13.2", "README.md", "CHANGELOG.md"), False),
        (unworded(PIN), False),
        (DIFFERING, False),
        (replace(PIN, members=(PIN, DIFFERING)), False),
        (link(Kind.COMPANION, "cli.py", "manual.md", confidence=0.1, record=Record(14, 2)), True),
        (link(Kind.COMPANION, "cli.py", "manual.md", confidence=0.1, held=3), False),
        (link(Kind.COMPANION, "cli.py", "tests/help.snap"), True),
        (link(Kind.LIST, "plugins/", "registry.py", confidence=0.1), True),
        (replace(FLAGS, confidence=0.6), True),
        (replace(PIN, confidence=0.6), False),
        (link(Kind.LIST, "cli.py", "manual.md", held=6), True),
        (link(Kind.COMPANION, "src/queue.py", "tests/test_queue.py"), False),
        (replace(FLAGS, record=Record(20, 12)), False),
        (quoted("It holds the parser.", "cli.py", confidence=0.5), False),
    ],
)
def test_what_may_hold_by_chance_or_asks_for_nothing_is_left_out(memory, is_listed, every_link_is_likely):
    assert ids(listed(memory)) == [memory.id] * is_listed


@pytest.mark.parametrize(
    ("memory", "is_listed"),
    [
        (link(Kind.LIST, "src/options.py", "docs/options.md"), True),
        (link(Kind.LIST, "src/reply.py", "src/route.py", held=6), False),
        (link(Kind.COMPANION, ".github/workflows/lint.yml", ".github/workflows/test.yml"), False),
        (link(Kind.COPY, "src/queue.py", "src/parser.py", held=4), False),
        (value("3.13.2", "Dockerfile", "ci/setup.sh"), True),
    ],
)
def test_the_fitted_weights_tell_a_rule_from_an_accident(memory, is_listed):
    assert ids(listed(memory)) == [memory.id] * is_listed


def test_a_habit_that_went_out_of_use_is_left_out(every_link_is_likely):
    old, new = link(Kind.COPY, "a.go", "b.go", updated=YEAR), link(Kind.COPY, "c.go", "d.go", updated=5 * YEAR)
    assert (listed(old), listed(old, new)) == ([old], [new])


def test_a_recipe_is_one_memory_in_which_each_place_has_its_figures(every_link_is_likely):
    steps = [link(Kind.LIST, "cli.py", "cli.zsh", held=9), link(Kind.COMPANION, "cli.py", "manual.md")]
    steps += [link(Kind.COMPANION, "cli.py", "form.html", record=Record(8, 1, 1))]
    [memory] = listed(FLAGS, *steps, link(Kind.COMPANION, "cli.zsh", "form.html"))
    assert (memory.id, memory.fact) == (
        FLAGS.id,
        "Every name like `dry_run` in `cli.py` is also listed in `manual.md` (20 of 20); `cli.zsh` (9 of 9)."
        " When `cli.py` changes, `form.html` changes too (8 of 10 times).",
    )


@pytest.mark.parametrize("source", ["a, b.py", "as listed here.py"])
def test_a_recipe_does_not_cut_a_path_that_has_words_of_its_sentence(source, every_link_is_likely):
    steps = [link(Kind.LIST, source, "a.md"), link(Kind.LIST, source, "b.md")]
    [memory] = listed(*steps, link(Kind.COMPANION, source, "c.md"), link(Kind.COMPANION, source, "d.md"))
    assert memory.fact == (
        f"Every name like `dry_run` in `{source}` is also listed in `a.md` (20 of 20); `b.md` (20 of 20)."
        f" When `{source}` changes, `c.md` changes too (20 of 20 times); `d.md` changes too (20 of 20 times)."
    )


def test_advice_is_told_only_beside_a_demand_of_its_section():
    demand, advice = quoted("Please: Run the linter.", "Makefile"), quoted("Please: Be brief.", confidence=0.65)
    assert [memory.fact for memory in listed(demand, advice)] == ["Please: Run the linter. • Be brief."]
    assert listed(advice) == []


def test_one_sort_does_not_fill_the_start_of_the_list(every_link_is_likely):
    notes = [quoted(f"{number}.", f"{number}.py", subject=str(number)) for number in range(30)]
    worths = dict.fromkeys(ids(notes), 10) | {FLAGS.id: 5}
    assert FLAGS in shortlist([*notes, FLAGS], worths)[:10]


def test_a_sentence_gets_another_example_as_soon_as_its_own_is_gone(repo, lockstep, monkeypatch):
    def commit(names):
        code = "".join(f'parser.add_argument("--{name}")\n' for name in names)
        repo.commit({"cli.py": code, "docs/options.md": "".join(f"- `--{name}`: An option.\n" for name in names)})
        printed = lockstep("memories", "--all", "--kind", "list").said
        return [name for name in NAMES if name in printed]

    monkeypatch.setattr("ghapp.engine.survey._STALE_SHARE", 2)  # as in a long history, where a survey is seldom due
    [example] = commit(NAMES)
    [other] = commit([name for name in NAMES if name != example])
    assert other != example


def test_every_surface_lists_rules_guides_and_conventions_and_why_knows_them(repo, lockstep):
    rules = "rules:\n  - {when: services/, then: docs/, message: Describe each service.}\n"
    guide = "# Tests\n\nAlways update `docs/index.md` with a new service.\n"
    repo.commit(services() | {".github/lockstep.yml": rules, "AGENTS.md": guide, "docs/index.md": "# Services\n"})
    printed = lockstep("memories").said
    with Workspace(repo.path) as workspace:
        tip = workspace.default_tip()
        survey_drift(workspace.repository, workspace.store, tip, read_config(workspace.repository.tree(tip)))
        best = {memory.kind: memory for memory in best_memories(workspace.store)}
    assert set(best) == {Kind.RULE, Kind.NOTE, Kind.CONVENTION}
    assert best[Kind.CONVENTION].terms.scope == SCOPE
    assert {kind for kind, memory in best.items() if can_comment(memory)} == {Kind.RULE}
    places = [printed.index(memory.short_id) for memory in best.values()]
    assert places == sorted(places)
    for memory in best.values():
        assert memory.subject in lockstep("why", memory.short_id).said
    assert "Quoted from AGENTS.md" in lockstep("why", best[Kind.NOTE].short_id).said


def test_generated_files_and_namesakes_are_listed_and_never_judged(repo, lockstep):
    names = ["red", "green", "blue", "cyan", "pink", "grey"]
    files = {f"{place}.py": "size = 1\n" for name in names for place in (f"inks/{name}", f"tests/test_{name}")}
    files["api/mock.go"] = "// Code generated by moq; DO NOT EDIT.\npackage api\n"
    repo.commit(files | {"api/start.go": "// This file was generated for you to fill in.\npackage api\n"})
    printed = lockstep("memories").said
    assert "Every `inks/NAME.py` comes with `tests/test_NAME.py` (6 of 6)." in printed
    assert "Regenerate `api/mock.go`, and do not edit by hand" in printed
    repo.write({"inks/teal.py": "size = 1\n"})
    assert (review(repo).findings, review(repo).touched) == ((), ())


def test_locks_checks_and_what_usually_comes_with_a_change_are_listed(repo, lockstep, monkeypatch):
    monkeypatch.setattr("ghapp.links.layout._FEWEST_CHANGES", 3)
    steps = [
        "uses: actions/checkout@v4",
        "run: sudo apt-get install jq",
        "run: make lint",
        "run: make test ${{ env.X }}",
    ]
    workflow = "on: pull_request\njobs:\n  a:\n    steps:\n" + "".join(f"      - {step}\n" for step in steps)
    nightly = workflow.replace("pull_request", "schedule").replace("make lint", "make test")
    repo.commit({".github/workflows/ci.yml": workflow, ".github/workflows/nightly.yml": nightly})
    repo.commit({"go.mod": "module a\n", "go.sum": "\n", "package.json": "{}\n"})
    for name in ("a", "b", "c"):
        repo.commit({f"{name}.go": "package a\n", "CHANGELOG.md": f"- {name}\n"})
    printed = lockstep("memories").said
    assert "A pull request should pass what CI runs, such as `make lint`.\n" in printed
    assert "When the dependencies in `go.mod` change, update `go.sum`.\n" in printed
    assert "often edit the changelog too, as in `CHANGELOG.md` (3 of the last 3)." in printed
    assert "the tests" not in printed


def test_a_link_that_is_kept_for_its_record_alone_stays_out_of_reviews(repo):
    repo.commit({"cli.py": "a = 1\n", "manual.md": "A\n"})
    tip = repo.commit({"cli.py": "b = 1\n"})
    sure, unsure = (link(Kind.COMPANION, "cli.py", "manual.md", confidence=each) for each in (0.9, 0.1))
    with Workspace(repo.path) as workspace:
        comparison = compare(workspace.repository, workspace.repository.commit("HEAD~"), tip)
        assert worth_judging([sure, unsure], comparison, Config()) == [sure]
