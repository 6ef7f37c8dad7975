import itertools
import socket
from contextlib import ExitStack

import pytest

from ghapp.agents.tools import briefing
from ghapp.agents.tools.server import build_server
from tests.agents.mcp_client import HISTORY, connected
from tests.support.repos import Repo


@pytest.fixture(autouse=True)
def no_real_token(monkeypatch):
    """With GH_TOKEN set, the gh login of the person who runs the tests is never read."""
    monkeypatch.setenv("GH_TOKEN", "unknown")
    for name in ("GITHUB_TOKEN", "LOCKSTEP_REMOTE", "LOCKSTEP_NOTEBOOK_LINES"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def project(repo):
    for files in HISTORY:
        repo.commit(files)
    return repo


@pytest.fixture
def start_agent(monkeypatch):
    """An agent whose server runs in this process, and waits for its memories however busy the machine is."""
    monkeypatch.setattr(briefing, "LEARNING_SECONDS", 60)
    monkeypatch.setattr(briefing, "TOTAL_SECONDS", 60)
    with ExitStack() as stack:

        def start(folder, server=None, session="one", lines=200):
            return stack.enter_context(connected(build_server(folder, server, session, lines)))

        yield start


@pytest.fixture
def hosted(service, monkeypatch):
    """A learned repository on the service, and a writer's token in the environment."""
    monkeypatch.setenv("GH_TOKEN", service.github.user_token("writer"))
    return service.repo(*HISTORY)


@pytest.fixture
def clone_of(tmp_path):
    numbers = itertools.count(1)

    def clone(hosted, *options):
        path = tmp_path / f"clone-{next(numbers)}"
        Repo(tmp_path, init=False).git("clone", "-q", *options, f"file://{hosted.git.path}", str(path))
        made = Repo(path, init=False)
        made.git("remote", "set-url", "origin", f"git@github.example:{hosted.full_name}.git")
        return made

    return clone


@pytest.fixture
def dead_url():
    """A port that is ours, on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
