"""Chooses the revision of each memory that fits the branch under review."""

from collections.abc import Collection
from functools import cache

from ghapp.git.repository import Repository
from ghapp.memory.model import Memory
from ghapp.memory.verification import Status, verify
from ghapp.store.memories import MemoryStore
from ghapp.text.document import Tree


def applicable(repository: Repository, store: MemoryStore, paths: Collection[str], base_tip: str) -> list[Memory]:
    """The memories that cite the paths. A branch without a correction gets the earlier revision, if it fits better."""
    memories = {memory.id: memory for memory in store.citing(paths)}
    checkpoint = store.checkpoint()
    if not checkpoint or checkpoint.commit == base_tip or not (earlier := store.superseded(paths)):
        return list(memories.values())

    @cache
    def lacks(commit: str) -> bool:
        return not repository.is_ancestor(commit, base_tip)

    if lacks(checkpoint.commit):
        tree = repository.tree(base_tip)
        for old in earlier:
            current = memories.get(old.memory.id)
            found = _places_found(old.memory, tree)
            if (
                found >= min(2, len(old.memory.citations))
                and found > _places_found(current, tree)
                and lacks(old.commit)
            ):
                memories[old.memory.id] = old.memory
    return list(memories.values())


def _places_found(memory: Memory | None, tree: Tree) -> int:
    return sum(seen.status is not Status.GONE for seen in verify(memory, tree).spots) if memory else 0
