"""Who is signed in. Redis keeps their GitHub token encrypted, and only their browser has the key."""

import hashlib
import hmac

from cryptography.fernet import Fernet
from fastapi import Request, Response
from redis import Redis

from ghapp.service.keys import HostKeys

SESSION_SECONDS = 8 * 3600  # as long as GitHub's token lasts
_COOKIE = "lockstep_session"


class Session:
    def __init__(self, request: Request) -> None:
        self._redis: Redis = request.app.state.redis
        self._settings = request.app.state.settings
        self._key = read_cookie(request, _COOKIE)

    @property
    def form_token(self) -> str:
        return hmac.digest(self._key.encode(), b"form", "sha256").hex()

    def token(self) -> str:
        """Empty if nobody is signed in."""
        sealed = self._redis.get(self._name())
        return Fernet(f"{self._key}=").decrypt(sealed).decode() if sealed else ""

    def begin(self, token: str, request: Request, response: Response) -> None:
        self.end()
        key = Fernet.generate_key()
        self._key = key.decode().rstrip("=")
        self._redis.set(self._name(), Fernet(key).encrypt(token.encode()), ex=SESSION_SECONDS)
        set_cookie(request, response, _COOKIE, self._key, SESSION_SECONDS)

    def end(self) -> None:
        self._redis.delete(self._name())

    def _name(self) -> str:
        return HostKeys(self._settings.github_url).session(hashlib.sha256(self._key.encode()).hexdigest())


def read_cookie(request: Request, name: str) -> str:
    return request.cookies.get(_prefix(request) + name, "")


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    prefix = _prefix(request)
    response.set_cookie(prefix + name, value, seconds, secure=bool(prefix), httponly=True, samesite="lax")


def _prefix(request: Request) -> str:
    """A neighbouring subdomain cannot set a cookie of this name. Browsers allow it only with https."""
    return "__Host-" if request.app.state.settings.sign_in().public_url.startswith("https:") else ""
