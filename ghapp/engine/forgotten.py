"""Forgetting a comment removes its mistake: no other memory repeats it, and the rule behind it lives on."""

from collections.abc import Sequence

from msgspec.structs import replace

from ghapp.memory.anchors import cite
from ghapp.memory.identity import ids_of, place_of
from ghapp.memory.ids import one_name_id
from ghapp.memory.lifecycle import Tombstone
from ghapp.memory.model import ONE_NAME, Kind, Memory, Origin
from ghapp.memory.reach import BETWEEN_FILES
from ghapp.memory.verification import find_spot
from ghapp.review.candidate import Location, Problem
from ghapp.review.verdict import Finding, Rejection
from ghapp.store.memories import MemoryStore
from ghapp.text.document import Tree
from ghapp.text.names import folded

_WRITTEN_BY_PEOPLE = (Kind.DECLARED, Kind.RULE, Kind.SYNC)


def without_forgotten_mistakes(
    findings: Sequence[Finding], store: MemoryStore, head: Tree
) -> tuple[tuple[Finding, ...], list[Rejection]]:
    """A list's comment gets the id of its one name, so that this is all that its reader forgets."""
    speakers = {finding.memory.id: finding for finding in reversed(findings)}
    names = {key: _one_name(finding) for key, finding in speakers.items() if _lacks_a_name(finding)}
    store.keep_grounds(names.values())
    forgotten = store.forgotten_among(names.values())
    stones = store.forgotten_in({finding.changed.path for finding in findings})
    kept, rejected = [], []
    for finding in findings:
        memory, name = finding.memory, names.get(finding.memory.id)
        if name and name.id in forgotten:
            rejected.append(Rejection(finding, f"This name was forgotten: {name.short_id}."))
        elif stone := next((stone for stone in stones if _repeats(finding, stone, head)), None):
            reason = f"The link between these places was forgotten: {stone.memory.short_id}."
            rejected.append(Rejection(finding, reason))
        elif name:
            kept.append(replace(finding, memory=replace(memory, id=name.id, former_ids=ids_of(memory))))
        else:
            kept.append(finding)
    return tuple(kept), rejected


def _lacks_a_name(finding: Finding) -> bool:
    return finding.memory.kind is Kind.LIST and finding.problem is Problem.MISSING_NAME and not finding.generated


def _one_name(finding: Finding) -> Memory:
    rule = finding.memory
    return replace(
        rule,
        id=one_name_id(finding.changed.path, folded(finding.new)),
        subject=f"{finding.new} belongs in {finding.missed.path}",
        fact=f"`{finding.new}` belongs in `{finding.missed.path}`, by the rule {rule.short_id}: {rule.fact}",
        category=ONE_NAME,
        family=rule.id,
        former_ids=(),
    )


def _repeats(finding: Finding, stone: Tombstone, head: Tree) -> bool:
    memory, forgotten = finding.memory, stone.memory
    if memory.source.origin is Origin.PERSON or memory.kind in _WRITTEN_BY_PEOPLE:
        return False
    if forgotten.is_one_name:
        return False
    if forgotten.kind in BETWEEN_FILES and memory.kind in BETWEEN_FILES and not forgotten.is_family:
        files, cited = [finding.changed.path, finding.missed.path], [place.path for place in forgotten.citations]
        if len(set(files)) > 1 and (files == cited or (forgotten.kind is Kind.COPY and files[::-1] == cited)):
            return True
    if memory.kind is forgotten.kind and memory.source.origin is Origin.HISTORY:
        return False  # another value on the same lines, say
    is_about_its_values = forgotten.kind is Kind.VALUE and finding.problem is Problem.STALE_VALUE
    if (finding.vagueness or is_about_its_values) and stone.reach and forgotten.is_family:  # it cites only examples
        return replace(stone.reach, kinds=(memory.kind,)).holds(memory)
    changed, missed = (_places_at(location, stone, head) for location in (finding.changed, finding.missed))
    if finding.vagueness:  # its line is a guess
        missed = {index for index, cited in enumerate(forgotten.citations) if cited.path == finding.missed.path}
    return bool(changed and missed and len(changed | missed) > 1)


def _places_at(location: Location, stone: Tombstone, head: Tree) -> set[int]:
    """Which of the tombstone's cited lines stand there. One whose text was erased is known by its hashes."""
    document = head.document(location.path)
    if not document or not 0 < location.line <= len(document.lines):
        return set()
    names = set(place_of(cite(location.path, document, location.line)))
    return {
        index
        for index, (cited, place) in enumerate(zip(stone.memory.citations, stone.places, strict=False))
        if cited.path == location.path
        and cited.line
        and (not names.isdisjoint(place) or find_spot(cited, head).line == location.line)
    }
