"""The operator's settings, read from the environment."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self, TypeVar
from urllib.parse import quote, urlsplit

from ghapp.credentials import (
    SIGN_IN_VARIABLES,
    VARIABLES,
    Credentials,
    Registration,
    SignIn,
    credentials_from,
    load_registration,
    registration_path,
)
from ghapp.errors import LockstepError
from ghapp.folders import data_dir

Mode = Literal["comment", "summary", "off"]
_Choice = TypeVar("_Choice")

_MODES: dict[str, Mode] = {"comment": "comment", "summary": "summary", "off": "off"}
_SWITCH = {"true": True, "false": False, "1": True, "0": False, "yes": True, "no": False, "on": True, "off": False}
_LOG_LEVELS = {name: name.upper() for name in ("debug", "info", "warning", "error")}
_MAX_SOCKET_PATH_BYTES = 100  # sun_path holds 104 bytes on macOS, 108 on Linux
ACCOUNT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")


def private_redis_socket(data_dir: Path) -> Path:
    """Follows from the data folder alone, so every command finds the server, also after a restart."""
    socket = data_dir.resolve() / "redis" / "redis.sock"
    if len(os.fsencode(socket)) <= _MAX_SOCKET_PATH_BYTES:
        return socket
    # Not $TMPDIR, which can be long too, and differs between a service and a shell.
    return Path("/tmp") / f"lockstep-{hashlib.sha256(os.fsencode(socket)).hexdigest()[:20]}" / "redis.sock"


def private_redis_url(data_dir: Path) -> str:
    return f"unix://{quote(str(private_redis_socket(data_dir)))}"


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    github_url: str
    github_api_url: str
    redis_url: str = field(repr=False)
    private_redis: bool
    allowed_accounts: frozenset[str]
    default_mode: Mode
    mirror_budget_bytes: int
    resolve_threads: bool
    fix_commits_variable: bool | None  # None leaves it to the choice made in /setup
    log_level: str
    credential_variables: Mapping[str, str] = field(repr=False, hash=False)
    sign_in_variables: Mapping[str, str] = field(repr=False, hash=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        """An empty variable counts as unset, which is how Compose passes one that is missing."""
        values = {name: value.strip() for name, value in environment.items() if value.strip()}
        folder = data_dir(values)
        if public_url := _http_url(values, "LOCKSTEP_PUBLIC_URL"):
            values["LOCKSTEP_PUBLIC_URL"] = public_url
        github_url, github_api_url = _github_urls(values, folder)
        return cls(
            data_dir=folder,
            github_url=github_url,
            github_api_url=github_api_url,
            redis_url=_redis_url(values) or private_redis_url(folder),
            private_redis="LOCKSTEP_REDIS_URL" not in values,
            allowed_accounts=_accounts(values, "LOCKSTEP_ALLOWED_ACCOUNTS"),
            default_mode=_choice(values, "LOCKSTEP_DEFAULT_MODE", _MODES, "comment"),
            mirror_budget_bytes=_size(values, "LOCKSTEP_MIRROR_BUDGET", "20GB"),
            resolve_threads=_choice(values, "LOCKSTEP_RESOLVE_THREADS", _SWITCH, "false"),
            fix_commits_variable=_choice(values, "LOCKSTEP_FIX_COMMITS", _SWITCH, "")
            if "LOCKSTEP_FIX_COMMITS" in values
            else None,
            log_level=_choice(values, "LOCKSTEP_LOG_LEVEL", _LOG_LEVELS, "info"),
            credential_variables={name: values[name] for name in VARIABLES if name in values},
            sign_in_variables={name: values[name] for name in SIGN_IN_VARIABLES if name in values},
        )

    def credentials(self) -> Credentials | None:
        """Read on every call, so that finishing /setup or replacing the key file needs no restart."""
        if credentials := credentials_from(self.credential_variables):
            return credentials
        registration = load_registration(self.data_dir)
        if registration and registration.github_url != self.github_url:
            raise LockstepError(f"The App has been registered on {registration.github_url}. Restart this process.")
        return registration.credentials if registration else None

    def sign_in(self) -> SignIn:
        """What /setup saved for the App in use, with each variable that is set in its place."""
        saved = self._saved()
        return (saved.sign_in if saved else SignIn()).updated(self.sign_in_variables)

    @property
    def fix_commits(self) -> bool:
        if self.fix_commits_variable is not None:
            return self.fix_commits_variable
        return bool((saved := self._saved()) and saved.fix_commits)

    def _saved(self) -> Registration | None:
        return None if self.credential_variables else load_registration(self.data_dir)

    def allows(self, account: str) -> bool:
        return not self.allowed_accounts or account.lower() in self.allowed_accounts


def _github_urls(values: Mapping[str, str], folder: Path) -> tuple[str, str]:
    """Either address implies the other, so that an Enterprise token is never sent to github.com."""
    web, api = _http_url(values, "LOCKSTEP_GITHUB_URL"), _http_url(values, "LOCKSTEP_GITHUB_API_URL")
    if api and not web:
        parts = urlsplit(api)
        web = f"{parts.scheme}://{parts.netloc.removeprefix('api.')}"
    if not any(name in values for name in VARIABLES) and (saved := load_registration(folder)):
        if web and web != saved.github_url:
            raise LockstepError(
                f"The App in {registration_path(folder)} is registered on {saved.github_url}, but the environment "
                f"names {web}. Unset LOCKSTEP_GITHUB_URL and LOCKSTEP_GITHUB_API_URL, or use another LOCKSTEP_DATA_DIR."
            )
        return saved.github_url, api or saved.github_api_url
    web = web or "https://github.com"
    parts = urlsplit(web)
    hosted_by_github = parts.netloc == "github.com" or parts.netloc.endswith(".ghe.com")
    return web, api or (f"{parts.scheme}://api.{parts.netloc}" if hosted_by_github else f"{web}/api/v3")


def is_http_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        valid = parts.scheme in ("http", "https") and parts.port != 0
    except ValueError:
        return False
    return valid and text.isprintable() and " " not in text and bool(re.fullmatch(r"[\w.:-]+", parts.hostname or ""))


def _http_url(values: Mapping[str, str], name: str) -> str | None:
    if name not in values:
        return None
    if not is_http_url(values[name]) or re.search("[@?#]", values[name]):
        raise LockstepError(f"{name} must be an address such as https://github.example.com, without a password.")
    parts = urlsplit(values[name])
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _redis_url(values: Mapping[str, str]) -> str | None:
    url = values.get("LOCKSTEP_REDIS_URL")
    if url is None:
        return None
    try:
        valid = url.startswith(("redis://", "rediss://", "unix://")) and urlsplit(url).port != 0
    except ValueError:
        valid = False
    if not valid:
        raise LockstepError(
            "LOCKSTEP_REDIS_URL must look like redis://[:PASSWORD@]HOST:6379/0, rediss://… or unix:///PATH. "
            "Percent-encode special characters in the password."
        )
    return url


def _accounts(values: Mapping[str, str], name: str) -> frozenset[str]:
    if name not in values:
        return frozenset()
    accounts = [word.removeprefix("@") for word in re.findall(r"[^\s,;]+", values[name])]
    if not accounts or not all(map(ACCOUNT_NAME.fullmatch, accounts)):
        raise LockstepError(f"{name} is {values[name]!r}. List users or organisations, such as acme,octocat.")
    return frozenset(account.lower() for account in accounts)


def _choice(values: Mapping[str, str], name: str, choices: Mapping[str, _Choice], default: str) -> _Choice:
    try:
        return choices[values.get(name, default).lower()]
    except KeyError:
        raise LockstepError(f"{name} is {values[name]!r}. Use one of: {', '.join(choices)}.") from None


def _size(values: Mapping[str, str], name: str, default: str) -> int:
    """The unit is required: a bare 20 could mean bytes or gigabytes."""
    match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) *(?:b|([kmgt])(i?)b?)", values.get(name, default).lower())
    if not match:
        raise LockstepError(f"{name} is {values[name]!r}. Give a size with its unit, such as 500MB or 20GB.")
    power = "kmgt".index(match[2]) + 1 if match[2] else 0
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)
