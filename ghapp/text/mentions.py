"""Finds where a file has a name, in any of its spellings."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ghapp.text.document import Document
from ghapp.text.names import folded, folded_content, is_compound
from ghapp.text.values import MAX_LINE_LENGTH

_MAX_LINES = 400  # a name on more lines than this is an everyday word
_TOKEN = re.compile(r"[A-Za-z0-9]\w*(?:(?:\\?-|\\_)\w+)*", re.ASCII)
_ROFF_FONT = re.compile(r"\\f[BIRP]")


class Mention(NamedTuple):
    """Columns count the indentation too."""

    line: int
    start: int
    end: int


def mentions(document: Document, name: str) -> list[Mention]:
    """A name with dots or spaces must stand as it is. Any other may be respelled, and in capitals follow a prefix."""
    return [
        Mention(line, *span) for line in lines_with(document, name) for span in _spans(document.lines[line - 1], name)
    ]


def lines_with(document: Document, text: str) -> list[int]:
    """The lines that hold the text, whatever its case and joiners, even as part of a longer word."""
    content, ends = _searchable(document)
    wanted, lines = folded(text), list[int]()
    at = content.find(wanted) if wanted else -1
    while at >= 0 and len(lines) < _MAX_LINES:
        index = bisect_right(ends, at)
        if len(document.lines[index]) <= 4 * MAX_LINE_LENGTH:
            lines.append(index + 1)
        at = content.find(wanted, ends[index])
    return lines


@lru_cache(maxsize=256)
def _searchable(document: Document) -> tuple[str, list[int]]:
    content = folded_content(document)
    return content, list(accumulate(len(line) + 1 for line in content.split("\n")))


def _spans(line: str, name: str) -> Iterator[tuple[int, int]]:
    if not _TOKEN.fullmatch(name.lstrip("_")):
        start = line.find(name)
        if start >= 0 and not line[start - 1 : start].isalnum() and not re.match(r"\.?\w", line[start + len(name) :]):
            yield start, start + len(name)
        return
    wanted = folded(name)
    for word, start, end in _tokens(line):
        if word == wanted or (word.endswith(wanted) and _is_prefixed(line[start:end], name)):
            yield start - (len(name) - len(name.lstrip("_"))) * (line[start - 1 : start] == "_"), end


@lru_cache(maxsize=1 << 15)
def _tokens(line: str) -> list[tuple[str, int, int]]:
    return [(folded(match[0]), *match.span()) for match in _TOKEN.finditer(_ROFF_FONT.sub("   ", line))]


def _is_prefixed(word: str, name: str) -> bool:
    parts = word.split("_")
    tails = ("".join(parts[skipped:]).lower() for skipped in (1, 2))
    return word.isupper() and (is_compound(name) or len(name) > 4) and folded(name) in tails
