"""Stores what a person or an agent states."""

from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from ghapp import clock
from ghapp.errors import LockstepError
from ghapp.memory.model import Memory, Origin, Source, digest
from ghapp.memory.verification import stands_in
from ghapp.stated.merging import Merge, Result, merge
from ghapp.stated.statements import Statement, memory_from
from ghapp.store.backend import Row
from ghapp.store.memories import MemoryStore
from ghapp.store.revisions import trim_revisions
from ghapp.store.stated import sweep
from ghapp.store.statement_rows import check_room, merge_rows
from ghapp.store.tables import FORGOTTEN, STATED, cited_paths, transact
from ghapp.store.tombstones import tombstones_on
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
    new = draft(tree, statement, source, default=default)
    sweep(store.backend)

    def plan() -> tuple[list[Row], Merge]:
        merged = _merged(store, new)
        return merge_rows(store, merged), merged

    memory, result, _ = transact(store.backend, plan)
    trim_revisions(store.backend)
    store.tidy(cited_paths([memory]))
    return Remembered(memory, result)


def _merged(store: MemoryStore, new: Memory) -> Merge:
    if new.source.origin is not Origin.PERSON and (tombstone := tombstones_on(store.backend, [new]).get(new.id)):
        raise LockstepError(
            f"this was forgotten on purpose (memory {tombstone.memory.short_id}), and only a person can state it "
            "again. Do not store it."
        )
    paths = cited_paths([new])
    others = {memory.id: memory for memory in (*store.stated(paths), *store.saying(new.fact))}
    while any(store.backend.get(table, [new.id]) for table in (STATED, FORGOTTEN)):
        new = replace(new, id=digest(new.id))
    learned = [memory for memory in store.citing(paths) if memory.id not in others]
    merged = merge(new, list(others.values()), learned)
    check_room(store, merged.result == "stored")
    return merged
