"""Each memory's trail of corrections, and the earlier revisions that release branches may still need."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from ghapp.memory.identity import cited_paths
from ghapp.memory.lifecycle import (
    Revision,
    RevisionKind,
    Superseded,
    Trail,
    describe_change,
    lost_an_anchor,
    revision_of,
    without_bulk,
)
from ghapp.memory.model import Memory
from ghapp.memory.redaction import without_secrets
from ghapp.store.backend import Backend, Row
from ghapp.store.tables import SUPERSEDED, TRAILS, id_tags, path_tags, trim
from ghapp.text.secrets import without_credentials

REVISIONS_PER_MEMORY = 20
SUPERSEDED_PER_MEMORY = 3
KEPT_TRAILS = 20_000
KEPT_SUPERSEDED = 2_000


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
            event = RevisionKind.RETIRED
            detail = "The default branch no longer has these places, or no longer links them."
        elif new.id != old.id:
            event, detail = RevisionKind.JOINED, f"Joined into {new.short_id}."
        else:
            event, detail = RevisionKind.CORRECTED, describe_change(old, new)
            if not detail and lost_an_anchor(old, new):
                detail = "A cited line was rewritten."
        if detail:
            transitions.append(Transition(old, new, revision_of(old, now, event, detail, commit)))
    return transitions


def transition_rows(backend: Backend, transitions: Collection[Transition]) -> list[Row]:
    ids = [transition.old.id for transition in transitions]
    trails, earlier = TRAILS.get(backend, ids), SUPERSEDED.get(backend, ids)
    rows = []
    for old, new, revision in transitions:
        revisions = (revision, *(trails[old.id].revisions if old.id in trails else ()))
        successor = new.id if new and new.id != old.id else ""
        last = without_bulk(old) if successor or not new else None
        rows.append(trail_row(Trail(old.id, revisions, last, successor)))
        if revision.commit and not successor and (not new or lost_an_anchor(old, new)):
            kept = earlier.get(old.id, [])
            rows.append(superseded_row([Superseded(old, revision.commit), *kept], revision.time))
    return rows


def trail_row(trail: Trail) -> Row:
    revisions = tuple(
        replace(old, detail=without_credentials(old.detail), fact=without_credentials(old.fact))
        for old in trail.revisions[:REVISIONS_PER_MEMORY]
    )
    bounded = Trail(trail.id, revisions, trail.last and without_secrets(trail.last), trail.successor)
    tags = id_tags(trail.last.former_ids if trail.last else ())
    if trail.successor:
        tags.add(f"into:{trail.successor}")
    return Row(TRAILS, trail.id, json.encode(bounded), tags, trail.revisions[0].time)


def superseded_row(revisions: list[Superseded], time: int) -> Row:
    kept = [Superseded(without_secrets(old.memory), old.commit) for old in revisions[:SUPERSEDED_PER_MEMORY]]
    tags = path_tags(cited_paths(revision.memory for revision in kept))
    return Row(SUPERSEDED, kept[0].memory.id, json.encode(kept), tags, time)


def trails_of(backend: Backend, ids: Collection[str]) -> dict[str, Trail]:
    """Those of a memory, and of the memories that it succeeded."""
    return TRAILS.get(backend, ids) | TRAILS.tagged(backend, [f"into:{memory_id}" for memory_id in ids])


def revisions_of(backend: Backend, ids: Collection[str]) -> tuple[Revision, ...]:
    revisions = (revision for trail in trails_of(backend, ids).values() for revision in trail.revisions)
    return tuple(sorted(revisions, key=lambda revision: -revision.time))


def trim_revisions(backend: Backend) -> None:
    trim(backend, TRAILS, KEPT_TRAILS)
    trim(backend, SUPERSEDED, KEPT_SUPERSEDED)


def successors(backend: Backend, ids: Collection[str]) -> dict[str, str]:
    return {key: trail.successor for key, trail in TRAILS.get(backend, ids).items()}
