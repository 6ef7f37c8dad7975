"""The tables of a repository's store, and what their writers share."""

import random
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from msgspec import Struct, json

from ghapp.memory.model import Kind, Memory
from ghapp.memory.ranking import worth
from ghapp.memory.search import labels_of
from ghapp.memory.terms import fixed_folder
from ghapp.store.backend import Backend, Row, StoreUnavailable

META = "meta"
LEARNED = "learned"  # what the default branch's history teaches; replaced by publish, never added to
STATED = "stated"  # what people, agents and open pull requests contributed
EXPIRING = "expiring"  # the ids of stated memories that expire, the soonest first
UNHEALED = "unhealed"  # the ids of stated memories that healing has not looked at yet
GROUNDS = "grounds"  # what finders made on the spot, for looking up by id
FORGOTTEN = "forgotten"
TRAILS = "trails"
SUPERSEDED = "superseded"
OPINIONS = "opinions"  # feedback by memory
BALLOTS = "ballots"  # feedback by pull request

DRIFTED_TAG = "drifted"
MIN_PREFIX_LENGTH = 4
_MAX_ATTEMPTS = 300

Result = TypeVar("Result")


class Checkpoint(Struct, frozen=True):
    """The stretch of first-parent history that the learned memories reflect."""

    start: str  # the last commit before it; empty if it starts at the root
    commit: str
    changes: int
    learner: int  # the version of the learning rules


decode_memory = json.Decoder(Memory).decode


def decode_memories(rows: dict[str, bytes]) -> list[Memory]:
    return [decode_memory(value) for value in rows.values()]


def path_tags(paths: Iterable[str]) -> set[str]:
    return {f"path:{path}" for path in paths}


def scope_tags(folders: Iterable[str]) -> set[str]:
    """A scope is tagged by the folder that holds all of it; the root is empty."""
    return {f"scope:{folder}" for folder in folders}


def id_tags(ids: Iterable[str]) -> set[str]:
    """Ids are tagged by their start, so that a prefix finds them."""
    return {f"id:{memory_id[:MIN_PREFIX_LENGTH]}" for memory_id in ids}


def cited_paths(memories: Iterable[Memory]) -> set[str]:
    return {path for memory in memories for cited in memory.citations for path in (cited.path, *cited.former_paths)}


def listing_prefix(label: str) -> str:
    return f"by {label}\t"


def listing_tags(memory: Memory) -> set[str]:
    """One for each label and one for none. Under a label they sort by falling worth, and then by id."""
    order = f"{max(0, 99_999 - round(1000 * worth(memory))):05}{memory.id[:MIN_PREFIX_LENGTH]}"
    return {listing_prefix(label) + order for label in ("", *labels_of(memory))}


def memory_row(table: str, memory: Memory, more_tags: Iterable[str] = ()) -> Row:
    tags = {*path_tags(cited_paths([memory])), *id_tags(memory.former_ids), *listing_tags(memory), *more_tags}
    if memory.terms.scope:
        tags |= scope_tags([fixed_folder(memory.terms.scope)])
    if memory.kind in (Kind.VALUE, Kind.DECLARED) and len({cited.value for cited in memory.citations} - {""}) > 1:
        tags.add(DRIFTED_TAG)
    return Row(table, memory.id, json.encode(memory), tags, memory.updated)


def transact(backend: Backend, plan: Callable[[], tuple[list[Row], Result]]) -> Result:
    """Write the rows that `plan` works out from the store, planning again if another writer came between."""
    for attempt in range(_MAX_ATTEMPTS):
        generation = backend.get(META, ["generation"]).get("generation")
        rows, result = plan()
        following = Row(META, "generation", b"%d" % (int(generation or 0) + 1))
        if not rows or backend.write([*rows, following], {(META, "generation"): generation}):
            return result
        time.sleep(random.uniform(0, min(0.1, 0.002 * 2**attempt)))
    raise StoreUnavailable("too many others are writing to these memories at once. Nothing was changed: try again.")


def trim(backend: Backend, table: str, keep: int) -> None:
    """Remove all but the rows of the highest rank."""
    if backend.count(table) > keep:
        surplus = backend.ranked(table, keep)
        backend.write([Row(table, key, None) for key in surplus], {(table, key): old for key, old in surplus.items()})
