"""Showing and editing the text of one note."""

from collections.abc import Sequence

from ghapp.errors import LockstepError

_LISTED_MATCHES = 10


def with_unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def numbered(text: str, view_range: Sequence[int] | None = None) -> str:
    """The range counts from 1 and includes its end; an end of -1 means the last line."""
    lines = lines_of(text)
    first, last = 1, len(lines)
    if view_range is not None:
        if len(view_range) != 2:
            raise LockstepError("view_range takes two numbers, such as [1, 20], or [21, -1] for the rest.")
        first, last = view_range[0], len(lines) if view_range[1] == -1 else min(view_range[1], len(lines))
        if not 1 <= first <= last and (lines or first != 1):
            raise LockstepError(f"view_range {list(view_range)} selects nothing: the file has {len(lines)} lines.")
    return "\n".join(f"{number:6}\t{lines[number - 1]}" for number in range(first, last + 1)) or "(empty)"


def replace_once(text: str, old: str, new: str) -> str:
    old = with_unix_line_ends(old)
    if not old:
        raise LockstepError("old_str is empty. Give the text to replace, or use insert.")
    starts: list[int] = []
    while len(starts) < _LISTED_MATCHES and (start := text.find(old, starts[-1] + 1 if starts else 0)) >= 0:
        starts.append(start)
    if not starts:
        raise LockstepError("old_str is not in the file. View the file, and copy the text without its line numbers.")
    if len(starts) > 1:
        lines = ", ".join(dict.fromkeys(str(text.count("\n", 0, start) + 1) for start in starts))
        raise LockstepError(f"old_str occurs more than once (line {lines}). Add text around it until it is unique.")
    return text.replace(old, with_unix_line_ends(new))


def insert_after(text: str, line: int, addition: str) -> str:
    lines = lines_of(text)
    if not 0 <= line <= len(lines):
        raise LockstepError(f"insert_line is {line}. Use 0 for the top, up to {len(lines)} for the end.")
    lines[line:line] = lines_of(with_unix_line_ends(addition)) or [""]
    return "\n".join(lines) + "\n"
