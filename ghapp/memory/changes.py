"""A change to a repository, as the pure packages see it."""

import re

from msgspec import Struct

from ghapp.memory.model import ChangeRef
from ghapp.text.diff import FileChange

SWEEPING_FILES = 60
_REVERT = re.compile(r'^Revert "|^This reverts commit [0-9a-f]{7}|^Reverts \S+#\d', re.MULTILINE)


class Change(Struct):
    """A commit against its first parent, or a pull request against its merge base."""

    ref: ChangeRef
    files: list[FileChange]
    message: str = ""
    author: str = ""


class PastChange(Struct):
    """A commit in outline."""

    author: str
    title: str
    paths: set[str]


def is_revert(message: str) -> bool:
    return "evert" in message and _REVERT.search(message) is not None
