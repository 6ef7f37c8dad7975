"""Merges entries into a store, and counts what became of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ghapp.store.archive import Archived, restore
from ghapp.store.memories import MemoryStore


@dataclass(frozen=True)
class Imported:
    """`memories` are new or changed. Those `left_out` are forgotten, said by another, or for history to teach."""

    memories: int
    tombstones: int
    unchanged: int
    left_out: int


def import_entries(
    store: MemoryStore, offered: Sequence[Archived], accepted: Sequence[Archived] | None = None
) -> Imported:
    """Stores `accepted`, by default all that is offered."""
    before = {memory.id: memory for memory in (*store.recent(), *store.sleeping())}
    restore(store, offered if accepted is None else accepted)
    changed = {memory.id for memory in (*store.recent(), *store.sleeping()) if before.get(memory.id) != memory}
    ids = [memory.id for entry in offered if (memory := entry.memory or entry.sleeping)]
    unchanged = sum(key in before and key not in changed for key in ids)
    memories = min(len(changed), len(ids) - unchanged)
    tombstones = sum(entry.tombstone is not None for entry in offered)
    return Imported(memories, tombstones, unchanged, len(ids) - memories - unchanged)
