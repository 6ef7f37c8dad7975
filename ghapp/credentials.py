"""The App's secrets: from the environment, or from the file that /setup saved."""

import base64
import json
import re
from dataclasses import asdict, astuple, dataclass, field
from functools import lru_cache
from operator import index
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from ghapp.errors import LockstepError
from ghapp.saving import write_atomically
from ghapp.text.encoding import decode_own_file

FORMAT = 1
SIGN_IN_VARIABLES = ("LOCKSTEP_PUBLIC_URL", "LOCKSTEP_CLIENT_ID", "LOCKSTEP_CLIENT_SECRET")
_MAX_FILE_BYTES = 64 * 1024  # GitHub's keys take under 2 KiB
_PEM = re.compile(r"-----BEGIN ((?:RSA )?PRIVATE KEY)-----\r?\n[A-Za-z0-9+/=\r\n]+-----END \1-----")


@dataclass(frozen=True)
class Credentials:
    app_id: str
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)


@dataclass(frozen=True)
class SignIn:
    """What signing in with GitHub needs, in the order of SIGN_IN_VARIABLES. Any of it may be missing."""

    public_url: str = ""  # where a browser finds this server
    client_id: str = ""
    client_secret: str = field(default="", repr=False)

    @property
    def missing(self) -> list[str]:
        return [name for name, value in zip(SIGN_IN_VARIABLES, astuple(self), strict=True) if not value]

    @property
    def callback_url(self) -> str:
        return f"{self.public_url}/sign-in/callback"

    def page_url(self, full_name: str) -> str:
        """A repository's memory page; empty if the server does not know its own address."""
        return self.public_url and f"{self.public_url}/repos/{full_name}"


@dataclass(frozen=True)
class Registration:
    """What /setup saves: the credentials, and which GitHub they are good for."""

    credentials: Credentials
    github_url: str
    github_api_url: str
    app_url: str
    sign_in: SignIn = SignIn()
    fix_commits: bool = False  # the operator's choice in /setup


def credentials_from(app_id: str, secret: str, key: str, key_file: str) -> Credentials | None:
    """None if no variable is set. A partial set is an error, never mixed with saved credentials."""
    given = {
        "LOCKSTEP_APP_ID": app_id,
        "LOCKSTEP_WEBHOOK_SECRET": secret,
        "LOCKSTEP_PRIVATE_KEY_FILE (or LOCKSTEP_PRIVATE_KEY)": key or key_file,
    }
    if not any(given.values()):
        return None
    if missing := [name for name, value in given.items() if not value]:
        raise LockstepError(
            f"The App's credentials are incomplete. Set {' and '.join(missing)} too, "
            "or unset the others to use the credentials from /setup."
        )
    if key and key_file:
        raise LockstepError("Both LOCKSTEP_PRIVATE_KEY and LOCKSTEP_PRIVATE_KEY_FILE are set. Unset one of them.")
    if not re.fullmatch(r"[0-9]+|Iv[A-Za-z0-9.]+", app_id):
        raise LockstepError("LOCKSTEP_APP_ID must be the number shown as “App ID” on the App's settings page.")
    if key:
        return Credentials(app_id, _pem(_key_from_one_line(key), "LOCKSTEP_PRIVATE_KEY"), secret)
    source = f"{key_file} (LOCKSTEP_PRIVATE_KEY_FILE)"
    if "PRIVATE KEY" in key_file:
        raise LockstepError("LOCKSTEP_PRIVATE_KEY_FILE holds a key, not a path. Put it in LOCKSTEP_PRIVATE_KEY.")
    try:
        return Credentials(app_id, _pem(_read_text(Path(key_file).expanduser()), source), secret)
    except OSError as error:
        # The value is left out: a mistyped variable may hold the key itself.
        raise LockstepError(f"Cannot read the file named by LOCKSTEP_PRIVATE_KEY_FILE: {error.strerror}.") from None


@lru_cache(1)
def signing_key(pem: str) -> RSAPrivateKey:
    """Checking a key costs more than most tasks do, so a worker does it once, before it forks."""
    try:
        key = load_pem_private_key(pem.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPrivateKey):
        raise LockstepError("The private key is damaged, or is not RSA. Generate one on the App's settings page.")
    return key


def registration_path(data_dir: Path) -> Path:
    return data_dir / "credentials.json"


def load_registration(data_dir: Path) -> Registration | None:
    path = registration_path(data_dir)
    try:
        saved = json.loads(_read_text(path))
        if index(saved["format"]) > FORMAT:
            raise LockstepError(f"{path} was written by a newer Lockstep. Upgrade this one.")
        credentials = Credentials(
            str(saved["app_id"]), _pem(saved["private_key"], str(path)), _filled(saved["webhook_secret"])
        )
        github_url, api_url, app_url = (_filled(saved[name]) for name in ("github_url", "github_api_url", "app_url"))
        sign_in = SignIn(*(saved.get(name, "").strip() for name in asdict(SignIn())))
        return Registration(credentials, github_url, api_url, app_url, sign_in, saved.get("fix_commits") is True)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise LockstepError(f"Cannot read {path}: {error.strerror}. Run Lockstep as the user who owns it.") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise LockstepError(
            f"{path} is damaged. Restore it from a backup, or move it away and register the App again."
        ) from None


def save_registration(data_dir: Path, registration: Registration) -> None:
    fields = asdict(registration)
    saved = {"format": FORMAT, **fields.pop("credentials"), **fields.pop("sign_in"), **fields}
    write_atomically(registration_path(data_dir), json.dumps(saved, indent=2).encode() + b"\n")


def _filled(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError
    return value


def _read_text(path: Path) -> str:
    with path.open("rb") as file:
        return decode_own_file(file.read(_MAX_FILE_BYTES), str(path))


def _key_from_one_line(value: str) -> str:
    """The two documented ways to put a key in a variable that cannot hold line breaks."""
    try:
        return base64.b64decode("".join(value.split()), validate=True).decode()
    except ValueError:
        return value.replace("\\n", "\n")


def _pem(text: str, source: str) -> str:
    if not (match := _PEM.search(text)):
        raise LockstepError(
            f"{source} does not hold a PEM private key, or the key has lost its line breaks. "
            "Use the whole .pem file from “Generate a private key” on the App's settings page."
        )
    return match[0] + "\n"
