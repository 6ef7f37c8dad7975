"""Checks of Redis, and of the workers that have signed on to it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from redis import Redis, RedisError, ResponseError
from redis.backoff import NoBackoff
from redis.retry import Retry

from ghapp.errors import LockstepError
from ghapp.ops.doctor.result import Result, fail, ok, skip, warn
from ghapp.ops.preflight import check_redis_url
from ghapp.service.queue import TaskQueue
from ghapp.settings import Settings

_OLDEST_REDIS = (6, 2)  # RQ's minimum
_TIMEOUT_SECONDS = 5
_NEARLY_FULL = 0.9


def check_storage(settings: Settings) -> Iterator[Result]:
    timeouts = {"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": _TIMEOUT_SECONDS}
    try:
        check_redis_url(settings.redis_url)
        with Redis.from_url(settings.redis_url, retry=Retry(NoBackoff(), 0), **timeouts) as redis:
            info = redis.info()
            yield _server(info, settings)
            yield from _persistence(redis, info)
            yield _workers(TaskQueue(redis))
    except (LockstepError, RedisError, ValueError) as error:
        if isinstance(error, LockstepError):
            yield fail("redis", str(error))
        elif settings.private_redis:
            fix = "Start `lockstep serve`. If it runs, give this command the same environment."
            yield fail("redis", f"No private Redis answers for {settings.data_dir}.", fix)
        else:
            fix = "Start Redis, or correct the address and password in LOCKSTEP_REDIS_URL."
            yield fail("redis", f"Cannot use Redis: {error}", fix)
        yield skip("persistence, workers", "without Redis")


def _server(info: Mapping[str, Any], settings: Settings) -> Result:
    version = str(info.get("redis_version", ""))
    name = f"Valkey {info['valkey_version']}" if "valkey_version" in info else f"Redis {version}"
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_REDIS:
        return fail("redis", f"{name} is too old.", "Use Redis 6.2 or newer, or Valkey.")
    if info.get("cluster_enabled") or info.get("role") == "slave":
        return fail("redis", f"{name} is a replica or part of a cluster.", "Point LOCKSTEP_REDIS_URL at one primary.")
    if (limit := info.get("maxmemory")) and (share := info.get("used_memory", 0) / limit) >= _NEARLY_FULL:
        detail = f"{name} uses {share:.0%} of its memory limit, at which it refuses or deletes data."
        return (fail if share >= 1 else warn)("redis", detail, "Raise `maxmemory`.")
    return ok("redis", f"{name}, private" if settings.private_redis else name)


def _persistence(redis: Redis, info: Mapping[str, Any]) -> Iterator[Result]:
    if (eviction := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        # The volatile policies spare memories, but not the records that keep a comment from being posted twice.
        detail = f"With {eviction}, Redis deletes Lockstep's keys when it reaches a memory limit."
        yield (fail if info.get("maxmemory") else warn)("persistence", detail, "Set `maxmemory-policy noeviction`.")
    policy = _fsync_policy(redis)
    if not info.get("aof_enabled") and policy == "unknown":
        detail = "This Redis is managed and has no append-only file, so a failover may lose the latest writes."
        yield warn("persistence", detail, "Turn on its provider's replication and backups.")
    elif not info.get("aof_enabled"):
        detail = "The append-only file is off, so a crash of Redis loses memories."
        yield fail("persistence", detail, "Set `appendonly yes` and `appendfsync always`.")
    elif info.get("aof_last_write_status", "ok") != "ok":
        yield fail("persistence", "Redis cannot write its append-only file.", "Free space on its disk; read its log.")
    elif policy != "always":
        detail = f"appendfsync is {policy}, so a power cut may lose the latest writes."
        yield warn("persistence", detail, "Set `appendfsync always`.")
    else:
        yield ok("persistence", "Every write reaches the disk before it is acknowledged.")


def _fsync_policy(redis: Redis) -> str:
    try:
        return str(redis.config_get("appendfsync").get("appendfsync", "unknown"))
    except ResponseError:  # hosted services forbid CONFIG
        return "unknown"


def _workers(queue: TaskQueue) -> Result:
    running, owed = min(queue.workers().values()), queue.owed()
    if not running:
        return fail("workers", f"None is running. Tasks waiting: {owed}.", "Start one with `lockstep worker`.")
    return ok("workers", f"{running} running. Tasks waiting or in progress: {owed}.")
