"""States a set of twins as a memory."""

from ghapp.kinds.companion.triggers import TWIN_EDIT
from ghapp.kinds.copy.pairs import confidence
from ghapp.learning.evidence import Evidence, TwinSet
from ghapp.learning.precedents import cite_precedent
from ghapp.learning.wording import listed, newest_changes, times
from ghapp.memory.model import Kind, Memory, Record, Trigger
from ghapp.memory.outcomes import FOLLOWED, MISSED
from ghapp.text.document import Tree

_MIN_CONFIDENCE = 0.5


def copy_memory(twin_set: TwinSet, evidence: Evidence, tree: Tree) -> Memory | None:
    """Each citation has the trigger and the precedent at its own index."""
    members = sorted(
        ((file, twin) for file_id, twin in twin_set.members.items() if (file := evidence.by_id(file_id))),
        key=lambda member: member[0].path,
    )
    found = tuple(Trigger(TWIN_EDIT, twin.outcomes, confidence(twin.outcomes)) for _, twin in members)
    best = max(found, key=lambda trigger: trigger.confidence, default=None)
    if len(members) < 2 or not best or best.confidence < _MIN_CONFIDENCE:
        return None
    names = listed(file.path for file, _ in members)
    record = Record(best.outcomes.count(FOLLOWED), max(trigger.outcomes.count(MISSED) for trigger in found))
    changes = newest_changes(evidence, twin_set.changes)
    return Memory(
        id=twin_set.id,
        kind=Kind.COPY,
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
