"""Finds the mistakes in the settings that only the library which uses them can see."""

from redis import ConnectionPool, RedisError

from ghapp.credentials import signing_key
from ghapp.errors import LockstepError
from ghapp.network import check_network_settings
from ghapp.settings import Settings


def check_settings(settings: Settings) -> None:
    """Connects to nothing."""
    check_network_settings()
    check_redis_url(settings.redis_url)
    if credentials := settings.credentials():
        signing_key(credentials.private_key)


def check_redis_url(url: str) -> None:
    try:
        ConnectionPool.from_url(url).make_connection()
    except (TypeError, ValueError, RedisError):  # their messages can hold a part of the password
        raise LockstepError(
            "LOCKSTEP_REDIS_URL has an unknown or wrong option after its `?`. Remove that. For TLS, use rediss://."
        ) from None
