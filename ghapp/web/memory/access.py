"""Who is calling and what they may do, asked of GitHub with their own token. Only a digest of it is ever stored."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fastapi import HTTPException
from msgspec import Struct, json
from redis import Redis, ResponseError

from ghapp.errors import LockstepError
from ghapp.github.api import Api
from ghapp.github.app import App
from ghapp.github.errors import NotInstalled, Refused
from ghapp.github.models import Account, Installation, Repo
from ghapp.service import tasks
from ghapp.service.keys import API_WRITTEN, HostKeys
from ghapp.service.queue import TaskQueue
from ghapp.service.repositories import Repositories
from ghapp.settings import ACCOUNT_NAME, Settings
from ghapp.store.memories import MemoryStore
from ghapp.web.memory import rates
from ghapp.web.memory.trees import DefaultBranch

ACCESS_SECONDS = 60
_DISK_MILLISECONDS = 3000
_LOGIN_SECONDS = 24 * 3600  # a token never changes owner, and each look at a repository tests it again
_REPOSITORY_NAME = re.compile(r"(?!\.\.?$)[A-Za-z0-9_.-]{1,100}")
_TOKEN = re.compile(r"[A-Za-z0-9_.~+/=-]{1,2000}")
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class _Standing(Struct, frozen=True):
    repo: Repo
    installed: bool  # according to GitHub, where the workers have not recorded it yet


@dataclass(frozen=True)
class Access:
    """A caller who can read the repository."""

    settings: Settings
    redis: Redis
    token: str = field(repr=False)
    login: str  # empty for an installation's token, such as a workflow's
    who: str  # whose rates are spent
    repo: Repo
    enabled: bool

    def github(self) -> Api:
        return Api(self.settings.github_api_url, self.token)

    @property
    def why_not_enabled(self) -> str:
        if self.settings.allows(self.repo.owner):
            return f"Lockstep is not installed on {self.repo.full_name}. Ask its owner to install it."
        return f"This server does not serve {self.repo.owner}. Its operator can add it to `LOCKSTEP_ALLOWED_ACCOUNTS`."

    def store(self) -> MemoryStore:
        if not self.enabled:
            raise HTTPException(404, self.why_not_enabled)
        return Repositories(self.redis, self.settings.github_url).store(self.repo.id)

    @property
    def may_write(self) -> bool:
        return bool(self.login and self.repo.permissions.push)

    def branch(self, github: Api) -> DefaultBranch:
        teaching = self.redis.get(HostKeys(self.settings.github_url).teaching(self.repo.id))
        return DefaultBranch(github, self.repo.full_name, teaching.decode() if isinstance(teaching, bytes) else "")

    def require_writer(self) -> None:
        if not self.may_write:
            raise HTTPException(403, f"This needs the token of a user with write access to {self.repo.full_name}.")
        rates.WRITES.spend(self.redis, self.who)

    def read_the_branch_again(self) -> None:
        if installation := Repositories(self.redis, self.settings.github_url).installation_of(self.repo.id):
            TaskQueue(self.redis).submit(tasks.learn_history(installation, self.repo.id))

    def wait_for_disk(self) -> None:
        """With `appendfsync always` a write is on disk once Redis answers. Otherwise Redis 7.2 can be told to wait."""
        with self.redis.pipeline(transaction=False) as pipeline:
            # WAITAOF covers one connection's writes, and with them all that stands before them in the log.
            pipeline.set(API_WRITTEN, 1)
            pipeline.waitaof(1, 0, _DISK_MILLISECONDS)
            _, synced = pipeline.execute(raise_on_error=False)
        if not isinstance(synced, ResponseError) and not synced[0]:
            raise HTTPException(503, "Redis did not write it to disk in time. Try again, or set `appendfsync always`.")


def bad_token() -> HTTPException:
    detail = "GitHub does not accept this token. Send a valid one as `Authorization: Bearer TOKEN`."
    return HTTPException(401, detail, _CHALLENGE)


def not_found() -> HTTPException:
    return HTTPException(404, "There is no such repository, or this token cannot read its code.")


def admit(settings: Settings, redis: Redis, token: str, address: str, owner: str, name: str) -> Access:
    if not token:
        raise HTTPException(401, "Send a GitHub token as `Authorization: Bearer TOKEN`.", _CHALLENGE)
    if not _TOKEN.fullmatch(token):
        raise bad_token()
    key = _caller_key(settings, token)
    api = Api(settings.github_api_url, token)
    try:
        login = login_of(settings, redis, token, address)
        who = login.lower() or key
        rates.REQUESTS.spend(redis, who)
        if not (ACCOUNT_NAME.fullmatch(owner) and _REPOSITORY_NAME.fullmatch(name)):
            raise not_found()
        standing = _standing(api, settings, redis, key, f"{owner}/{name}".lower())
    except Refused as error:
        if error.status != 401:
            raise not_found() from None
        redis.delete(key)
        rates.BAD_TOKENS.add(redis, address)
        raise bad_token() from None
    repo = standing.repo
    installed = standing.installed or Repositories(redis, settings.github_url).installation_of(repo.id) is not None
    return Access(settings, redis, token, login, who, repo, installed and settings.allows(repo.owner))


def _caller_key(settings: Settings, token: str) -> str:
    return HostKeys(settings.github_url).caller(hashlib.sha256(token.encode()).hexdigest())


def login_of(settings: Settings, redis: Redis, token: str, address: str) -> str:
    key = _caller_key(settings, token)
    if isinstance(cached := redis.get(key), bytes):
        return cached.decode()
    rates.BAD_TOKENS.require_unspent(redis, address)
    try:
        login = Api(settings.github_api_url, token).get("/user", Account).login
    except Refused as error:
        if error.status != 403:
            raise
        login = ""
    redis.set(key, login, ex=_LOGIN_SECONDS if login else ACCESS_SECONDS)
    return login


def _standing(api: Api, settings: Settings, redis: Redis, key: str, full_name: str) -> _Standing:
    if cached := redis.get(f"{key}:{full_name}"):
        return json.decode(cached, type=_Standing)
    with api:
        repo = api.get(f"/repos/{full_name}", Repo)
        if repo.private:
            _require_code_access(api, repo)
    is_recorded = Repositories(redis, settings.github_url).installation_of(repo.id) is not None
    installation = None if is_recorded else installation_on(settings, repo)
    standing = _Standing(repo, installation is not None and not installation.suspended_at)
    redis.set(f"{key}:{full_name}", json.encode(standing), ex=ACCESS_SECONDS)
    return standing


def _require_code_access(api: Api, repo: Repo) -> None:
    """Memories quote code, and a fine-grained token can see a repository without seeing that."""
    try:
        api.request("GET", f"/repos/{repo.full_name}/commits", query={"per_page": 1})
    except Refused as error:
        if error.status != 409:  # no commits yet
            raise


def installation_on(settings: Settings, repo: Repo) -> Installation | None:
    if not settings.allows(repo.owner):
        return None
    try:
        with as_the_app(settings) as app:
            return app.installation_of(repo.full_name)
    except NotInstalled:
        return None


@contextmanager
def as_the_app(settings: Settings) -> Iterator[App]:
    """A refusal here is the fault of our key, and not of the caller's token."""
    try:
        app = (credentials := settings.credentials()) and App(settings.github_api_url, credentials)
    except LockstepError:
        raise damaged_credentials() from None
    if not app:
        raise NotInstalled("There is no App yet.")
    try:
        yield app
    except Refused as error:
        detail = f"GitHub refuses the App's own credentials ({error.status}). Its operator can run `lockstep doctor`."
        raise HTTPException(503, detail) from None


def damaged_credentials() -> HTTPException:
    """Stands in for an error whose message names the server's files."""
    return HTTPException(503, "The App's own credentials are damaged. Its operator can run `lockstep doctor`.")
