"""Credentials, purged code and erased memories leave no text in a store."""

import sqlite3
from contextlib import closing

import pytest
from msgspec import json

from ghapp.engine.remember import Statement
from ghapp.engine.why import why
from ghapp.errors import LockstepError
from ghapp.store.archive import dump, for_a_reader
from tests.stated.statements import AGENT, CLIENT, DOCS, IN_STEP, PERSON, SERVER, missed, value_memory
from tests.support.repos import version_files


def stored_bytes(workspace):
    return (workspace.folder / "memories.sqlite").read_bytes()


def passwords(value):
    return {
        "settings.py": f'DB_PASSWORD: str = "{value}"\nDB_VERSION = "14.2.1"\n',
        "deploy.env": f"DB_PASS={value}\n",
        "notes.md": f"Sign in with `{value}` there.\n",
    }


def test_the_evidence_quotes_nothing_and_is_still_used(repo, workspace):
    secrets = ["qzRk29xLm4Tz81", "correct-horse-7", "jzPd58gFs6Xa14"]
    for secret in secrets:
        repo.commit(passwords(secret), f"Use {secret}")
        read = []
        workspace.learn(progress=lambda done, total, read=read: read.append(total))
        assert read == [1]
    on_disk = (workspace.folder / "evidence/evidence.sqlite").read_bytes()
    assert b"settings.py" in on_disk and [text for text in (*secrets, "DB_PASS") if text.encode() in on_disk] == []


def test_evidence_that_an_earlier_version_wrote_in_clear_is_wiped(versioned, workspace):
    workspace.learn()
    file = workspace.folder / "evidence/evidence.sqlite"
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("DELETE FROM rows WHERE key = 'key'")
        database.execute("INSERT INTO rows VALUES ('files', 'old', ?, 1)", [b"hunter2 " * 5000])
    versioned.commit({"notes.txt": "More\n"})
    workspace.learn()
    assert b"hunter2" not in file.read_bytes()


def test_a_password_is_linked_without_being_stored_or_shown(repo, workspace, lockstep):
    secrets = ["qzRk29xLm4Tz81", "wzUv73nHb5Yc92", "jzPd58gFs6Xa14", "kzMe41tBw7Nq36"]
    for secret in secrets[:3]:
        repo.commit(passwords(secret), f"Set the password to DB_PASS={secret}")
        workspace.learn()
    memory = workspace.remember(Statement("", "The database is version 14.", ["settings.py:2"]), PERSON).memory
    repo.write({"settings.py": passwords(secrets[3])["settings.py"]})
    assert "deploy.env" in missed(workspace)
    commands = [["check"], ["check", "--json", "--explain"], ["check", "--explain"], ["check", "--format=github"]]
    commands += [["memories"], ["memories", "--json"], ["export"], ["export", "--format=markdown"]]
    commands += [["why", key] for key in (memory.id, value_memory(workspace).id)]
    for said in (stored_bytes(workspace).decode("latin-1"), *(lockstep(*command).out for command in commands)):
        assert [secret for secret in secrets if secret[:4] in said] == []
    assert "--fix" not in lockstep("check").out
    assert "fixed " not in lockstep("check", "--fix").out
    assert repo.read("deploy.env") == passwords(secrets[2])["deploy.env"], "a fix never writes a credential"


@pytest.mark.parametrize("forgotten", ["never", "before", "after"])
def test_code_that_a_force_push_purged_is_not_exported(versioned, workspace, forgotten):
    def licences(value):
        return {"a.py": f'LICENCE = "{value}"\n', "b.yml": f"licence: {value}\n"}

    versioned.commit(version_files("v2.2.0"))
    survivor = value_memory(workspace)
    clean = versioned.commit()
    for value in ("zebra-71-plum", "zebra-82-pear", "zebra-93-kiwi"):
        versioned.commit(licences(value))
        workspace.learn()
    versioned.commit({SERVER: version_files("v2.2.0")[SERVER] + "// zebra\n"})
    stated = workspace.remember(Statement("", "Renew it yearly.", ["a.py:1"]), PERSON).memory
    [learned] = [memory for memory in workspace.store.learned(["a.py"]) if memory.kind == "value"]
    if forgotten == "before":
        for memory in (learned, stated):
            workspace.forget(memory.id, "maintainer")
    assert b"zebra" in json.encode(dump(workspace.store))
    versioned.git("reset", "-q", "--hard", clean)
    workspace.learn()
    if forgotten == "after":
        for memory in (learned, stated):
            workspace.forget(memory.id, "maintainer")
    assert b"zebra" not in json.encode(for_a_reader(dump(workspace.store)))
    assert (b"zebra" in stored_bytes(workspace)) is (forgotten == "never")  # the person's memory may yet wake
    assert why(workspace.store, stated.id).memory.fact == "Renew it yearly."
    assert value_memory(workspace).id == survivor.id


def test_an_erased_memory_leaves_no_text_and_stays_forgotten(versioned, workspace):
    memory = value_memory(workspace)
    versioned.commit(version_files("v2.2.0"))
    note = workspace.remember(Statement("Zebra", "Stripes are versioned.", [f"{SERVER}:1"]), AGENT).memory
    for key in (memory.id, note.id):
        assert workspace.store.erase(key, "maintainer").by == "maintainer"
    for text in (b"API_VERSION", b"2.1.4", b"2.2.0", b"Zebra", b"Stripes", b"package routes"):
        assert text not in stored_bytes(workspace)
    versioned.commit(version_files("v2.3.0"))
    workspace.learn(max_changes=1)
    assert workspace.store.recent() == []
    with pytest.raises(LockstepError, match="forgotten on purpose"):
        workspace.remember(Statement("", "Stripes are versioned.", [DOCS]), AGENT)
    with pytest.raises(LockstepError, match="was erased"):
        workspace.store.restore(note.id, "maintainer")


@pytest.mark.parametrize("source", [None, AGENT, PERSON])
def test_a_forgotten_memory_can_be_restored(repo, workspace, source):
    for version in ("v2.1.4",) if source else ("v2.1.3", "v2.1.4"):
        repo.commit(version_files(version))
    repo.commit()
    workspace.learn(max_changes=1 if source else 0)
    memory = workspace.remember(IN_STEP, source).memory if source else value_memory(workspace)
    workspace.forget(memory.id, "maintainer")
    assert [stone.memory.id for stone in workspace.store.forgotten()] == [memory.id]
    for _ in range(2):
        assert workspace.store.restore(memory.short_id, "owner").memory.id == memory.id
    assert ([one.id for one in workspace.store.recent()], workspace.store.forgotten()) == ([memory.id], [])
    assert [(seen.event, seen.by) for seen in why(workspace.store, memory.id).revisions] == [("restored", "owner")]
    repo.replace("v2.1.4", "v2.2.0", CLIENT)
    assert missed(workspace) == [DOCS, SERVER]
