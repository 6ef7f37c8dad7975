"""Which repositories the App is installed on, and which it has lost."""

from typing import Any

from redis import Redis

from ghapp.service.keys import HostKeys
from ghapp.store.memories import MemoryStore
from ghapp.store.redis import RedisBackend

GRACE_DAYS = 30

_KEEP = """
local earlier = redis.call('HGET', KEYS[1], ARGV[1])
if earlier == ARGV[2] then return end
if earlier then redis.call('SREM', KEYS[1] .. ':' .. earlier, ARGV[1]) end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('SADD', KEYS[1] .. ':' .. ARGV[2], ARGV[1])
redis.call('ZREM', KEYS[2], ARGV[1])
"""
_LOSE = """
if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
redis.call('HDEL', KEYS[1], ARGV[1])
redis.call('SREM', KEYS[1] .. ':' .. ARGV[2], ARGV[1])
return redis.call('ZADD', KEYS[2], 'NX', ARGV[3], ARGV[1])
"""


class Repositories:
    def __init__(self, redis: Redis, github_url: str) -> None:
        self._redis, self._keys = redis, HostKeys(github_url)

    def store(self, repository: int) -> MemoryStore:
        return MemoryStore(RedisBackend(self._redis, self._keys.tables(repository)))

    def installation_of(self, repository: int) -> int | None:
        found = self._redis.hget(self._keys.installed, str(repository))
        return int(found) if found else None

    def installed(self) -> dict[int, int]:
        """Installation ids by repository id."""
        return {int(key): int(value) for key, value in self._redis.hgetall(self._keys.installed).items()}

    def of_installation(self, installation: int) -> set[int]:
        return {int(repository) for repository in self._redis.smembers(self._keys.repositories_of(installation))}

    def count(self) -> int:
        return self._redis.hlen(self._keys.installed)

    def keep(self, repository: int, installation: int) -> None:
        """GitHub has just confirmed the installation. That also ends a grace period."""
        self._redis.register_script(_KEEP)([self._keys.installed, self._keys.lost], [repository, installation])

    def lose(self, repository: int, installation: int, now: float) -> bool:
        """Start the grace period, unless the repository has meanwhile moved to another installation."""
        keys = [self._keys.installed, self._keys.lost]
        return bool(self._redis.register_script(_LOSE)(keys, [repository, installation, now]))

    def lost(self, before: float = float("inf")) -> list[int]:
        found: Any = self._redis.zrangebyscore(self._keys.lost, 0, before)
        return [int(repository) for repository in found]

    def count_lost(self) -> int:
        return self._redis.zcard(self._keys.lost)

    def erase_expired(self, now: float) -> list[int]:
        """Erase the memories of repositories whose grace period is over."""
        expired = self.lost(before=now - GRACE_DAYS * 86400)
        for repository in expired:
            RedisBackend(self._redis, self._keys.tables(repository)).erase()
            self._redis.zrem(self._keys.lost, repository)
        return expired
