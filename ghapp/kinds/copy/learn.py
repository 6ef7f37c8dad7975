"""Learns which files are copies."""

from collections.abc import Iterator

from ghapp.kinds.copy.memories import copy_memory
from ghapp.kinds.copy.pairs import observe
from ghapp.learning.revisit import Revisit
from ghapp.memory.model import Kind, Memory

__all__ = ["memories", "observe"]


def memories(revisit: Revisit) -> Iterator[Memory]:
    ids = {set_id for file in revisit.files for set_id in file.twin_sets}
    ids |= {memory.id for memory in revisit.earlier(Kind.COPY)}
    twin_sets = filter(None, map(revisit.evidence.twin_sets.get, sorted(ids)))
    return filter(None, (copy_memory(twin_set, revisit.evidence, revisit.tree) for twin_set in twin_sets))
