"""A file that names the siblings of a new entry may have to name that too."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import islice
from typing import NamedTuple

from ghapp.search.index import Index
from ghapp.search.odds import Scores
from ghapp.text.diff import Hunk
from ghapp.text.document import indentation
from ghapp.text.words import words_of

_TEXT = re.compile(r"\w[\w .-]*")
_LINES = 12  # that are tried as the entry, and that are taken as its siblings
_REACH = 200  # lines
_MAX_LINE_LENGTH = 200
_COMMON = 150  # files


class Entry(NamedTuple):
    own: set[str]  # words
    siblings: set[str]


def entry_in(hunk: Hunk, lines: Sequence[str], written: Container[int], unknown: set[str]) -> Entry | None:
    """The first added line with an unknown word. Its siblings are the nearest old lines that start as it does."""
    for line in hunk.added[:_LINES]:
        words = words_of(line[:_MAX_LINE_LENGTH])
        if words & unknown:
            start, opening = hunk.new_start - 1, _opening(line)
            reach = range(max(0, start - _REACH), min(len(lines), start + _REACH))
            near = sorted((at for at in reach if at + 1 not in written), key=lambda at: abs(at - start))
            old = (lines[at][:_MAX_LINE_LENGTH] for at in near)
            alike = islice((each for each in old if _opening(each) == opening), _LINES)
            return Entry(words & unknown, words_of("\n".join(alike)) - words)
    return None


def _opening(line: str) -> str:
    """`  flag("dry run")` opens with `  x("x`."""
    return _TEXT.sub("x", line[:_MAX_LINE_LENGTH])[: indentation(line) + 4]


def listers(entries: Sequence[Entry], index: Index, changed: Container[str]) -> Scores:
    """The largest share of an entry's siblings that each unchanged file has without the entry."""
    best: Scores = defaultdict(float)
    for entry in entries:
        held: Scores = defaultdict(float)
        total = 1.0
        for word in sorted(word for word in entry.siblings if len(index.holders[word]) <= _COMMON):
            paths, worth = [path for path in index.holders[word] if path not in changed], index.rarity[word] ** 2
            total += worth if paths else 0
            for path in paths:
                held[path] += worth
        name = max(entry.own, key=lambda word: (index.rarity[word], len(word), word))
        for path in held.keys() - index.holders[name]:
            best[path] = max(best[path], held[path] / total)
    return best
