"""Says what a linked value is the value of."""

import re
from collections import Counter
from collections.abc import Sequence

from ghapp.learning.wording import listed, quoted
from ghapp.memory.model import Citation
from ghapp.text.files import is_prose, is_test
from ghapp.text.names import words_in
from ghapp.text.values import is_number

_MAX_NAME_LENGTH = 60
_HASH_LENGTH = 32
_REACH = 200
_NAME = r"(@?[A-Za-z_][\w./-]*\w)"
# `NAME = "`, `"name": "^`, `name@v`, `<name>`, and a module's path before its version
_KEYED = re.compile(
    rf"""{_NAME}(?:["'`\]]?\s*(?:(?:: ?[\w&']+ ?)?[:?~<>=]?=|:|@|>)|(?<=[A-Z_]{{4}}) |(?= v))"""
    r"""[\s"'`(\[^~<>=]*v?$"""
)
_PINNED = re.compile(rf"{_NAME}@[0-9a-f]{{40}}\W+v?$")
_NAMING_LINE = re.compile(
    rf"""(?i)^\W*(?:name|repo|repository|image|artifactId|id)\W+(?:https?://)?{_NAME}(?![\w./-]| \w)"""
)
_OPENING_LINE = re.compile(rf"""^\W*{_NAME}["']?(?:\]|: *\{{?)$""")
_SETTING = re.compile(
    r"""(?:[-#$@]+ *)?(?:(?:[A-Za-z]+ ){0,4}[\w.-]+(?:: ?[\w&']+)? *[:?]?=|["']?[\w.-]+["']?:)"""
    r""" *["'`#]?(?:[\w.:/@-]*[./:@-])?[~^>=v]*|(?:FROM|ARG|ENV|#define) .*"""
)
_SETTING_ENDS = re.compile(r"""[\w.:/@-]*["'`]?[,;]?(?: +(?:#|//|AS ).*)?""")


def is_setting(citation: Citation) -> bool:
    """Whether the line does nothing but give the value a name, as a constant or a line of configuration does."""
    before, after = citation.text[: citation.column], citation.text[citation.column + len(citation.value) :]
    is_field = after == "," or (after == ";" and "=" in before)  # code that passes a variable along
    is_whole = len(before) <= _REACH and _SETTING.fullmatch(before) and _SETTING_ENDS.fullmatch(after)
    return bool(is_whole) and not is_field and not is_test(citation.path)


def name_of(citations: Sequence[Citation]) -> str:
    """The name that most of the lines give the value. Empty if none does."""
    names = Counter(name for citation in citations if (name := _name_at(citation)))
    name = max(names, key=lambda name: (bool(words_in(name)), names[name]), default="")
    return name if len(name) <= _MAX_NAME_LENGTH else name.rpartition("/")[2][:_MAX_NAME_LENGTH]


def _name_at(citation: Citation) -> str:
    """The key before the value. Where that is only `version` or `tag`, the entry which the line is part of."""
    before = citation.text[max(0, citation.column - _REACH) : citation.column]
    keyed = _PINNED.search(before) or _KEYED.search(before)
    key = keyed[1] if keyed else ""
    if is_prose(citation.path) and key.isalpha():  # any word of a sentence may stand before a version
        return ""
    if not key or words_in(key):
        return key
    entries = [*map(_NAMING_LINE.match, citation.before), *map(_OPENING_LINE.match, citation.scope)]
    return next((entry[1].removeprefix("node_modules/") for entry in entries if entry and _is_telling(entry[1])), key)


def _is_telling(name: str) -> bool:
    """Neighbouring lines are stored with their numbers masked, so a name with one is not known."""
    return bool(words_in(name)) and "0" not in name


def stated(citations: Sequence[Citation]) -> tuple[str, str]:
    """A subject and a fact."""
    value, name, paths = citations[0].value, name_of(citations), list(dict.fromkeys(c.path for c in citations))
    where = listed(paths) if len(paths) > 1 else f"{len(citations)} places in {quoted(paths[0])}"
    subject = f"{name or value} in {paths[0]}"
    if not is_number(value):
        setting = f", the value of {quoted(name)}," * bool(name)
        return subject, f"{quoted(value[:_MAX_NAME_LENGTH])}{setting} is written in {where}, which change it together."
    sort = "hash" if len(value) >= _HASH_LENGTH else "version" if "." in value else "value"
    subject = f"The hash of {subject}" if name and sort == "hash" else subject
    if not name:
        return subject, f"The {sort} {quoted(value)} is written in {where}, which change it together."
    if sort == "version" and (not words_in(name) or "version" in name.lower()):
        return subject, f"{quoted(name)} is the same in {where}."
    return subject, f"The {sort} of {quoted(name)} is the same in {where}."
