"""The operator's settings, read from the environment."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ghapp.credentials import Credentials, Registration, SignIn, credentials_from, load_registration, registration_path
from ghapp.errors import LockstepError
from ghapp.folders import data_dir
from ghapp.network import is_http_url

_MODEL_URL = (
    "the base address of an OpenAI-compatible API, such as https://api.openai.com/v1 or http://localhost:11434/v1, "
    "without a key"
)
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


def _address(text: str) -> str:
    if not is_http_url(text) or re.search("[@?#]", text):
        raise ValueError
    parts = urlsplit(text)
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _redis_address(text: str) -> str:
    if not text.startswith(("redis://", "rediss://", "unix://")) or urlsplit(text).port == 0:
        raise ValueError
    return text


def _accounts(text: str) -> frozenset[str]:
    names = [word.removeprefix("@").lower() for word in re.findall(r"[^\s,;]+", text)]
    if not names or not all(map(ACCOUNT_NAME.fullmatch, names)):
        raise ValueError
    return frozenset(names)


def _size(text: str) -> str:
    """The unit is required: a bare 20 could mean bytes or gigabytes."""
    if not re.fullmatch(r"(?i)[0-9]{1,15}(\.[0-9]+)? *[a-z]+", text):
        raise ValueError
    return text.lower().removesuffix("b") + "b"


def _folder(text: str) -> Path:
    return data_dir({"LOCKSTEP_DATA_DIR": text})


_LOWER_CASE = BeforeValidator(str.lower)
_Secret = Annotated[str, Field(repr=False)]
_Address = Annotated[
    str, AfterValidator(_address), Field(description="an address like https://github.example.com, without a password")
]


@dataclass(frozen=True)
class Model:
    """The language model that the operator has chosen. A repository has no say in this."""

    name: str
    url: str
    key: str = field(repr=False)
    daily_tokens: int


class Settings(BaseSettings):
    """Make it with `from_environment`. A description completes the sentence "NAME must be"."""

    model_config = SettingsConfigDict(
        alias_generator=lambda name: f"LOCKSTEP_{name.removesuffix('_variable').upper()}",
        validate_default=False,
        extra="ignore",
    )

    data_dir: Annotated[Path, BeforeValidator(_folder)] = Field(default_factory=lambda: data_dir({}))
    github_url: _Address = ""
    github_api_url: _Address = ""
    allowed_accounts: Annotated[frozenset[str], NoDecode, BeforeValidator(_accounts)] = Field(
        frozenset(), description="a list of users or organisations, such as acme,octocat"
    )
    default_mode: Annotated[Literal["comment", "summary", "off"], _LOWER_CASE] = Field(
        "comment", description="comment, summary or off"
    )
    mirror_budget: Annotated[ByteSize, BeforeValidator(_size)] = Field(
        ByteSize(20 * 10**9), description="a size with its unit, such as 500MB or 20GB"
    )
    resolve_threads: bool = Field(False, description="true or false")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _LOWER_CASE] = Field(
        "info", description="debug, info, warning or error"
    )
    # Read the rest through the methods below, which know what holds where a variable is not set.
    redis_url_variable: Annotated[_Secret, AfterValidator(_redis_address)] = Field(
        "",
        description="like redis://[:PASSWORD@]HOST:6379/0, rediss://… or unix:///PATH, "
        "with special characters in the password percent-encoded",
    )
    fix_commits_variable: bool | None = Field(None, description="true or false")
    model_variable: str = Field("", pattern=r"^[ -~]{0,200}$", description="a model's name, in ASCII and on one line")
    model_url: _Address = Field("", description=_MODEL_URL)
    model_key: _Secret = Field("", pattern=r"^[ -~]*$", description="a key in ASCII, on one line")
    model_daily_tokens: int = Field(2_000_000, ge=0, description="a whole number, such as 2000000")
    app_id: str = ""
    webhook_secret: _Secret = ""
    private_key: _Secret = ""
    private_key_file: _Secret = ""  # a mistyped one may hold the key itself
    public_url_variable: _Address = ""
    client_id: str = ""
    client_secret: _Secret = ""

    @model_validator(mode="before")
    @classmethod
    def _without_empty(cls, values: dict[str, str]) -> dict[str, str]:
        """An empty variable counts as unset, which is how Compose passes one that is missing."""
        return {name: value.strip() for name, value in values.items() if value.strip()}

    @classmethod
    def from_environment(cls, overrides: Mapping[str, str] | None = None) -> Self:
        try:
            settings = cls.model_validate(overrides or {})
        except ValidationError as error:  # its own text quotes the value, which may hold a password
            wrong = next(each for each in cls.model_fields.values() if each.alias == error.errors()[0]["loc"][0])
            raise LockstepError(f"{wrong.alias} must be {wrong.description}.") from None
        # It has no default, so that neither code nor a key goes to a provider that nobody named.
        if settings.model and not settings.model_url:
            raise LockstepError(f"LOCKSTEP_MODEL is set, so LOCKSTEP_MODEL_URL must be {_MODEL_URL}.")
        settings.github_url, settings.github_api_url = settings._github_urls()
        return settings

    @property
    def redis_url(self) -> str:
        return self.redis_url_variable or private_redis_url(self.data_dir)

    @property
    def private_redis(self) -> bool:
        return not self.redis_url_variable

    @property
    def model(self) -> Model | None:
        name = self.model_variable
        return Model(name, self.model_url, self.model_key, self.model_daily_tokens) if name else None

    @property
    def fix_commits(self) -> bool:
        if self.fix_commits_variable is not None:
            return self.fix_commits_variable
        return bool((saved := self._saved()) and saved.fix_commits)

    def credentials(self) -> Credentials | None:
        """Read on every call, so that finishing /setup or replacing the key file needs no restart."""
        if not (saved := self._saved()):
            return credentials_from(self.app_id, self.webhook_secret, self.private_key, self.private_key_file)
        if saved.github_url != self.github_url:
            raise LockstepError(f"The App has been registered on {saved.github_url}. Restart this process.")
        return saved.credentials

    def sign_in(self) -> SignIn:
        """What /setup saved for the App in use, with each variable that is set in its place."""
        saved = registration.sign_in if (registration := self._saved()) else SignIn()
        public_url = self.public_url_variable or saved.public_url
        return SignIn(public_url, self.client_id or saved.client_id, self.client_secret or saved.client_secret)

    def allows(self, account: str) -> bool:
        return not self.allowed_accounts or account.lower() in self.allowed_accounts

    def _saved(self) -> Registration | None:
        is_overridden = self.app_id or self.webhook_secret or self.private_key or self.private_key_file
        return None if is_overridden else load_registration(self.data_dir)

    def _github_urls(self) -> tuple[str, str]:
        """Either address implies the other, so that an Enterprise token is never sent to github.com."""
        web, api = self.github_url, self.github_api_url
        if api and not web:
            parts = urlsplit(api)
            web = f"{parts.scheme}://{parts.netloc.removeprefix('api.')}"
        if saved := self._saved():
            if web and web != saved.github_url:
                raise LockstepError(
                    f"The App in {registration_path(self.data_dir)} is registered on {saved.github_url}, but the "
                    f"environment names {web}. Unset LOCKSTEP_GITHUB_URL and LOCKSTEP_GITHUB_API_URL, "
                    "or use another LOCKSTEP_DATA_DIR."
                )
            return saved.github_url, api or saved.github_api_url
        web = web or "https://github.com"
        parts = urlsplit(web)
        hosted_by_github = parts.netloc == "github.com" or parts.netloc.endswith(".ghe.com")
        return web, api or (f"{parts.scheme}://api.{parts.netloc}" if hosted_by_github else f"{web}/api/v3")
