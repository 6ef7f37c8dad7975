"""A real Redis, started as `lockstep serve` starts it: one for each pytest process, emptied for each test."""

import pytest
from redis import Redis

from ghapp.ops.private_redis import PrivateRedis


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with PrivateRedis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    with Redis.from_url(redis_server.url) as client:
        client.flushall()
    return redis_server.url
