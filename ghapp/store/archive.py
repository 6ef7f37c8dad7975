"""A whole store as a list of entries, and back."""

import re
from collections.abc import Sequence

from msgspec import Struct, json
from msgspec.structs import astuple, replace

from ghapp.errors import LockstepError
from ghapp.memory.lifecycle import Superseded, Tombstone, Trail
from ghapp.memory.model import ID_LENGTH, Feedback, Kind, Memory, Origin
from ghapp.stated.citations import parse_citation
from ghapp.store import feedback
from ghapp.store.backend import Row
from ghapp.store.feedback import Ballot, Opinions
from ghapp.store.memories import MemoryStore
from ghapp.store.revisions import decode_superseded, decode_trail, superseded_row, trail_row
from ghapp.store.stated import sweep
from ghapp.store.statements import restored_rows
from ghapp.store.tables import (
    BALLOTS,
    FORGOTTEN,
    LEARNED,
    META,
    OPINIONS,
    SUPERSEDED,
    TRAILS,
    Checkpoint,
    cited_paths,
    memory_row,
    transact,
)
from ghapp.store.tombstones import decode_tombstone, tombstone_row

_LINKING_KINDS = (Kind.VALUE, Kind.COPY, Kind.COMPANION, Kind.DECLARED)


class Entry(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Exactly one field is set."""

    memory: Memory | None = None
    tombstone: Tombstone | None = None
    opinions: Opinions | None = None
    ballot: Ballot | None = None
    totals: Feedback | None = None
    trail: Trail | None = None
    superseded: list[Superseded] | None = None
    checkpoint: Checkpoint | None = None


def dump(store: MemoryStore) -> list[Entry]:
    backend = store.backend
    checkpoint, totals = store.checkpoint(), store.totals()  # an older checkpoint only makes the learner redo a little
    return [
        *(Entry(memory=memory) for memory in store.recent()),
        *(Entry(tombstone=decode_tombstone(row)) for row in backend.ranked(FORGOTTEN).values()),
        *(Entry(opinions=json.decode(row, type=Opinions)) for row in backend.ranked(OPINIONS).values()),
        *(Entry(ballot=json.decode(row, type=Ballot)) for row in backend.ranked(BALLOTS).values()),
        *([Entry(totals=totals)] if totals != Feedback() else []),
        *(Entry(trail=decode_trail(row)) for row in backend.ranked(TRAILS).values()),
        *(Entry(superseded=decode_superseded(row)) for row in backend.ranked(SUPERSEDED).values()),
        *([Entry(checkpoint=checkpoint)] if checkpoint else []),
    ]


def check_entry(entry: Entry) -> None:
    """Refuse what would make a store unreadable."""
    if sum(field is not None for field in astuple(entry)) != 1:
        raise LockstepError(f"an entry must have exactly one of: {', '.join(Entry.__struct_fields__)}.")
    memories = [entry.tombstone.memory if entry.tombstone else entry.trail.last if entry.trail else entry.memory]
    for memory in filter(None, [*memories, *(old.memory for old in entry.superseded or ())]):
        _check_memory(memory)
    if entry.superseded == [] or (entry.trail and not entry.trail.revisions):
        raise LockstepError("a list of revisions is empty. Remove the entry.")
    if entry.opinions and not entry.opinions.ballots:
        raise LockstepError("feedback has no ballots. Remove the entry.")
    ballots = [*filter(None, [entry.ballot]), *(entry.opinions.ballots if entry.opinions else ())]
    outcomes = [entry.totals or Feedback(), *(outcome for ballot in ballots for outcome in ballot.findings.values())]
    if any(count < 0 for outcome in outcomes for count in astuple(outcome)):
        raise LockstepError("feedback has a negative count. Export it again.")
    commits = [old.commit for old in entry.superseded or ()]
    _check_commits([*commits, entry.checkpoint.start, entry.checkpoint.commit] if entry.checkpoint else commits)


def restore(store: MemoryStore, entries: Sequence[Entry]) -> None:
    """Merge the entries into the store, all or none.

    A store that has learned for itself keeps its own lessons, and takes only an earlier starting point.
    """
    for entry in entries:
        check_entry(entry)
    backend = store.backend
    sweep(backend)
    memories = [entry.memory for entry in entries if entry.memory]
    tombstones = [entry.tombstone for entry in entries if entry.tombstone]
    checkpoint = next((entry.checkpoint for entry in entries if entry.checkpoint), None)

    def plan() -> tuple[list[Row], None]:
        rows = restored_rows(store, [memory for memory in memories if not _is_learned(memory)])
        if not (ours := store.checkpoint()):
            rows += [memory_row(LEARNED, memory) for memory in memories if _is_learned(memory)]
        if checkpoint and (not ours or _reaches_further_back(checkpoint, ours)):
            # Learner 0 has the next run state every memory afresh, from this starting point.
            due = replace(ours or checkpoint, start=checkpoint.start, learner=0)
            rows.append(Row(META, "checkpoint", json.encode(due)))
        known = backend.get(FORGOTTEN, [tombstone.memory.id for tombstone in tombstones])
        rows += [tombstone_row(tombstone) for tombstone in tombstones if tombstone.memory.id not in known]
        return [*_revision_rows(store, entries), *rows, *_feedback_rows(store, entries)], None

    transact(backend, plan)
    store.tidy(cited_paths([*memories, *(tombstone.memory for tombstone in tombstones)]))


def _is_learned(memory: Memory) -> bool:
    return memory.source.origin is Origin.HISTORY and not memory.source.pull


def _reaches_further_back(theirs: Checkpoint, ours: Checkpoint) -> bool:
    return ours.start not in ("", theirs.start) and (not theirs.start or theirs.changes > ours.changes)


def _revision_rows(store: MemoryStore, entries: Sequence[Entry]) -> list[Row]:
    trails = [entry.trail for entry in entries if entry.trail]
    stored = store.backend.get(TRAILS, [trail.id for trail in trails])
    rows = []
    for trail in trails:
        ours = decode_trail(stored[trail.id]) if trail.id in stored else trail
        newer = max(ours, trail, key=lambda one: one.revisions[0].time)
        revisions = sorted(dict.fromkeys((*ours.revisions, *trail.revisions)), key=lambda revision: -revision.time)
        rows.append(trail_row(replace(newer, revisions=tuple(revisions))))
    lists = [entry.superseded for entry in entries if entry.superseded]
    known = store.backend.get(SUPERSEDED, [old[0].memory.id for old in lists])
    return [*rows, *(superseded_row(old, old[0].memory.updated) for old in lists if old[0].memory.id not in known)]


def _feedback_rows(store: MemoryStore, entries: Sequence[Entry]) -> list[Row]:
    opinions = [entry.opinions for entry in entries if entry.opinions]
    ballots = [entry.ballot for entry in entries if entry.ballot]
    totals = next((entry.totals for entry in entries if entry.totals), None)
    return [*feedback.opinion_rows(store.backend, opinions), *feedback.ballot_rows(store.backend, ballots, totals)]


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
