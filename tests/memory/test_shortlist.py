"""The default listing has one memory for each rule, and none that holds by chance."""

import pytest
from msgspec.structs import replace

from ghapp.engine.shortlist import shortlist
from ghapp.memory.model import Citation, Kind, Memory, Origin, Record, Source, digest


def link(kind, *paths, **fields):
    return Memory(digest(kind, *paths), kind, "", "", tuple(map(Citation, paths)), **{"confidence": 0.9, **fields})


def value(line, text, *paths, held=3, confidence=0.9):
    places = tuple(
        Citation(path, 1, text=line.replace("<>", text), value=text, column=line.index("<>")) for path in paths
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
        (link(Kind.COMPANION, "a.go", "CHANGELOG.md"), link(Kind.COMPANION, "go.mod", "CHANGELOG.md")),
        (value("cobra v<>", "1.8.0", "go.mod", "go.sum"), link(Kind.COMPANION, "go.mod", "go.sum")),
        (link(Kind.DEFAULT, "ci/a.env", "ci/b.env"), PIN),
        (LAYERS, link(Kind.COPY, "form.go", "model.go")),
        (PIN, value("HELM_VERSION=<>", "2.17.0", "ci/c.env", "ci/d.env")),
        (PIN, value("get helm-<>.tgz", "3.13.2", "ci/a.env", "setup.sh")),
    ],
)
def test_the_better_of_two_memories_stands_for_their_rule(first, second):
    assert shortlist([second]) == [second]
    assert shortlist([first, second]) == [first]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FLAGS, link(Kind.LIST, "cli.py", "completion.zsh")),
        (FLAGS, link(Kind.DEFAULT, "cli.py", "manual.md")),
        (FLAGS, link(Kind.COPY, "cli.py", "cli.py")),
        (FLAGS, link(Kind.DECLARED, "cli.py", "manual.md")),
        (FLAGS, link(Kind.NOTE, "cli.py", "manual.md", source=Source(Origin.AGENT), confidence=0)),
        (TEXTS, link(Kind.COPY, "a.go", "b.go")),
        (link(Kind.COPY, "model.go", "store.go"), LAYERS),
        (PIN, value("BUF_VERSION=<>", "1.28.1", "ci/a.env", "ci/b.env")),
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
