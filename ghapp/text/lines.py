"""What one line is, judged without the rest of its file."""

import re
from itertools import islice

from ghapp.text.document import Document

_UNRELEASED_LINK = re.compile(r"(?i)\[unreleased\]\W+https?://\S+\.\.\w")
_PAST_TENSE = re.compile(
    r"(?i)\b(since|added in|new in|introduced in|deprecated in|removed in|changed in|fixed in|as of|prior to"
    r"|version_?(added|changed|removed)|deprecated::)\W+(\w+\W+)?v?\d"
)
_OF_THE_PAST = re.compile(
    r"(?i)deprecat|\b(removed|renamed|replaced|formerly|previously|no longer|legacy|obsolete"
    r"|used to be|old(er)? (name|version)"
    r"|migrat\w+ from|breaking|backwards?.compat\w*|version(added|changed))"
)
_UNDERLINE = re.compile(r"([=~^-])\1{3,}")
_HEADING = re.compile(r"(- )?(#+|=+) |\.(SH|SS|TP)\b|\.\. [\w:]+:: ")
_IMPORT = re.compile(r"\s*(import |#include|use |using |from \S+ import )|.*\brequire\(")
_COMMENT_STARTS = ("#", "//", "/*", "* ", "*/", "<!--", "-- ", ";", '"""', "{{/*")
_DIRECTIVES = ("#define", "#include", "#if", "#else", "#endif", "#[", "#!")


def looks_ahead(line: str) -> bool:
    """The one line of a changelog that each release rewrites: its link to what is not released yet."""
    return _UNRELEASED_LINK.search(line) is not None


def records_the_past(line: str) -> bool:
    """Whether a version in this line is a fact about history, which a release must leave alone."""
    return _PAST_TENSE.search(line) is not None


def is_comment(text: str) -> bool:
    """For a stripped line of code."""
    return text == "*" or (text.startswith(_COMMENT_STARTS) and not text.startswith(_DIRECTIVES))


def is_import(line: str) -> bool:
    return _IMPORT.match(line) is not None


def speaks_of_the_past(document: Document, line: int) -> bool:
    """Whether a line, its paragraph or a heading above it names old things on purpose."""
    first = next((number for number in range(line, max(0, line - 4), -1) if not document.text(number - 1)), line - 3)
    around = " ".join(document.text(number) for number in range(first, line + 1 + bool(document.text(line + 1))))
    if _OF_THE_PAST.search(around) or records_the_past(around):
        return True
    headings = (document.text(number) for number in range(line, max(0, line - 150), -1) if is_heading(document, number))
    return any(_OF_THE_PAST.search(text) or re.match(r"\W*v?\d+\.\d+\.\d", text) for text in islice(headings, 1))


def is_heading(document: Document, line: int) -> bool:
    """In Markdown, AsciiDoc, reStructuredText or a man page."""
    return bool(_UNDERLINE.fullmatch(document.text(line + 1)) or _HEADING.match(document.text(line)))
