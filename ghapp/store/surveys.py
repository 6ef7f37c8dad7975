"""How far history had been learned when the tree was last surveyed."""

from msgspec import DecodeError, json

from ghapp.store.backend import Row
from ghapp.store.memories import Checkpoint, MemoryStore
from ghapp.store.tables import META


def last_survey(store: MemoryStore) -> Checkpoint | None:
    try:
        return json.decode(store.backend.get(META, ["surveyed"]).get("surveyed", b""), type=Checkpoint)
    except DecodeError:
        return None


def note_survey(store: MemoryStore, checkpoint: Checkpoint) -> None:
    store.backend.write([Row(META, "surveyed", json.encode(checkpoint))])
