"""A repository's best memories, at a cost that does not depend on how many it has."""

from collections.abc import Sequence

from ghapp import clock
from ghapp.memory.model import Memory
from ghapp.memory.ranking import rank
from ghapp.store.memories import MemoryStore

CONSIDERED = 200


def best_memories(store: MemoryStore) -> list[Memory]:
    """The best first."""
    return in_order(store, store.best(CONSIDERED)[0])


def in_order(store: MemoryStore, memories: Sequence[Memory], words: str = "") -> list[Memory]:
    return rank(memories, words, (), store.feedback(memories), clock.now())
