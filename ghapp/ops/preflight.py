"""Finds the mistakes in the settings that only the library which uses them can see."""

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from redis import ConnectionPool, RedisError

from ghapp.credentials import Credentials
from ghapp.errors import LockstepError
from ghapp.network import check_network_settings
from ghapp.settings import Settings


def check_settings(settings: Settings) -> None:
    """Connects to nothing."""
    check_network_settings()
    check_redis_url(settings.redis_url)
    if credentials := settings.credentials():
        check_key(credentials)


def check_key(credentials: Credentials) -> None:
    try:
        key = load_pem_private_key(credentials.private_key.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPrivateKey):
        raise LockstepError("The private key is damaged, or is not RSA. Generate one on the App's settings page.")


def check_redis_url(url: str) -> None:
    try:
        ConnectionPool.from_url(url).make_connection()
    except (TypeError, ValueError, RedisError):  # their messages can hold a part of the password
        raise LockstepError(
            "LOCKSTEP_REDIS_URL has an unknown or wrong option after its `?`. Remove that. For TLS, use rediss://."
        ) from None
