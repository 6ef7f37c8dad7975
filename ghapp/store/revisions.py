"""Each memory's trail of corrections, and the earlier revisions that release branches may still need."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import json

from ghapp.memory.lifecycle import (
    Event,
    Revision,
    Superseded,
    Trail,
    describe_change,
    lost_an_anchor,
    revision_of,
    without_bulk,
)
from ghapp.memory.model import Memory
from ghapp.store.backend import Backend, Row
from ghapp.store.tables import SUPERSEDED, TRAILS, cited_paths, id_tags, path_tags, trim

REVISIONS_PER_MEMORY = 20
SUPERSEDED_PER_MEMORY = 3
KEPT_TRAILS = 20_000
KEPT_SUPERSEDED = 2_000

decode_trail = json.Decoder(Trail).decode
decode_superseded = json.Decoder(list[Superseded]).decode


class Transition(NamedTuple):
    old: Memory
    new: Memory | None  # None ends it; a memory with another id succeeds it
    revision: Revision


def learned_transitions(
    before: Collection[Memory], after: Collection[Memory], now: int, commit: str
) -> list[Transition]:
    """What is worth recording about the learned memories that a publication replaces."""
    heirs = {former: memory for memory in after for former in memory.former_ids} | {new.id: new for new in after}
    transitions = []
    for old in before:
        if (new := heirs.get(old.id)) is None:
            event, detail = Event.RETIRED, "The default branch no longer has these places, or no longer links them."
        elif new.id != old.id:
            event, detail = Event.JOINED, f"Joined into {new.short_id}."
        else:
            event, detail = Event.CORRECTED, describe_change(old, new)
            if not detail and lost_an_anchor(old, new):
                detail = "A cited line was rewritten."
        if detail:
            transitions.append(Transition(old, new, revision_of(old, now, event, detail, commit)))
    return transitions


def transition_rows(backend: Backend, transitions: Collection[Transition]) -> list[Row]:
    ids = [transition.old.id for transition in transitions]
    trails, earlier = (backend.get(table, ids) if ids else {} for table in (TRAILS, SUPERSEDED))
    rows = []
    for old, new, revision in transitions:
        revisions = (revision, *(decode_trail(trails[old.id]).revisions if old.id in trails else ()))
        successor = new.id if new and new.id != old.id else ""
        last = without_bulk(old) if successor or not new else None
        rows.append(trail_row(Trail(old.id, revisions, last, successor)))
        if revision.commit and not successor and (not new or lost_an_anchor(old, new)):
            kept = decode_superseded(earlier.get(old.id, b"[]"))
            rows.append(superseded_row([Superseded(old, revision.commit), *kept], revision.time))
    return rows


def trail_row(trail: Trail) -> Row:
    bounded = Trail(trail.id, trail.revisions[:REVISIONS_PER_MEMORY], trail.last, trail.successor)
    tags = id_tags(trail.last.former_ids if trail.last else ())
    if trail.successor:
        tags.add(f"into:{trail.successor}")
    return Row(TRAILS, trail.id, json.encode(bounded), tags, trail.revisions[0].time)


def superseded_row(revisions: list[Superseded], time: int) -> Row:
    kept = revisions[:SUPERSEDED_PER_MEMORY]
    tags = path_tags(cited_paths(revision.memory for revision in kept))
    return Row(SUPERSEDED, kept[0].memory.id, json.encode(kept), tags, time)


def revisions_of(backend: Backend, ids: Collection[str]) -> tuple[Revision, ...]:
    """The revisions of a memory and of those that it succeeded, newest first."""
    rows = backend.get(TRAILS, ids) | backend.tagged(TRAILS, [f"into:{memory_id}" for memory_id in ids])
    revisions = (revision for value in rows.values() for revision in decode_trail(value).revisions)
    return tuple(sorted(revisions, key=lambda revision: -revision.time))


def trim_revisions(backend: Backend) -> None:
    trim(backend, TRAILS, KEPT_TRAILS)
    trim(backend, SUPERSEDED, KEPT_SUPERSEDED)


def successors(backend: Backend, ids: Collection[str]) -> dict[str, str]:
    return {key: decode_trail(value).successor for key, value in backend.get(TRAILS, ids).items()}
