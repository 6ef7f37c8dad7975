"""One repository's memories, on any backend."""

from collections.abc import Collection

from msgspec import json

from ghapp import clock
from ghapp.memory.identity import duplicates, ids_of, text_key
from ghapp.memory.lifecycle import Event, Revision, State, Superseded, Tombstone, has_expired, revision_of
from ghapp.memory.model import Feedback, Memory, Origin
from ghapp.memory.search import Search
from ghapp.store import feedback, grounds, ledgers, revisions, stated
from ghapp.store.backend import Backend, Row
from ghapp.store.ledgers import Ledger
from ghapp.store.listing import best_rows
from ghapp.store.lookup import Found, UnknownMemory, look_up
from ghapp.store.revisions import Transition
from ghapp.store.tables import (
    DRIFTED_TAG,
    FORGOTTEN,
    LEARNED,
    META,
    STATED,
    SUPERSEDED,
    Checkpoint,
    cited_paths,
    decode_memories,
    memory_row,
    path_tags,
    scope_tags,
    transact,
)
from ghapp.store.tombstones import following, tombstone_for, tombstone_row, tombstones_on
from ghapp.store.upgrading import upgrade

__all__ = ["Checkpoint", "MemoryStore"]


class MemoryStore:
    """Readers leave out what is expired, forgotten or redundant, so nothing depends on when such rows are removed."""

    def __init__(self, backend: Backend, history: Backend | None = None) -> None:
        """`history` keeps the learned memories elsewhere, to review with what was known at an earlier commit."""
        self.backend = backend
        self._history = history or backend
        upgrade(backend)

    def with_history_of(self, other: "MemoryStore") -> "MemoryStore":
        """What was stated and forgotten here, over what the other store has learned."""
        return MemoryStore(self.backend, history=other.backend)

    def revision(self) -> str:
        """Changes whenever an export would: learning moves the checkpoint, and every other write the generation."""
        return repr(sorted(self.backend.get(META, ["format", "generation", "checkpoint"]).items()))

    def checkpoint(self) -> Checkpoint | None:
        stored = self._history.get(META, ["checkpoint"]).get("checkpoint")
        return json.decode(stored, type=Checkpoint) if stored else None

    def learned(self, paths: Collection[str] | None = None) -> list[Memory]:
        """History's memories that cite any of the paths, or all of them."""
        history = self._history
        return decode_memories(history.ranked(LEARNED) if paths is None else history.tagged(LEARNED, path_tags(paths)))

    def stated(self, paths: Collection[str] | None = None) -> list[Memory]:
        """The other unexpired memories that cite any of the paths or their folders, or may apply there; or all."""
        if paths is None:
            return stated.unexpired(self.backend.ranked(STATED))
        folders = {path[: end + 1] for path in paths for end, letter in enumerate(path) if letter == "/"}
        return stated.unexpired(self.backend.tagged(STATED, path_tags({*paths, *folders}) | scope_tags({"", *folders})))

    def publish(
        self, expected: Checkpoint | None, checkpoint: Checkpoint, before: list[Memory], after: list[Memory]
    ) -> bool:
        """Replace the learned memories `before` by `after`, unless someone else has published meanwhile."""
        previous = {memory.id: memory for memory in before}
        changed = [memory for memory in after if previous.get(memory.id) != memory]
        unchanged = {memory.id for memory in after} - {memory.id for memory in changed}
        replaced = [memory for memory in before if memory.id not in unchanged]
        transitions = revisions.learned_transitions(replaced, after, clock.now(), checkpoint.commit)
        rows = [memory_row(LEARNED, memory) for memory in changed]
        rows += [Row(LEARNED, retired, None) for retired in previous.keys() - {memory.id for memory in after}]
        rows += revisions.transition_rows(self._history, transitions)
        rows.append(Row(META, "checkpoint", json.encode(checkpoint)))
        if not self._history.write(rows, {(META, "checkpoint"): json.encode(expected) if expected else None}):
            return False
        if transitions:
            revisions.trim_revisions(self._history)
        if self._history is self.backend:
            self.tidy(cited_paths(changed))
        return True

    def citing(self, paths: Collection[str]) -> list[Memory]:
        """Every live memory that cites any of the paths, now or under an earlier name."""
        return self._live(self.learned(paths), self.stated(paths))

    def recent(self, limit: int | None = None, offset: int = 0) -> list[Memory]:
        """Live memories, newest first."""
        stated.sweep(self.backend)
        end = None if limit is None else offset + limit
        learned = decode_memories(self._history.ranked(LEARNED, 0, end))
        memories = self._live(learned, stated.unexpired(self.backend.ranked(STATED, 0, end)))
        return sorted(memories, key=lambda memory: (memory.updated, memory.id), reverse=True)[offset:end]

    def best(self, limit: int, search: Search | None = None, offset: int = 0) -> tuple[list[Memory], bool]:
        """The live memories of most worth, in no order, and whether more follow. The others are not read."""
        places = {LEARNED: self._history, STATED: self.backend}
        found, has_more = best_rows(places, (search or Search()).labels(), offset, limit)
        unexpired = [memory for memory in found[STATED] if not has_expired(memory, clock.now())]
        return self._live(found[LEARNED], unexpired), has_more

    def count(self) -> int:
        stated.sweep(self.backend)
        return self._history.count(LEARNED) + self.backend.count(STATED)

    def drifted(self) -> list[Memory]:
        """Live memories whose places held different values when the default branch was last read."""
        learned = decode_memories(self._history.tagged(LEARNED, [DRIFTED_TAG]))
        return self._live(learned, stated.unexpired(self.backend.tagged(STATED, [DRIFTED_TAG])))

    def superseded(self, paths: Collection[str]) -> list[Superseded]:
        """Earlier revisions that cite any of the paths, each memory's newest first. None is forgotten or expired."""
        rows = self.backend.tagged(SUPERSEDED, path_tags(paths))
        found = [revision for value in rows.values() for revision in revisions.decode_superseded(value)]
        now = clock.now()
        return [old for old in found if not has_expired(old.memory, now) and not self.is_forgotten(old.memory)]

    def look_up(self, id_prefix: str) -> Found:
        """The memory that has or had such an id, whatever became of it."""
        return look_up(self.backend, self._history, id_prefix)

    def find(self, id_prefix: str) -> Memory:
        """The live memory that has or had such an id."""
        memory, state, _ = self.look_up(id_prefix)
        if state is not State.LIVE:
            raise UnknownMemory(f"the memory {memory.short_id} is {state}. `why {memory.short_id}` tells more.")
        return memory

    def forget(self, id_prefix: str, by: str) -> Tombstone:
        """Remove a memory for good: only a person can state it again."""

        def plan() -> tuple[list[Row], Tombstone]:
            memory, _, earlier = self.look_up(id_prefix)
            tombstone = earlier or tombstone_for(memory, by, clock.now())
            return [] if earlier else [tombstone_row(tombstone), *stated.removal_rows(memory.id)], tombstone

        tombstone = transact(self.backend, plan)
        self.tidy(cited_paths([tombstone.memory]))
        return tombstone

    def is_forgotten(self, memory: Memory) -> bool:
        return bool(tombstones_on(self.backend, [memory]))

    def forgotten_among(self, memories: Collection[Memory]) -> set[str]:
        """The ids of those that were forgotten, under this id or by their places."""
        return set(tombstones_on(self.backend, memories))

    def keep_grounds(self, memories: Collection[Memory]) -> None:
        """Let `look_up` find memories that were made on the spot. They are not listed, counted or used in reviews."""
        grounds.keep(self.backend, memories)

    def revisions_of(self, memory: Memory) -> tuple[Revision, ...]:
        """What happened to the memory and to those that it succeeded, newest first."""
        return revisions.revisions_of(self.backend, ids_of(memory))

    def with_a_past(self, ids: Collection[str]) -> set[str]:
        """The ids of those that were corrected, or have ended."""
        return set(revisions.successors(self.backend, ids))

    def ledger(self, pull: int) -> Ledger:
        return ledgers.load_ledger(self.backend, pull)

    def save_ledger(self, pull: int, ledger: Ledger) -> None:
        ledgers.save_ledger(self.backend, pull, ledger)

    def saying(self, fact: str) -> list[Memory]:
        """The stated memories with this fact, give or take its spelling."""
        return stated.unexpired(self.backend.tagged(STATED, [text_key(fact)]))

    def refresh(self, memories: Collection[Memory]) -> None:
        """Record that the memories were of use, which keeps an agent's from expiring."""
        stated.refresh(self.backend, [memory.id for memory in memories if memory.source.origin is Origin.AGENT])

    def refresh_ids(self, ids: Collection[str]) -> None:
        stated.refresh(self.backend, ids)

    def record_feedback(self, pull: int, finding_key: str, memory_id: str, outcome: Feedback) -> None:
        """Set what became of one finding of one pull request. Setting it again replaces it."""
        try:
            memory = self.look_up(memory_id).memory
            memory_id, places = memory.id, feedback.linked_places(memory)
        except UnknownMemory:  # a marker in the code has no stored memory
            places = ()
        feedback.record(self.backend, memory_id, places, feedback.Ballot(pull, clock.now(), {finding_key: outcome}))

    def feedback(self, memories: Collection[Memory]) -> dict[str, Feedback]:
        """For each memory's id, how many of the latest pull requests acted on it, dismissed it, and so on."""
        return feedback.feedback_on(self.backend, memories)

    def totals(self) -> Feedback:
        """What became of all the repository's findings."""
        return feedback.totals(self.backend)

    def tidy(self, paths: Collection[str]) -> None:
        """Remove the forgotten and the redundant among the memories that cite the paths."""
        backend = self.backend
        if not paths or not (backend.count(FORGOTTEN) or backend.count(STATED)):
            return

        def plan() -> tuple[list[Row], None]:
            learned, others = self.learned(paths), self.stated(paths)
            buried = tombstones_on(backend, [*learned, *others])
            rows = [
                tombstone_row(moved)
                for memory in learned
                if (stone := buried.get(memory.id)) and (moved := following(stone, memory)) != stone
            ]
            pairs = duplicates(*([one for one in some if one.id not in buried] for some in (learned, others)))
            known = revisions.successors(backend, [redundant.id for redundant, _ in pairs])
            joins = [_absorption(redundant, kept) for redundant, kept in pairs if known.get(redundant.id) != kept.id]
            unwanted = {*buried, *(redundant.id for redundant, _ in pairs)}
            rows += [Row(LEARNED, memory.id, None) for memory in learned if memory.id in unwanted]
            rows += [row for memory in others if memory.id in unwanted for row in stated.removal_rows(memory.id)]
            return [*rows, *revisions.transition_rows(backend, joins)], None

        transact(backend, plan)

    def _live(self, learned: list[Memory], others: list[Memory]) -> list[Memory]:
        buried = tombstones_on(self.backend, [*learned, *others])
        learned, others = ([memory for memory in some if memory.id not in buried] for some in (learned, others))
        redundant = {memory.id for memory, _ in duplicates(learned, others)}
        return [memory for memory in (*learned, *others) if memory.id not in redundant]


def _absorption(redundant: Memory, kept: Memory) -> Transition:
    if kept.source.origin is not Origin.HISTORY or not kept.record.held:
        event, detail = Event.JOINED, f"{kept.short_id} stands for {redundant.short_id}, which links the same places."
    else:
        event, detail = Event.CONFIRMED, f"The default branch's history bears out {redundant.short_id}."
    return Transition(redundant, kept, revision_of(redundant, clock.now(), event, detail))
