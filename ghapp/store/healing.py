"""What healing reads from a store and writes to it."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from ghapp import clock
from ghapp.memory.identity import cited_paths
from ghapp.memory.lifecycle import Healed, RevisionKind, revision_of
from ghapp.memory.model import Memory
from ghapp.store import stated
from ghapp.store.backend import Row
from ghapp.store.memories import MemoryStore
from ghapp.store.revisions import Transition, transition_rows, trim_revisions
from ghapp.store.tables import (
    ABSENT,
    META,
    REWRITTEN,
    SLEEPING,
    STATED,
    UNHEALED,
    folders_of,
    meta,
    path_tags,
    transact,
)
from ghapp.store.tombstones import follow_renames


class Healing:
    def __init__(self, store: MemoryStore) -> None:
        self._store, self._backend = store, store.backend

    def is_done(self, commit: str) -> bool:
        """Whether healing has reached the commit, and nothing waits for it."""
        waits = self._backend.count(UNHEALED) or stated.has_expired_rows(self._backend)
        return self.last_commit() == commit and not waits and meta(self._backend, REWRITTEN) is None

    def last_commit(self) -> str:
        return (meta(self._backend, "healed") or b"").decode(errors="replace")

    def waiting(self) -> set[str]:
        """The ids of the memories that healing has not looked at yet."""
        return set(self._backend.ranked(UNHEALED))

    def has_memories(self) -> bool:
        return bool(self._backend.count(STATED) or self._backend.count(SLEEPING))

    def follow_renames(self, renamed: Mapping[str, str]) -> None:
        follow_renames(self._backend, renamed)
        self._store.tidy(list(renamed.values()))

    def concerned(self, paths: Collection[str] | None, ids: Collection[str]) -> tuple[list[Memory], list[Memory]]:
        """The awake and the sleeping memories that have the ids, or cite or lost a place in the paths. None is all."""
        if paths is None:
            return self._store.stated(), self._store.sleeping()
        tags = path_tags({*paths, *folders_of(paths)})
        ids = {*ids, *self._backend.tagged(ABSENT, tags)}
        awake = {memory.id: memory for memory in self._store.stated(paths)} if paths else {}
        asleep = SLEEPING.tagged(self._backend, tags) | SLEEPING.get(self._backend, ids)
        return stated.unexpired(awake | STATED.get(self._backend, ids)), stated.unexpired(asleep)

    def write(self, outcomes: Sequence[tuple[Memory, Healed]], last: str, tip: str, *, was_rewritten: bool) -> bool:
        """False if another worker healed or learned meanwhile."""
        backend, ids = self._backend, [old.id for old, _ in outcomes]

        def plan() -> tuple[list[Row], bool]:
            checkpoint = self._store.checkpoint()
            if self.last_commit() != last or not checkpoint or checkpoint.commit != tip:
                return [], False
            asleep = SLEEPING.get(backend, ids)
            current = {memory.id: memory for memory in stated.unexpired(asleep | STATED.get(backend, ids))}
            rows, transitions = [Row(META, "healed", tip.encode())] if last != tip else [], []
            if was_rewritten:
                rows.append(Row(META, REWRITTEN, last.encode()))
            for old, (new, detail, sleeps, absent) in outcomes:
                now = current.get(old.id)
                if not now or replace(now, expires=old.expires) != old:  # stated anew meanwhile, which queued it again
                    continue
                if new:
                    new = replace(new, expires=now.expires)
                    event = RevisionKind.WOKE if old.id in asleep else RevisionKind.CORRECTED
                    rows += [*stated.stated_rows(new), stated.absent_row(new, absent), Row(UNHEALED, old.id, None)]
                else:
                    event = RevisionKind.SLEPT if sleeps else RevisionKind.RETIRED
                    rows += stated.sleeping_rows(now) if sleeps else stated.removal_rows(old.id)
                if detail:
                    transitions.append(Transition(old, new, revision_of(old, clock.now(), event, detail, tip)))
            return [*rows, *transition_rows(backend, transitions)], True

        if not transact(backend, plan):
            return False
        trim_revisions(backend)
        self._store.tidy(cited_paths(memory for memory, _ in outcomes))
        return True
