"""Who is calling and what they may do, asked of GitHub with their own token. Only a digest of it is ever stored."""

import hashlib
import re
from dataclasses import dataclass, field

from fastapi import HTTPException
from msgspec import Struct, json
from redis import Redis

from ghapp.errors import LockstepError
from ghapp.github.api import Api
from ghapp.github.app import App
from ghapp.github.errors import NotInstalled, Refused, Unavailable
from ghapp.github.models import Account, Repo
from ghapp.ops.preflight import check_key
from ghapp.service.keys import HostKeys
from ghapp.service.repositories import Repositories
from ghapp.settings import ACCOUNT_NAME, Settings
from ghapp.store.memories import MemoryStore
from ghapp.web.memory import rates
from ghapp.web.memory.trees import DefaultBranch

ACCESS_SECONDS = 60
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

    def store(self) -> MemoryStore:
        if not self.enabled:
            raise HTTPException(
                404, f"Lockstep is not installed on {self.repo.full_name}. Ask its owner to install it."
            )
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
    digest = hashlib.sha256(token.encode()).hexdigest()
    key = HostKeys(settings.github_url).caller(digest)
    api = Api(settings.github_api_url, token)
    try:
        login = _login(api, redis, key, address)
        who = login.lower() or digest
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


def _login(api: Api, redis: Redis, key: str, address: str) -> str:
    if isinstance(cached := redis.get(key), bytes):
        return cached.decode()
    rates.BAD_TOKENS.require_unspent(redis, address)
    try:
        login = api.get("/user", Account).login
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
    standing = _Standing(repo, not is_recorded and settings.allows(repo.owner) and _is_installed(settings, repo))
    redis.set(f"{key}:{full_name}", json.encode(standing), ex=ACCESS_SECONDS)
    return standing


def _require_code_access(api: Api, repo: Repo) -> None:
    """Memories quote code, and a fine-grained token can see a repository without seeing that."""
    try:
        api.request("GET", f"/repos/{repo.full_name}/commits", query={"per_page": 1})
    except Refused as error:
        if error.status != 409:  # no commits yet
            raise


def _is_installed(settings: Settings, repo: Repo) -> bool:
    try:
        if not (credentials := settings.credentials()):
            return False
        check_key(credentials)
    except LockstepError:  # its message names the server's files
        raise Unavailable("The App's own credentials are damaged. Run `lockstep doctor`.") from None
    try:
        return not App(settings.github_api_url, credentials).installation_of(repo.full_name).suspended_at
    except NotInstalled:
        return False
    except Refused as error:  # our key is at fault, and not the caller's token
        raise Unavailable(
            f"GitHub refuses the App's own credentials ({error.status}). Run `lockstep doctor`."
        ) from None
