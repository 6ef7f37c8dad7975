from contextlib import closing

import pytest
from redis import Redis

from ghapp.engine.workspace import Workspace
from ghapp.service.keys import HostKeys
from ghapp.store.memories import MemoryStore
from ghapp.store.redis import RedisBackend
from ghapp.store.sqlite import SqliteBackend
from tests.support.clock import clock  # noqa: F401


@pytest.fixture
def workspace(repo):
    with Workspace(repo.path) as workspace:
        yield workspace


@pytest.fixture(params=["sqlite", "redis"])
def store(request):
    """An empty store on each backend."""
    if request.param == "redis":
        with Redis.from_url(request.getfixturevalue("redis_url")) as redis:
            yield MemoryStore(RedisBackend(redis, HostKeys("https://github.com").tables(1)))
    else:
        with closing(SqliteBackend(None)) as backend:
            yield MemoryStore(backend)
