"""The rows that forget a memory, erase its text, or bring it back."""

from msgspec.structs import replace

from ghapp import clock
from ghapp.errors import LockstepError
from ghapp.memory.identity import ids_of
from ghapp.memory.lifecycle import LIFETIME_SECONDS, Event, State, Tombstone, revision_of, without_words
from ghapp.memory.model import Origin
from ghapp.memory.redaction import erased, has_its_text, without_code
from ghapp.store.backend import Backend, Row
from ghapp.store.lookup import Found
from ghapp.store.revisions import Transition, trail_row, trails_of, transition_rows
from ghapp.store.stated import removal_rows, stated_rows
from ghapp.store.tables import FORGOTTEN, GROUNDS, LEARNED, META, SUPERSEDED, Checkpoint, checkpoint_row, memory_row
from ghapp.store.tombstones import forbidding, tombstone_for, tombstone_row


def forgetting_rows(found: Found, by: str, tip: str) -> tuple[list[Row], Tombstone]:
    if found.tombstone:
        return [], found.tombstone
    # The commit tells later whether a force-push has dropped the cited code.
    tombstone = tombstone_for(replace(found.memory, checked=found.memory.checked or tip), by, clock.now())
    if found.state is State.SLEEPING:  # its lines were kept only to wake it
        tombstone = replace(tombstone, memory=without_code(tombstone.memory))
    key = found.memory.id
    return [tombstone_row(tombstone), *removal_rows(key), Row(LEARNED, key, None)], tombstone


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
    rows += [Row(table, key, None) for table in (SUPERSEDED, GROUNDS) for key in {*ids, *trails}]
    return [tombstone_row(tombstone), Row(META, "drift", None), *rows], tombstone  # the next push lists drift again


def restoring_rows(backend: Backend, found: Found, by: str, checkpoint: Checkpoint | None) -> list[Row]:
    memory = found.memory
    if not found.tombstone:
        return []
    is_learned = memory.source.origin is Origin.HISTORY and not memory.source.pull
    if not is_learned and not has_its_text(memory):
        raise LockstepError(f"the text of {memory.short_id} was erased, so it cannot be restored. State it again.")
    rows = [Row(FORGOTTEN, stone.memory.id, None) for stone in forbidding(backend, [memory])[memory.id]]
    if not is_learned:
        expires = memory.expires and clock.now() + LIFETIME_SECONDS
        rows += stated_rows(replace(memory, expires=expires), unhealed=True)
    elif checkpoint and not backend.get(GROUNDS, [memory.id]):
        # A tombstone keeps only an outline. Learner 0 has the next run state every memory afresh.
        rows.append(checkpoint_row(replace(checkpoint, learner=0)))
        rows += [memory_row(LEARNED, replace(memory, checked=""))] if has_its_text(memory) else []
    revision = revision_of(memory, clock.now(), Event.RESTORED, "It is no longer forgotten.", by=by)
    return [*rows, *transition_rows(backend, [Transition(memory, memory, revision)])]
