"""States a link as a memory."""

import re
from collections import Counter

from msgspec.structs import replace

from ghapp.kinds.value import timelines
from ghapp.kinds.value.linking import MIN_LINK_CONFIDENCE
from ghapp.kinds.value.links import LinkMembers
from ghapp.kinds.value.timelines import Event
from ghapp.learning.evidence import Evidence, FileEvidence, Link, Place
from ghapp.learning.wording import listed, newest_changes, times
from ghapp.memory.anchors import cite
from ghapp.memory.model import Citation, Kind, Memory, Record
from ghapp.memory.topics import relation_of, topic_of
from ghapp.text.document import Tree
from ghapp.text.files import has_generated_name, is_generated, is_prose
from ghapp.text.names import words_in
from ghapp.text.values import is_number

_NAME = re.compile(r"[A-Za-z_@][\w./@-]*\w")
_MAX_NAME_LENGTH = 60
_HASH_LENGTH = 32
_MAX_PARTNERS = 12
_MAX_TIMELINES = 4


def value_memory(link: Link, members: LinkMembers, evidence: Evidence, tree: Tree) -> Memory | None:
    """None once fewer than two of the link's places still keep step."""
    places = members.of(link)
    files = list({file.id: file for file, _ in places}.values())
    cited = [citation for file, place in places if (citation := _cite(file, place, files, tree))]
    cited.sort(key=lambda c: (has_generated_name(c.path), is_prose(c.path), c.path, c.line, c.column))
    strengths = _strengths(cited)
    citations = tuple(citation for citation, strength in zip(cited, strengths, strict=True) if strength)
    if len(citations) < 2 or _is_one_generated_file(citations, tree):
        return None
    paths = {citation.path for citation in citations}
    citations = tuple(replace(c, followers=tuple(pair for pair in c.followers if pair[0] in paths)) for c in citations)
    record, positions = _track_record(citations)
    changes = newest_changes(evidence, positions)
    name = _name(citations)
    where = listed(citation.path for citation in citations)
    return Memory(
        id=link.id,
        kind=Kind.VALUE,
        subject=f"{name or citations[0].value} in {citations[0].path}",
        fact=f"{name or 'One value'} is kept the same in {len(citations)} places, in {where}.",
        reason=_reason(record, citations[0].value),
        citations=citations,
        evidence=changes,
        record=record,
        confidence=round(sum(strengths) / len(citations), 3),
        created=evidence.change(link.since).ref.time,
        updated=changes[0].time,
        former_ids=tuple(link.former_ids),
    )


def _is_one_generated_file(citations: tuple[Citation, ...], tree: Tree) -> bool:
    path = citations[0].path
    return all(citation.path == path for citation in citations) and is_generated(path, tree.document(path))


def _cite(file: FileEvidence, place: Place, linked: list[FileEvidence], tree: Tree) -> Citation | None:
    document = tree.document(file.path)
    if not document or document.text(place.line) != place.text:
        return None
    citation = cite(file.path, document, place.line, value=place.value, column=place.column)
    followers = tuple(
        (other.path, "".join(file.followers[other.id].values())) for other in linked if other.id in file.followers
    )
    return replace(
        citation,
        followers=followers,
        steps=tuple(place.steps),
        origin=place.origin,
        former_paths=tuple(file.former_paths),
    )


def _strengths(citations: list[Citation]) -> list[float]:
    """For each place, a credible tie to another, either way round; 0 if history has given up on all."""
    topics = [topic_of(citation) for citation in citations]
    strengths = [0.0] * len(citations)
    for index, citation in enumerate(citations):
        others = sorted(set(range(len(citations))) - {index}, key=lambda i: (citations[i].value != citation.value, i))
        for other in others[:_MAX_PARTNERS]:
            if strengths[index]:
                break
            relation = relation_of(topics[index], topics[other])
            for leader, follower in ((citations[other], citation), (citation, citations[other])):
                if (strength := timelines.between(leader, follower, relation)) >= MIN_LINK_CONFIDENCE:
                    strengths[index], strengths[other] = strength, max(strengths[other], strength)
                    break
    return strengths


def _track_record(citations: tuple[Citation, ...]) -> tuple[Record, set[int]]:
    """The worst outcome of each change, and the changes that speak for the link."""
    distinct = list(dict.fromkeys(citation.steps for citation in citations))[:_MAX_TIMELINES]
    shared = Counter(citation.steps for citation in citations)
    outcomes: dict[int, set[Event]] = {}
    for leader in distinct:
        for follower in distinct:
            if follower is not leader or shared[leader] > 1:
                for step, event in timelines.events(leader, follower):
                    outcomes.setdefault(step.change, set()).add(event)
    worst = Counter(next(event for event in reversed(Event) if event in seen) for seen in outcomes.values())
    positions = {position for position, seen in outcomes.items() if seen != {Event.BROKEN}}
    record = Record(worst[Event.HELD], worst[Event.BROKEN], worst[Event.REPAIRED])
    return record, positions or {citation.steps[-1].change for citation in citations}


def _name(citations: tuple[Citation, ...]) -> str:
    """What the value belongs to. A line often holds a version and its hash, which are two memories."""
    names = (name for citation in citations if not is_prose(citation.path) for name in _names_for(citation))
    name = next(names, "")
    name = name if len(name) <= _MAX_NAME_LENGTH else name.rpartition("/")[2][:_MAX_NAME_LENGTH]
    value = citations[0].value
    return f"The hash of {name}" if name and is_number(value) and len(value) >= _HASH_LENGTH else name


def _names_for(citation: Citation) -> list[str]:
    """The last telling name before the value; else that of the entry which the line is part of; else its key."""
    before = [
        re.sub(r"(@.*|[-/_.]v?)$", "", name.lstrip("@")) for name in _NAME.findall(citation.text[: citation.column])
    ]
    above = [name for line in citation.before[:1] if citation.has_lookalikes for name in _NAME.findall(line)]
    return [*filter(words_in, reversed(before)), *filter(words_in, reversed(above)), *before[-1:]]


def _reason(record: Record, value: str) -> str:
    parts = [
        *([f"changed together {times(record.held)}"] if record.held else []),
        *([f"caught up after one was left behind {times(record.repaired)}"] if record.repaired else []),
        *([f"changed apart {times(record.broken)}"] if record.broken else []),
    ]
    return f"These places {', and '.join(parts)}." if parts else f"These places were each given the value {value}."
