"""The tables of a repository's store, and what their writers share."""

import os
import random
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from operator import attrgetter
from typing import Generic, Self, TypeVar

from msgspec import DecodeError, Struct, json

from ghapp import clock
from ghapp.memory.families import unfolded
from ghapp.memory.identity import cited_paths
from ghapp.memory.lifecycle import Superseded, Tombstone, Trail, has_drifted
from ghapp.memory.model import Memory
from ghapp.memory.ranking import worth
from ghapp.memory.reach import Reach, patterns_of
from ghapp.memory.redaction import without_secrets
from ghapp.memory.search import labels_of
from ghapp.memory.terms import fixed_folder
from ghapp.review.holdout import Merged
from ghapp.store.backend import Backend, Row, StoreUnavailable

Value = TypeVar("Value")
KEPT_ROWS = 10_000


class Table(str, Generic[Value]):
    """A table's name, which can also read its rows. One that cannot be read is left out, and noted on the backend."""

    _decode: Callable[[bytes], Value]
    _is_whole: Callable[[Value], object]

    def __new__(cls, name: str, shape: type[Value], is_whole: Callable[[Value], object] = lambda _: True) -> Self:
        table = super().__new__(cls, name)
        table._decode, table._is_whole = json.Decoder(shape).decode, is_whole
        return table

    def get(self, backend: Backend, keys: Collection[str]) -> dict[str, Value]:
        return self.read(backend, backend.get(self, keys)) if keys else {}

    def one(self, backend: Backend, key: str) -> Value | None:
        return self.get(backend, [key]).get(key)

    def put(self, backend: Backend, key: str, value: Value, keep: int = KEPT_ROWS) -> None:
        """Outside any transaction. Only the rows that were written last are kept."""
        backend.write([Row(self, key, json.encode(value), rank=clock.now())])
        backend.damaged.discard((self, key))
        if self != META:
            trim(backend, self, keep)

    def tagged(self, backend: Backend, tags: Collection[str]) -> dict[str, Value]:
        return self.read(backend, backend.tagged(self, tags)) if tags else {}

    def near(
        self, backend: Backend, marks: Mapping[str, set[str]], marks_of: Callable[[Value], set[str]]
    ) -> dict[str, list[Value]]:
        """For each set of marks, the rows that are tagged with one of them, by key."""
        rows, keys_by_mark = self.tagged(backend, set().union(*marks.values())), defaultdict(set)
        for key, value in rows.items():
            for mark in marks_of(value):
                keys_by_mark[mark].add(key)
        keys = {name: {key for mark in some for key in keys_by_mark.get(mark, ())} for name, some in marks.items()}
        return {name: [rows[key] for key in sorted(found)] for name, found in keys.items()}

    def ranked(self, backend: Backend, limit: int | None = None, offset: int = 0) -> dict[str, Value]:
        return self.read(backend, backend.ranked(self, offset, limit))

    def read(self, backend: Backend, rows: Mapping[str, bytes]) -> dict[str, Value]:
        found = {}
        for key, raw in rows.items():
            try:
                if self._is_whole(value := self._decode(raw)):
                    found[key] = value
                    continue
            except (DecodeError, UnicodeError, TypeError):
                pass
            backend.damaged.add((str(self), key))
        return found


class Checkpoint(Struct, frozen=True):
    """The stretch of first-parent history that the learned memories reflect."""

    start: str  # the last commit before it; empty if it starts at the root
    commit: str
    changes: int
    learner: int  # the version of the learning rules


_has_citations = attrgetter("citations")

META = "meta"
REWRITTEN = "rewritten"  # a row of META, from a force-push until its traces are purged
CHECKPOINT = Table(META, Checkpoint)
# What the default branch's history teaches. It is replaced by publish, never added to.
LEARNED = Table("learned", Memory, _has_citations)
STATED = Table("stated", Memory, _has_citations)  # what people, agents and open pull requests contributed
SLEEPING = Table("sleeping", Memory, _has_citations)  # stated memories that wait for their lines to come back
ABSENT = Table("absent", Memory, _has_citations)  # for a stated memory that lives on, the places that it has lost
GROUNDS = Table("grounds", Memory, _has_citations)  # what finders made on the spot, for looking up by id
EXPIRING = "expiring"  # the ids of stated memories that expire, the soonest first
UNHEALED = "unhealed"  # the ids of stated memories that healing has not looked at yet
FORGOTTEN = Table("forgotten", Tombstone)
TRAILS = Table("trails", Trail, attrgetter("revisions"))
SUPERSEDED = Table("superseded", list[Superseded], len)
TOLD = Table("told", list[str])  # by conversation, the findings that stood when the agent last stopped
REPLIES = Table("replies", str)  # by the model and the question
READINGS_NAME = "readings"  # its rows need the reader's code, which most commands never load
HOLDOUT = Table("holdout", Merged)  # each merged pull request that took part

DRIFTED_TAG = "drifted"
MIN_PREFIX_LENGTH = 4
_MAX_ATTEMPTS = 300

Result = TypeVar("Result")


def meta(backend: Backend, key: str) -> bytes | None:
    return backend.get(META, [key]).get(key)


def checkpoint_row(checkpoint: Checkpoint) -> Row:
    return Row(META, "checkpoint", json.encode(checkpoint))


def revision_row() -> Row:
    """A write outside `transact` adds this if it changes what is exported."""
    return Row(META, "revision", os.urandom(8).hex().encode())


def folders_of(paths: Iterable[str] | None) -> set[str]:
    return {path[: end + 1] for path in paths or () for end, letter in enumerate(path) if letter == "/"}


def path_tags(paths: Iterable[str]) -> set[str]:
    return {f"path:{path}" for path in paths}


def scope_tags(folders: Iterable[str]) -> set[str]:
    """A scope is tagged by the folder that holds all of it; the root is empty."""
    return {f"scope:{folder}" for folder in folders}


def id_tags(ids: Iterable[str]) -> set[str]:
    """Ids are tagged by their start, so that a prefix finds them."""
    return {f"id:{memory_id[:MIN_PREFIX_LENGTH]}" for memory_id in ids}


def listing_prefix(label: str) -> str:
    return f"by {label}\t"


def listing_tags(memory: Memory) -> set[str]:
    """One for each label and one for none. Under a label they sort by falling worth, and then by id."""
    order = f"{max(0, 99_999 - round(1000 * worth(memory))):05}{memory.id[:MIN_PREFIX_LENGTH]}"
    return {listing_prefix(label) + order for label in ("", *labels_of(memory))}


def family_tag(family: str) -> str:
    return f"family:{family}"


def reach_tags(reach: Reach | None) -> set[str]:
    return {f"reach:{pattern}" for pattern in reach.patterns} if reach else set()


def reach_tags_of(memory: Memory) -> set[str]:
    """A reach that holds the memory has one of these."""
    first = memory.citations[:1]
    return {f"reach:{pattern}" for cited in first for pattern in patterns_of(cited.path, *cited.former_paths)}


def memory_row(table: str, memory: Memory, more_tags: Iterable[str] = ()) -> Row:
    memory = without_secrets(memory)
    tags = {*path_tags(cited_paths([memory])), *id_tags(memory.former_ids), *listing_tags(memory), *more_tags}
    if memory.terms.scope:
        tags |= scope_tags([fixed_folder(memory.terms.scope)])
    if any(map(has_drifted, unfolded([memory]))):
        tags.add(DRIFTED_TAG)
    if memory.family:
        tags.add(family_tag(memory.family))
    return Row(table, memory.id, json.encode(memory), tags, memory.updated)


def transact(backend: Backend, plan: Callable[[], tuple[list[Row], Result]]) -> Result:
    """Write the rows that `plan` works out from the store, planning again if another writer came between."""
    for attempt in range(_MAX_ATTEMPTS):
        generation = meta(backend, "generation")
        rows, result = plan()
        following = Row(META, "generation", b"%d" % (int(generation) + 1 if generation and generation.isdigit() else 1))
        if not rows or backend.write([*rows, following], {(META, "generation"): generation}):
            return result
        time.sleep(random.uniform(0, min(0.1, 0.002 * 2**attempt)))
    raise StoreUnavailable("too many others are writing to these memories at once. Nothing was changed: try again.")


def trim(backend: Backend, table: str, keep: int) -> None:
    """Remove all but the rows of the highest rank."""
    if backend.count(table) > keep:
        surplus = backend.ranked(table, keep)
        rows = [Row(table, key, None) for key in surplus]
        backend.write([*rows, revision_row()], {(table, key): old for key, old in surplus.items()})
