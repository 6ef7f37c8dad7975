"""Follows values through a change: lines shift, move and are rewritten, and each value keeps a timeline."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from ghapp.history.values.evidence import FileEvidence, Place
from ghapp.history.values.new_places import begin_places, taken_spots
from ghapp.history.values.observation import EditedFile, Observation
from ghapp.memory.model import Step
from ghapp.text.files import any_locale, has_generated_name, is_changelog
from ghapp.text.values import (
    MAX_LINE_LENGTH,
    MAX_VALUE_LENGTH,
    Swap,
    follow_value,
    is_distinctive,
    is_number,
    swaps_between,
    version_under_same_name,
)

MAX_STEPS = 12
_BULK_HUNKS = 200
_CATALOGUES = (".po", ".pot")  # of translations, which cite source lines by number
_LFS_OBJECT = "oid sha256:"


class Move(NamedTuple):
    """A place that took a new value, or was born, in this change."""

    file: FileEvidence
    place: Place


def follow_places(observed: Observation) -> list[Move]:
    """Bring the known places up to date, and begin new ones where the change teaches."""
    orphans = [(edited, place) for edited in observed.deleted for place in edited.evidence.places]
    moved: dict[EditedFile, list[Place]] = {}
    for edited in observed.files:
        if edited.evidence.places:
            moved[edited], lost = _shift(edited, observed)
            orphans += [(edited, place) for place in lost]
    if linked := [(edited, place) for edited, place in orphans if place.link]:
        _adopt(linked, observed)
    if not observed.teaches:
        return []
    known = {edited: len(edited.evidence.places) for edited in observed.files if not _is_bulk(edited)}
    begin_places([*known], observed)
    return [
        Move(edited.evidence, place)
        for edited, count in known.items()
        for place in (*moved.get(edited, ()), *edited.evidence.places[count:])
    ]


def _is_bulk(edited: EditedFile) -> bool:
    """Equal values mean nothing in a table that a tool rewrote, in translations, or in a Git LFS pointer."""
    path = edited.evidence.path
    if path.endswith(_CATALOGUES) or any_locale(path) is not None:
        return True  # before its hunks are read, which can be megabytes
    hunks = edited.change.hunks
    is_pointer = len(hunks) == 1 and any(line.startswith(_LFS_OBJECT) for line in hunks[0].added[:2])
    is_table = len(hunks) > _BULK_HUNKS and not has_generated_name(path)
    return is_pointer or is_table


def _shift(edited: EditedFile, observed: Observation) -> tuple[list[Place], list[Place]]:
    """Returns the places that took a new value, and those whose lines have no counterpart in the file."""
    file, hunks = edited.evidence, edited.change.hunks
    # A lock file has thousands of places, so this loop does without a call for each.
    starts = [hunk.old_start for hunk in hunks]
    ends = [0, *(hunk.old_start + len(hunk.removed) for hunk in hunks)]
    shifts = [0, *(hunk.new_start + len(hunk.added) - end for hunk, end in zip(hunks, ends[1:], strict=True))]
    jumped, lost = list[Place](), list[Place]()
    has_renamed = False
    for place in file.places:
        line = place.line
        index = bisect_right(starts, line)
        if line > ends[index]:
            place.line = line + shifts[index]
        elif line == ends[index]:
            below = place.context and hunks[index - 1].removed and _below_its_name(place, edited, observed)
            place.line = below or line + shifts[index]
            has_renamed |= bool(below)
            jumped.append(place)
        else:
            (jumped if _follow(place, edited, observed) else lost).append(place)
    if lost:
        gone = set(map(id, lost))
        file.places = [place for place in file.places if id(place) not in gone]
    # Only a place that went by its name can land on a line that the change left alone.
    lines = {place.line for place in jumped}
    rivals = [place for place in file.places if place.line in lines] if has_renamed else jumped
    if len({(place.line, place.column) for place in rivals}) < len(rivals):
        jumped = file.places = list({(place.line, place.column): place for place in file.places}.values())
    edited.arrived += jumped
    return [place for place in jumped if place.steps[-1].change == observed.position], lost


def _below_its_name(place: Place, edited: EditedFile, observed: Observation) -> int | None:
    """When entries with equal values are reordered, git keeps the value lines and swaps the names above them."""
    name = place.context[0] if place.context else ""
    hunks = edited.change.hunks
    lines = [line + 1 for hunk in hunks for line, text in enumerate(hunk.added, hunk.new_start) if text.strip() == name]
    document = observed.read(edited.change.new_blob) if len(lines) == 1 else None
    return lines[0] if document and document.text(lines[0]) == place.text else None


def _follow(place: Place, edited: EditedFile, observed: Observation) -> bool:
    """Move a place whose line was replaced. False if it has no counterpart."""
    if rewrite := edited.rewrites.get(place.line):
        swaps = rewrite.swaps if rewrite.old == place.text else swaps_between(place.text, rewrite.new)
        return _move_to(place, rewrite.new_line, rewrite.new, swaps, observed)
    if reworded := _reworded(place, edited):
        return _move_to(place, *reworded, swaps_between(place.text, reworded[1]), observed)
    return False


def _reworded(place: Place, edited: EditedFile) -> tuple[int, str] | None:
    if not is_distinctive(place.value):
        return None
    hunk = edited.change.hunk_at(place.line)
    added = list(enumerate(map(str.strip, hunk.added[:20]), hunk.new_start))
    reworded = [(line, text) for line, text in added if place.value in text]
    if not reworded and len(hunk.removed) == 1 and not place.context:
        reworded = [pair for pair in added if version_under_same_name(place.text, pair[1], place.column, place.value)]
    return reworded[0] if len(reworded) == 1 and len(reworded[0][1]) <= MAX_LINE_LENGTH else None


def _move_to(place: Place, line: int, text: str, swaps: list[Swap], observed: Observation) -> bool:
    if swaps and not is_number(place.value):
        end = place.column + len(place.value)
        inside = [swap for swap in swaps if place.column <= swap.column and swap.end <= end]
        if len(inside) == 1 and "." in inside[0].old and is_number(inside[0].old):  # in a URL, the version matters
            place.column, place.value = inside[0].column, inside[0].old
    followed = follow_value(place.text, text, place.column, place.value, swaps)
    if not followed or not 0 < len(followed[1]) <= MAX_VALUE_LENGTH:
        return False
    column, value = followed
    if value != place.value:
        place.steps = [*place.steps[1 - MAX_STEPS :], Step(observed.position, place.value, value, observed.teaches)]
        place.sat_out = 0
    place.line, place.column, place.value, place.text = line, column, value, text
    return True


def _adopt(orphans: list[tuple[EditedFile, Place]], observed: Observation) -> None:
    """Follow lines that left one file and arrived, once, in another."""
    wanted = {place.text for _, place in orphans}
    arrivals = defaultdict(list)
    for edited in observed.files:
        for hunk in edited.change.hunks:
            if not wanted.isdisjoint(map(str.strip, hunk.added)):
                for line, text in enumerate(map(str.strip, hunk.added), hunk.new_start):
                    if text in wanted:
                        arrivals[text].append((edited, line))
    taken: dict[str, set[tuple[int, int]]] = {}
    for _, place in orphans:
        link = observed.evidence.links.get(place.link)
        if link and len(arrivals[place.text]) == 1:
            edited, place.line = arrivals[place.text][0]
            file = edited.evidence
            spots = taken[file.id] = taken.get(file.id) or taken_spots(file)
            if not is_changelog(file.path) and (place.line, place.column) not in spots:
                spots.add((place.line, place.column))
                file.places.append(place)
                edited.arrived.append(place)
                link.files = list(dict.fromkeys([*link.files, file.id]))
                observed.evidence.links.put(link.id, link)
