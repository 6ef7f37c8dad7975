"""How asynchronous code and its synchronous twin differ."""

import re

from ghapp.text.document import Document
from ghapp.text.values import MAX_LINE_LENGTH

_ASYNC = re.compile(
    r"\b(?:async|await) |(?<=__)a(?=enter|exit|iter|next)|\ba(?=close|read|iter)|[Aa]sync_?|_async\b|\bSync"
)

_PART = re.compile(r""""[^"]*"|'[^']*'|(?:#|//).*|\b(?:async|await) +|\w+""")
_PROTOCOL = re.compile(r"(?<=^__)a(?=(enter|exit|iter|next)__$)|^a(?=(close|read|iter|next)(_|$))")
_ASYNCHRONOUS = re.compile(
    r"(?i)async|await|^(anyio|trio|aio\w+|gather|wait_for|create_task|a(get|set|send|throw|save|create|update|delete))$"
)
_MAY_BE_CODE = re.compile(r"(^//|\{).*\b(async|await) ")  # a division, or a string's placeholder
_AFFIX = re.compile(r"Async(?![a-z])|^async_|(?<=_)async_|_async$|^a(?=get|set|send|throw|save|create|update|delete)")


class _GuessError(Exception):
    pass


def synchronous(lines: list[str], twin: Document) -> list[str] | None:
    """None if a name such as `asyncio` has no counterpart in the twin. Strings and comments stay as they are."""
    names = set(re.findall(r"\w+", twin.content))
    try:
        return [_PART.sub(lambda match: _counterpart(match[0], names), line) for line in lines]
    except _GuessError:
        return None


def _counterpart(part: str, names: set[str]) -> str:
    if part.rstrip() in ("async", "await") and part.endswith(" "):
        return ""
    if _MAY_BE_CODE.search(part):
        raise _GuessError
    if not part.isidentifier() or part in names:
        return part
    if not _ASYNCHRONOUS.search(part):
        return _PROTOCOL.sub("", part)
    for name in (part.replace("Async", "Sync").replace("async", "sync"), _AFFIX.sub("", part)):
        if name in names:
            return name
    raise _GuessError


def plain(line: str) -> str:
    """The line as its synchronous and asynchronous versions both read."""
    text = line.strip()
    if len(text) > MAX_LINE_LENGTH:  # minified code, which can run to megabytes
        return text
    return _ASYNC.sub("", text) if "ync" in text or "await" in text or "__a" in text or "aclose" in text else text
