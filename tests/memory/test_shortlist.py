"""The default listing has one memory for each rule, and none that holds by chance."""

import pytest
from msgspec.structs import replace

from ghapp.engine.shortlist import shortlist
from ghapp.memory.model import Citation, Kind, Memory, Origin, Record, Source, Trigger, digest


def link(kind, *paths, held=20, broken=0, **fields):
    fields = {"confidence": 0.9, "record": Record(held, broken), "fact": "Fact.", **fields}
    if kind is Kind.COMPANION:
        fields.setdefault("triggers", (Trigger("any", "yyyy", 0.9),))
    return Memory(digest(kind, *paths), kind, "", citations=tuple(map(Citation, paths)), **fields)


def ids(memories):
    return [memory.id for memory in memories]


def value(line, text, *paths, held=3, confidence=0.9):
    places = tuple(
        Citation(path, len(line), text=line.replace("<>", text), value=text, column=line.index("<>")) for path in paths
    )
    return Memory(digest(line, text, *paths), Kind.VALUE, "", "", places, record=Record(held), confidence=confidence)


def family(*members):
    places = {cited.path: cited for member in members for cited in member.citations}
    return replace(members[0], id=digest(members[0].id), citations=tuple(places.values()), members=members)


FLAGS = link(Kind.LIST, "cli.py", "manual.md")
LAYERS = family(link(Kind.COMPANION, "model.go", "store.go"), link(Kind.COMPANION, "store.go", "form.go"))
TEXTS = family(link(Kind.COMPANION, "a.go", "locales/de.json"), link(Kind.COMPANION, "b.go", "locales/fr.json"))
PIN = value("HELM_VERSION=<>", "3.13.2", "ci/a.env", "ci/b.env")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FLAGS, link(Kind.COMPANION, "cli.py", "manual.md")),
        (FLAGS, link(Kind.COPY, "manual.md", "cli.py")),
        (FLAGS, link(Kind.LIST, "commands/run.py", "manual.md")),
        (link(Kind.COMPANION, "a.go", "b.go"), link(Kind.COMPANION, "b.go", "a.go")),
        (link(Kind.COPY, "a.yml", "b.yml", "c.yml"), link(Kind.COMPANION, "c.yml", "a.yml")),
        (link(Kind.LIST, "locales/en.json", "locales/de.json"), link(Kind.COPY, "locales/fr.json", "locales/it.json")),
        (link(Kind.COMPANION, "a.go", "CHANGELOG.md"), link(Kind.COMPANION, "b.go", "CHANGELOG.md")),
        (value("cobra v<>", "1.8.0", "go.mod", "go.sum"), link(Kind.COMPANION, "go.mod", "go.sum")),
        (link(Kind.DEFAULT, "ci/a.env", "ci/b.env"), PIN),
        (link(Kind.LIST, "cli.py", "manual.md"), link(Kind.LIST, "example.yml", "manual.md", held=40)),
        (link(Kind.LIST, "http/Request.kt", "http/http.api"), link(Kind.LIST, "dns/Dns.kt", "dns/dns.api", held=9)),
        (
            value("vite: <>", "7.1.0", "package.json", "pnpm-lock.yaml"),
            value("ws: <>", "8.2.0", "pnpm-workspace.yaml", "pnpm-lock.yaml"),
        ),
        (
            value("uses: a/cache@v<>", "4.1.0", "ci/a.yml", "ci/b.yml"),
            value("uses: a/checkout@<>", "3f" * 20, "ci/c.yml", "ci/d.yml"),
        ),
        (link(Kind.COPY, "crds/a.yml", "crds/b.yml"), link(Kind.COMPANION, "crds/c.yml", "crds/d.yml")),
        (PIN, link(Kind.SYNC, "ci/a.env", "ci/b.env")),
        (PIN, replace(PIN, id="copy", kind=Kind.COPY, record=Record(9))),
        (LAYERS, link(Kind.COPY, "form.go", "model.go")),
        (PIN, value("HELM_VERSION=<>", "2.17.0", "ci/c.env", "ci/d.env")),
        (PIN, value("get helm-<>.tgz", "3.13.2", "ci/a.env", "setup.sh")),
    ],
)
def test_the_better_of_two_memories_stands_for_their_rule(first, second):
    assert shortlist([second]) == [second]
    assert ids(shortlist([first, second])) == [first.id]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FLAGS, link(Kind.LIST, "cli.py", "completion.zsh", held=9)),
        (FLAGS, link(Kind.LIST, "commands/", "manual.md")),
        (FLAGS, link(Kind.DEFAULT, "limits.py", "manual.md")),
        (link(Kind.LIST, "page.js", "locales/en.json"), link(Kind.LIST, "locales/en.json", "locales/de.json", held=90)),
        (FLAGS, link(Kind.COPY, "cli.py", "cli.py")),
        (FLAGS, link(Kind.DECLARED, "cli.py", "manual.md")),
        (FLAGS, link(Kind.NOTE, "cli.py", "manual.md", source=Source(Origin.AGENT), confidence=0)),
        (TEXTS, link(Kind.COPY, "a.go", "b.go")),
        (PIN, value("BUF_VERSION=<>", "1.28.1", "ci/a.env", "setup.sh")),
    ],
)
def test_another_rule_about_the_same_files_stays(first, second):
    assert shortlist([first, second]) == [first, second]


def test_a_link_is_named_from_the_code_to_the_page():
    assert shortlist([link(Kind.COMPANION, "manual.md", "cli.py"), FLAGS]) == [FLAGS]


@pytest.mark.parametrize(
    ("memory", "is_listed"),
    [
        (value("HELM_VERSION=<>", "3.13.2", "a.env", "b.env", held=1), True),
        (value("HELM_VERSION=<>", "3.13.2", "a.env", "b.env", held=1, confidence=0.78), False),
        (value("HELM_VERSION=<>", "3.13.2", "a.env", "b.env", confidence=0.78), True),
        (value("version = <>", "1.0.0", "tests/a.py", "tests/b.py", held=0), False),
        (value("count: <>", "10", "baseline.neon", "baseline-8.4.neon"), False),
        (value("tox -e py<>", "310", "a.md", "b.md"), False),
        (value("port: <>", "8080", "a.yml", "b.yml"), True),
        (value("experimental: <>", "true", "a.yml", "b.yml"), False),
        (value("run(spider=<>)", "self.spider", "a.py", "b.py"), False),
        (value("region: <>", "eu-west", "a.yml", "b.yml"), True),
    ],
)
def test_values_that_may_be_equal_by_chance_are_left_out(memory, is_listed):
    assert shortlist([memory]) == [memory] * is_listed


def test_two_things_that_once_had_one_version_are_no_rule():
    def pins(name, version):
        return value(f"{name}: <>", version, "a.yml", "b.yml", "c.yml").citations

    parted = replace(PIN, citations=pins("redis", "7.1.0") + pins("nginx", "7.2.0"))
    missed = replace(PIN, citations=pins("redis", "7.1.0") + pins("redis", "7.2.0"))
    assert shortlist([parted]) == []
    assert shortlist([missed]) == [missed]


@pytest.mark.parametrize(
    ("memory", "is_listed"),
    [
        (link(Kind.LIST, "cli.py", "manual.md", held=6), True),
        (link(Kind.LIST, "release.py", "project.xml", held=6), False),
        (link(Kind.LIST, "store.go", "form.html", held=36, broken=4), False),
        (link(Kind.LIST, "values.yaml", "README.md", held=300, broken=30, confidence=0.8), True),
        (link(Kind.LIST, "dark.toml", "light.toml", held=30, confidence=0.8), False),
        (link(Kind.LIST, "docs/topics/", "docs/index.md", fact="Every `*.md` file"), True),
        (link(Kind.LIST, "docs/topics/", "schema.json", fact="Every `*.md` file"), False),
        (link(Kind.COPY, "README.md", "docs/readme.md", held=2), True),
        (link(Kind.COPY, "src/queue.py", "src/parser.py", held=4), False),
        (link(Kind.COPY, ".github/workflows/lint.yml", ".github/workflows/test.yml"), False),
        (link(Kind.COMPANION, "src/queue.py", "tests/test_queue.py"), False),
        (link(Kind.LIST, "forms/index.js", "server/providers.js", held=102, broken=1, confidence=0.83), True),
        (link(Kind.COMPANION, "VERSION", "CHANGELOG.md"), True),
        (link(Kind.COMPANION, ".github/bug.yml", "CHANGELOG.md"), False),
        (link(Kind.DEFAULT, "src/reply.py", "docs/plugins.md", held=1), False),
    ],
)
def test_files_that_may_only_share_words_are_left_out(memory, is_listed):
    assert shortlist([memory]) == [memory] * is_listed


@pytest.mark.parametrize(
    ("cases", "ending"),
    [
        ([link(Kind.LIST, "cli.py", "completion.zsh", held=19)], "They are also listed in `completion.zsh`."),
        ([link(Kind.LIST, "serve.py", "manual.md", held=9)], "Similar rules hold for `serve.py`."),
        ([link(Kind.DEFAULT, "cli.py", "manual.md")], "Values that `cli.py` sets are stated in `manual.md`."),
        (
            [link(Kind.LIST, "env.py", "env.md", held=18), link(Kind.LIST, "env.py", "manual.md", held=17)],
            "Similar rules hold for `env.py`.",
        ),
    ],
)
def test_the_memory_that_speaks_for_a_rule_names_its_other_cases(cases, ending):
    assert [memory.fact for memory in shortlist([*cases, FLAGS])] == [f"Fact. {ending}"]


def test_rules_are_not_merged_for_a_likeness_between_their_cases():
    errors = [link(Kind.LIST, "lib/errors.js", each, held=90) for each in ("types/errors.d.ts", "docs/errors.md")]
    replies = link(Kind.LIST, "lib/reply.js", "docs/reply.md")
    assert ids(shortlist([*errors, replies])) == ids([errors[0], replies])


def test_a_second_value_in_the_same_files_is_named():
    [memory] = shortlist([PIN, value("BUF_VERSION=<>", "1.28.1", "ci/a.env", "ci/b.env")])
    assert memory.fact.endswith("Similar rules hold for `BUF_VERSION`.")


def test_two_listings_of_one_source_are_not_also_copies():
    lists = [link(Kind.LIST, "cli.py", page) for page in ("docs/flags.md", "site/flags.md")]
    assert ids(shortlist([link(Kind.COPY, "docs/flags.md", "site/flags.md"), *lists])) == [lists[0].id]
