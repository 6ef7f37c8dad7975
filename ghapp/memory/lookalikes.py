"""Tells a line from its lookalikes by where it stands, when the lines right next to it have changed or repeat too."""

import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from weakref import WeakKeyDictionary

from ghapp.memory.model import Citation, Landmark
from ghapp.text.document import Document, indentation

_LANDMARKS_EACH_WAY = 3
_LANDMARK_REACH = 150
_LANDMARK_LENGTHS = range(6, 160)

# What each kind of evidence adds to a candidate's score; a context that matches in full is worth 1.
_BY_LANDMARK = 0.25
_BY_DISTANCE = 0.2
_BY_ORDINAL = 0.15
_BY_OUTLINE = 0.4

_outlines: WeakKeyDictionary[Document, list[int]] = WeakKeyDictionary()


def landmarks_of(document: Document, line: int) -> tuple[Landmark, ...]:
    shapes, index = document.shapes, document.lines_by_shape
    found: list[Landmark] = []
    for direction in (-1, 1):
        between, wanted = 0, len(found) + _LANDMARKS_EACH_WAY
        for offset in range(direction, direction * _LANDMARK_REACH, direction):
            if not 0 < line + offset <= len(shapes) or len(found) == wanted:
                break
            masked = shapes[line + offset - 1]
            between += masked == shapes[line - 1]
            if len(index[masked]) == 1 and len(masked) in _LANDMARK_LENGTHS:
                found.append(Landmark(masked, offset, between))
    return tuple(found)


def ordinal_of(document: Document, line: int) -> tuple[int, int]:
    lookalikes = document.lines_by_shape[document.shapes[line - 1]]
    above = bisect_left(lookalikes, line)
    return above, len(lookalikes) - above - 1


def outlines(document: Document) -> list[int]:
    """For each line, a checksum of its indentation and of every less indented line that encloses it."""
    if (found := _outlines.get(document)) is None:
        found = _outlines[document] = []
        enclosing = [(-1, 0)]
        for line, masked in zip(document.lines, document.shapes, strict=True):
            depth = indentation(line)
            while masked and enclosing[-1][0] >= depth:
                enclosing.pop()
            found.append(enclosing[-1][1] + depth + 1)
            if masked:
                enclosing.append((depth, zlib.crc32(masked.encode("utf-8", "replace"), enclosing[-1][1])))
    return found


def votes(citation: Citation, document: Document, candidates: list[int]) -> dict[int, float]:
    """How strongly its position speaks for each of the sorted candidates."""
    score: defaultdict[int, float] = defaultdict(float)
    seen = {False: 0, True: 0}
    for mark in citation.landmarks:
        is_above = mark.offset < 0
        seen[is_above] += 1
        lines = document.lines_by_shape.get(mark.shape, [])
        for line in lines if len(lines) <= 2 else ():
            first = bisect_right(candidates, line)
            index = first + mark.between if is_above else first - 1 - mark.between
            if 0 <= index < len(candidates):
                same_distance = line - candidates[index] == mark.offset
                score[candidates[index]] += (_BY_LANDMARK + _BY_DISTANCE * same_distance) / seen[is_above] / len(lines)
    if any(citation.ordinal):
        above, below = citation.ordinal
        for index in (above, len(candidates) - 1 - below):
            if 0 <= index < len(candidates):
                score[candidates[index]] += _BY_ORDINAL
    if citation.outline:
        checksums = outlines(document)
        alike = [line for line in candidates if checksums[line - 1] == citation.outline]
        for line in alike:
            score[line] += _BY_OUTLINE / (1 if len(alike) == 1 else 2)
    return score
