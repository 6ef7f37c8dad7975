"""A request to state anew the memories that cite some paths."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from ghapp.learning.evidence import Evidence, FileEvidence
from ghapp.memory.model import Kind, Memory
from ghapp.text.document import Tree


@dataclass
class Revisit:
    evidence: Evidence
    tree: Tree  # of the last change that was observed
    paths: Collection[str]
    before: list[Memory]  # those that cited the paths until now
    may_contain: Callable[[str], Collection[str]] = lambda text: ()  # the files worth reading for a text
    is_whole_tree: bool = False

    @cached_property
    def files(self) -> list[FileEvidence]:
        return [file for path in sorted(self.paths) if (file := self.evidence.files.get(path))]

    def earlier(self, kind: Kind) -> list[Memory]:
        return [memory for memory in self.before if memory.kind is kind]
