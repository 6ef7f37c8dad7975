"""Finds a change's new items, each with the siblings that it joins."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from posixpath import commonprefix
from typing import NamedTuple

from ghapp.index.blocks import block_of
from ghapp.index.items import Form, Item, Sort, items_by_outline, items_on, nested_keys
from ghapp.index.mentions import lines_with
from ghapp.index.syntax import key_paths
from ghapp.review.comparison import Comparison
from ghapp.text.diff import FileChange
from ghapp.text.document import Document, once_per_document
from ghapp.text.files import (
    can_lead,
    folders_of,
    is_generated,
    is_prose,
    is_sample,
    is_test,
    is_translation,
    split_name,
)
from ghapp.text.vocabulary import is_searched

MIN_SIBLINGS = 3
_ENOUGH_LOOKUPS = 8
_NEIGHBOURING_FILES = 8
_LAST_WORD = re.compile(r"(?<=.)[_-][a-z]+$|(?<=[a-z])[A-Z][a-z]+$")


class Group(NamedTuple):
    source: str  # a file, or a folder if it ends in "/"
    new: list[Item]
    siblings: list[Item]  # nearest first

    @property
    def form(self) -> Form:
        return self.siblings[0].form


def groups_in(comparison: Comparison) -> Iterator[Group]:
    for file in comparison.files:
        if file.new_path and is_source(file.path) and any(hunk.added for hunk in file.hunks):
            document = comparison.head.document(file.path)
            if document and not is_generated(file.path, document):
                before = comparison.base.document(file.old_path) if file.old_path else None
                yield from _line_groups(file, before, document, comparison)
                yield from _key_groups(file, before, document) if before else ()
    yield from _file_groups(comparison)


def is_source(path: str) -> bool:
    """Whether items begin in such a file. Prose, tests and translations only follow."""
    return is_searched(path) and can_lead(path) and not (is_prose(path) or is_sample(path) or is_translation(path))


def files_in(folder: str, ending: str, comparison: Comparison) -> list[Item]:
    """Those that were there before. The ending "/" stands for folders."""
    names, form = comparison.base.names_in(folder), Form(Sort.FILE, after=ending)
    if ending == "/":
        return [Item(name, f"{folder}{name}/", form=form) for name in names if comparison.head.names_in(folder + name)]
    kept = (name for name in names if name.endswith(ending) and comparison.head.exists(folder + name))
    return [Item(name.removesuffix(ending), folder + name, form=form) for name in kept if not is_test(folder + name)]


def _line_groups(
    file: FileChange, before: Document | None, document: Document, comparison: Comparison
) -> Iterator[Group]:
    path = file.path
    new: defaultdict[tuple[Form, int], dict[str, Item]] = defaultdict(dict)
    for item in _new_items(file, before, document):
        block = 0 if item.form.sort is Sort.LOOKUP else block_of(path, document, item.line)
        new[item.form, block].setdefault(item.name, item)
    written = file.written_lines - {rewrite.new_line for rewrite in comparison.rewrites(file.old_path or "").values()}
    for (form, block), items in new.items():
        here = next(iter(items.values())).line
        alike = [item for item in items_by_outline(document, path)[form.outline] if item.line not in written]
        same = [item for item in alike if item.form == form]
        if form.sort is Sort.LOOKUP:
            is_lone = len(same) < _ENOUGH_LOOKUPS and not form.before.endswith(("='", ": '"))
            choices = [same + _lookups_beside(path, form, comparison) if is_lone else same]
        else:
            near = [item for item in alike if block_of(path, document, item.line) == block]
            same_near = [item for item in near if item.form == form]
            choices = [same_near if len(same_near) >= MIN_SIBLINGS else near]
            if len(same) > len(choices[0]):
                choices.append(same)
        for choice in choices:
            nearest_first = sorted(choice, key=lambda item: (item.path != path, abs(item.line - here)))
            if len(siblings := distinct(nearest_first, items)) >= MIN_SIBLINGS:
                yield Group(path, [*items.values()], siblings)


def _new_items(file: FileChange, before: Document | None, document: Document) -> Iterator[Item]:
    """An item that takes the place of one which is gone was renamed, and is not new."""
    for hunk in file.hunks:
        lines = range(hunk.old_start, hunk.old_start + len(hunk.removed))
        removed = (item for line in lines for item in items_on(file.path, before, line)) if before else ()
        replaced = Counter(item.form for item in removed if not _has_item(document, file.path, item.name))
        for line in range(hunk.new_start, hunk.new_start + len(hunk.added)):
            for item in items_on(file.path, document, line):
                if before and _has_item(before, file.path, item.name):
                    continue
                replaced[item.form] -= 1
                if replaced[item.form] < 0 and (before or item.form.sort is Sort.LOOKUP):
                    yield item


@once_per_document
def _has_item(document: Document, path: str, name: str) -> bool:
    """A plain word may also stand there in another role."""
    lines = (line for line in lines_with(document, name) if name in document.lines[line - 1])
    return any(other.name == name for line in lines for other in items_on(path, document, line))


def _lookups_beside(path: str, form: Form, comparison: Comparison) -> list[Item]:
    folder, sign = path[: path.rfind("/") + 1], form.before.rstrip("'")
    others = (folder + name for name in comparison.head.names_in(folder) if split_name(name)[1] == split_name(path)[1])
    found: list[Item] = []
    for other in [other for other in others if other not in comparison.by_new_path][:_NEIGHBOURING_FILES]:
        if (document := comparison.head.document(other)) and sign in document.content:
            lines = (number for number, text in enumerate(document.lines, 1) if sign in text)
            found += [item for line in lines for item in items_on(other, document, line) if item.form == form]
    return found


def distinct(items: Iterable[Item], without: Iterable[str] = ()) -> list[Item]:
    """The first of each name."""
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(item.name, item)
    for name in without:
        first.pop(name, None)
    return [*first.values()]


def _key_groups(file: FileChange, before: Document, document: Document) -> Iterator[Group]:
    """Nested keys, which other files name in full."""
    if all(len(hunk.added) <= len(hunk.removed) for hunk in file.hunks):
        return
    keys, known = nested_keys(file.path, document), set(key_paths(before, file.path).values())
    if new := [key for key in keys if key.name not in known]:
        siblings = sorted((key for key in keys if key.name in known), key=lambda key: abs(key.line - new[0].line))
        if len(siblings) >= MIN_SIBLINGS:
            yield Group(file.path, new, siblings)


def _file_groups(comparison: Comparison) -> Iterator[Group]:
    """New files among those of their folder with the same ending, and new folders among theirs."""
    new: defaultdict[tuple[str, str], dict[str, Item]] = defaultdict(dict)
    for path in (file.path for file in comparison.files if not file.old_path):
        if is_searched(path) and can_lead(path) and not is_test(path):
            folder = next((around for around in folders_of(path) if comparison.base.exists(around)), "")
            name, slash, _ = path.removeprefix(folder).partition("/")
            stem, ending = (name, "/") if slash else _stem_and_ending(name, comparison.base.names_in(folder))
            if folder and len(stem) > 1:
                new[folder, ending].setdefault(stem, Item(stem, path))
                if ending[:1].isupper():  # a list may have the whole word, in which the stem cannot be seen
                    stem, ending = split_name(name)
                    new[folder, ending].setdefault(stem, Item(stem, path))
    for (folder, ending), items in new.items():
        first = next(iter(items))
        old = [item for item in files_in(folder, ending, comparison) if "." not in item.name or "." in first]
        old.sort(key=lambda item: -len(commonprefix([item.name, first])))
        if len(siblings := distinct(old, items)) >= MIN_SIBLINGS:
            yield Group(folder, [*items.values()], siblings)


def _stem_and_ending(name: str, others: list[str]) -> tuple[str, str]:
    """A last word that many of the folder's files share, such as `_linux`, counts as part of the ending."""
    stem, ending = split_name(name)
    last = _LAST_WORD.search(stem)
    if last and 4 * sum(other.endswith(last[0] + ending) for other in others) >= max(len(others), 12):
        return stem[: last.start()], last[0] + ending
    return stem, ending
