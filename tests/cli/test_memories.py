import pytest
from msgspec.structs import replace

from ghapp.engine.overview import best_memories
from ghapp.engine.workspace import Workspace
from ghapp.memory.model import Citation, Kind, Record, digest
from ghapp.review import merit
from ghapp.store.tables import LEARNED, memory_row


@pytest.fixture
def ids(versioned, lockstep):
    """A strong value, a weak companion and a note."""
    versioned.commit({"a.txt": "a\n", "conf/b.txt": "b\n"})
    lockstep("remember", "--fact", "Handlers are registered by hand.", "--cite", "server/")
    with Workspace(versioned.path) as workspace:
        [strong], [note] = workspace.store.learned(), workspace.store.stated()
        places = (Citation("a.txt"), Citation("conf/b.txt"))
        weak = replace(strong, id=digest("weak"), kind=Kind.COMPANION, citations=places, confidence=0.6)
        workspace.store.backend.write([memory_row(LEARNED, weak)])
    return {"strong": strong.short_id, "weak": weak.short_id, "note": note.short_id}


def test_filters_narrow_the_list_and_the_json(ids, lockstep, versioned):
    def listed(*options):
        out = lockstep("memories", *options).out
        return sorted((name for name, id in ids.items() if id in out), key=lambda name: out.index(ids[name]))

    assert listed() == ["note", "strong"]
    assert "Left out: 1 memory too weak" in lockstep("memories").out
    assert listed("--all") == ["note", "strong", "weak"]
    assert listed("--all", "--kind", "companion") == ["weak"]
    assert listed("--search", "register handler") == ["note"]
    assert listed("./docs/") == ["strong"]
    assert listed("server/new.go", "conf", "--all") == ["note", "weak"]
    assert listed("--json", str(versioned.path / "conf/b.txt")) == ["weak"]
    assert lockstep("memories", "--search", "handlers zebra").out.endswith("No memory matches, among 3.\n")
    assert "outside the repository" in lockstep("memories", "/etc").err


def test_several_are_forgotten_at_once_or_none(ids, lockstep):
    assert "not a memory id" in lockstep("forget", ids["weak"], "oops").err
    assert len(lockstep("memories", "--json").json) == 3

    assert lockstep("forget", ids["weak"], ids["note"], ids["weak"][:6]).out.count("Forgot") == 2
    assert [memory["id"][:8] for memory in lockstep("memories", "--json").json] == [ids["strong"]]


def test_erasing_also_takes_the_text_out_of_an_export(ids, lockstep):
    lockstep("forget", ids["note"])
    assert "registered by hand" in lockstep("export").said
    assert lockstep("forget", "--erase", ids["note"]).status == 0
    assert "registered by hand" not in lockstep("export").said


def test_a_repeat_is_listed_only_on_request(ids, lockstep, versioned, monkeypatch):
    monkeypatch.setitem(merit._models(), "link", {"bias": 5})
    with Workspace(versioned.path) as workspace:
        weak = replace(workspace.store.find(ids["weak"]), fact="They agree.", record=Record(held=20))
        twins = [replace(weak, id=digest(kind), kind=kind, confidence=0.9) for kind in (Kind.COMPANION, Kind.COPY)]
        workspace.store.backend.write([memory_row(LEARNED, twin) for twin in twins])
        assert sum(twin in best_memories(workspace.store) for twin in twins) == 1

    def count(*options):
        out = lockstep("memories", *options).out
        return sum(twin.short_id in out for twin in twins)

    assert (count(), count("--all"), count("--json")) == (1, 2, 2)


def test_configured_rules_are_listed_and_a_broken_file_hides_only_them(ids, lockstep, versioned):
    versioned.commit({".github/lockstep.yml": "rules:\n  - when: conf/*\n    then: a.txt\n    message: Tell a.txt.\n"})
    assert "Tell a.txt." in lockstep("memories").out
    assert [each["fact"] for each in lockstep("memories", "--kind", "rule", "--json").json] == ["Tell a.txt."]
    versioned.write({".github/lockstep.yml": "rules: 3\n"})
    outcome = lockstep("memories")
    assert ids["note"] in outcome.out
    assert "rules were left out" in outcome.err
