"""What becomes of a memory. These structures are stored: a field may be added with a default, never renamed."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ghapp.masking import shape
from ghapp.memory.identity import PlaceKeys, all_names, place_of, places_of
from ghapp.memory.model import Citation, Feedback, Kind, Memory
from ghapp.memory.reach import Reach
from ghapp.memory.verification import Spot
from ghapp.text.phrases import listed

LIFETIME_DAYS = 28
LIFETIME_SECONDS = LIFETIME_DAYS * 24 * 60 * 60
_LISTED_PLACES = 20
_NAMED_VALUES = 3


class State(StrEnum):
    LIVE = "live"
    SLEEPING = "sleeping"
    FORGOTTEN = "forgotten"
    RETIRED = "retired"
    EXPIRED = "expired"
    DAMAGED = "damaged"


class RevisionKind(StrEnum):
    CORRECTED = "corrected"
    CONFIRMED = "confirmed"
    JOINED = "joined"
    SLEPT = "slept"
    WOKE = "woke"
    RESTORED = "restored"
    RETIRED = "retired"
    EXPIRED = "expired"


class Revision(Struct, frozen=True, omit_defaults=True, gc=False):
    """One thing that happened to a memory, with the fact and the places that it had until then."""

    time: int
    event: RevisionKind
    detail: str
    commit: str = ""
    by: str = ""
    fact: str = ""
    places: tuple[str, ...] = ()


class Trail(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    revisions: tuple[Revision, ...]  # newest first
    last: Memory | None = None  # set once the memory has ended
    successor: str = ""  # the memory that stands for it since


class Superseded(Struct, frozen=True, gc=False):
    """A memory as it was before a commit of the default branch. Branches without that commit may still need it."""

    memory: Memory
    commit: str


class Tombstone(Struct, frozen=True, omit_defaults=True, gc=False):
    memory: Memory
    by: str
    time: int
    places: tuple[PlaceKeys, ...] = ()  # none for a note: other things may be said about the same lines
    text: str = ""  # the key of a stated fact
    reach: Reach | None = None
    spared: tuple[str, ...] = ()  # ids of the other memories that stood on its places when it was laid
    was_asleep: bool = False
    was_unlisted: bool = False  # it was made on the spot for a finding, or had ended


class Healed(NamedTuple):
    memory: Memory | None  # None ends it
    detail: str = ""  # empty if no more than line numbers and surroundings changed
    sleeps: bool = False  # it ends only until its lines are back
    absent: tuple[Citation, ...] = ()  # the places that it lives on without, until they are back


class Explanation(Struct, frozen=True):
    memory: Memory
    state: State
    spots: tuple[Spot, ...] = ()
    feedback: Feedback = Feedback()
    revisions: tuple[Revision, ...] = ()  # newest first
    tombstone: Tombstone | None = None
    absent: tuple[Citation, ...] = ()


def has_expired(memory: Memory, now: int) -> bool:
    return 0 < memory.expires <= now


def revision_of(
    memory: Memory, time: int, event: RevisionKind, detail: str, commit: str = "", by: str = ""
) -> Revision:
    labels = tuple(citation.label for citation in memory.citations[:_LISTED_PLACES])
    return Revision(time, event, detail, commit, by, memory.fact, labels)


def without_words(revision: Revision) -> Revision:
    """Both the detail and the fact can quote the code."""
    return replace(revision, detail="", fact="")


def without_bulk(memory: Memory) -> Memory:
    """What is worth keeping of a memory that will never review again."""
    citations = tuple(replace(citation, steps=(), followers=()) for citation in memory.citations)
    return replace(memory, citations=citations, triggers=(), precedents=(), members=())


def describe_change(old: Memory, new: Memory) -> str:
    """How the places or the values differ. Empty if only line numbers, surroundings or counts do."""
    if _outline(old) == _outline(new):
        return ""
    old_names, new_names = all_names(places_of(old)), all_names(places_of(new))
    left = [citation for citation in old.citations if new_names.isdisjoint(place_of(citation))]
    joined = [citation for citation in new.citations if old_names.isdisjoint(place_of(citation))]
    old_paths = {citation.path for citation in old.citations}
    moved = [citation for citation in new.citations if citation.path not in old_paths and citation not in joined]
    parts = [f"{verb} {_named(some)}." for verb, some in (("No longer cites", left), ("Now cites", joined)) if some]
    if moved:
        parts.append(f"Followed to {_named(moved)}.")
    if (before := _values(old)) != (after := _values(new)) and before and after:
        parts.append(f"The value went from {before} to {after}.")
    return " ".join(parts)


def lost_an_anchor(old: Memory, new: Memory) -> bool:
    """Whether the new citations could fail to find a place in code that still looks like the old ones."""
    kept = {
        (path, frame_of(citation)) for citation in new.citations for path in (citation.path, *citation.former_paths)
    }
    return any((citation.path, frame_of(citation)) not in kept for citation in old.citations)


def frame_of(citation: Citation) -> str:
    """The cited line without its value and its numbers."""
    return shape(citation.text.replace(citation.value, "0") if citation.value else citation.text)


def _outline(memory: Memory) -> list[tuple[str, str, str]]:
    return [(citation.path, citation.origin or frame_of(citation), citation.value) for citation in memory.citations]


def _values(memory: Memory) -> str:
    return " and ".join(sorted({citation.value for citation in memory.citations if citation.value})[:_NAMED_VALUES])


def _named(citations: list[Citation]) -> str:
    return listed((citation.label for citation in citations), quote=False, rest="more")


def has_drifted(memory: Memory) -> bool:
    return memory.kind in (Kind.VALUE, Kind.DECLARED) and len({cited.value for cited in memory.citations} - {""}) > 1
