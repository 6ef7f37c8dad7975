"""Finds the lines that still state a setting's old value beside its name."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from math import log
from typing import NamedTuple

from ghapp.index.blocks import is_heading
from ghapp.index.markdown import page_of
from ghapp.index.mentions import lines_with, mentions
from ghapp.index.settings import Setting, setting_at, settings_in
from ghapp.index.syntax import Role, usage_at
from ghapp.links.covers.groups import is_source
from ghapp.memory.ids import default_key
from ghapp.memory.model import Kind
from ghapp.review.candidate import Candidate, Check, Doubt, Effect, Location, Problem, Signals, holding
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import cited, grounds
from ghapp.text.diff import Edit
from ghapp.text.document import Document
from ghapp.text.files import (
    ending_of,
    is_code,
    is_generated,
    is_manifest,
    is_manual,
    is_markdown,
    split_name,
)
from ghapp.text.lines import is_comment
from ghapp.text.names import is_compound, words_in
from ghapp.text.values import is_number, rarity, version_parts
from ghapp.text.vocabulary import may_have

_MAX_SETTINGS = 300
_REACH = 12  # lines below the name
_SURVEYED_FILES, _SURVEYED_SETTINGS = 25, 15
_SAYS_DEFAULT = re.compile(r"(?i)default")
_SAYS_MINIMUM = re.compile(r"(?i)minimum|require|at least| or (later|newer|higher)|need|>=|\d\+")
_OVERRIDE = Doubt("override", "Another file still gives this setting the old value.", Effect.SILENCE)


class _Changed(NamedTuple):
    path: str
    setting: Setting  # with its old value
    new: str


class _Statement(NamedTuple):
    path: str
    document: Document
    line: int
    start: int
    old: str  # as it is written there
    name: str


def find(comparison: Comparison) -> Iterator[Candidate]:
    changes = _changed_settings(comparison)
    for changed in islice(changes, _MAX_SETTINGS):
        yield from _judge(changed, comparison)
    if next(changes, None):
        comparison.notices.append(f"Only the first {_MAX_SETTINGS} changed values were sought beside their names.")


def survey(comparison: Comparison, paths: list[str]) -> Iterator[Candidate]:
    """What would be found if the most telling values of each file changed."""
    for path in islice(filter(is_source, paths), _SURVEYED_FILES):
        if (document := comparison.head.document(path)) and not is_generated(path, document):
            settings = (each for each in settings_in(path, document) if is_compound(each.names[0]))
            for setting in sorted(islice(settings, _MAX_SETTINGS), key=_rarity, reverse=True)[:_SURVEYED_SETTINGS]:
                yield from _judge(_Changed(path, setting, ""), comparison)


def _rarity(setting: Setting) -> tuple[bool, int]:
    return setting.value[0].isdigit(), rarity(setting.value)


def _changed_settings(comparison: Comparison) -> Iterator[_Changed]:
    for file in comparison.files:
        if not (file.old_path and is_source(file.path)):
            continue
        for rewrite in comparison.rewrites(file.old_path).values():
            document = comparison.head.document(file.path) if len(rewrite.swaps) == 1 else None
            if document and not is_generated(file.path, document):
                [swap] = rewrite.swaps
                if swap.old and (now := setting_at(file.path, document, rewrite.new_line, swap.column, swap.new)):
                    yield _Changed(file.path, now._replace(value=swap.old), swap.new)


def _judge(changed: _Changed, comparison: Comparison) -> Iterator[Candidate]:
    found: dict[tuple[str, int], _Statement] = {}
    for search in (_own_remarks, _beside_names, _versions):
        for statement in search(changed, comparison):
            found.setdefault((statement.path, statement.line), statement)
    is_override = bool(found) and _is_override(changed, comparison)
    for statement in found.values():
        new = _as_precise(changed.new, statement.old)
        if not f"{new}.".startswith(f"{statement.old}."):
            yield _candidate(changed, statement, new, len(found), is_override, comparison)


def _as_precise(version: str, example: str) -> str:
    """Where a page said 1.24 for 1.24.0, it should say 1.26 for 1.26.0."""
    while version.endswith(".0") and version.count(".") > example.count("."):
        version = version.removesuffix(".0")
    return version


def _column_of(value: str, text: str, start: int = 0) -> int | None:
    """Where the value stands as a whole. A unit may follow a number."""
    end = r"(?![\d_%]|[.,-]\d|[a-zA-Z]{3})" if value[-1].isdigit() else r"(?![\w/-]|\.\w)"
    match = re.compile(rf"(?<![\w./#-])v?({re.escape(value)}){end}").search(text, start) if value in text else None
    return match.start(1) if match else None


def _own_remarks(changed: _Changed, comparison: Comparison) -> Iterator[_Statement]:
    """The comment on the setting's line or right above it, if the change left that as it was."""
    path, (line, names, old), _ = changed
    document, before = comparison.head.document(path), comparison.base.document(comparison.old_path(path))
    if not (document and before and changed.new):
        return
    for number in range(line, max(0, line - _REACH), -1):
        text = document.lines[number - 1]
        if number < line and not is_comment(text.strip()):
            return
        column = _column_of(old, text, text.find(changed.new) + 1 if number == line else 0)
        is_remark = column and usage_at(path, document, number, column).role is Role.COMMENT
        if column and is_remark and text[column - 2 :] in before.content:
            yield _Statement(path, document, number, column, old, names[0])


def _beside_names(changed: _Changed, comparison: Comparison) -> Iterator[_Statement]:
    old, seen = changed.setting.value, set()
    for name in changed.setting.names:
        for path in comparison.files_with(name):
            if path in seen or not is_manual(path) or not comparison.is_kept_up(path):
                continue
            is_worth_reading = len(old) < 4 or not old.isascii() or may_have(comparison.searched[path], old)
            document = comparison.head.document(path) if is_worth_reading else None
            for line, _, end in mentions(document, name) if document and old in document.content else ():
                assert document
                seen.add(path)
                for number in _paragraph(path, document, line):
                    text = document.lines[number - 1]
                    is_default = _SAYS_DEFAULT.search(text) is not None
                    column = _column_of(old, text, end if number == line and not is_default else 0)
                    if column is not None and (number == line or is_default):
                        yield _Statement(path, document, number, column, old, name)
                        break


def _paragraph(path: str, document: Document, line: int) -> Iterator[int]:
    """The line with the name, and what it heads: the lines up to the next heading, or the next line of its form."""
    yield line
    text = document.lines[line - 1]
    marks = text[: next((at for at, letter in enumerate(text) if letter.isalnum()), 0)]
    for number in range(line + 1, min(line + _REACH, len(document.lines)) + 1):
        if (marks.strip() and document.lines[number - 1].startswith(marks)) or is_heading(path, document, number):
            return
        yield number


def _versions(changed: _Changed, comparison: Comparison) -> Iterator[_Statement]:
    """A word of the name, and soon after it a version that was allowed before and no longer is."""
    source, (_, names, value), _ = changed
    old, new = version_parts(value), version_parts(changed.new)
    words = words_in(names[-1])
    if not (is_number(value) and old and old < new and len(words) <= 2 and not is_code(source)):
        return
    either = "|".join(sorted(words))
    stated = re.compile(rf"(?i)(?<![a-z])(?<![a-z]-)({either})\D{{0,45}}?(?<![\w.])v?(\d+(?:\.\d+)*)(?![\da-f])")
    least = 2 if old[0] < 10 else 1  # parts; one digit alone can be anything
    starts = [b" " + word.encode() for word in words]
    for path, known in comparison.searched.items():
        if not any(start in known for start in starts):
            continue
        if path == source or is_code(path) or is_manifest(path) or not comparison.is_kept_up(path):
            continue  # a manifest has its own pins
        document = comparison.head.document(path)
        if not document or str(old[0]) not in document.content:
            continue
        for number in sorted({number for word in words for number in lines_with(document, word)}):
            for line, key in _with_items(path, document, number):
                match = stated.search(key + document.lines[line - 1])
                parts = version_parts(match[2]) if match and match.start(2) >= len(key) else ()
                if match and len(parts) >= least and old[: len(parts)] <= parts < new[: len(parts)]:
                    yield _Statement(path, document, line, match.start(2) - len(key), match[2], match[1])


def _with_items(path: str, document: Document, line: int) -> Iterator[tuple[int, str]]:
    """The line and, if it is the key of a list, each item with that key."""
    yield line, ""
    if (key := document.text(line)).endswith(":") and not is_manual(path):
        below = range(line + 1, line + _REACH)
        yield from ((item, key) for item in takewhile(lambda number: document.text(number).startswith("- "), below))


def _is_override(changed: _Changed, comparison: Comparison) -> bool:
    """A file whose name this one's name extends, as `values-prod.yaml` does `values.yaml`, sets the default."""
    source, (_, names, old), _ = changed
    folder, (stem, _) = source[: source.rfind("/") + 1], split_name(source)
    for name in comparison.head.names_in(folder):
        is_extended = len(folder + name) < len(source) and stem.startswith(split_name(name)[0])
        if is_extended and ending_of(name) == ending_of(source) and (other := comparison.head.document(folder + name)):
            lines = (other.text(mention.line) for mention in mentions(other, names[-1]))
            if any(_column_of(old, text) is not None for text in lines):
                return True
    return False


def _signals(changed: _Changed, statement: _Statement, new: str, comparison: Comparison) -> Signals:
    path, document, line, start, old, name = statement
    text, is_named_in_full = document.lines[line - 1], name in changed.setting.names
    cells = [cell.strip(" `\"'*") for cell in text.split("|")]
    return {
        "cell": len(cells) > 2 and old in cells,
        "says_default": _SAYS_DEFAULT.search(text) is not None,
        "says_minimum": _SAYS_MINIMUM.search(text) is not None,
        "rest_of_remark": log(1 + len(text[start:].split())) if path == changed.path else 0,
        "in_code_block": is_markdown(path) and line in page_of(document).code_lines,
        "full_name": "." in name,
        "word_of_name": not is_named_in_full,
        "rarity": rarity(old),
        "version": "." in old and is_number(old),
        "patch_release": old.count(".") > 1 and version_parts(old)[:2] == version_parts(new)[:2],
        "has_new_too": bool(new) and path != changed.path and _column_of(new, text) is not None,
    }


def _candidate(
    changed: _Changed, statement: _Statement, new: str, count: int, is_override: bool, comparison: Comparison
) -> Candidate:
    source, setting, name = changed.path, changed.setting, changed.setting.names[0]
    path, document, number, start, old, _ = statement
    line = document.lines[number - 1]
    fact = f"`{path}` states values that `{source}` sets, such as that of `{name}`."
    if path == source:
        fact = f"A comment in `{path}` states the value of `{name}`."
    citations = [cited(comparison.head, source, setting.line), cited(comparison.head, path, number)]
    return Candidate(
        check=Check.DEFAULT,
        memory=grounds(Kind.DEFAULT, [source, path], f"Values of {source} in {path}", fact, citations),
        problem=Problem.STALE_VALUE,
        changed=Location(source, setting.line),
        missed=Location(path, number),
        message=f"{path}:{number} still gives {name} as {old}, but {source}:{setting.line} now says {new}.",
        key=default_key(path, name),
        signals=_signals(changed, statement, new, comparison) | {"places_left": log(count)},
        doubts=holding({_OVERRIDE: is_override}),
        old=old,
        new=new,
        found=old,
        cause=changed.new,
        edit=Edit(number, (line,), (line[:start] + new + line[start + len(old) :],)) if is_manual(path) else None,
    )
