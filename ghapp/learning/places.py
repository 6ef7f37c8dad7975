"""Follows values through a change: lines shift, move and are rewritten, and each value keeps a timeline."""

import re
from collections import defaultdict
from typing import NamedTuple

from ghapp.learning.evidence import FileEvidence, Place
from ghapp.learning.lesson import EditedFile, Lesson
from ghapp.memory.model import Step, digest
from ghapp.memory.rewrites import Rewrite
from ghapp.memory.roles import has_generated_name, is_changelog, looks_ahead, records_the_past
from ghapp.memory.values import (
    MAX_LINE_LENGTH,
    MAX_VALUE_LENGTH,
    NUMBER,
    Swap,
    follow_value,
    is_distinctive,
    is_number,
    shape,
    swaps_between,
    version_under_same_name,
)

MAX_STEPS = 12
MAX_PLACES_PER_FILE = 4000
_MAX_SWAPS_PER_LINE = 4
_MAX_BIRTHS_PER_FILE = 80
_BULK_HUNKS = 200
_CATALOGUES = (".po", ".pot")  # of translations, which cite source lines by number
_IMPORT = re.compile(r"""(import|package|from|use|using|require|#include)\b[ (]|(\w+ )?"[\w./-]+"$|.*\brequire\(""")
_MAYBE_VERSION = re.compile(r"[.@](?:\d+\.\d|[0-9a-f]{40})")
_DATA = re.compile(r"\.(csv|tsv|svg|log|snap|ipynb|patch|diff)$|(^|/)(test-?data|fixtures?|data|__snapshots__)/")


class Move(NamedTuple):
    """A place that took a new value, or was born, in this change."""

    file: FileEvidence
    place: Place


def follow_places(lesson: Lesson) -> list[Move]:
    """Bring the known places up to date, and begin new ones where the change teaches."""
    orphans = [(edited, place) for edited in lesson.deleted for place in edited.evidence.places]
    for edited in lesson.files:
        if edited.evidence.places:
            orphans += [(edited, place) for place in _shift(edited, lesson)]
    if linked := [(edited, place) for edited, place in orphans if place.link]:
        _adopt(linked, lesson)
    if not lesson.teaches:
        return []
    teaching = [edited for edited in lesson.files if not _is_bulk(edited)]
    _begin_swapped(teaching, lesson)
    for edited in teaching:
        _begin_born(edited, lesson)
    return [
        Move(edited.evidence, place)
        for edited in teaching
        for place in edited.evidence.places
        if place.steps[-1].change == lesson.position
    ]


def _is_bulk(edited: EditedFile) -> bool:
    """A tool rewrote a table or a catalogue: among thousands of numbers, equal ones mean nothing."""
    path = edited.evidence.path
    return path.endswith(_CATALOGUES) or (len(edited.change.hunks) > _BULK_HUNKS and not has_generated_name(path))


def _shift(edited: EditedFile, lesson: Lesson) -> list[Place]:
    """Returns the places whose lines have no counterpart in the file."""
    kept, lost = [], []
    surviving_line = edited.change.surviving_line
    for place in edited.evidence.places:
        if line := surviving_line(place.line):
            is_renamed = place.context and place.line > 1 and not surviving_line(place.line - 1)
            place.line = (is_renamed and _below_its_name(place, edited, lesson)) or line
            kept.append(place)
        elif any(_move_to(place, line, text, lesson) for line, text in _counterparts(edited, place)):
            kept.append(place)
        else:
            lost.append(place)
    edited.evidence.places = list({(place.line, place.column): place for place in kept}.values()) if kept else []
    return lost


def _below_its_name(place: Place, edited: EditedFile, lesson: Lesson) -> int | None:
    """When entries with equal values are reordered, git keeps the value lines and swaps the names above them."""
    name = place.context[0] if place.context else ""
    hunks = edited.change.hunks
    lines = [line + 1 for hunk in hunks for line, text in enumerate(hunk.added, hunk.new_start) if text.strip() == name]
    document = lesson.read(edited.change.new_blob) if len(lines) == 1 else None
    return lines[0] if document and document.text(lines[0]) == place.text else None


def _counterparts(edited: EditedFile, place: Place) -> list[tuple[int, str]]:
    if rewrite := edited.rewrites.get(place.line):
        return [(rewrite.new_line, rewrite.new)]
    if not is_distinctive(place.value):
        return []
    hunk = edited.change.hunk_at(place.line)
    added = list(enumerate(map(str.strip, hunk.added[:20]), hunk.new_start))
    reworded = [(line, text) for line, text in added if place.value in text]
    if not reworded and len(hunk.removed) == 1 and not place.context:
        reworded = [pair for pair in added if version_under_same_name(place.text, pair[1], place.column, place.value)]
    return reworded if len(reworded) == 1 and len(reworded[0][1]) <= MAX_LINE_LENGTH else []


def _move_to(place: Place, line: int, text: str, lesson: Lesson) -> bool:
    swaps = swaps_between(place.text, text) if not is_number(place.value) and text != place.text else []
    inside = [swap for swap in swaps if place.column <= swap.column and swap.end <= place.column + len(place.value)]
    if len(inside) == 1 and "." in inside[0].old and is_number(inside[0].old):  # the version in a URL is what matters
        place.column, place.value = inside[0].column, inside[0].old
    followed = follow_value(place.text, text, place.column, place.value)
    if not followed or not 0 < len(followed[1]) <= MAX_VALUE_LENGTH:
        return False
    column, value = followed
    if value != place.value:
        place.steps = [*place.steps[1 - MAX_STEPS :], Step(lesson.position, place.value, value, lesson.teaches)]
        place.sat_out = 0
    place.line, place.column, place.value, place.text = line, column, value, text
    return True


def _adopt(orphans: list[tuple[EditedFile, Place]], lesson: Lesson) -> None:
    """Follow lines that left one file and arrived, once, in another."""
    wanted = {place.text for _, place in orphans}
    arrivals = defaultdict(list)
    for edited in lesson.files:
        for hunk in edited.change.hunks:
            if not wanted.isdisjoint(map(str.strip, hunk.added)):
                for line, text in enumerate(map(str.strip, hunk.added), hunk.new_start):
                    if text in wanted:
                        arrivals[text].append((edited.evidence, line))
    for _, place in orphans:
        link = lesson.evidence.links.get(place.link)
        if link and len(arrivals[place.text]) == 1:
            file, place.line = arrivals[place.text][0]
            if not is_changelog(file.path) and (place.line, place.column) not in _taken(file):
                file.places.append(place)
                link.files = list(dict.fromkeys([*link.files, file.id]))
                lesson.evidence.links.put(link.id, link)


def _taken(file: FileEvidence) -> set[tuple[int, int]]:
    return {(place.line, place.column) for place in file.places}


def _begin_swapped(files: list[EditedFile], lesson: Lesson) -> None:
    """Every changed number gets a place. Words change too often for that: they need a second swap like theirs."""
    found: list[tuple[FileEvidence, int, str, int, Swap]] = []
    for edited in files:
        covered = defaultdict(list)
        for place in edited.evidence.places:
            covered[place.line].append(range(place.column, place.column + len(place.value)))
        for rewrite in _current_rewrites(edited):
            if 0 < len(rewrite.swaps) <= _MAX_SWAPS_PER_LINE and not records_the_past(rewrite.new):
                growth = 0
                for swap in rewrite.swaps:
                    column = swap.column + growth
                    growth += len(swap.new) - len(swap.old)
                    if not any(column in span for span in covered.get(rewrite.new_line, ())):
                        found.append((edited.evidence, rewrite.new_line, rewrite.new, column, swap))
    lines_by_swap = defaultdict(set)
    for file, line, _, _, swap in found:
        lines_by_swap[swap.old, swap.new].add((file.id, line))
    for file, line, text, column, swap in found:
        is_joint = len(lines_by_swap[swap.old, swap.new]) > 1 or lesson.evidence.holders.get(swap.old)
        if has_generated_name(file.path) and not ("." in swap.new and is_number(swap.new)):
            continue  # a lock file's checksums follow from its versions
        if is_number(swap.new) or (is_joint and _stands_as_value(text, column, swap.new)):
            _begin(file, line, text, column, Step(lesson.position, swap.old, swap.new), lesson)


def _current_rewrites(edited: EditedFile) -> list[Rewrite]:
    """In the order of the file. A changelog's entries are left out."""
    is_log = is_changelog(edited.evidence.path)
    if is_log and not any(looks_ahead(line) for hunk in edited.change.hunks for line in hunk.removed):
        return []
    return [rewrite for _, rewrite in sorted(edited.rewrites.items()) if not is_log or looks_ahead(rewrite.new)]


def _stands_as_value(text: str, column: int, value: str) -> bool:
    """Whether a word is quoted, assigned or part of a URL. Other renamed words are code that compilers check."""
    if _IMPORT.match(text):
        return False
    before, after = text[:column], text[column + len(value) :]
    is_quoted = any(before.count(quote) % 2 and quote in after for quote in "\"'`")
    is_assigned = before.rstrip(" #").endswith(("=", ":")) and (not after.strip(" ,;") or after.startswith("-"))
    is_compound = is_distinctive(value) and not after.startswith("(") and not before.endswith((".", ">", "("))
    return is_quoted or is_assigned or "://" in before or (is_compound and not set(text) & set("({;"))


def _begin_born(edited: EditedFile, lesson: Lesson) -> None:
    """New lines that hold a version or a commit may be linked before they ever change. Data is not followed."""
    file = edited.evidence
    if has_generated_name(file.path) or is_changelog(file.path) or _DATA.search(file.path):
        return
    born = []
    for hunk in edited.hunks:
        if _MAYBE_VERSION.search("\n".join(hunk.added)):
            born += [pair for pair in enumerate(hunk.added, hunk.new_start) if _MAYBE_VERSION.search(pair[1])]
    if not born:
        return
    rewritten = {rewrite.new_line for rewrite in edited.rewrites.values() if rewrite.swaps}
    born = [(line, text.strip()) for line, text in born if line not in rewritten and len(text) <= MAX_LINE_LENGTH]
    taken = _taken(file)
    for line, text in born if len(born) <= _MAX_BIRTHS_PER_FILE else ():
        for match in NUMBER.finditer(text):
            if (
                (match[0].count(".") == 2 or len(match[0]) == 40)
                and (line, match.start()) not in taken
                and not records_the_past(text)
            ):
                _begin(file, line, text, match.start(), Step(lesson.position, "", match[0]), lesson)


def _begin(file: FileEvidence, line: int, text: str, column: int, step: Step, lesson: Lesson) -> None:
    if len(file.places) < MAX_PLACES_PER_FILE:
        origin = digest(lesson.record.ref.commit, file.path, shape(text), str(line), str(column))
        file.places.append(Place(line, column, step.new, text, origin, [step]))
