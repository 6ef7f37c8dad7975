"""Runs every kind's learner over a change, and states what the evidence amounts to."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from ghapp.learning import companion, mirror, value
from ghapp.learning.companion_memories import companion_memories
from ghapp.learning.evidence import Evidence, FileEvidence
from ghapp.learning.lesson import Lesson, ReadBlob
from ghapp.learning.links import LinkMembers
from ghapp.learning.mirror_memories import mirror_memory
from ghapp.learning.precedents import cite_precedent
from ghapp.learning.value_memories import value_memory
from ghapp.memory.changes import Change
from ghapp.memory.document import Tree
from ghapp.memory.model import Kind, Memory


def observe(evidence: Evidence, change: Change, position: int, read: ReadBlob) -> None:
    lesson = Lesson(evidence, change, position, read)
    value.observe(lesson)
    mirror.observe(lesson)
    companion.observe(lesson)


def memories_at(evidence: Evidence, tree: Tree, paths: Collection[str], before: list[Memory]) -> list[Memory]:
    """The memories that cite the paths, as of the tree. `before` are those that cited them until now."""
    files = [file for path in sorted(paths) if (file := evidence.files.get(path))]
    link_ids = {place.link for file in files for place in file.places if place.link}
    link_ids |= {memory.id for memory in before if memory.kind is Kind.VALUE}
    set_ids = {set_id for file in files for set_id in file.twin_sets}
    set_ids |= {memory.id for memory in before if memory.kind is Kind.MIRROR}
    members = LinkMembers(evidence)
    memories = [
        *(
            value_memory(link, members, evidence, tree)
            for link in filter(None, map(evidence.links.get, sorted(link_ids)))
        ),
        *(mirror_memory(twins, evidence, tree) for twins in filter(None, map(evidence.twin_sets.get, sorted(set_ids)))),
        *_companions(files, evidence, tree, before),
    ]
    return [memory for memory in memories if memory]


def _companions(files: list[FileEvidence], evidence: Evidence, tree: Tree, before: list[Memory]) -> Iterator[Memory]:
    """An edited file's rules are worked out anew. A rule that only points at it needs no more than a new citation."""
    redone = {file.id for file in files}
    for file in files:
        yield from companion_memories(file, evidence, tree)
    for memory in before:
        if memory.kind is not Kind.COMPANION or memory.citations[0].origin in redone:
            continue
        source, target = (evidence.by_id(citation.origin) for citation in memory.citations)
        if source and not memory.precedents:  # its target is a pattern
            yield memory
        elif source and target and target.path == memory.citations[1].path:
            yield replace(memory, citations=(memory.citations[0], cite_precedent(target, memory.precedents[1], tree)))
        elif source and target:
            yield from (renamed for renamed in companion_memories(source, evidence, tree) if renamed.id == memory.id)
