"""Stores what a person or an agent states."""

from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from ghapp import clock
from ghapp.memory.adherence import MAX_FILES, Adherence, adherence_to
from ghapp.memory.model import Kind, Memory, Origin, Source
from ghapp.memory.verification import stands_in
from ghapp.stated.likeness import is_paraphrase, similar_to
from ghapp.stated.merging import Result, would_replace
from ghapp.stated.statements import Statement, memory_from
from ghapp.store.memories import MemoryStore
from ghapp.store.statements import add_statement
from ghapp.text.document import Tree

__all__ = ["Remembered", "Statement", "draft", "remember", "similar_in"]


class CommitTree(Tree, Protocol):
    @property
    def object_id(self) -> str:
        """The commit."""


class Remembered(Struct, frozen=True):
    memory: Memory
    result: Result  # "known": another memory already says so, and this is that one
    adherence: Adherence | None = None  # how much of the code follows a convention
    similar: tuple[Memory, ...] = ()  # others in like words or about the same lines, which may need correcting


def draft(
    tree: CommitTree,
    statement: Statement,
    source: Source,
    *,
    default: CommitTree | None = None,
    most_files: int = MAX_FILES,
) -> Memory:
    """Check and anchor a statement. Its lines are those of `tree`; `default` is the default branch, if that differs."""
    memory = memory_from(statement, source, tree, clock.now(), most_files)
    pending = default is not None and not stands_in(memory, default)
    return replace(memory, pending=pending, checked=(default or tree).object_id)


def remember(
    store: MemoryStore,
    tree: CommitTree,
    statement: Statement,
    source: Source,
    *,
    default: CommitTree | None = None,
    most_files: int = MAX_FILES,
) -> Remembered:
    new = draft(tree, statement, source, default=default, most_files=most_files)
    similar = similar_in(store, new)
    said = next((old for old in similar if is_paraphrase(new, old)), None)
    if said and source.origin is Origin.AGENT and not any(would_replace(new, old) for old in similar):
        store.refresh([said])
        return Remembered(said, "known")
    memory, result, replaced = add_statement(store, new)
    gone = {memory.id, *(old.id for old in replaced)}
    adherence = adherence_to(memory.terms, tree, most_files) if memory.kind is Kind.CONVENTION else None
    return Remembered(memory, result, adherence, tuple(old for old in similar if old.id not in gone))


def similar_in(store: MemoryStore, memory: Memory) -> list[Memory]:
    return similar_to(memory, store.stated([cited.path for cited in memory.citations])) if memory.cites_examples else []
