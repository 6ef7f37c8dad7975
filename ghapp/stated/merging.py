"""What a newly stated memory does to those that are already there."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from ghapp.memory.data_values import COMMENTING
from ghapp.memory.identity import all_names, count_shared, covers, outranks_history, place_of, same_places
from ghapp.memory.ids import terms_key, text_key
from ghapp.memory.model import Citation, Kind, Memory, Origin, Terms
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
        if (
            _AUTHORITY[old.source.origin] > rank
            and (covers(old, new) or _repeats(new, old))
            and not _adds_check(new, old)
        ):
            return Merge(old, "known")
    peers = sorted((old for old in stated if _AUTHORITY[old.source.origin] <= rank), key=lambda old: old.created)
    for old in peers:
        if old.source.origin is new.source.origin and covers(old, new) and not covers(new, old):
            return Merge(replace(old, updated=new.updated, expires=new.expires), "refreshed", (old,))
    replaced = tuple(old for old in peers if would_replace(new, old))
    if not replaced:
        return Merge(new, "stored")
    first = replaced[0]
    citations = new.citations
    for old in replaced:
        if _extends(new, old):
            citations = _joined(citations, old.citations)
        elif new.cites_examples and _repeats(new, old):
            citations = _with_earlier(citations, old.citations)
    if first.cites_examples and new.kind is Kind.NOTE and _repeats(new, first) and _says_more(first.terms, new.terms):
        new = replace(new, kind=first.kind, terms=first.terms)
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
    is_same = len(replaced) == 1 and _claim(first) == _claim(new)
    return Merge(merged, "refreshed" if is_same else "corrected", replaced)


def would_replace(new: Memory, old: Memory) -> bool:
    return _repeats(new, old) or _revises(new, old) or _extends(new, old)


def _adds_check(new: Memory, old: Memory) -> bool:
    return new.terms.has_check and not old.terms.has_check


def _claim(memory: Memory) -> tuple[object, ...]:
    is_guessed = memory.terms.is_inferred and memory.kind is Kind.NOTE
    return text_key(memory.fact), memory.kind, terms_key(Terms() if is_guessed else memory.terms)


def _repeats(new: Memory, old: Memory) -> bool:
    """The same sentence. "These must match" may be said of many sets of places, so links also need one in common."""
    if new.terms.has_check and old.terms.has_check:
        return terms_key(new.terms) == terms_key(old.terms)
    if text_key(new.fact) != text_key(old.fact):
        return False
    if new.cites_examples and old.cites_examples:
        return not all(map(_has_stated_scope, (new.terms, old.terms))) or new.terms.scope == old.terms.scope
    return count_shared(new, old) > 0


def _revises(new: Memory, old: Memory) -> bool:
    if not (new.cites_examples or old.cites_examples):
        return covers(new, old)
    if text_key(new.subject) != text_key(old.subject):
        return False
    if _has_stated_scope(new.terms) and (new.terms.scope, new.terms.then) == (old.terms.scope, old.terms.then):
        return True
    return same_places(new, old) or _labels(new) == _labels(old)


def _has_stated_scope(terms: Terms) -> bool:
    return bool(terms.scope) and not terms.is_inferred


def _says_more(old: Terms, new: Terms) -> bool:
    """Saying a sentence again without its scope or its check takes neither away."""
    return old.has_check or not new.scope or (_has_stated_scope(old) and not _has_stated_scope(new))


def _with_earlier(citations: tuple[Citation, ...], earlier: tuple[Citation, ...]) -> tuple[Citation, ...]:
    """A note keeps its citations, but for those whose lines were rewritten or are cited anew."""
    labels = {citation.label for citation in citations}
    kept = tuple(cited for cited in earlier if not cited.vouched and cited.label not in labels)
    older = _joined(citations, kept)[len(citations) :]
    return (*older[: MAX_CITATIONS - len(citations)], *citations)


def _extends(new: Memory, old: Memory) -> bool:
    """Two sure links that meet in a place are one."""
    return (
        Kind.VALUE is new.kind is old.kind
        and new.source.origin is old.source.origin
        and min(new.confidence, old.confidence) >= COMMENTING
        and new.citations[0].value == old.citations[0].value
        and len(new.citations) + len(old.citations) <= MAX_CITATIONS
        and count_shared(new, old) > 0
    )


def _joined(citations: tuple[Citation, ...], more: tuple[Citation, ...]) -> tuple[Citation, ...]:
    names = all_names(map(place_of, citations))
    return (*citations, *(citation for citation in more if names.isdisjoint(place_of(citation))))


def _labels(memory: Memory) -> set[str]:
    return {citation.label for citation in memory.citations}
