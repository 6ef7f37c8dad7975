"""Learns which files receive the same edits, and how reliably."""

from itertools import combinations

from ghapp.learning.evidence import Evidence, Twin, TwinSet
from ghapp.learning.lesson import EditedFile, Lesson
from ghapp.learning.precedents import cite_precedent, precedent_in
from ghapp.learning.wording import listed, newest_changes, times
from ghapp.memory import twins
from ghapp.memory.changes import Hunk
from ghapp.memory.document import Tree
from ghapp.memory.model import Kind, Memory, Record, Trigger, digest
from ghapp.memory.roles import has_generated_name, is_changelog
from ghapp.memory.triggers import FOLLOWED, MISSED, TWIN_EDIT
from ghapp.memory.values import shape

_MAX_FILES = 30
_MAX_MEMBERS = 16
_MAX_SETS_PER_FILE = 4
_MAX_HUNKS = 8
_MAX_OUTCOMES = 12
_MAX_LINES = 300
_COPIED_LINES = 5  # this many equal lines added in two files are a copied block, whatever surrounds them
_FADING = 0.85
_DOUBT = 0.55
MIN_CONFIDENCE = 0.5


def observe(lesson: Lesson) -> None:
    if not lesson.teaches or len(lesson.files) > _MAX_FILES:
        return
    files = {
        edited.evidence.id: edited
        for edited in lesson.files
        if edited.hunks and not has_generated_name(edited.evidence.path) and not is_changelog(edited.evidence.path)
    }
    shared = _shared_lines(files) if len(files) > 1 else {}
    for set_id in sorted({set_id for edited in files.values() for set_id in edited.evidence.twin_sets}):
        if twin_set := lesson.evidence.twin_sets.get(set_id):
            _update(twin_set, files, shared, lesson)
    for (first, second), lines in sorted(shared.items()):
        one, other = files[first], files[second]
        are_strangers = first < second and not set(one.evidence.twin_sets) & set(other.evidence.twin_sets)
        if are_strangers and _are_copies(one, other, lines, lesson):
            _pair(one, other, lines, shared, lesson)


def _edit_lines(edited: EditedFile) -> set[str]:
    removed = set(twins.substantial([line for hunk in edited.hunks for line in hunk.removed][:_MAX_LINES]))
    added = set(twins.substantial([line for hunk in edited.hunks for line in hunk.added][:_MAX_LINES]))
    return removed ^ added


def _shared_lines(files: dict[str, EditedFile]) -> dict[tuple[str, str], set[str]]:
    """For each pair of files, either way round, the lines that both gained or lost."""
    edits = {file_id: _edit_lines(edited) for file_id, edited in files.items()}
    shared = {}
    for first, second in combinations(edits, 2):
        if lines := edits[first] & edits[second]:
            shared[first, second] = shared[second, first] = lines
    return shared


def _hunks_with(lines: set[str], edited: EditedFile) -> list[Hunk]:
    hunks = edited.hunks[: 4 * _MAX_HUNKS]
    return [hunk for hunk in hunks if not lines.isdisjoint(map(twins.plain, hunk.added[:_MAX_LINES] + hunk.removed))]


def _are_copies(one: EditedFile, other: EditedFile, lines: set[str], lesson: Lesson) -> bool:
    """The same block was added to both, or the same edit was made where they already agreed."""
    if len(lines) >= _COPIED_LINES and any(
        _same_block(a, b) for a in _hunks_with(lines, one) for b in _hunks_with(lines, other)
    ):
        return True
    edits = {_edit(hunk) for hunk in other.hunks[:_MAX_HUNKS]}
    alike = [hunk for hunk in one.hunks[:_MAX_HUNKS] if _edit(hunk) in edits and not _swaps_numbers(hunk)]
    return _agree_at(alike, one, other.change.old_blob, lesson)


def _same_block(one: Hunk, other: Hunk) -> bool:
    first, second = (twins.substantial(hunk.added[:_MAX_LINES]) for hunk in (one, other))
    return len(set(first) & set(second)) >= max(_COPIED_LINES, 0.7 * max(len(set(first)), len(set(second))))


def _edit(hunk: Hunk) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(map(twins.plain, hunk.removed[:_MAX_HUNKS])), tuple(map(twins.plain, hunk.added[:_MAX_HUNKS]))


def _swaps_numbers(hunk: Hunk) -> bool:
    """Those belong to value memories."""
    return len(hunk.removed) == len(hunk.added) and all(
        shape(a) == shape(b) for a, b in zip(hunk.removed, hunk.added, strict=True)
    )


def _agree_at(hunks: list[Hunk], edited: EditedFile, twin_blob: str, lesson: Lesson) -> bool:
    source = lesson.read(edited.change.old_blob) if hunks and edited.change.old_path else None
    twin = lesson.read(twin_blob) if source else None
    return bool(source and twin and any(twins.counterpart(hunk, source, twin) for hunk in hunks[:_MAX_HUNKS]))


def _update(
    twin_set: TwinSet, files: dict[str, EditedFile], shared: dict[tuple[str, str], set[str]], lesson: Lesson
) -> None:
    leaders = [file_id for file_id in twin_set.members if file_id in files]
    for file_id, twin in twin_set.members.items():
        others = [leader for leader in leaders if leader != file_id]
        if lines := next(filter(None, (shared.get((leader, file_id)) for leader in others)), None):
            twin.outcomes = (twin.outcomes + FOLLOWED)[-_MAX_OUTCOMES:]
            twin.precedent = precedent_in(_hunks_with(lines, files[file_id]))
            twin_set.changes = sorted({*twin_set.changes[:1], *twin_set.changes[-5:], lesson.position})
        elif others and file_id not in files and (file := lesson.evidence.by_id(file_id)):
            leader = files[others[0]]
            if _agree_at(leader.hunks, leader, file.blob, lesson):
                twin.outcomes = (twin.outcomes + MISSED)[-_MAX_OUTCOMES:]
    for file_id, twin in list(twin_set.members.items()):
        if twin.outcomes.count(MISSED) > twin.outcomes.count(FOLLOWED) - 1:
            _leave(twin_set, file_id, lesson.evidence)
    if len(twin_set.members) < 2:
        for file_id in list(twin_set.members):
            _leave(twin_set, file_id, lesson.evidence)
    lesson.evidence.twin_sets.put(twin_set.id, twin_set if twin_set.members else None)


def _leave(twin_set: TwinSet, file_id: str, evidence: Evidence) -> None:
    del twin_set.members[file_id]
    if file := evidence.by_id(file_id):
        file.twin_sets.remove(twin_set.id)
        evidence.files.put(file.path, file)


def _pair(
    one: EditedFile, other: EditedFile, lines: set[str], shared: dict[tuple[str, str], set[str]], lesson: Lesson
) -> None:
    """A file joins a set if this change edited it like all the members. Otherwise the two begin a set."""
    evidence = lesson.evidence
    for member, newcomer in ((one, other), (other, one)):
        for twin_set in filter(None, map(evidence.twin_sets.get, member.evidence.twin_sets)):
            if all((file_id, newcomer.evidence.id) in shared for file_id in twin_set.members):
                _enter(twin_set, newcomer, lines, evidence)
                return
    if max(len(one.evidence.twin_sets), len(other.evidence.twin_sets)) < _MAX_SETS_PER_FILE:
        twin_set = TwinSet(digest("mirror", one.evidence.id, other.evidence.id), {}, [lesson.position])
        if not evidence.twin_sets.get(twin_set.id):
            _enter(twin_set, one, lines, evidence)
            _enter(twin_set, other, lines, evidence)


def _enter(twin_set: TwinSet, edited: EditedFile, lines: set[str], evidence: Evidence) -> None:
    if len(twin_set.members) < _MAX_MEMBERS:
        twin_set.members[edited.evidence.id] = Twin(FOLLOWED, precedent_in(_hunks_with(lines, edited)))
        edited.evidence.twin_sets.append(twin_set.id)
        evidence.twin_sets.put(twin_set.id, twin_set)


def _confidence(outcomes: str) -> float:
    followed = total = 0.0
    for outcome in outcomes:
        followed, total = followed * _FADING + (outcome == FOLLOWED), total * _FADING + 1
    return round(followed / (total + _DOUBT), 3)


def mirror_memory(twin_set: TwinSet, evidence: Evidence, tree: Tree) -> Memory | None:
    """Each citation has the trigger and the precedent at its own index."""
    members = sorted(
        ((file, twin) for file_id, twin in twin_set.members.items() if (file := evidence.by_id(file_id))),
        key=lambda member: member[0].path,
    )
    found = tuple(Trigger(TWIN_EDIT, twin.outcomes, _confidence(twin.outcomes)) for _, twin in members)
    best = max(found, key=lambda trigger: trigger.confidence, default=None)
    if len(members) < 2 or not best or best.confidence < MIN_CONFIDENCE:
        return None
    names = listed(file.path for file, _ in members)
    record = Record(best.outcomes.count(FOLLOWED), max(trigger.outcomes.count(MISSED) for trigger in found))
    changes = newest_changes(evidence, twin_set.changes)
    return Memory(
        id=twin_set.id,
        kind=Kind.MIRROR,
        subject=f"Copies in {names}",
        fact=f"Where {names} have the same lines, they get the same edits.",
        citations=tuple(cite_precedent(file, twin.precedent, tree) for file, twin in members),
        reason=f"They were edited alike {times(record.held)}.",
        evidence=changes,
        record=record,
        confidence=best.confidence,
        created=evidence.change(twin_set.changes[0]).ref.time,
        updated=changes[0].time,
        triggers=found,
        precedents=tuple(twin.precedent for _, twin in members),
    )
