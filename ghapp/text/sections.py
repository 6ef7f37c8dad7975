"""The headings of a Markdown page, and the links that lead to pages and to their sections."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from ghapp.text.document import Document
from ghapp.text.values import MAX_LINE_LENGTH

_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)[^`]*+")
_LINK = re.compile(r"(?:\]\(|^\s*\[[^\]^]+\]: +)([^\s()#<>]*)(?:#([^\s()<>]+))?(?=\)|\s|$)")
_CODE = re.compile(r"`[^`]*`")
_NAMED_ANCHOR = re.compile(r"""\b(?:id|name)=["']?([\w.:-]+)|\{:? ?#([\w.:-]+)""")
_MARKUP = re.compile(r"\]\([^)]*\)|<[^>]*>(?![^`]*`)|\{:? ?#[^}]*\}| #+$")


class Heading(NamedTuple):
    line: int
    level: int
    title: str

    @property
    def anchor(self) -> str:
        """As GitHub writes it."""
        return re.sub(r"[^\w -]", "", _MARKUP.sub("", self.title).strip().lower()).replace(" ", "-")

    @property
    def names_its_anchor(self) -> bool:
        return _NAMED_ANCHOR.search(self.title) is not None


class Link(NamedTuple):
    line: int
    start: int
    path: str  # empty within one page
    anchor: str

    @property
    def text(self) -> str:
        return f"{self.path}#{self.anchor}" if self.anchor else self.path


def anchor_key(anchor: str) -> str:
    """Site generators differ in what they do with signs and spaces, so only letters and digits are compared."""
    return re.sub(r"[\W_]", "", unquote(anchor).lower())


@lru_cache(maxsize=64)
def headings(document: Document) -> list[Heading]:
    found = []
    for number, line in _outside_code(document):
        if match := _HEADING.fullmatch(line.strip()):
            found.append(Heading(number, len(match[1]), match[2]))
        elif line[:1].isalnum() and re.fullmatch(r"={3,}|-{3,}", underline := document.text(number + 1)):
            found.append(Heading(number, 1 + underline.startswith("-"), line.strip()))
    return found


@lru_cache(maxsize=64)
def anchor_keys(document: Document) -> frozenset[str]:
    named = (first or second for first, second in _NAMED_ANCHOR.findall(document.content))
    return frozenset(map(anchor_key, (*named, *(heading.anchor for heading in headings(document)))))


@lru_cache(maxsize=64)
def links(document: Document) -> list[Link]:
    return [
        Link(number, match.start(1), match[1], match[2] or "")
        for number, line in _outside_code(document)
        if "](" in line or "]: " in line
        for match in _LINK.finditer(_CODE.sub(lambda code: " " * len(code[0]), line))
    ]


def _outside_code(document: Document) -> list[tuple[int, str]]:
    found, fence = [], ""
    for number, line in enumerate(document.lines, 1):
        if len(line) > 4 * MAX_LINE_LENGTH:
            continue
        if (match := _FENCE.fullmatch(line)) and match[1].startswith(fence):
            fence = "" if fence else match[1]
        elif not fence:
            found.append((number, line))
    return found
