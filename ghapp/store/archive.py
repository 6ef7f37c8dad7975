"""A whole store as a list of entries, and back."""

import re
from collections.abc import Sequence

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from ghapp.errors import LockstepError
from ghapp.memory.identity import cited_paths
from ghapp.memory.lifecycle import Superseded, Tombstone, Trail
from ghapp.memory.model import ID_LENGTH, Feedback, Kind, Memory
from ghapp.memory.redaction import without_code
from ghapp.stated.citations import parse_citation
from ghapp.store import feedback
from ghapp.store.backend import Row
from ghapp.store.feedback import BY_MEMORY, BY_PULL, MemoryFeedback, PullFeedback
from ghapp.store.forgetting import is_learned
from ghapp.store.memories import MemoryStore
from ghapp.store.revisions import superseded_row, trail_row
from ghapp.store.stated import absent_row, sleeping_rows, sweep
from ghapp.store.statements import restored_rows
from ghapp.store.tables import (
    ABSENT,
    FORGOTTEN,
    LEARNED,
    SLEEPING,
    STATED,
    SUPERSEDED,
    TRAILS,
    Checkpoint,
    checkpoint_row,
    memory_row,
    transact,
)
from ghapp.store.tombstones import tombstone_row, tombstones_on, with_reach
from ghapp.store.upgrading import repair, without_secret_values

_LINKING_KINDS = (Kind.VALUE, Kind.COPY, Kind.COMPANION, Kind.DECLARED)


class Archived(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Exactly one field is set."""

    memory: Memory | None = None
    sleeping: Memory | None = None
    absent: Memory | None = None  # the places that a stated memory with this id has lost
    tombstone: Tombstone | None = None
    memory_feedback: MemoryFeedback | None = field(default=None, name="opinions")
    pull_feedback: PullFeedback | None = field(default=None, name="ballot")
    totals: Feedback | None = None
    trail: Trail | None = None
    superseded: list[Superseded] | None = None
    checkpoint: Checkpoint | None = None
    is_from_format_1: bool = False  # the reader adds this entry to those of an older export

    @property
    def memories(self) -> list[Memory]:
        """Every memory in it, live or not."""
        ended = self.tombstone.memory if self.tombstone else self.trail.last if self.trail else None
        return [
            *filter(None, (self.memory, self.sleeping, self.absent, ended)),
            *(old.memory for old in self.superseded or ()),
        ]


def dump(store: MemoryStore) -> list[Archived]:
    backend = store.backend
    checkpoint, totals = store.checkpoint(), store.totals()  # an older checkpoint only makes the learner redo a little
    return [
        *(Archived(memory=memory) for memory in store.recent()),
        *(Archived(sleeping=memory) for memory in store.sleeping()),
        *(Archived(absent=places) for places in ABSENT.ranked(backend).values()),
        *(Archived(tombstone=tombstone) for tombstone in store.forgotten()),
        *(Archived(memory_feedback=about) for about in BY_MEMORY.ranked(backend).values()),
        *(Archived(pull_feedback=given) for given in BY_PULL.ranked(backend).values()),
        *([Archived(totals=totals)] if totals != Feedback() else []),
        *(Archived(trail=trail) for trail in TRAILS.ranked(backend).values()),
        *(Archived(superseded=earlier) for earlier in SUPERSEDED.ranked(backend).values()),
        *([Archived(checkpoint=checkpoint)] if checkpoint else []),
    ]


def for_a_reader(entries: Sequence[Archived]) -> list[Archived]:
    """The lines that a memory waits for may have been purged from the repository on purpose."""
    return [_without_waiting_lines(entry) for entry in entries if not entry.absent]


def _without_waiting_lines(entry: Archived) -> Archived:
    if entry.sleeping:
        return Archived(sleeping=without_code(entry.sleeping))
    if (stone := entry.tombstone) and stone.was_asleep:
        return Archived(tombstone=replace(stone, memory=without_code(stone.memory)))
    return entry


def check_entry(entry: Archived) -> None:
    """Refuse what would make a store unreadable."""
    if sum(value is not None and value is not False for value in astuple(entry)) != 1:
        raise LockstepError(f"an entry must have exactly one of: {', '.join(Archived.__struct_encode_fields__)}.")
    for memory in entry.memories:
        _check_memory(memory)
    if entry.superseded == [] or (entry.trail and not entry.trail.revisions):
        raise LockstepError("a list of revisions is empty. Remove the entry.")
    if entry.memory_feedback and not entry.memory_feedback.pulls:
        raise LockstepError("a memory's feedback is empty. Remove the entry.")
    pulls = [*filter(None, [entry.pull_feedback]), *(entry.memory_feedback.pulls if entry.memory_feedback else ())]
    outcomes = [entry.totals or Feedback(), *(outcome for given in pulls for outcome in given.findings.values())]
    if any(count < 0 for outcome in outcomes for count in astuple(outcome)):
        raise LockstepError("feedback has a negative count. Export it again.")
    commits = [old.commit for old in entry.superseded or ()]
    _check_commits([*commits, entry.checkpoint.start, entry.checkpoint.commit] if entry.checkpoint else commits)


def restore(store: MemoryStore, entries: Sequence[Archived]) -> None:
    """Merge the entries into the store, all or none.

    A store that has learned for itself keeps its own lessons, and takes only an earlier starting point.
    """
    for entry in entries:
        check_entry(entry)
    backend = store.backend
    sweep(backend)
    memories = [entry.memory for entry in entries if entry.memory]
    tombstones = [with_reach(entry.tombstone, memories) for entry in entries if entry.tombstone]
    checkpoint = next((entry.checkpoint for entry in entries if entry.checkpoint), None)

    def plan() -> tuple[list[Row], None]:
        rows = restored_rows(store, [memory for memory in memories if not is_learned(memory)])
        if not (ours := store.checkpoint()):
            rows += [memory_row(LEARNED, memory) for memory in memories if is_learned(memory)]
        if checkpoint and (not ours or _reaches_further_back(checkpoint, ours)):
            # Learner 0 has the next run state every memory afresh, from this starting point.
            due = replace(ours or checkpoint, start=checkpoint.start, learner=0)
            rows.append(checkpoint_row(due))
        known = FORGOTTEN.get(backend, [tombstone.memory.id for tombstone in tombstones])
        rows += [tombstone_row(tombstone) for tombstone in tombstones if tombstone.memory.id not in known]
        return [
            *_revision_rows(store, entries),
            *_sleeping_rows(store, entries),
            *rows,
            *_feedback_rows(store, entries),
        ], None

    transact(backend, plan)
    if any(entry.is_from_format_1 for entry in entries):
        repair(backend)
    store.tidy(cited_paths([*memories, *(tombstone.memory for tombstone in tombstones)]))


def _reaches_further_back(theirs: Checkpoint, ours: Checkpoint) -> bool:
    return ours.start not in ("", theirs.start) and (not theirs.start or theirs.changes > ours.changes)


def _sleeping_rows(store: MemoryStore, entries: Sequence[Archived]) -> list[Row]:
    asleep = {entry.sleeping.id: entry.sleeping for entry in entries if entry.sleeping}
    backend = store.backend
    known = {*STATED.get(backend, asleep), *SLEEPING.get(backend, asleep), *tombstones_on(backend, asleep.values())}
    rows = [absent_row(entry.absent, entry.absent.citations) for entry in entries if entry.absent]
    return rows + [
        row for key, memory in asleep.items() if key not in known for row in sleeping_rows(memory, unhealed=True)
    ]


def _revision_rows(store: MemoryStore, entries: Sequence[Archived]) -> list[Row]:
    trails = [entry.trail for entry in entries if entry.trail]
    stored = TRAILS.get(store.backend, [trail.id for trail in trails])
    rows = []
    for trail in without_secret_values(trails, [memory for entry in entries for memory in entry.memories]):
        ours = stored.get(trail.id, trail)
        newer = max(ours, trail, key=lambda one: one.revisions[0].time)
        revisions = sorted(dict.fromkeys((*ours.revisions, *trail.revisions)), key=lambda revision: -revision.time)
        rows.append(trail_row(replace(newer, revisions=tuple(revisions))))
    lists = [entry.superseded for entry in entries if entry.superseded]
    known = SUPERSEDED.get(store.backend, [old[0].memory.id for old in lists])
    return [*rows, *(superseded_row(old, old[0].memory.updated) for old in lists if old[0].memory.id not in known)]


def _feedback_rows(store: MemoryStore, entries: Sequence[Archived]) -> list[Row]:
    by_memory = [entry.memory_feedback for entry in entries if entry.memory_feedback]
    by_memory = feedback.with_reach(by_memory, (memory for entry in entries for memory in entry.memories))
    by_pull = [entry.pull_feedback for entry in entries if entry.pull_feedback]
    totals = next((entry.totals for entry in entries if entry.totals), None)
    backend = store.backend
    return [*feedback.memory_feedback_rows(backend, by_memory), *feedback.pull_feedback_rows(backend, by_pull, totals)]


def _check_memory(memory: Memory) -> None:
    if not all(re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", key) for key in (memory.id, *memory.former_ids)):
        raise LockstepError(f"a memory's id must have {ID_LENGTH} hexadecimal digits. Leave it out to get a new one.")
    if len(memory.citations) < (2 if memory.kind in _LINKING_KINDS else 1):
        raise LockstepError(f"the {memory.kind} memory {memory.short_id} has too few citations.")
    if not 0 <= memory.confidence <= 1:
        raise LockstepError(f"the confidence of the memory {memory.short_id} is not between 0 and 1.")
    _check_commits([memory.checked])
    for citation in memory.citations:
        parse_citation(f"{citation.path}:1")
        fits = citation.column >= 0 and citation.text.startswith(citation.value, citation.column)
        if citation.line < 0 or not fits:
            raise LockstepError(f"the citation {citation.label} of the memory {memory.short_id} is damaged.")


def _check_commits(commits: list[str]) -> None:
    if not all(re.fullmatch(r"|[0-9a-f]{40}|[0-9a-f]{64}", commit) for commit in commits):
        raise LockstepError("a commit id is damaged. Export the memories again.")
