"""Chooses the values in a change that are worth following from now on."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ghapp.history.values.evidence import FileEvidence, Place
from ghapp.history.values.observation import EditedFile, Observation
from ghapp.masking import NUMBER, shape
from ghapp.memory.ids import value_place_id
from ghapp.memory.model import Step
from ghapp.text.files import has_generated_name, is_changelog
from ghapp.text.formatting import is_formatting
from ghapp.text.lines import is_import, looks_ahead, records_the_past
from ghapp.text.rewrites import Rewrite
from ghapp.text.values import MAX_LINE_LENGTH, Swap, is_distinctive, is_number

MAX_PLACES_PER_FILE = 4000
_MAX_SWAPS_PER_LINE = 4
_MAX_BIRTHS_PER_FILE = 80
_MAX_HUNKS = 200
_MAYBE_VERSION = re.compile(r"\.(?:\d+\.\d|[0-9a-f]{40})")
_DATA = re.compile(r"\.(csv|tsv|svg|log|snap|ipynb|patch|diff)$|(^|/)(test-?data|fixtures?|data|__snapshots__)/")


def begin_places(files: list[EditedFile], observed: Observation) -> None:
    _begin_swapped(files, observed)
    for edited in files:
        _begin_born(edited, observed)


def taken_spots(file: FileEvidence) -> set[tuple[int, int]]:
    return {(place.line, place.column) for place in file.places}


def _begin_swapped(files: list[EditedFile], observed: Observation) -> None:
    """Every changed number gets a place. Words change too often for that: they need a second swap like theirs."""
    found = [(edited.evidence, *swap) for edited in files for swap in _unfollowed_swaps(edited)]
    lines_by_swap = defaultdict(set)
    for file, line, _, _, swap in found:
        lines_by_swap[swap.old, swap.new].add((file.id, line))
    for file, line, text, column, swap in found:
        if is_number(swap.new):
            # A lock file's checksums follow from its versions.
            is_wanted = "." in swap.new or not has_generated_name(file.path)
        else:
            is_joint = len(lines_by_swap[swap.old, swap.new]) > 1 or observed.evidence.holders.get(swap.old)
            is_wanted = (
                bool(is_joint) and not has_generated_name(file.path) and _stands_as_value(text, column, swap.new)
            )
        if is_wanted:
            _begin(file, line, text, column, Step(observed.position, swap.old, swap.new), observed)


def _unfollowed_swaps(edited: EditedFile) -> Iterator[tuple[int, str, int, Swap]]:
    """Each with its new line, text and column."""
    rewrites = [rewrite for rewrite in _current_rewrites(edited) if 0 < len(rewrite.swaps) <= _MAX_SWAPS_PER_LINE]
    covered: dict[int, list[range]] = {rewrite.new_line: [] for rewrite in rewrites}
    for place in edited.arrived:
        if place.line in covered:
            covered[place.line].append(range(place.column, place.column + len(place.value)))
    for rewrite in rewrites:
        growth, spans = 0, covered[rewrite.new_line]
        for swap in rewrite.swaps:
            column = swap.column + growth
            growth += len(swap.new) - len(swap.old)
            if not (spans and any(column in span for span in spans)) and not records_the_past(rewrite.new):
                yield rewrite.new_line, rewrite.new, column, swap


def _current_rewrites(edited: EditedFile) -> list[Rewrite]:
    """In the order of the file. A changelog's entries are left out."""
    is_log = is_changelog(edited.evidence.path)
    if is_log and not any(looks_ahead(line) for hunk in edited.change.hunks for line in hunk.removed):
        return []
    return [rewrite for _, rewrite in sorted(edited.rewrites.items()) if not is_log or looks_ahead(rewrite.new)]


def _stands_as_value(text: str, column: int, value: str) -> bool:
    """Whether a word is quoted, assigned or part of a URL. Other renamed words are code that compilers check."""
    if is_import(text):
        return False
    before, after = text[:column], text[column + len(value) :]
    is_quoted = any(before.count(quote) % 2 and quote in after for quote in "\"'`")
    is_assigned = before.rstrip(" #").endswith(("=", ":")) and (not after.strip(" ,;") or after.startswith("-"))
    is_compound = is_distinctive(value) and not after.startswith("(") and not before.endswith((".", ">", "("))
    return is_quoted or is_assigned or "://" in before or (is_compound and not set(text) & set("({;"))


def _begin_born(edited: EditedFile, observed: Observation) -> None:
    """New lines that hold a version or a commit may be linked before they ever change. Data is not followed."""
    file = edited.evidence
    if has_generated_name(file.path) or is_changelog(file.path) or _DATA.search(file.path):
        return
    born = []
    for hunk in edited.change.hunks[:_MAX_HUNKS]:
        if _may_hold_a_version("\n".join(hunk.added)) and not is_formatting(hunk):
            born += [pair for pair in enumerate(hunk.added, hunk.new_start) if _may_hold_a_version(pair[1])]
    if not born:
        return
    rewritten = {rewrite.new_line for rewrite in edited.rewrites.values() if rewrite.swaps}
    born = [(line, text.strip()) for line, text in born if line not in rewritten and len(text) <= MAX_LINE_LENGTH]
    if len(born) > _MAX_BIRTHS_PER_FILE:
        return
    taken = taken_spots(file)
    for line, text in born:
        for match in NUMBER.finditer(text):
            is_version_or_commit = match[0].count(".") == 2 or len(match[0]) == 40
            if is_version_or_commit and (line, match.start()) not in taken and not records_the_past(text):
                _begin(file, line, text, match.start(), Step(observed.position, "", match[0]), observed)


def _may_hold_a_version(text: str) -> bool:
    """A pattern that starts with one character is much quicker than one that starts with either of two."""
    return _MAYBE_VERSION.search(text.replace("@", ".")) is not None


def _begin(file: FileEvidence, line: int, text: str, column: int, step: Step, observed: Observation) -> None:
    if len(file.places) < MAX_PLACES_PER_FILE:
        origin = value_place_id(observed.commit, file.path, shape(text), line, column)
        file.places.append(Place(line, column, step.new, text, origin, [step]))
