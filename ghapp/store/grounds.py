"""Memories that a finder made on the spot. They are kept only so that the id in a finding can be looked up."""

from collections.abc import Collection

from ghapp import clock
from ghapp.memory.identity import places_of
from ghapp.memory.lifecycle import without_bulk
from ghapp.memory.model import Memory
from ghapp.memory.redaction import without_secrets
from ghapp.store.backend import Backend
from ghapp.store.tables import GROUNDS, memory_row, trim

KEPT_GROUNDS = 5_000


def keep(backend: Backend, memories: Collection[Memory]) -> None:
    if not memories:
        return
    known = {old.id: _gist(old) for old in GROUNDS.get(backend, [new.id for new in memories]).values()}
    if news := {new.id: new for new in map(without_secrets, memories) if known.get(new.id) != _gist(new)}:
        rows = (memory_row(GROUNDS, without_bulk(new)) for new in news.values())
        backend.write([row._replace(rank=clock.now()) for row in rows])
        trim(backend, GROUNDS, KEPT_GROUNDS)


def _gist(memory: Memory) -> object:
    """Line numbers and times differ from review to review, and are not worth a write."""
    return memory.fact, places_of(memory)
