"""Tells whether a change resembles those that taught a companion. Learning and review describe changes alike."""

import zlib
from collections.abc import Iterable, Sequence

from ghapp.memory.changes import Hunk
from ghapp.memory.values import shapes

_SAME_FILES = 0.7  # the share of two changes' files that both must have
_COMPARED_LINES = 9

Company = tuple[int, ...]  # the files of one change, as short checksums of their paths


def is_bump(hunks: Sequence[Hunk]) -> bool:
    """Whether an edit replaces nothing but numbers, as a release or an upgrade does."""
    return bool(hunks) and all(
        len(hunk.removed) == len(hunk.added)
        and shapes(hunk.removed[:_COMPARED_LINES]) == shapes(hunk.added[:_COMPARED_LINES])
        for hunk in hunks
    )


def company_of(paths: Iterable[str]) -> Company:
    return tuple(sorted({zlib.crc32(path.encode(errors="replace")) & 0xFFFF for path in paths}))


def is_repeated(company: Company, earlier: Iterable[Company]) -> bool:
    files = set(company)
    return any(len(files.intersection(other)) > _SAME_FILES * len(files.union(other)) for other in earlier)
