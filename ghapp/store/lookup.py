"""Finds a memory, live or not, from the start of an id that it has or once had."""

import re
from typing import NamedTuple

from ghapp import clock
from ghapp.errors import LockstepError
from ghapp.memory.identity import ids_of
from ghapp.memory.lifecycle import Event, State, Tombstone, has_expired
from ghapp.memory.model import ID_LENGTH, Memory
from ghapp.store.backend import Backend
from ghapp.store.revisions import decode_trail
from ghapp.store.tables import FORGOTTEN, GROUNDS, LEARNED, MIN_PREFIX_LENGTH, STATED, TRAILS, decode_memories, id_tags
from ghapp.store.tombstones import decode_tombstone, tombstones_on

_MAX_SUCCESSORS = 10
_LISTED_MATCHES = 5


class UnknownMemory(LockstepError):
    """An id names no memory, or several."""


class Found(NamedTuple):
    memory: Memory
    state: State
    tombstone: Tombstone | None = None


def look_up(backend: Backend, history: Backend, written: str) -> Found:
    prefix = written.strip().strip("`").lower()
    if not re.fullmatch(rf"[0-9a-f]{{{MIN_PREFIX_LENGTH},{ID_LENGTH}}}", prefix):
        raise UnknownMemory(
            f"{written[:40]!r} is not a memory id. Give at least its first {MIN_PREFIX_LENGTH} characters "
            "(0-9 and a-f), as a finding or `lockstep memories` shows them."
        )
    matches = list(_matches(backend, history, prefix, _MAX_SUCCESSORS).values())
    if not matches:
        raise UnknownMemory(
            f"no memory of this repository has an id that starts with {prefix}. `lockstep memories` lists them."
        )
    if len(matches) > 1:
        listed = ", ".join(f"{found.memory.id[:12]} ({found.memory.subject})" for found in matches[:_LISTED_MATCHES])
        raise UnknownMemory(f"{prefix} fits {len(matches)} memories, such as {listed}. Give more of the id.")
    memory = matches[0].memory
    tombstone = tombstones_on(backend, [memory]).get(memory.id)
    return Found(memory, State.FORGOTTEN, tombstone) if tombstone else matches[0]


def _matches(backend: Backend, history: Backend, prefix: str, hops: int) -> dict[str, Found]:
    def rows(place: Backend, table: str) -> dict[str, bytes]:
        keys = [prefix] if len(prefix) == ID_LENGTH else place.prefixed(table, prefix)
        return place.get(table, keys) | place.tagged(table, id_tags([prefix]))

    found: dict[str, Found] = {}
    known: set[str] = set()

    def add(memory: Memory, state: State) -> None:
        if matching := {key for key in ids_of(memory) if key.startswith(prefix)} - known:
            known.update(matching)
            found.setdefault(memory.id, Found(memory, state))

    for memory in decode_memories(rows(history, LEARNED) | rows(backend, STATED)):
        add(memory, State.EXPIRED if has_expired(memory, clock.now()) else State.LIVE)
    for value in rows(backend, FORGOTTEN).values():
        add(decode_tombstone(value).memory, State.FORGOTTEN)
    for memory in decode_memories(rows(backend, GROUNDS)):
        add(memory, State.LIVE)
    for trail in map(decode_trail, rows(backend, TRAILS).values()):
        if trail.last and any(key.startswith(prefix) and key not in known for key in ids_of(trail.last)):
            heirs = _matches(backend, history, trail.successor, hops - 1) if trail.successor and hops else {}
            found |= heirs
            if not heirs:
                add(trail.last, State.EXPIRED if trail.revisions[0].event is Event.EXPIRED else State.RETIRED)
    return found
