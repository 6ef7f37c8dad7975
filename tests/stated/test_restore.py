"""Forgetting takes one memory away, and restoring brings back exactly that."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ghapp.engine.remember import Statement
from ghapp.engine.workspace import Workspace
from ghapp.memory.families import unfolded
from ghapp.memory.model import Citation, Kind, Memory, Terms, digest
from ghapp.reader.answer import Fact
from ghapp.reader.reading import Reading
from ghapp.store.memories import Checkpoint
from ghapp.store.readings import readings_of
from tests.compatibility.project import CODE, DOCS, TOOLS, add_tools, remove_old_client, write_history
from tests.stated.statements import AGENT, CLIENT, PERSON, SERVER, missed, value_memory
from tests.support.repos import version_files

LEARNED = Checkpoint("", "a" * 40, 1, 1)


def listing(workspace):
    workspace.learn()
    store = workspace.store
    return [
        sorted((one.id, one.fact, [cited.label for cited in one.citations]) for one in memories)
        for memories in (store.recent(), unfolded(store.recent()), store.sleeping())
    ]


def test_forgetting_and_then_restoring_gives_the_same_listing(repo, data_dir, monkeypatch):
    write_history(repo)
    with Workspace(repo.path) as workspace:
        workspace.remember(Statement("Old client", "The old client is written by hand.", ["old-client.ts:1"]), PERSON)
        remove_old_client(repo)
        add_tools(repo)
        workspace.remember(Statement("Uploads", "The limit is the real one.", ["limits.py:1", "limits.md:1"]), PERSON)
        workspace.remember(Statement("Releases", "Raise the API only for a release.", [f"{CODE}:3", DOCS]), AGENT)
        workspace.remember(Statement("Setup", "It follows.", [], terms=Terms("scripts/*.sh", "docs/setup.md")), PERSON)
        before = listing(workspace)
    assert all(before)
    ids = sorted({key for part in before for key, _, _ in part})

    @given(st.lists(st.sampled_from(ids), min_size=1, max_size=4, unique=True), st.randoms(use_true_random=False))
    @settings(max_examples=15, suppress_health_check=list(HealthCheck))
    def forget_and_restore(chosen, random):
        with tempfile.TemporaryDirectory() as folder:
            monkeypatch.setenv("LOCKSTEP_DATA_DIR", str(shutil.copytree(data_dir, Path(folder) / "data")))
            with Workspace(repo.path) as workspace:
                stones = []
                for key in chosen:
                    if any(key == listed[0] for part in listing(workspace) for listed in part):
                        stones.append(workspace.forget(key, "maintainer").memory.id)
                assert not {key for part in listing(workspace) for key, _, _ in part} & {*stones}
                random.shuffle(stones)
                for key in stones:
                    workspace.restore(key, "maintainer")
                assert (listing(workspace), workspace.store.forgotten()) == (before, [])

    forget_and_restore()


def test_a_sleeping_memory_that_was_forgotten_can_still_wake(versioned, workspace):
    note = workspace.remember(Statement("Routes", "Routes are registered here.", [f"{SERVER}:1"]), PERSON).memory
    routes = versioned.read(SERVER)
    versioned.commit({SERVER: None})
    workspace.learn()
    workspace.forget(note.id, "maintainer")
    workspace.restore(note.id, "maintainer")
    assert [memory.id for memory in workspace.store.sleeping()] == [note.id]
    versioned.commit({SERVER: routes})
    workspace.learn()
    assert workspace.store.find(note.id).fact == note.fact


def test_a_memory_that_was_first_met_in_a_finding_is_listed_again(versioned, workspace):
    memory = value_memory(workspace)
    workspace.store.keep_grounds([memory])
    workspace.forget(memory.id, "maintainer")
    workspace.restore(memory.id, "maintainer")
    assert memory in workspace.store.recent()


def test_a_configured_rule_is_restored_without_becoming_a_stored_one(repo, lockstep):
    repo.commit({".github/lockstep.yml": "rules:\n  - {when: a.txt, then: b.txt}\n", "a.txt": "a\n", "b.txt": "b\n"})
    repo.write({"a.txt": "other\n"})
    [finding] = lockstep("check", "--json").comments
    key = finding["memory"][:8]
    assert lockstep("forget", key).status == lockstep("check").status == 0
    assert "no memory" in lockstep("restore", key, "0000").refusal
    assert lockstep("restore", key).said.startswith(f"Restored {key}: ")
    assert lockstep("restore", key).said == f"{key} is not forgotten.\n"
    assert lockstep("check", "--json").comments == [finding]
    repo.commit({".github/lockstep.yml": None, "a.txt": "a\n"})
    repo.write({"a.txt": "other\n"})
    assert lockstep("check").status == 0


def test_restoring_a_case_leaves_its_forgotten_rule_forgotten(repo, workspace, lockstep):
    add_tools(repo)
    repo.commit({path: repo.read(path) + "YARN_VERSION=4.6.2\n" for path in TOOLS})
    repo.replace("4.6.2", "4.6.3", *TOOLS)
    repo.commit()
    family = value_memory(workspace)
    case, other, *_ = family.members
    for memory in (case, family):
        workspace.forget(memory.id, "maintainer")
    assert f"as a part of {family.short_id}" in lockstep("restore", other.short_id).refusal
    assert f"while {family.short_id}, which covers it" in lockstep("restore", case.short_id).said
    assert [stone.memory.id for stone in workspace.store.forgotten()] == [family.id]
    assert not [memory for memory in workspace.store.recent() if memory.kind is Kind.VALUE]


def between(kind, *paths):
    return Memory(digest(kind, *paths), kind, "A link", "They go together.", tuple(map(Citation, paths)))


def test_forgetting_hides_the_same_link_of_another_kind_and_nothing_else(store):
    forgotten, twin = between(Kind.COMPANION, "cli.py", "manual.md"), between(Kind.LIST, "cli.py", "manual.md")
    others = [between(Kind.COMPANION, "manual.md", "cli.py"), between(Kind.COPY, "cli.py", "manual.md", "man.1")]
    store.publish(None, LEARNED, [], [forgotten, twin, *others])
    store.forget(forgotten.id, "maintainer")
    assert {memory.id for memory in store.recent()} == {memory.id for memory in others}
    elsewhere = (Citation("cli.py", 9, text="--verbose"), Citation("manual.md", 4, text="- `--verbose`"))
    assert store.is_forgotten(Memory(digest("on the spot"), Kind.LIST, "Options", "Both list them.", elsewhere))


@pytest.mark.parametrize("erase", [False, True])
def test_a_wider_memory_lives_on_but_does_not_repeat_the_forgotten_link(repo, workspace, erase):
    repo.commit({"release.txt": "API release v2.1.4\n"})
    for version in ("v2.1.2", "v2.1.3", "v2.1.4"):
        repo.commit(version_files(version))
    workspace.learn(max_changes=2)  # so that history has not seen the fourth place
    learned = value_memory(workspace)
    places = [f"{CLIENT}:2", f"{SERVER}:3", "release.txt:1"]
    wider = workspace.remember(Statement("Release", "The release names the API version.", places), AGENT).memory
    workspace.forget(learned.id, "maintainer", erase=erase)
    assert wider in workspace.store.recent()
    repo.replace("v2.1.4", "v2.2.0", CLIENT)
    assert missed(workspace) == ["release.txt"]


def test_erasing_a_fact_drops_what_a_model_said_of_it(repo, workspace):
    repo.commit(version_files("v2.1.2"))
    fact, readings = 'The "client" pins the API version.', readings_of(workspace.store)
    memory = workspace.remember(Statement("Version", fact, [f"{CLIENT}:2"]), AGENT).memory
    readings.save_reply("said", json.dumps({"facts": [{"fact": fact}]}))
    readings.save_reply("other", json.dumps({"facts": [{"fact": "Nothing else."}]}))
    readings.save("main", Reading("model", facts=[Fact("Version", fact)]))
    workspace.forget(memory.id, "maintainer", erase=True)
    assert (readings.reply("said"), readings.latest("main")) == (None, None)
    assert readings.reply("other")


def add_option(repo, name):
    repo.git("checkout", ".")
    repo.replace("    return parser", f'    parser.add_argument("--{name}")\n    return parser', "cli.py")


def test_forgetting_a_lists_comment_keeps_the_list(repo, lockstep):
    write_history(repo)
    add_option(repo, "internal")
    [wrong] = lockstep("check", "--json").comments
    rule = re.search(r"forget `(\w+)`", lockstep("forget", wrong["memory"]).said)[1]
    assert lockstep("check", "--json").json["findings"] == []

    add_option(repo, "insecure")
    assert [finding["missed"]["path"] for finding in lockstep("check", "--json").comments] == ["manual.md"]
    lockstep("forget", rule)
    assert lockstep("check", "--json").json["findings"] == []

    lockstep("restore", rule, wrong["memory"])
    add_option(repo, "internal")
    assert lockstep("check", "--json").comments == [wrong]


def test_forgetting_a_familys_comment_keeps_the_family(repo, lockstep):
    add_tools(repo)
    repo.replace("3.13.9", "3.14.0", TOOLS[0])
    [wrong] = lockstep("check", "--json").comments
    assert "rule stays in use" in lockstep("forget", wrong["memory"]).said
    assert lockstep("check", "--json").comments == []
    repo.replace("1.28.9", "1.29.0", TOOLS[0])
    assert lockstep("check", "--json").missed == [f"{TOOLS[1]}:1"]
