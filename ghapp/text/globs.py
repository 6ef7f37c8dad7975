"""Path patterns as in .gitignore, matched one name at a time.

One regular expression for a whole pattern would backtrack without bound on `*a*a*a*a*b`; fnmatch does not.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache


@lru_cache(4096)
def any_matches(patterns: tuple[str, ...], path: str) -> bool:
    """The last pattern that matches the path, or a folder above it, decides. A leading `!` takes the path back."""
    for pattern in reversed(patterns):
        if matches(pattern.removeprefix("!"), path):
            return not pattern.startswith("!")
    return False


@lru_cache(4096)
def matches(pattern: str, path: str) -> bool:
    """Whether the pattern names the path, or a folder above it. A folder's path ends in a slash."""
    names = path.split("/")
    if pattern.endswith("/") or not names[-1]:
        names.pop()
    parts = [part for part in pattern.replace("[^", "[!").split("/") if part]
    if "/" not in pattern.rstrip("/"):
        parts.insert(0, "**")
    if parts[-1:] == ["**"]:
        parts[-1] = "*"  # what is in the folder, not the folder itself
    return _matches_start(parts, names)


def _matches_start(parts: Sequence[str], names: Sequence[str]) -> bool:
    depths = [0]  # how many names the parts so far can have taken
    for part in parts:
        if part == "**":
            depths = list(range(depths[0], len(names) + 1))
        else:
            depths = [depth + 1 for depth in depths if depth < len(names) and fnmatchcase(names[depth], part)]
        if not depths:
            return False
    return True
