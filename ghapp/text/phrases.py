"""Pieces of the sentences that memories are stated in."""

from collections.abc import Iterable


def quoted(name: str) -> str:
    """A path, a name or a piece of a line, set off from the sentence around it."""
    text = " ".join(name.replace("`", "").split())
    return f"`{text}`" if text else "…"


def listed(names: Iterable[str], *, quote: bool = True, rest: str = "more files", most: int = 3) -> str:
    unique = list(dict.fromkeys(map(quoted, names) if quote else names))
    if len(unique) > most + 1:
        return f"{', '.join(unique[:most])} and {len(unique) - most} {rest}"
    return f"{', '.join(unique[:-1])} and {unique[-1]}" if len(unique) > 1 else unique[0]


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
