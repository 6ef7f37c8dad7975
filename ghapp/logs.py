"""One JSON object a line on stderr, carrying the bound context, with secrets removed."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

from ghapp.text.secrets import without_credentials

REDACTED = "[redacted]"

_context: ContextVar[Mapping[str, object]] = ContextVar("log_context", default=MappingProxyType({}))
_STANDARD_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}
_SECRET_FIELD = re.compile(r"(?:token|secret|password|private_key|pem|authorization)$", re.IGNORECASE)
# Where our own requests carry a secret, whatever it looks like. Group 1 is kept.
_SECRETS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"(?i)(authorization['\"]?[:=,] ?b?['\"]?(?:bearer|basic|token) )[\w.+/=-]+",
        r"(://[^\s/:@]*:)[^\s/]+(?=@)",
        r"(?i)([?&](?:token|password|code|state)=)[^\s&\"']+",
        r"(/app-manifests/)[\w-]+",  # this code can be exchanged for the private key
    )
]


def redact(text: str) -> str:
    """Removes keys, tokens and the passwords in URLs."""
    for pattern in _SECRETS:
        text = pattern.sub(rf"\1{REDACTED}", text)
    return without_credentials(text, REDACTED)


@contextmanager
def log_context(**fields: object) -> Iterator[None]:
    """Adds fields such as `delivery`, `repository` and `pull_request` to each record logged inside."""
    token = _context.set({**_context.get(), **{name: value for name, value in fields.items() if value is not None}})
    try:
        yield
    finally:
        _context.reset(token)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **_context.get(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_ATTRIBUTES},
        }
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(_without_secrets(entry))


def _without_secrets(value: object) -> object:
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, Mapping):
        return {
            str(name): REDACTED if _SECRET_FIELD.search(str(name)) else _without_secrets(item)
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_without_secrets(item) for item in value]
    return redact(str(value))


def configure_logging(level: str = "info") -> None:
    """Call once in each process."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
    # These narrate every request and lock, and at debug level print headers.
    for name in ("httpx", "httpcore", "httpx2", "httpcore2", "openai", "hishel", "filelock"):
        logging.getLogger(name).setLevel(logging.WARNING)
