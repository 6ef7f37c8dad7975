"""Finds the files that still quote a line or a string which the change rewrote."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from ghapp.index.syntax import Role, usage_at
from ghapp.links.covers.groups import is_source
from ghapp.masking import NUMBER
from ghapp.memory.ids import quote_key
from ghapp.memory.model import Kind
from ghapp.review.candidate import Candidate, Check, Location, Problem
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import cited, grounds
from ghapp.text.diff import FileChange, Hunk
from ghapp.text.document import Document, once_per_document
from ghapp.text.files import ending_of, is_code, is_generated, is_sample
from ghapp.text.values import MAX_LINE_LENGTH
from ghapp.text.vocabulary import may_have

_MAX_TEXTS = 2000
_MAX_HUNK = 20  # lines; a larger one is a new text, not an edit
_MIN_WORDS, _MIN_LETTERS = 4, 20
_STILL_ALIKE = 0.5
_STRING = re.compile(r"""(["'`])((?:(?!\1).){20,}?)\1""")
_FILLED_IN = re.compile(r"%\w|[$#]?\{[^{}]*\}|<[^<>]*>")
_WORD = re.compile(r"\w+")


class _Removed(NamedTuple):
    text: str
    file: FileChange
    hunk: Hunk
    line: int  # at the merge base


def find(comparison: Comparison) -> Iterator[Candidate]:
    removed = (each for file in comparison.files for each in _removed_in(file, comparison))
    for each in islice(removed, _MAX_TEXTS):
        yield from (_candidate(each, place, document, comparison) for place, document in _quotes_of(each, comparison))
    if next(removed, None):
        comparison.notices.append(f"Quotes were sought of only the first {_MAX_TEXTS:,} rewritten lines and strings.")


def _removed_in(file: FileChange, comparison: Comparison) -> Iterator[_Removed]:
    hunks = [hunk for hunk in file.hunks if hunk.added and hunk.removed] if is_source(file.path) else []
    after = comparison.head.document(file.path) if hunks else None
    if not after or is_generated(file.path, after):
        return
    for hunk in hunks:
        if max(len(hunk.removed), len(hunk.added)) <= _MAX_HUNK:
            kept = _words(NUMBER.sub("0", " ".join(hunk.added)))  # another number is a value, which other checks follow
            for number, line in enumerate(hunk.removed, hunk.old_start):
                for text in _texts(line):
                    if _words(NUMBER.sub("0", text)) not in kept and _words(text) not in _wording(after):
                        yield _Removed(text, file, hunk, number)


def _texts(line: str) -> list[str]:
    """Its strings or else the line itself, and their fixed parts, if two files would hardly share them by chance."""
    if len(line) > MAX_LINE_LENGTH:
        return []
    texts = [match[2] for match in _STRING.finditer(line)] or [line.strip().lstrip("#/*!;>- ").rstrip(",;")]
    texts += [piece.strip(" :,") for text in texts for piece in _FILLED_IN.split(text) if piece != text]
    return [text for text in texts if len(text.split()) >= _MIN_WORDS and len(_words(text)) >= _MIN_LETTERS]


def _words(text: str) -> str:
    """A quote is still good after a change of wrapping or signs."""
    return f" {' '.join(_WORD.findall(text))} "


@once_per_document
def _wording(document: Document) -> str:
    return _words(document.content)


def _quotes_of(removed: _Removed, comparison: Comparison) -> list[tuple[Location, Document]]:
    """None while the code still has the text, since that may be what is quoted."""
    paths = [path for path in comparison.files_with(removed.text) if comparison.is_kept_up(path)]
    found, words = [], [word for word in removed.text.split() if word.isascii() and word.isalpha()]
    for path in paths:
        has_them_all = all(may_have(comparison.searched[path], word) for word in words)
        document = comparison.head.document(path) if has_them_all else None
        if document and _words(removed.text) in _wording(document):
            is_like_the_source = is_code(path) or ending_of(path) == ending_of(removed.file.path)
            if is_like_the_source and not is_sample(path) and not is_generated(path, document):
                return []
            start = re.search(r"\W+".join(map(re.escape, _WORD.findall(removed.text))), document.content)
            assert start
            found.append((Location(path, document.content.count("\n", 0, start.start()) + 1), document))
    return found


def _candidate(removed: _Removed, place: Location, document: Document, comparison: Comparison) -> Candidate:
    old, source, hunk, path = removed.text, removed.file.path, removed.hunk, place.path
    added = ((text, number) for number, line in enumerate(hunk.added, hunk.new_start) for text in _texts(line))
    likeness, new, line = max(
        ((SequenceMatcher(None, old.split(), text.split()).ratio(), text, number) for text, number in added),
        default=(0, "", hunk.new_start),
    )
    before = comparison.base.document(removed.file.old_path or "")
    assert before
    role = usage_at(source, before, removed.line, before.lines[removed.line - 1].find(old)).role
    citations = [cited(comparison.head, source, line), cited(comparison.head, path, place.line)]
    now = f"now says {new}" if likeness >= _STILL_ALIKE else "no longer does"
    return Candidate(
        check=Check.QUOTE,
        memory=grounds(
            Kind.REFERENCE, [source, path], f"Quotes of {source}", f"`{path}` quotes `{source}`.", citations
        ),
        problem=Problem.STALE_VALUE,
        changed=Location(source, line),
        missed=place,
        message=f"{path}:{place.line} still says {old}, but {source}:{line} {now}.",
        key=quote_key(path, document.text(place.line)),
        signals={
            "was_string": role is Role.STRING,
            "verbatim": old in document.content,
            "has_new_too": bool(new) and _words(new) in _wording(document),
        },
        old=old,
        new=new,
        found=old,
        cause=f"{source}:{hunk.new_start}",
    )
