"""What a newly stated memory does to those that are already there."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from ghapp.memory.data_values import COMMENTING
from ghapp.memory.identity import (
    all_names,
    count_named,
    covers,
    outranks_history,
    place_of,
    places_of,
    same_places,
    text_key,
)
from ghapp.memory.model import Citation, Kind, Memory, Origin
from ghapp.stated.citations import MAX_CITATIONS

Result = Literal["stored", "refreshed", "corrected", "known"]

_AUTHORITY = {Origin.PULL_REQUEST: 0, Origin.AGENT: 1, Origin.HISTORY: 2, Origin.PERSON: 3}
_MAX_FORMER_IDS = 50


class Merge(NamedTuple):
    memory: Memory
    result: Result
    replaced: tuple[Memory, ...] = ()  # the first of them gave its id


def merge(new: Memory, stated: Sequence[Memory], learned: Sequence[Memory]) -> Merge:
    """`stated` and `learned` are the live memories that share a file or their wording with the new one."""
    rank = _AUTHORITY[new.source.origin]
    for old in (*stated, *(memory for memory in learned if not outranks_history(new, memory))):
        if _AUTHORITY[old.source.origin] > rank and (covers(old, new) or _repeats(new, old)):
            return Merge(old, "known")
    peers = sorted((old for old in stated if _AUTHORITY[old.source.origin] <= rank), key=lambda old: old.created)
    for old in peers:
        if old.source.origin is new.source.origin and covers(old, new) and not covers(new, old):
            return Merge(replace(old, updated=new.updated, expires=new.expires), "refreshed", (old,))
    replaced = tuple(old for old in peers if _repeats(new, old) or _revises(new, old) or _extends(new, old))
    if not replaced:
        return Merge(new, "stored")
    first = replaced[0]
    citations = new.citations
    for old in replaced:
        if _extends(new, old):
            citations = _joined(citations, old.citations)
    former_ids = dict.fromkeys(key for old in replaced for key in (old.id, *old.former_ids) if key != first.id)
    merged = replace(
        new,
        id=first.id,
        citations=citations,
        reason=new.reason or (first.reason if _repeats(new, first) else ""),
        record=first.record,
        created=first.created,
        former_ids=tuple(former_ids)[:_MAX_FORMER_IDS],
    )
    is_same = len(replaced) == 1 and (text_key(first.fact), first.kind) == (text_key(new.fact), new.kind)
    return Merge(merged, "refreshed" if is_same else "corrected", replaced)


def _repeats(new: Memory, old: Memory) -> bool:
    """The same sentence. "These must match" may be said of many sets of places, so links also need one in common."""
    if text_key(new.fact) != text_key(old.fact):
        return False
    return Kind.NOTE is new.kind is old.kind or count_named(places_of(new), all_names(places_of(old))) > 0


def _revises(new: Memory, old: Memory) -> bool:
    if Kind.NOTE not in (new.kind, old.kind):
        return covers(new, old)
    return text_key(new.subject) == text_key(old.subject) and (same_places(new, old) or _labels(new) == _labels(old))


def _extends(new: Memory, old: Memory) -> bool:
    """Two sure links that meet in a place are one."""
    return (
        Kind.VALUE is new.kind is old.kind
        and new.source.origin is old.source.origin
        and min(new.confidence, old.confidence) >= COMMENTING
        and new.citations[0].value == old.citations[0].value
        and len(new.citations) + len(old.citations) <= MAX_CITATIONS
        and count_named(places_of(new), all_names(places_of(old))) > 0
    )


def _joined(citations: tuple[Citation, ...], more: tuple[Citation, ...]) -> tuple[Citation, ...]:
    names = all_names(map(place_of, citations))
    return (*citations, *(citation for citation in more if names.isdisjoint(place_of(citation))))


def _labels(memory: Memory) -> set[str]:
    return {citation.label for citation in memory.citations}
