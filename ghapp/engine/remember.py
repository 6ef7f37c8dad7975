"""Stores what a person or an agent states."""

from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from ghapp import clock
from ghapp.memory.model import Memory, Source
from ghapp.memory.verification import stands_in
from ghapp.stated.merging import Result
from ghapp.stated.statements import Statement, memory_from
from ghapp.store.memories import MemoryStore
from ghapp.store.statements import add_statement
from ghapp.text.document import Tree

__all__ = ["Remembered", "Statement", "draft", "remember"]


class CommitTree(Tree, Protocol):
    @property
    def object_id(self) -> str:
        """The commit."""


class Remembered(Struct, frozen=True):
    memory: Memory
    result: Result  # "known": history or a person already says so, and this is their memory


def draft(tree: CommitTree, statement: Statement, source: Source, *, default: CommitTree | None = None) -> Memory:
    """Check and anchor a statement. Its lines are those of `tree`; `default` is the default branch, if that differs."""
    memory = memory_from(statement, source, tree, clock.now())
    pending = default is not None and not stands_in(memory, default)
    return replace(memory, pending=pending, checked=(default or tree).object_id)


def remember(
    store: MemoryStore, tree: CommitTree, statement: Statement, source: Source, *, default: CommitTree | None = None
) -> Remembered:
    memory, result, _ = add_statement(store, draft(tree, statement, source, default=default))
    return Remembered(memory, result)
