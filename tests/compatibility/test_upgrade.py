"""What 0.1.0 stored carries over, what it lost comes back, and what it leaked goes."""

import json
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing
from hashlib import sha256

import msgspec
import pytest
from redis import Redis

from ghapp.engine.heal import heal
from ghapp.engine.learn import learn
from ghapp.engine.workspace import Workspace
from ghapp.exchange.lines import read_lines
from ghapp.git.repository import Repository
from ghapp.memory.model import Feedback
from ghapp.store.archive import dump, restore
from ghapp.store.backend import Row
from ghapp.store.memories import MemoryStore
from ghapp.store.redis import RedisBackend
from tests.compatibility.freeze import NOW
from tests.compatibility.troubled import PASSWORDS, WRITTEN, pins, story
from tests.support.repos import Repo

SQL, EXPORT = (WRITTEN / "sqlite.sql").read_text("utf-8"), (WRITTEN / "export.jsonl").read_bytes()
LINES = list(map(json.loads, EXPORT.splitlines()))


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("troubled") / "repo")
    story(repo)
    return repo


@pytest.fixture
def project(history, tmp_path, clock):
    clock.set(NOW)
    return Repo(shutil.copytree(history.path, tmp_path / "project"), init=False)


@pytest.fixture
def old_file(project, data_dir):
    folder = data_dir / "local" / sha256(bytes((project.path / ".git").resolve())).hexdigest()[:32]
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "memories.sqlite")) as database:
        database.executescript(f"PRAGMA secure_delete = OFF; {SQL}")
        database.executescript("CREATE TABLE freed AS SELECT * FROM rows; DROP TABLE freed;")
    return folder / "memories.sqlite"


@pytest.fixture(params=["sqlite", "redis", "export"])
def store(request, project):
    if request.param == "redis":
        with closing(sqlite3.connect(":memory:")) as old, Redis.from_url(request.getfixturevalue("redis_url")) as redis:
            old.executescript(SQL)
            tags, backend = defaultdict(list), RedisBackend(redis, "tables")
            for row, tag in old.execute("SELECT row, tag FROM tags"):
                tags[row].append(tag)
            rows = old.execute("SELECT id, tbl, key, value, rank FROM rows")
            backend.write([Row(table, key, value, tags[row], rank) for row, table, key, value, rank in rows])
            yield MemoryStore(backend)
        return
    if request.param == "sqlite":
        request.getfixturevalue("old_file")
    with Workspace(project.path) as workspace:
        if request.param == "export":
            restore(workspace.store, read_lines(EXPORT, anchor=None))
        yield workspace.store


def catch_up(project, store):
    with Repository(project.path) as repository:
        learn(repository, store, None, project.git("rev-parse", "HEAD"))
        heal(repository, store)


def test_ids_tombstones_and_feedback_carry_over(project, store):
    project.commit(pins("25.5.0"))
    catch_up(project, store)
    for line in LINES:
        if line["kind"] == "value" or line["source"]["origin"] == "person":
            assert store.look_up(line["id"]).state == ("forgotten" if "forgotten" in line else "live"), line["subject"]
    assert [memory for memory in store.citing(["Dockerfile"]) if memory.kind == "value"] == []
    version, password = (
        next(memory for memory in store.citing([path]) if memory.kind == "value")
        for path in ("server/routes/api.go", "deploy.env")
    )
    assert list(store.feedback([version, password]).values()) == [Feedback(1, thumbs_up=2), Feedback(1)]
    assert store.totals() == Feedback(acted_on=2, thumbs_up=2)


def test_what_a_person_stated_comes_back(project, store):
    assert "Retries end." not in [line["fact"] for line in LINES]
    catch_up(project, store)
    assert {memory.fact: len(memory.citations) for memory in store.stated()} == {
        "Retries end.": 1,
        "The pool fits the server.": 1,
        "One upload limit.": 3,
    }
    assert [memory.fact for memory in store.sleeping()] == ["Only billing speaks SOAP."]


def test_credentials_and_purged_code_are_gone(project, store):
    leaks = [secret[:4].encode() for secret in (*PASSWORDS, "zebra")]
    assert all(leak in EXPORT for leak in leaks)
    catch_up(project, store)
    assert [leak for leak in leaks if leak in msgspec.json.encode(dump(store))] == []


def test_the_file_keeps_no_trace_and_is_marked_as_newer(project, old_file, lockstep):
    assert lockstep(project, "learn").status == 0
    assert [leak for leak in (*PASSWORDS, "zebra") if leak[:4].encode() in old_file.read_bytes()] == []
    with closing(sqlite3.connect(old_file)) as database:
        assert database.execute("SELECT value FROM rows WHERE key = 'format'").fetchall() == [(b"2",)]
