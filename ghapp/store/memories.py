"""One repository's memories, on any backend."""

from collections.abc import Collection, Iterable

from msgspec import Struct, json

from ghapp.errors import LockstepError
from ghapp.memory.model import Memory
from ghapp.store.backend import Backend, Row

FORMAT_VERSION = 1

META = "meta"
LEARNED = "learned"  # what the default branch's history teaches; replaced by publish, never added to
STATED = "stated"  # what people, agents and open pull requests contributed


class Checkpoint(Struct, frozen=True):
    """The stretch of first-parent history that the learned memories reflect."""

    start: str  # the last commit before it; empty if it starts at the root
    commit: str
    changes: int
    learner: int  # the version of the learning rules


_decode_memory = json.Decoder(Memory).decode


def path_tags(paths: Iterable[str]) -> set[str]:
    return {f"path:{path}" for path in paths}


def memory_row(table: str, memory: Memory) -> Row:
    paths = (path for citation in memory.citations for path in (citation.path, *citation.former_paths))
    tags = path_tags(paths) | {f"id:{former}" for former in memory.former_ids}
    return Row(table, memory.id, json.encode(memory), tags, memory.updated)


def decode_memories(rows: dict[str, bytes]) -> list[Memory]:
    return [_decode_memory(value) for value in rows.values()]


class MemoryStore:
    def __init__(self, backend: Backend, history: Backend | None = None) -> None:
        """`history` keeps the learned memories elsewhere, to review with what was known at an earlier commit."""
        self.backend = backend
        self._history = history or backend
        stored = backend.get(META, ["format"]).get("format")
        if stored and int(stored) > FORMAT_VERSION:
            raise LockstepError(
                f"these memories are stored in format {int(stored)}, and this Lockstep reads up to "
                f"{FORMAT_VERSION}. Upgrade Lockstep."
            )
        if not stored:
            backend.write([Row(META, "format", b"%d" % FORMAT_VERSION)], {(META, "format"): None})

    def checkpoint(self) -> Checkpoint | None:
        stored = self._history.get(META, ["checkpoint"]).get("checkpoint")
        return json.decode(stored, type=Checkpoint) if stored else None

    def learned(self, paths: Collection[str] | None = None) -> list[Memory]:
        """History's memories that cite any of the paths, or all of them."""
        history = self._history
        return decode_memories(history.ranked(LEARNED) if paths is None else history.tagged(LEARNED, path_tags(paths)))

    def publish(
        self, expected: Checkpoint | None, checkpoint: Checkpoint, before: list[Memory], after: list[Memory]
    ) -> bool:
        """Replace the learned memories `before` by `after`, unless someone else has published meanwhile."""
        previous = {memory.id: memory for memory in before}
        rows = [memory_row(LEARNED, memory) for memory in after if previous.pop(memory.id, None) != memory]
        rows += [Row(LEARNED, retired, None) for retired in previous]
        rows.append(Row(META, "checkpoint", json.encode(checkpoint)))
        return self._history.write(rows, {(META, "checkpoint"): json.encode(expected) if expected else None})

    def citing(self, paths: Collection[str]) -> list[Memory]:
        """Every live memory that cites any of the paths, now or under an earlier name."""
        return self.learned(paths) + decode_memories(self.backend.tagged(STATED, path_tags(paths)))

    def recent(self, limit: int | None = None, offset: int = 0) -> list[Memory]:
        """Live memories, newest first."""
        end = None if limit is None else offset + limit
        memories = decode_memories(self._history.ranked(LEARNED, 0, end) | self.backend.ranked(STATED, 0, end))
        return sorted(memories, key=lambda memory: (memory.updated, memory.id), reverse=True)[offset:end]

    def count(self) -> int:
        return self._history.count(LEARNED) + self.backend.count(STATED)
