"""Runs every kind's learner over a change, and states what the evidence amounts to."""

from collections.abc import Collection, Iterable

from ghapp.learning import value
from ghapp.learning.evidence import Evidence
from ghapp.learning.lesson import Lesson, ReadBlob
from ghapp.learning.value_memories import value_memory
from ghapp.memory.changes import Change
from ghapp.memory.document import Tree
from ghapp.memory.model import Kind, Memory


def observe(evidence: Evidence, change: Change, position: int, read: ReadBlob) -> None:
    lesson = Lesson(evidence, change, position, read)
    value.observe(lesson)


def memories_at(evidence: Evidence, tree: Tree, paths: Collection[str], before: Iterable[Memory]) -> list[Memory]:
    """The memories that cite the paths, as of the tree. `before` are those that cited them until now."""
    files = [file for path in sorted(paths) if (file := evidence.files.get(path))]
    link_ids = {place.link for file in files for place in file.places if place.link}
    link_ids |= {memory.id for memory in before if memory.kind is Kind.VALUE}
    links = filter(None, map(evidence.links.get, sorted(link_ids)))
    return [memory for link in links if (memory := value_memory(link, evidence, tree))]
