"""Calls as an installation. Its tokens and its rate limit are shared by all workers, through Redis."""

import base64
import hashlib
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import httpx
from cryptography.fernet import Fernet, InvalidToken
from githubkit.auth import BaseAuthStrategy
from redis import Redis

from ghapp.credentials import Credentials
from ghapp.github.api import Api
from ghapp.github.app import App
from ghapp.github.errors import RateLimited, Refused
from ghapp.github.models import Repo
from ghapp.service.keys import HostKeys
from ghapp.service.timing import scaled
from ghapp.settings import Settings

T = TypeVar("T")

_TOKEN_MARGIN_SECONDS = 600  # a token that git is given must outlast its negotiation


class InstallationApi(Api):
    unstated_wait = scaled(Api.unstated_wait)

    def __init__(
        self,
        settings: Settings,
        credentials: Credentials,
        redis: Redis,
        installation: int,
        repository: int = 0,
        before_write: Callable[[], None] = lambda: None,
    ) -> None:
        """With `repository`, the token is good for that one alone, whichever repository now bears its name."""
        super().__init__(settings.github_api_url, _CurrentToken(self.token))
        self._app = partial(App, settings.github_api_url, credentials)  # most jobs find a token, and need no App
        self._scope = installation, repository
        self._redis, self._before_write = redis, before_write
        keys = HostKeys(settings.github_url)
        self._token_key = keys.token(installation, repository)
        self._pause_key = keys.pause(installation)
        # Whatever is in Redis ends up in its backups, so tokens are sealed with a key that is not there.
        self._seal = Fernet(base64.urlsafe_b64encode(hashlib.sha256(credentials.private_key.encode()).digest()))
        self._token = ""
        self._token_ends = 0.0
        self.calls = 0
        self.remaining: int | None = None

    def repositories(self) -> Iterator[Repo]:
        return self.pages("/installation/repositories", Repo, "repositories")

    def token(self) -> str:
        if time.monotonic() >= self._token_ends:
            self._token = self._shared_token() or self._new_token()
            self._token_ends = time.monotonic() + _TOKEN_MARGIN_SECONDS / 2
        return self._token

    def forget_token(self) -> None:
        self._token_ends = 0
        self._redis.delete(self._token_key)

    def request(
        self, method: str, path: str, body: object = None, query: Mapping[str, str | int] | None = None
    ) -> httpx.Response:
        response = super().request(method, path, body, query)
        remaining = response.headers.get("x-ratelimit-remaining", "")
        if remaining.isdigit() and response.headers.get("x-ratelimit-resource", "core") == "core":
            self.remaining = int(remaining)
        return response

    def _call(self, method: str, path: str, send: Callable[[], T]) -> T:
        if (pause := self._redis.pttl(self._pause_key)) > 0:
            raise RateLimited(pause / 1000)
        try:
            try:
                return self._call_once(method, path, send)
            except Refused as error:
                if error.status not in (401, 403):
                    raise
            # The token was revoked, or predates a newly granted permission. Nothing was written, so this is safe.
            self.forget_token()
            return self._call_once(method, path, send)
        except RateLimited as limit:
            self._redis.set(self._pause_key, 1, px=int(limit.seconds * 1000))
            raise

    def _call_once(self, method: str, path: str, send: Callable[[], T]) -> T:
        self.token()
        if method != "GET":
            self._before_write()
        self.calls += 1
        return super()._call(method, path, send)

    def _shared_token(self) -> str | None:
        try:
            return self._seal.decrypt(self._redis.get(self._token_key) or b"").decode()
        except InvalidToken:
            return None

    def _new_token(self) -> str:
        minted = self._app().mint_token(*self._scope)
        if (lifetime := int(minted.expires_at.timestamp() - time.time()) - _TOKEN_MARGIN_SECONDS) > 0:
            self._redis.set(self._token_key, self._seal.encrypt(minted.token.encode()), ex=lifetime)
        return minted.token


@dataclass
class _CurrentToken(BaseAuthStrategy, httpx.Auth):
    token: Callable[[], str]

    def get_auth_flow(self, github: object) -> httpx.Auth:
        return self

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        request.headers["Authorization"] = f"Bearer {self.token()}"
        yield request
