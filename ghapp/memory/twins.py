"""Finds, in a twin file, the lines that correspond to an edit."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ghapp.memory.changes import Hunk
from ghapp.memory.document import Document

MIN_AGREEMENT = 3
MAX_REACH = 15
_MAX_CANDIDATES = 20
_SUBSTANTIAL = 8  # characters; shorter lines are mostly brackets and keywords, which agree anywhere
_ASYNC = re.compile(
    r"\b(?:async|await) |(?<=__)a(?=enter|exit|iter|next)|\ba(?=close|read|iter)|[Aa]sync_?|_async\b|\bSync"
)


class Counterpart(NamedTuple):
    line: int  # where the removed lines start in the twin, or the line that the added ones go above
    agreement: int  # substantial lines that are the same in both, at the edit and around it


def plain(line: str) -> str:
    """The line as its synchronous and asynchronous versions both read."""
    text = line.strip()
    return _ASYNC.sub("", text) if "ync" in text or "await" in text or "__a" in text or "aclose" in text else text


def without_async(line: str) -> str:
    return _ASYNC.sub("", line)


def substantial(lines: Iterable[str]) -> list[str]:
    return [text for text in map(plain, lines) if len(text) >= _SUBSTANTIAL]


@lru_cache(maxsize=64)
def _indexed(document: Document) -> tuple[list[str], dict[str, list[int]]]:
    texts = [plain(line) for line in document.lines]
    index = defaultdict(list)
    for position, text in enumerate(texts):
        index[text].append(position)
    return texts, index


def counterpart(hunk: Hunk, source: Document, twin: Document) -> Counterpart | None:
    """The one spot where the twin agrees with what the source had before the hunk."""
    texts, index = _indexed(twin)
    start, end = hunk.old_start - 1, hunk.old_start - 1 + len(hunk.removed)
    first = max(0, start - MAX_REACH)
    window = [plain(line) for line in source.lines[first : end + MAX_REACH]]
    above, removed, below = window[: start - first][::-1], window[start - first : end - first], window[end - first :]
    near = [(offset, text) for offset, text in enumerate(window, first - start) if -3 <= offset < len(removed) + 3]
    found = []
    for at in sorted(
        {
            position - offset
            for offset, text in near
            if len(text) >= _SUBSTANTIAL and len(index.get(text, ())) <= _MAX_CANDIDATES
            for position in index.get(text, ())
        }
    ):
        if at >= 0 and texts[at : at + len(removed)] == removed:
            up = _same_start(above, texts[max(0, at - MAX_REACH) : at][::-1])
            down = _same_start(below, texts[at + len(removed) : at + len(removed) + MAX_REACH])
            both_at_edge = (not above and at == 0, not below and at + len(removed) == len(texts))
            if (up or both_at_edge[0]) and (down or both_at_edge[1]):
                found.append(Counterpart(at + 1, sum(len(text) >= _SUBSTANTIAL for text in (*up, *removed, *down))))
    found.sort(key=lambda candidate: -candidate.agreement)
    is_clear = found and (len(found) == 1 or found[0].agreement > found[1].agreement)
    return found[0] if is_clear and found[0].agreement >= MIN_AGREEMENT else None


def _same_start(one: list[str], other: list[str]) -> list[str]:
    length = next((index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(other))
    return one[:length]
