"""What a writer may import: as much as they could do through the other routes, and no more.

They may state things as an agent, and forget. They may not speak for history, for a person or for other people's
feedback. The server's own copy of a memory is never weakened, so importing its export changes nothing.
"""

from collections.abc import Sequence

from msgspec import json
from msgspec.structs import replace

from ghapp import clock
from ghapp.errors import LockstepError
from ghapp.exchange.lines import MAX_MEMORY_BYTES, check_stated
from ghapp.exchange.objects import agent_name
from ghapp.memory.lifecycle import LIFETIME_SECONDS, Revision, RevisionKind, Tombstone, Trail
from ghapp.memory.model import ID_LENGTH, Citation, Kind, Memory, Origin, Source
from ghapp.stated.shared_value import confidence_in, with_shared_value
from ghapp.store.archive import Archived
from ghapp.store.memories import MemoryStore
from ghapp.store.tombstones import sparing, tombstone_for
from ghapp.text.secrets import credential_in

_MAX_PLACES = 1000
_MAX_REVISION_LENGTH = 30_000


def limited_to_writer(login: str, entries: Sequence[Archived], store: MemoryStore) -> list[Archived]:
    ours = {memory.id: memory for memory in store.recent()}
    offered = [entry.memory for entry in entries if entry.memory]
    with_a_past = store.with_a_past([memory.id for memory in offered])
    memories = []
    for memory in offered:
        if memory.source.origin in (Origin.AGENT, Origin.PERSON):
            own = ours.get(memory.id)
            if not own or (own.source.origin is Origin.AGENT and own.updated < memory.updated):
                memories.append(_as_an_agents(memory, login))
        elif memory.id not in ours and memory.id not in with_a_past and _is_storable(memory):
            # The server learns for itself. Of what its history lacks, only a shared value can be checked on trust.
            memories += [link] if (link := _as_an_agents(memory, login)).kind is Kind.VALUE else []
    fresh = {memory.id for memory in memories} - ours.keys() - with_a_past
    trails = [_own_trail(entry.trail, login) for entry in entries if entry.trail and entry.trail.id in fresh]
    return [
        *(Archived(memory=memory) for memory in memories),
        *(Archived(sleeping=_as_an_agents(entry.sleeping, login)) for entry in entries if entry.sleeping),
        *(Archived(tombstone=_own_tombstone(entry.tombstone, login, ours)) for entry in entries if entry.tombstone),
        *(Archived(trail=trail) for trail in trails if trail.revisions),
    ]


def _as_an_agents(memory: Memory, login: str) -> Memory:
    """Keeps the id, the words and the anchors. Kind, confidence and author are worked out anew."""
    citations = tuple(
        Citation(
            c.path, c.line, c.end_line, c.text, c.body, c.before, c.after, c.scope, c.has_lookalikes, vouched=c.vouched
        )
        for c in memory.citations
    )
    is_single_lines = not any(citation.body for citation in citations)  # a range would need its file, to anchor anew
    pointed = (
        with_shared_value(citations, f"{memory.subject} {memory.fact}")
        if is_single_lines and not memory.terms.scope
        else None
    )
    latest_end = clock.now() + LIFETIME_SECONDS
    return Memory(
        id=memory.id,
        kind=Kind.VALUE if pointed else memory.terms.kind,
        subject=memory.subject,
        fact=memory.fact,
        citations=pointed or citations,
        reason=memory.reason,
        category=memory.category,
        source=Source(Origin.AGENT, agent_name(memory.source.agent, "import"), login),
        confidence=confidence_in(pointed) if pointed else 0.0,
        created=_in_the_past(memory.created),
        updated=_in_the_past(memory.updated),
        expires=memory.expires if clock.now() < memory.expires < latest_end else latest_end,
        pending=memory.pending,
        checked=memory.checked,
        terms=memory.terms,
    )


def _own_tombstone(tombstone: Tombstone, login: str, ours: dict[str, Memory]) -> Tombstone:
    time = _in_the_past(tombstone.time)
    if own := ours.get(tombstone.memory.id):
        return sparing(tombstone_for(own, login, time), ours.values())
    memory = tombstone.memory
    if len(json.encode((tombstone.places, tombstone.reach, tombstone.spared))) + len(
        tombstone.text
    ) > MAX_MEMORY_BYTES or not _is_storable(memory):
        # It must stay forgotten all the same. Its places are digests, which need none of the text.
        memory = Memory(memory.id, Kind.NOTE, "Withheld", "Too long, or like a credential.", (Citation("withheld"),))
        tombstone = replace(
            tombstone, places=tombstone.places[:_MAX_PLACES], text=tombstone.text[:ID_LENGTH], reach=None, spared=()
        )
    return replace(tombstone, memory=_as_an_agents(memory, login), by=login, time=time)


def _own_trail(trail: Trail, login: str) -> Trail:
    revisions = (
        Revision(_in_the_past(old.time), RevisionKind.CORRECTED, old.detail, by=login, fact=old.fact, places=old.places)
        for old in trail.revisions
        if old.event is RevisionKind.CORRECTED
    )
    return Trail(trail.id, tuple(filter(_is_plain, revisions)))


def _is_plain(revision: Revision) -> bool:
    text = "\n".join((revision.detail, revision.fact, *revision.places))
    return len(text) <= _MAX_REVISION_LENGTH and not credential_in(text)


def _is_storable(memory: Memory) -> bool:
    try:
        check_stated(memory)
    except LockstepError:
        return False
    return True


def _in_the_past(time: int) -> int:
    return time if 0 < time <= clock.now() else clock.now()
