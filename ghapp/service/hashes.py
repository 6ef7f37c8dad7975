"""Redis hashes whose values are JSON."""

from typing import Any, TypeVar

from msgspec import json
from redis import Redis

T = TypeVar("T")


def read_hash(redis: Redis, key: str, shape: type[T]) -> dict[str, T]:
    stored: Any = redis.hgetall(key)
    return {field.decode(): json.decode(value, type=shape) for field, value in stored.items()}
