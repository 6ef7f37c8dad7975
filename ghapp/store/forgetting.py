"""The rows that forget a memory, erase its text, or bring it back."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from ghapp import clock
from ghapp.errors import LockstepError
from ghapp.memory.families import unfolded
from ghapp.memory.identity import ids_of
from ghapp.memory.lifecycle import LIFETIME_SECONDS, RevisionKind, State, Tombstone, revision_of, without_words
from ghapp.memory.model import Memory, Origin
from ghapp.memory.redaction import erased, has_its_text
from ghapp.store.backend import Backend, Row
from ghapp.store.lookup import Found
from ghapp.store.revisions import Transition, trail_row, trails_of, transition_rows
from ghapp.store.stated import removal_rows, sleeping_rows, stated_rows
from ghapp.store.tables import (
    ABSENT,
    FORGOTTEN,
    GROUNDS,
    LEARNED,
    META,
    READINGS_NAME,
    REPLIES,
    REWRITTEN,
    SUPERSEDED,
    Checkpoint,
    checkpoint_row,
    memory_row,
    meta,
)
from ghapp.store.tombstones import forbidding, sparing, tombstone_for, tombstone_row


class Restored(NamedTuple):
    memory: Memory
    outcome: str  # in plain text


def forgetting_rows(
    backend: Backend, found: Found, by: str, tip: str, live: Collection[Memory]
) -> tuple[list[Row], Tombstone]:
    """`live` holds the stored memories that the tombstone could touch."""
    if found.tombstone:
        return [], found.tombstone
    key, was_asleep = found.memory.id, found.state is State.SLEEPING
    is_listed = any(memory.id == key for memory in (*live, *unfolded(live)))
    # The commit tells later whether a force-push has dropped the cited code.
    tombstone = tombstone_for(replace(found.memory, checked=found.memory.checked or tip), by, clock.now())
    tombstone = replace(sparing(tombstone, live), was_asleep=was_asleep, was_unlisted=not (is_listed or was_asleep))
    rows = [tombstone_row(tombstone), Row(LEARNED, key, None)]
    rows += [row for row in removal_rows(key) if row.table != ABSENT]
    if was_asleep and meta(backend, REWRITTEN) is None:  # its lines may be from a commit that was purged
        rows.append(Row(META, REWRITTEN, b""))
    return rows, tombstone


def erasing_rows(backend: Backend, found: Found) -> tuple[list[Row], Tombstone]:
    """The tombstone goes on working, because it knows places and sentences by their hashes."""
    assert found.tombstone
    tombstone = replace(found.tombstone, memory=erased(found.tombstone.memory))
    ids = {*ids_of(found.memory), *ids_of(tombstone.memory)}
    trails = trails_of(backend, ids)
    rows = [
        trail_row(replace(old, revisions=tuple(map(without_words, old.revisions)), last=old.last and erased(old.last)))
        for old in trails.values()
    ]
    rows += [Row(table, key, None) for table in (SUPERSEDED, GROUNDS, ABSENT) for key in {*ids, *trails}]
    rows += _rows_of_a_model_saying(backend, found.memory.fact)
    return [tombstone_row(tombstone), Row(META, "drift", None), *rows], tombstone  # the next push lists drift again


def _rows_of_a_model_saying(backend: Backend, fact: str) -> list[Row]:
    """A reply is kept as the model wrote it, so only words that need no escape can be sought."""
    words = [word.encode() for word in fact.split() if word.isascii() and word.isalnum()]
    kept = ((table, key, raw) for table in (REPLIES, READINGS_NAME) for key, raw in backend.ranked(table).items())
    return [Row(table, key, None) for table, key, raw in kept if all(word in raw for word in words)]


def restoring_rows(
    backend: Backend, asked: str, found: Found, by: str, checkpoint: Checkpoint | None
) -> tuple[list[Row], Restored]:
    """Only the tombstone that was asked for goes."""
    if not (stone := found.tombstone):
        return [], Restored(found.memory, f"{found.memory.short_id} is not forgotten.")
    memory = stone.memory
    own_ids = [memory.id] if memory.is_family else ids_of(memory)
    if not any(key.startswith(asked) for key in own_ids):
        raise LockstepError(f"{asked} was forgotten as a part of {memory.short_id}. Restore that.")

    rows = [Row(FORGOTTEN, memory.id, None), *_memory_rows(stone)]
    if checkpoint and (stone.places or stone.reach or is_learned(memory)):
        # The tombstone has kept what history teaches from being stored.
        # Learner 0 has the next run state every memory afresh.
        rows += [checkpoint_row(replace(checkpoint, learner=0)), Row(META, "surveyed", None)]
    outcome = f"Restored {memory.short_id}: {memory.subject.rstrip('.')}."
    if wider := [other for other in forbidding(backend, [memory]).get(memory.id, ()) if other.memory.id != memory.id]:
        outcome += f" It stays unused while {wider[0].memory.short_id}, which covers it, is forgotten."
        rows.append(memory_row(GROUNDS, memory)._replace(rank=clock.now()))
    revision = revision_of(memory, clock.now(), RevisionKind.RESTORED, "It is no longer forgotten.", by=by)
    return [*rows, *transition_rows(backend, [Transition(memory, memory, revision)])], Restored(memory, outcome)


def _memory_rows(stone: Tombstone) -> list[Row]:
    """The memory as it was stored before."""
    memory = stone.memory
    if stone.was_unlisted:
        return []
    if is_learned(memory):
        return [memory_row(LEARNED, replace(memory, checked=""))] if has_its_text(memory) else []
    if not has_its_text(memory):
        raise LockstepError(
            f"the text of {memory.short_id} was erased, or its lines were purged from the repository, "
            "so it cannot be restored. State it again."
        )
    memory = replace(memory, expires=memory.expires and clock.now() + LIFETIME_SECONDS)
    return sleeping_rows(memory, unhealed=True) if stone.was_asleep else stated_rows(memory, unhealed=True)


def is_learned(memory: Memory) -> bool:
    return memory.source.origin is Origin.HISTORY and not memory.source.pull
