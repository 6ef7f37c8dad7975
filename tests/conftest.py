import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.repos import Repo, version_files

pytest_plugins = [
    "tests.support.browser",
    "tests.support.clock",
    "tests.support.commands",
    "tests.support.redis_server",
    "tests.support.service",
]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


# No test trusts a certificate authority, and each HTTP client would take longer to load them than to do its work.
os.environ.pop("SSL_CERT_FILE", None)
os.environ["SSL_CERT_DIR"] = str(Path(__file__).parent)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported lasts as long as the run, so searching it for garbage only costs time."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    """The longest test starts first, so that the other processes do not wait for it at the end."""
    items.sort(key=lambda item: item.path.name != "test_fault_run.py")


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    """No test touches the data folder, or asks the model, of the person who runs it."""
    monkeypatch.delenv("LOCKSTEP_MODEL", raising=False)
    monkeypatch.setenv("LOCKSTEP_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture
def versioned(repo):
    """A repository in which three places once went from v2.1.3 to v2.1.4 together."""
    repo.commit(version_files("v2.1.3"), "Start")
    repo.commit(version_files("v2.1.4"), "Release v2.1.4 (#412)")
    return repo
