"""Reads the comments that tie their code to another file."""

import re
from collections.abc import Iterator
from enum import Enum
from itertools import count
from posixpath import dirname
from typing import NamedTuple

from ghapp.index.blocks import extent_of
from ghapp.index.mentions import lines_with
from ghapp.links.guides.mentions import Resolver, defining_line, definition_among
from ghapp.links.guides.rules import sentences_of
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.text.document import Document, once_per_document
from ghapp.text.files import is_generated, is_historical, is_prose
from ghapp.text.lines import is_comment
from ghapp.text.names import NAME, is_compound
from ghapp.text.values import MAX_LINE_LENGTH

_VERSION = 1  # raise it when `_may_tie` passes other files, since its verdicts are cached
_SIGNS = ("sync", "match", "copied", "duplicate", "mirror", "generated", "update", "same as")  # each phrase has one
_FIRST_WORDS = tuple(b" " + sign.split()[0].encode() for sign in _SIGNS)
_HEADER_LINES = 12
_COMMENT_REACH = 20
_SYNC = (
    r"\b(keep|kept|stays?|remains?|be|is|are)\b[^.]{0,60}\b(in.sync|synced|synchroni[sz]ed)\b"
    r"|\b(must|should|needs? to|has to) (always |exactly )?(match|mirror|be the same as)\b"
    r"|\b(also|remember to|make sure to|be sure to|forget to) (also )?update\b"
    r"|\bif you (change|update|add|modify|edit)\b[^.]{0,80}\bupdate\b"
)
_COPY = r"\b(copied from|duplicated? (of|in|from)|mirror(s|ed in))\b"
_PHRASE = re.compile(rf"(?i)(?P<sync>{_SYNC})|{_COPY}")
_SOURCE = r"(?i)\b(from|source(?= file|:| \S+$)|based on|edit)\b:? (.*)"
_REMARK = re.compile(r"\s(#|//|/\*|<!--)\s")
_COMMAND = re.compile(
    r"""(?i)\b(?:run(?:ning)?|by|with|using|via):? +(?:[`'"]([^`'"]{3,100})[`'"]"""
    r"""|((?:\./|make |go |npm |cargo |yarn )[^.;,]{2,80}?(?:\.\w+)?)(?=[.;,]?(?: |$)(?:DO NOT|to |$)))"""
)


class Claim(Enum):
    SYNC = "must be kept in step with"
    COPY = "is copied from"
    GENERATED = "is generated from"


class SyncComment(NamedTuple):
    path: str
    line: int
    claim: Claim
    lines: range  # the code that it speaks of
    target: str
    name: str = ""  # in the target
    command: str = ""


@once_per_review
def sync_comments(comparison: Comparison, path: str) -> list[SyncComment]:
    """Those of a file at the head that name another file of the repository."""
    document = comparison.head.document(path)
    if not document or is_historical(path):
        return []
    if is_generated(path, document):
        return list(_header(path, document, comparison))
    return [
        SyncComment(
            path, first, claim, _subject(path, document, first, last), target, _name_in(sentence, target, comparison)
        )
        for first, last, claim, sentence in _tying_sentences(document, is_prose(path))
        for target in _files_named(sentence, path, comparison)
    ]


def is_signed(words: bytes) -> bool:
    """Whether a file with this vocabulary may have such a comment."""
    return any(word in words for word in _FIRST_WORDS)


def files_that_may_tie(comparison: Comparison) -> dict[str, bytes]:
    """With their vocabularies. Hundreds of files may name an edited one, and few of them have such a comment."""
    paths = comparison.vocabularies.passing(comparison.head, f"tying-{_VERSION}", _may_tie)
    return {path: comparison.searched[path] for path in paths if is_signed(comparison.searched[path])}


def _may_tie(document: Document) -> bool:
    names_a_source = any(re.search(_SOURCE, text) for text in _header_comments(document))
    return names_a_source or any(_tying_sentences(document, in_prose) for in_prose in (False, True))


@once_per_document
def _tying_sentences(document: Document, in_prose: bool) -> list[tuple[int, int, Claim, str]]:
    lines = sorted({line for sign in _SIGNS for line in lines_with(document, sign)})
    comments = dict.fromkeys(filter(None, (_comment_around(document, line, in_prose) for line in lines)))
    return [
        (first, last, Claim.SYNC if phrase["sync"] else Claim.COPY, sentence)
        for first, last, text in comments
        for sentence in sentences_of(text)
        if (phrase := _PHRASE.search(sentence))
    ]


def _header_comments(document: Document) -> list[str]:
    return [text for number in range(1, _HEADER_LINES + 1) if is_comment(text := document.text(number))]


def _header(path: str, document: Document, comparison: Comparison) -> Iterator[SyncComment]:
    lines = _header_comments(document)
    command = next((match[1] or match[2] for text in lines if (match := _COMMAND.search(text))), "")
    for text in lines:
        if source := re.search(_SOURCE, text):
            for target in _files_named(source[2].partition(" by ")[0], path, comparison):
                yield SyncComment(path, 1, Claim.GENERATED, range(0), target, command=command)
            for target, name in _definitions(source[2], comparison):
                yield SyncComment(path, 1, Claim.GENERATED, range(0), target, name, command)


def _definitions(text: str, comparison: Comparison) -> Iterator[tuple[str, str]]:
    """A header may name a package by its import path, and after it what it took from there."""
    package, _, taken = text.partition(" (")
    for name in NAME.findall(taken.partition(":")[2]):
        paths = [path for path in comparison.files_with(name) if f"/{package}".endswith(f"/{dirname(path)}")]
        if definition := definition_among(paths, name, comparison.head):
            yield definition.path, name


def _comment_around(document: Document, line: int, in_prose: bool) -> tuple[int, int, str] | None:
    """The first and last line of a run of comment lines, or of a remark after code, and its text."""

    def is_part(number: int) -> bool:
        text = document.text(number)
        is_near = abs(number - line) <= _COMMENT_REACH and len(text) < MAX_LINE_LENGTH
        return is_near and (text.startswith("<!--") if in_prose else is_comment(text))

    if not is_part(line):
        remark = None if in_prose else _REMARK.search(document.text(line), 0, MAX_LINE_LENGTH)
        return (line, line, document.text(line)[remark.end() : MAX_LINE_LENGTH]) if remark else None
    first, last = (next(number - step for number in count(line, step) if not is_part(number)) for step in (-1, 1))
    return first, last, " ".join(document.text(number).strip("#/*;<!-> ") for number in range(first, last + 1))


def _subject(path: str, document: Document, first: int, last: int) -> range:
    """A remark speaks of its line, a comment at the top of the whole file, and any other of what follows it."""
    if not is_comment(document.text(first)):
        return extent_of(path, document, first)
    if first <= 2 and not document.text(last + 1):
        return range(1, len(document.lines) + 1)
    return extent_of(path, document, last + 1 + (not document.text(last + 1)))


def _files_named(text: str, source: str, comparison: Comparison) -> list[str]:
    files = _resolver(comparison).files_in(text, source)
    return [file.path for file in files if not file.glob and not file.path.endswith("/")]


@once_per_review
def _resolver(comparison: Comparison) -> Resolver:
    return Resolver(comparison.head, comparison.files_with)


def _name_in(sentence: str, target: str, comparison: Comparison) -> str:
    names = (name for name in NAME.findall(sentence) if (is_compound(name) or name.istitle()) and name not in target)
    return next((name for name in names if defining_line(name, comparison.head.document(target))), "")
