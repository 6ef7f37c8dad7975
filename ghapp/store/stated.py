"""The rows of memories that people, agents and open pull requests contributed."""

from collections.abc import Collection

from msgspec.structs import replace

from ghapp import clock
from ghapp.memory.identity import text_key
from ghapp.memory.lifecycle import LIFETIME_DAYS, LIFETIME_SECONDS, Event, has_expired, revision_of
from ghapp.memory.model import Memory, Origin
from ghapp.store.backend import Backend, Row
from ghapp.store.revisions import Transition, transition_rows, trim_revisions
from ghapp.store.tables import EXPIRING, META, STATED, UNHEALED, decode_memories, memory_row, transact

MAX_STATED = 50_000
_SWEPT_AT_ONCE = 200
_REFRESH_STEP_SECONDS = 60  # spares a busy agent a write for each recall


def stated_rows(memory: Memory, *, unhealed: bool = False) -> list[Row]:
    tags = {text_key(memory.fact)}
    if memory.source.origin is Origin.PULL_REQUEST:
        tags |= {pull_tag(change.pull) for change in memory.evidence}
    expiry = b"%d" % memory.expires if memory.expires else None
    rows = [memory_row(STATED, memory, tags), Row(EXPIRING, memory.id, expiry, rank=-memory.expires)]
    return [*rows, Row(UNHEALED, memory.id, b"1")] if unhealed else rows


def removal_rows(memory_id: str) -> list[Row]:
    return [Row(table, memory_id, None) for table in (STATED, EXPIRING, UNHEALED)]


def pull_tag(number: int) -> str:
    return f"pull:{number}"


def unexpired(rows: dict[str, bytes]) -> list[Memory]:
    now = clock.now()
    return [memory for memory in decode_memories(rows) if not has_expired(memory, now)]


def refresh(backend: Backend, ids: Collection[str]) -> None:
    """Start the lifetime of agents' memories anew."""

    def plan() -> tuple[list[Row], None]:
        expires = clock.now() + LIFETIME_SECONDS
        rows = [
            row
            for memory in unexpired(backend.get(STATED, ids))
            if memory.source.origin is Origin.AGENT and 0 < memory.expires <= expires - _REFRESH_STEP_SECONDS
            for row in stated_rows(replace(memory, expires=expires))
        ]
        return rows, None

    if ids:
        transact(backend, plan)


def sweep(backend: Backend) -> None:
    """Remove what has expired. Readers skip it anyway; this frees the room and keeps counts right."""
    now = clock.now()

    def plan() -> tuple[list[Row], bool]:
        due = [key for key, expires in backend.ranked(EXPIRING, 0, _SWEPT_AT_ONCE).items() if int(expires) <= now]
        ended = [
            Transition(memory, None, revision_of(memory, memory.expires, Event.EXPIRED, _why_expired(memory)))
            for memory in decode_memories(backend.get(STATED, due))
        ]
        return [*transition_rows(backend, ended), *(row for key in due for row in removal_rows(key))], bool(due)

    if _has_expired_rows(backend):
        while transact(backend, plan):
            trim_revisions(backend)


def is_healed(backend: Backend, commit: str) -> bool:
    """Whether healing has reached the commit, and no memory waits to be healed or swept."""
    has_reached = backend.get(META, ["healed"]).get("healed") == commit.encode()
    return has_reached and not backend.count(UNHEALED) and not _has_expired_rows(backend)


def _has_expired_rows(backend: Backend) -> bool:
    return any(int(expires) <= clock.now() for expires in backend.ranked(EXPIRING, 0, 1).values())


def _why_expired(memory: Memory) -> str:
    if memory.source.origin is Origin.PULL_REQUEST:
        return f"Its pull request was neither merged nor pushed to for {LIFETIME_DAYS} days."
    return f"It was neither used nor stored again for {LIFETIME_DAYS} days."
