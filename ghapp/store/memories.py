"""One repository's memories, on any backend."""

from collections.abc import Callable, Collection
from contextlib import suppress
from copy import copy

from ghapp import clock
from ghapp.history.values.families import without
from ghapp.memory.families import citing, unfolded
from ghapp.memory.identity import cited_paths, duplicates, ids_of
from ghapp.memory.ids import text_key
from ghapp.memory.lifecycle import (
    Revision,
    RevisionKind,
    State,
    Superseded,
    Tombstone,
    has_drifted,
    has_expired,
    revision_of,
)
from ghapp.memory.model import SHORT_ID_LENGTH, Citation, Feedback, Memory, Origin
from ghapp.memory.redaction import without_secrets
from ghapp.memory.search import Search
from ghapp.review.holdout import Merged, Trial, compare
from ghapp.store import feedback, grounds, revisions, stated
from ghapp.store.backend import Backend, Row
from ghapp.store.forgetting import Restored, erasing_rows, forgetting_rows, restoring_rows
from ghapp.store.ledgers import KEPT_ANSWERS, LEDGERS, Ledger
from ghapp.store.listing import Count, best_rows, counter
from ghapp.store.lookup import Found, UnknownMemory, id_prefix_in, look_up
from ghapp.store.revisions import Transition
from ghapp.store.tables import (
    ABSENT,
    CHECKPOINT,
    DRIFTED_TAG,
    FORGOTTEN,
    HOLDOUT,
    LEARNED,
    META,
    SLEEPING,
    STATED,
    SUPERSEDED,
    TOLD,
    TRAILS,
    Checkpoint,
    checkpoint_row,
    family_tag,
    folders_of,
    memory_row,
    meta,
    path_tags,
    revision_row,
    scope_tags,
    transact,
)
from ghapp.store.tombstones import following, tombstone_row, tombstones_on
from ghapp.store.upgrading import upgrade

__all__ = ["Checkpoint", "MemoryStore"]


class MemoryStore:
    """Readers leave out what is expired, forgotten or redundant, so nothing depends on when such rows are removed."""

    def __init__(self, backend: Backend, history: Backend | None = None) -> None:
        """`history` keeps the learned memories elsewhere, to review with what was known at an earlier commit."""
        self.backend = backend
        self._history = history or backend
        self._grounds = backend
        upgrade(backend)

    def with_history_of(self, other: "MemoryStore") -> "MemoryStore":
        """What was stated and forgotten here, over what the other store has learned."""
        return MemoryStore(self.backend, history=other.backend)

    def with_grounds_of(self, other: "MemoryStore") -> "MemoryStore":
        """For a store that lasts only as long as the process: the other one keeps the grounds of findings."""
        twin = copy(self)
        twin._grounds = other.backend
        return twin

    def revision(self) -> str:
        """Changes whenever an export would, also by a memory's expiry."""
        self.sweep()
        return repr(sorted(self.backend.get(META, ["format", "generation", "checkpoint", "revision"]).items()))

    def checkpoint(self) -> Checkpoint | None:
        return CHECKPOINT.one(self._history, "checkpoint")

    def surveyed(self) -> Checkpoint | None:
        """How far history had been learned when the tree was last surveyed."""
        return CHECKPOINT.one(self.backend, "surveyed")

    def save_surveyed(self, reached: Checkpoint) -> None:
        CHECKPOINT.put(self.backend, "surveyed", reached)

    def has_sought_ownerless(self) -> bool:
        return bool(meta(self.backend, "ownerless"))

    def save_sought_ownerless(self) -> None:
        self.backend.write([Row(META, "ownerless", b"1")])

    def told(self, conversation: str) -> list[str]:
        return TOLD.one(self.backend, conversation) or []

    def save_told(self, conversation: str, marks: list[str]) -> None:
        TOLD.put(self.backend, conversation, marks)

    def damage(self) -> list[str]:
        """A notice for each row that could not be read, among those asked for so far."""
        return [_damage_notice(*row) for row in sorted(self.backend.damaged | self._history.damaged)]

    def learned(self, paths: Collection[str] | None = None) -> list[Memory]:
        """History's memories that cite any of the paths, or all of them."""
        history = self._history
        return list((LEARNED.ranked(history) if paths is None else LEARNED.tagged(history, path_tags(paths))).values())

    def learned_in(self, families: Collection[str]) -> list[Memory]:
        """History's memories that are these families, or cases of their rules that stand alone."""
        return list(LEARNED.tagged(self._history, set(map(family_tag, families))).values()) if families else []

    def stated(self, paths: Collection[str] | None = None) -> list[Memory]:
        """The other unexpired memories that cite any of the paths or their folders, or may apply there; or all."""
        if paths is None:
            return stated.unexpired(STATED.ranked(self.backend))
        folders = folders_of(paths)
        return stated.unexpired(STATED.tagged(self.backend, path_tags({*paths, *folders}) | scope_tags({"", *folders})))

    def stated_with(self, ids: Collection[str]) -> dict[str, Memory]:
        return STATED.get(self.backend, ids)

    def retire(self, ids: Collection[str], why: str) -> None:
        """Ends stated memories without a tombstone, so that they may be stated again."""

        def plan() -> tuple[list[Row], None]:
            olds = self.stated_with(ids).values()
            ended = [Transition(old, None, revision_of(old, clock.now(), RevisionKind.RETIRED, why)) for old in olds]
            removed = (row for old in olds for row in stated.removal_rows(old.id))
            return [*revisions.transition_rows(self.backend, ended), *removed], None

        transact(self.backend, plan)

    def count_sleeping(self) -> int:
        return self.backend.count(SLEEPING)

    def count_forgotten(self) -> int:
        return self.backend.count(FORGOTTEN)

    def sleeping(self, limit: int | None = None, offset: int = 0) -> list[Memory]:
        """Stated memories whose lines the default branch lacks, newest first. They wake when the lines return."""
        return stated.unexpired(SLEEPING.ranked(self.backend, limit, offset))

    def forgotten(self, limit: int | None = None, offset: int = 0) -> list[Tombstone]:
        """Newest first."""
        return list(FORGOTTEN.ranked(self.backend, limit, offset).values())

    def forgotten_in(self, paths: Collection[str]) -> list[Tombstone]:
        return list(FORGOTTEN.tagged(self.backend, path_tags(paths)).values())

    def publish(
        self, expected: Checkpoint | None, checkpoint: Checkpoint, before: list[Memory], after: list[Memory]
    ) -> bool:
        """Replace the learned memories `before` by `after`, unless someone else has published meanwhile."""
        previous, after = {memory.id: memory for memory in before}, list(map(without_secrets, after))
        changed = [memory for memory in after if previous.get(memory.id) != memory]
        links = {memory.id: memory for memory in unfolded(after)}
        replaced = [memory for memory in unfolded(before) if links.get(memory.id) != memory]
        transitions = revisions.learned_transitions(replaced, links.values(), clock.now(), checkpoint.commit)
        rows = [Row(table, key, None) for table, key in self._history.damaged if table == LEARNED]
        rows += [memory_row(LEARNED, memory) for memory in changed]
        rows += [Row(LEARNED, retired, None) for retired in previous.keys() - {memory.id for memory in after}]
        rows += revisions.transition_rows(self._history, transitions)
        stored = meta(self._history, "checkpoint")
        rows += [checkpoint_row(checkpoint), revision_row()]
        if self.checkpoint() != expected or not self._history.write(rows, {(META, "checkpoint"): stored}):
            return False
        self._history.damaged -= {(row.table, row.key) for row in rows}
        if transitions:
            revisions.trim_revisions(self._history)
        if self._history is self.backend:
            self.tidy(cited_paths(changed))
        return True

    def citing(self, paths: Collection[str]) -> list[Memory]:
        """Every live memory that cites any of the paths, now or under an earlier name. Families are unfolded."""
        return self._live(citing(unfolded(self.learned(paths)), paths), self.stated(paths))

    def recent(self, limit: int | None = None, offset: int = 0) -> list[Memory]:
        """Live memories, newest first."""
        self.sweep()
        end = None if limit is None else offset + limit
        learned = list(LEARNED.ranked(self._history, end).values())
        memories = self._live(learned, stated.unexpired(STATED.ranked(self.backend, end)))
        return sorted(memories, key=lambda memory: (memory.updated, memory.id), reverse=True)[offset:end]

    def best(self, limit: int, search: Search | None = None, offset: int = 0) -> tuple[list[Memory], bool]:
        """The live memories of most worth, in no order, and whether more follow. The others are not read."""
        places = {LEARNED: self._history, STATED: self.backend}
        found, has_more = best_rows(places, (search or Search()).labels(), offset, limit)
        unexpired = [memory for memory in found[STATED] if not has_expired(memory, clock.now())]
        return self._live(found[LEARNED], unexpired), has_more

    def count(self) -> int:
        self.sweep()
        return self._history.count(LEARNED) + self.backend.count(STATED)

    def counter(self) -> Callable[[Collection[str]], Count]:
        """Given a search's labels, it says how many memories `best` lists."""
        self.sweep()
        return counter({LEARNED: self._history, STATED: self.backend})

    def drifted(self) -> list[Memory]:
        """Live memories whose places held different values when the default branch was last read."""
        learned = list(filter(has_drifted, unfolded(LEARNED.tagged(self._history, [DRIFTED_TAG]).values())))
        return self._live(learned, stated.unexpired(STATED.tagged(self.backend, [DRIFTED_TAG])))

    def superseded(self, paths: Collection[str]) -> list[Superseded]:
        """Earlier revisions that cite any of the paths, each memory's newest first. None is forgotten or expired."""
        found = [old for earlier in SUPERSEDED.tagged(self.backend, path_tags(paths)).values() for old in earlier]
        now = clock.now()
        return [old for old in found if not has_expired(old.memory, now) and not self.is_forgotten(old.memory)]

    def look_up(self, id_prefix: str) -> Found:
        """The memory that has or had such an id, whatever became of it."""
        return look_up(self.backend, self._history, self._grounds, id_prefix)

    def find(self, id_prefix: str) -> Memory:
        """The live memory that has or had such an id."""
        memory, state, _ = self.look_up(id_prefix)
        if state is not State.LIVE:
            raise UnknownMemory(f"the memory {memory.short_id} is {state}. `why {memory.short_id}` tells more.")
        return memory

    def forget(self, id_prefix: str, by: str) -> Tombstone:
        """Stop using a memory. History and agents cannot teach it again."""
        tip = checkpoint.commit if (checkpoint := self.checkpoint()) else ""

        def plan() -> tuple[list[Row], Tombstone]:
            found = self.look_up(id_prefix)
            paths = cited_paths([found.memory])
            # A family's patterns reach files that it does not cite.
            near = self._live(self.learned(None if found.memory.members else paths), self.stated(paths))
            return forgetting_rows(self.backend, found, by, tip, near)

        tombstone = transact(self.backend, plan)
        self.backend.damaged -= {(table, tombstone.memory.id) for table in (LEARNED, STATED, SLEEPING)}
        self.tidy(cited_paths([tombstone.memory]))
        return tombstone

    def erase(self, id_prefix: str, by: str) -> Tombstone:
        """Forget a memory, and remove its words and its lines from the store."""
        self.forget(id_prefix, by)
        return transact(self.backend, lambda: erasing_rows(self.backend, self.look_up(id_prefix)))

    def restore(self, id_prefix: str, by: str) -> Restored:
        """Undo `forget`. Learn and heal afterwards, which brings the memory up to date."""

        def plan() -> tuple[list[Row], Restored]:
            found = self.look_up(id_prefix)
            return restoring_rows(self.backend, id_prefix_in(id_prefix), found, by, self.checkpoint())

        return transact(self.backend, plan)

    def sweep(self) -> None:
        """Remove what has expired."""
        stated.sweep(self.backend)

    def is_forgotten(self, memory: Memory) -> bool:
        return bool(tombstones_on(self.backend, [memory]))

    def forgotten_among(self, memories: Collection[Memory]) -> set[str]:
        """The ids of those that were forgotten, under this id or by their places."""
        return set(tombstones_on(self.backend, memories))

    def without_forgotten(self, memories: Collection[Memory]) -> list[Memory]:
        forgotten = self.forgotten_among(memories)
        return [memory for memory in memories if memory.id not in forgotten]

    def keep_grounds(self, memories: Collection[Memory]) -> None:
        """Let `look_up` find memories that were made on the spot. They are not listed, counted or used in reviews."""
        grounds.keep(self._grounds, memories)

    def revisions_of(self, memory: Memory) -> tuple[Revision, ...]:
        """What happened to the memory and to those that it succeeded, newest first."""
        return revisions.revisions_of(self.backend, ids_of(memory))

    def absent_places(self, memories: Collection[Memory]) -> dict[str, tuple[Citation, ...]]:
        """By a stated memory's id, the places that the default branch lacks for now."""
        return {key: old.citations for key, old in ABSENT.get(self.backend, [one.id for one in memories]).items()}

    def with_a_past(self, ids: Collection[str]) -> set[str]:
        """The ids of those that were corrected, or have ended."""
        return set(TRAILS.get(self.backend, ids))

    def ledger(self, pull: int) -> Ledger:
        return LEDGERS.one(self.backend, str(pull)) or Ledger()

    def save_ledger(self, pull: int, ledger: Ledger) -> None:
        """The caller holds the pull request's lock. A pull request with nothing to note takes no room."""
        if ledger.entries or ledger.answered or ledger.partial_head:
            del ledger.answered[:-KEPT_ANSWERS]
            LEDGERS.put(self.backend, str(pull), ledger)

    def holdout(self) -> Trial | None:
        """None until a pull request that took part in the holdout is merged."""
        return compare(rows.values()) if (rows := HOLDOUT.ranked(self.backend)) else None

    def save_holdout(self, pull: int, merged: Merged) -> None:
        HOLDOUT.put(self.backend, str(pull), merged)

    def saying(self, fact: str) -> list[Memory]:
        """The stated memories with this fact, give or take its spelling."""
        return stated.unexpired(STATED.tagged(self.backend, [text_key(fact)]))

    def refresh(self, memories: Collection[Memory]) -> None:
        """Record that the memories were of use, which keeps an agent's from expiring."""
        stated.refresh(self.backend, [memory.id for memory in memories if memory.source.origin is Origin.AGENT])

    def refresh_ids(self, ids: Collection[str]) -> None:
        stated.refresh(self.backend, ids)

    def save_feedback(self, pull: int, finding_key: str, memory_id: str, outcome: Feedback, check: str = "") -> None:
        """Set what became of one finding of one pull request. Setting it again replaces it."""
        given = feedback.PullFeedback(pull, clock.now(), {finding_key: outcome})
        about = feedback.MemoryFeedback(memory_id, (), (given,))
        with suppress(UnknownMemory):  # a marker in the code has no stored memory
            memory = self.look_up(memory_id).memory
            about = feedback.placed(about, self.look_up(memory.family).memory if memory.is_one_name else memory)
        feedback.save(self.backend, about, check)

    def feedback_on_checks(self, checks: Collection[str]) -> dict[str, Feedback]:
        """The same as `feedback`, for all the findings of each check."""
        return feedback.feedback_on_checks(self.backend, checks)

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

        def plan() -> tuple[list[Row], set[str]]:
            learned, others = unfolded(self.learned(paths)), self.stated(paths)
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
            return [*rows, *revisions.transition_rows(backend, joins)], unwanted

        unwanted = transact(backend, plan)
        while unwanted and not self._take_out_of_families(unwanted, paths):
            pass

    def _take_out_of_families(self, ids: set[str], paths: Collection[str]) -> bool:
        """False if history was published meanwhile, which may have changed the other members."""
        stored = meta(self.backend, "checkpoint")
        rows: dict[str, Row] = {}
        for family in LEARNED.tagged(self.backend, path_tags(paths)).values():
            if any(member.id in ids for member in family.members):
                rows[family.id] = Row(LEARNED, family.id, None)
                rows |= {memory.id: memory_row(LEARNED, memory) for memory in without([family], ids)}
        return not rows or self.backend.write([*rows.values(), revision_row()], {(META, "checkpoint"): stored})

    def _live(self, learned: list[Memory], others: list[Memory]) -> list[Memory]:
        links = unfolded(learned)
        buried = tombstones_on(self.backend, [*links, *others])
        pairs = duplicates(*([memory for memory in some if memory.id not in buried] for some in (links, others)))
        return without([*learned, *others], {*buried, *(redundant.id for redundant, _ in pairs)})


def _absorption(redundant: Memory, kept: Memory) -> Transition:
    if kept.source.origin is not Origin.HISTORY or not kept.record.held:
        event = RevisionKind.JOINED
        detail = f"{kept.short_id} stands for {redundant.short_id}, which links the same places."
    else:
        event, detail = RevisionKind.CONFIRMED, f"The default branch's history bears out {redundant.short_id}."
    return Transition(redundant, kept, revision_of(redundant, clock.now(), event, detail))


def _damage_notice(table: str, key: str) -> str:
    notice = f"The stored row {table}/{key} is damaged, and was left out."
    if table in (STATED, SLEEPING):
        return f"{notice} Import an export that has it, or remove it with `lockstep forget {key[:SHORT_ID_LENGTH]}`."
    return f"{notice} It is learned again when its files next change." if table == LEARNED else notice
