"""What earlier versions stored must still open, whole. If a test here fails, mend the code and not the frozen files."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import msgspec
import pytest
from redis import Redis

from ghapp.agents.notebook.notebook import Notebook
from ghapp.agents.notebook.paths import parse_path
from ghapp.credentials import Credentials, Registration, load_registration
from ghapp.engine.heal import heal
from ghapp.engine.learn import learn
from ghapp.engine.remember import Statement, remember
from ghapp.engine.review import review
from ghapp.engine.workspace import Workspace
from ghapp.errors import LockstepError
from ghapp.exchange.lines import read_lines
from ghapp.git.repository import Repository
from ghapp.memory.model import Feedback
from ghapp.render.stamps import read_stamps
from ghapp.service.keys import HostKeys
from ghapp.store.archive import dump, restore
from ghapp.store.ledgers import Dismissal, Resolution
from ghapp.store.memories import MemoryStore
from ghapp.store.redis import RedisBackend
from ghapp.store.tables import GROUNDS
from tests.compatibility.freeze import AGENT, NO_KEY, NOW
from tests.compatibility.project import CODE, DOCS, PINS, TOOLS, TWINS, add_tools, remove_old_client, write_history
from tests.support.repos import Repo

VERSIONS = sorted((Path(__file__).parent / "frozen").iterdir())
since_format_2 = pytest.mark.parametrize("frozen", VERSIONS[1:], ids=lambda folder: folder.name, indirect=True)


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def frozen(request, clock):
    clock.set(NOW)
    return request.param


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("history") / "repo")
    write_history(repo)
    remove_old_client(repo)
    add_tools(repo)
    return repo


@pytest.fixture
def project(history, frozen, tmp_path):
    """As far as the story went in that version."""
    repo = Repo(shutil.copytree(history.path, tmp_path / "project"), init=False)
    [reached] = [entry["checkpoint"] for entry in exported(frozen) if "checkpoint" in entry]
    repo.git("reset", "--hard", reached["commit"])
    return repo


@pytest.fixture(params=["sqlite", "redis", "export"])
def store(request, frozen, project, data_dir):
    if request.param == "redis":
        with Redis.from_url(request.getfixturevalue("redis_url")) as redis:
            for command in json_lines(frozen / "redis.jsonl"):
                redis.execute_command(command[0], *(part.encode("latin-1") for part in command[1:]))
            yield MemoryStore(RedisBackend(redis, HostKeys("https://github.com").tables(1)))
        return
    if request.param == "sqlite":
        thaw(frozen, data_dir / "local" / sha256(bytes((project.path / ".git").resolve())).hexdigest()[:32])
    with Workspace(project.path) as workspace:
        if request.param == "export":
            restore(workspace.store, read_lines((frozen / "export.jsonl").read_bytes(), anchor=None))
        yield workspace.store


def json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def exported(frozen):
    return [entry for line in json_lines(frozen / "export.jsonl") for entry in line["archive"]["entries"]]


def thaw(frozen, folder):
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "memories.sqlite")) as database:
        database.executescript((frozen / "sqlite.sql").read_text("utf-8"))


def holds(today, then):
    """Whether nothing was lost. A structure may have gained fields."""
    if isinstance(then, dict):
        return isinstance(today, dict) and all(key in today and holds(today[key], then[key]) for key in then)
    if isinstance(then, list):
        return isinstance(today, list) and len(today) >= len(then) and all(map(holds, today, then))
    return today == then


def test_every_stored_field_is_read(frozen, store):
    today = json.loads(msgspec.json.encode(dump(store)))
    entries = exported(frozen)
    for entry in entries:
        entry.get("checkpoint", {}).pop("learner", None)  # an import resets it
    assert [entry for entry in entries if not any(holds(ours, entry) for ours in today)] == []
    later = set() if frozen == VERSIONS[0] else {"rule", "convention", "list"}
    assert {memory.kind for memory in store.recent()} == {"value", "mirror", "companion", "declared", "note", *later}
    assert {memory.source.origin for memory in store.recent()} == {"history", "pull_request", "agent", "person"}


def test_the_memories_still_find_what_was_missed(store, project):
    base = project.git("rev-parse", "HEAD")
    project.replace("v2.1.4", "v2.2.0", CODE)
    project.replace("250", "500", "limits.py")
    project.replace('"red"', '"red", "blue"', "colours.py")
    project.replace("    return parser", '    parser.add_argument("--insecure")\n    return parser', "cli.py")
    with Repository(project.path) as repository:
        findings = review(repository, store, base, project.commit()).findings
    fixes = {finding.missed.path: finding.expected for finding in findings}
    assert fixes.keys() == {DOCS, "limits.md", "palette.css", "manual.md"}
    assert (fixes[DOCS], fixes["limits.md"]) == ("The current API version is `v2.2.0`.", "Uploads may be up to 500 MB.")


def test_what_people_said_outlasts_learning_everything_again(store, project):
    stated = {memory.id for memory in store.stated()}
    project.replace("25.4.0", "25.5.0", *PINS)
    with Repository(project.path) as repository:
        tip = project.commit()
        learn(repository, store, None, tip, max_changes=0)
        heal(repository, store)
        with pytest.raises(LockstepError, match="forgotten on purpose"):
            remember(store, repository.tree(tip), Statement("", "Red is fastest.", ["colours.py"]), AGENT)
    assert [memory for memory in store.citing(PINS) if memory.kind == "value"] == []
    [version] = store.citing([CODE])
    assert store.feedback([version])[version.id] == store.totals() == Feedback(acted_on=1, thumbs_up=2)
    assert {memory.id for memory in store.stated()} == stated


def test_what_was_to_expire_still_does(frozen, store, clock):
    before = store.count()
    clock.advance(days=29)
    assert store.count() == before - 2
    later = [] if frozen == VERSIONS[0] else ["Printing", "Setup"]
    assert sorted(memory.subject for memory in store.stated()) == [*later, "Uploads"]


@since_format_2
def test_a_family_a_rule_and_a_convention_still_find_what_was_missed(store, project):
    base = project.git("rev-parse", "HEAD")
    project.replace("3.13.9", "3.14.0", TOOLS[1])
    project.replace("    queue(letter)", "    print(letter)\n    queue(letter)", TWINS[1])
    with Repository(project.path) as repository:
        findings = review(repository, store, base, project.commit()).findings
    kinds = {finding.missed.path: finding.memory.kind for finding in findings}
    assert kinds == {TOOLS[0]: "value", "docs/setup.md": "rule", TWINS[1]: "convention"}
    assert [len(memory.members) for memory in store.learned(TOOLS) if memory.kind == "value"] == [3]


@since_format_2
def test_a_sleeping_memory_wakes(store, project):
    [note] = store.sleeping()
    project.git("checkout", ":/^Release v2.1.4", "--", "old-client.ts")
    with Repository(project.path) as repository:
        learn(repository, store, None, project.commit())
        heal(repository, store)
    assert (store.sleeping(), store.find(note.id).subject) == ([], "Old client")


@since_format_2
@pytest.mark.parametrize("store", ["sqlite", "redis"], indirect=True)
def test_the_id_in_a_finding_that_the_tree_showed_can_be_looked_up(store):
    assert "reference" in {store.look_up(key[:8]).memory.kind for key in GROUNDS.ranked(store.backend)}


@since_format_2
def test_a_clone_that_was_moved_finds_its_store(frozen, project, data_dir):
    folder = data_dir / "local" / "of-the-old-path"
    thaw(frozen, folder)
    shutil.copy(frozen / "clone.json", folder)
    [owner] = json_lines(frozen / "clone.json")
    os.utime(project.path / ".git/description", ns=(owner["made"], owner["made"]))
    with Workspace(project.path) as workspace:
        assert workspace.folder == folder


@pytest.mark.parametrize("store", ["sqlite", "redis"], indirect=True)
def test_a_pull_requests_ledger(store):
    ledger = store.ledger(7)
    entry = ledger.entries["finding"]
    assert (ledger.answered, ledger.base, ledger.head) == ([1001], *[store.checkpoint().commit] * 2)
    assert (entry.path, entry.content, entry.resolution) == (CODE, "content", Resolution.FIXED)
    assert (entry.dismissal, entry.from_marker, entry.recorded) == (Dismissal("maintainer", True, True), True, True)


def test_the_notebook(frozen, data_dir):
    shutil.copytree(frozen / "notebook", data_dir / "notebook")
    notebook = Notebook(data_dir, "chat", "clone")
    for path in ("/memories/style/tabs.md", "/memories/session/plan.md", "/memories/repo/build.md"):
        assert f"Noted in {path}: café" in notebook.view(parse_path(path))


def test_the_credentials(frozen):
    host = "https://github.example.com"
    credentials = Credentials("12", NO_KEY, "not a secret")
    assert load_registration(frozen) == Registration(credentials, host, f"{host}/api/v3", f"{host}/apps/lockstep")


def test_the_marker_in_a_posted_comment():
    [stamp] = read_stamps("<!-- lockstep:v1 memory=7f3a9c places=0a1b,2c3d state=fixed -->\n\nFixed.")
    assert (stamp.memory, stamp.places, stamp.state) == ("7f3a9c", {"0a1b", "2c3d"}, "fixed")
