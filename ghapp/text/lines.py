"""What one line is, judged without the rest of its file."""

import re

_PAST_TENSE = re.compile(
    r"(?i)\b(since|added in|new in|introduced in|deprecated in|removed in|changed in|fixed in|as of|prior to"
    r"|version_?(added|changed|removed)|deprecated::)\W+(\w+\W+)?v?\d"
)
_OF_THE_PAST = re.compile(
    r"(?i)deprecat|\b(removed|renamed|replaced|formerly|previously|no longer|legacy|obsolete"
    r"|used to be|old(er)? (name|version)"
    r"|migrat\w+ from|breaking|backwards?.compat\w*|version(added|changed))"
)
_IMPORT = re.compile(r"""(import|package|from|use|using|require|#include)\b[ (]|(\w+ )?"[\w./-]+"$|.*\brequire\(""")
_COMMENT_STARTS = ("#", "//", "/*", "* ", "*/", "<!--", "-- ", ";", '"""', "{{/*")
_DIRECTIVES = ("#define", "#include", "#if", "#else", "#endif", "#[", "#!")


def looks_ahead(line: str) -> bool:
    """The one line of a changelog that each release rewrites: its link to what is not released yet."""
    return ".." in line.lower().partition("[unreleased]")[2].partition("://")[2]


def records_the_past(line: str) -> bool:
    """Whether a version in this line is a fact about history, which a release must leave alone."""
    return _PAST_TENSE.search(line) is not None


def is_comment(text: str) -> bool:
    """For a stripped line of code."""
    return text == "*" or (text.startswith(_COMMENT_STARTS) and not text.startswith(_DIRECTIVES))


def is_import(line: str) -> bool:
    return _IMPORT.match(line.strip()) is not None


def speaks_of_the_past(text: str) -> bool:
    """Whether it names old things on purpose."""
    return _OF_THE_PAST.search(text) is not None or records_the_past(text)
