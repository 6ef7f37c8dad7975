"""States links as memories."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from ghapp.history.values import timelines
from ghapp.history.values.evidence import Evidence, FileEvidence, Link, Place
from ghapp.history.values.families import MAX_EVIDENCE, family_of
from ghapp.history.values.linking import MIN_LINK_CONFIDENCE
from ghapp.history.values.links import MAX_FORMER_IDS, LinkMembers
from ghapp.history.values.timelines import Outcome
from ghapp.history.values.wording import stated
from ghapp.masking import NUMBER
from ghapp.memory.anchors import cite
from ghapp.memory.identity import all_names, count_named, ids_of, places_of, share_a_link
from ghapp.memory.model import ChangeRef, Citation, Kind, Memory, Record
from ghapp.memory.topics import relation_of, topic_of
from ghapp.text.document import Tree
from ghapp.text.files import has_generated_name, is_generated, is_prose, is_test
from ghapp.text.phrases import quoted, times
from ghapp.text.values import is_distinctive, is_number, rarity

_MAX_PARTNERS = 12
_MAX_TIMELINES = 4
_UNTRIED = 0.6  # its findings are hints
_NUMBERS_IN_A_ROW = 4  # a line with more is a row of a table or a log
_PROOF = 2  # joint moves
_MAX_SETTING = 200  # characters before the value
# A line that only gives a value a name, with a NUL for the value.
_SETTING = re.compile(
    r"""(?:(?:[-#$@]+ *)?(?:(?:[A-Za-z]+ ){0,4}[\w.-]+(?:: ?[\w&']+)? *[:?]?=|["']?[\w.-]+["']?:)"""
    r""" *["'`#]?(?:[\w.:/@-]*[./:@-])?[~^>=v]*|(?:FROM|ARG|ENV|#define) .*)"""
    r"""\0[\w.:/@-]*["'`]?[,;]?(?: +(?:#|//|AS ).*)?"""
)


def value_memories(evidence: Evidence, tree: Tree, paths: Iterable[str], earlier: Iterable[str] = ()) -> list[Memory]:
    """Those of the links in some files, and of the `earlier` links, which may have left the files."""
    files, members = filter(None, map(evidence.files.get, paths)), LinkMembers(evidence)
    ids = {place.link for file in files for place in file.places if place.link}.union(earlier)
    links = filter(None, map(evidence.links.get, sorted(ids)))
    return [memory for link in links if (memory := _memory(link, members, evidence, tree))]


def as_heirs(memories: list[Memory], earlier: Collection[Memory]) -> list[Memory]:
    """After a change of the learner's rules, each takes over the ids of those that tied the same places."""
    known = {key for memory in memories for key in ids_of(memory)}
    gone = [(old, places_of(old)) for old in earlier if old.kind is Kind.VALUE and old.id not in known]
    heirs = []
    for memory in memories:
        places = places_of(memory) if gone else ()
        names = all_names(places)
        near = (old for old, theirs in gone if count_named(theirs, names) and share_a_link(places, theirs))
        heirs.append(_also_called(memory, [key for old in near for key in ids_of(old)]))
    return keeping_ids(heirs, earlier)


def keeping_ids(memories: list[Memory], earlier: Collection[Memory]) -> list[Memory]:
    """The evidence knows nothing of the ids that a memory took over."""
    former = {old.id: old.former_ids for old in earlier}
    return [_also_called(one, [key for own in ids_of(one) for key in former.get(own, ())]) for one in memories]


def _also_called(memory: Memory, ids: list[str]) -> Memory:
    further = [key for key in dict.fromkeys(ids) if key not in ids_of(memory)]
    return replace(memory, former_ids=(*further, *memory.former_ids)[-MAX_FORMER_IDS:])


def _memory(link: Link, members: LinkMembers, evidence: Evidence, tree: Tree) -> Memory | None:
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
    if _is_passing(citations, record.held + record.repaired):
        return None
    changes = [_change(evidence, position) for position in sorted(positions, reverse=True)[:MAX_EVIDENCE]]
    subject, fact = stated(citations)
    return Memory(
        id=link.id,
        kind=Kind.VALUE,
        subject=subject,
        fact=fact,
        reason=_reason(record, citations[0].value),
        citations=citations,
        evidence=tuple(changes),
        record=record,
        confidence=min(round(sum(strengths) / len(citations), 3), _UNTRIED if _only_met(citations, record) else 1),
        created=_change(evidence, link.since).time,
        updated=changes[0].time,
        former_ids=tuple(link.former_ids),
        family=family_of(citations),
    )


def _change(evidence: Evidence, position: int) -> ChangeRef:
    change = evidence.changes.get(str(position))
    assert change
    return change


def _is_one_generated_file(citations: tuple[Citation, ...], tree: Tree) -> bool:
    path = citations[0].path
    return all(citation.path == path for citation in citations) and is_generated(path, tree.document(path))


def _is_passing(citations: tuple[Citation, ...], joint_moves: int) -> bool:
    """Whether the lines only took part in one rename or rewording. A shared value is one that a line sets."""
    value, paths = citations[0].value, {citation.path for citation in citations}
    if is_number(value) and is_distinctive(value):
        return False
    if all(map(is_test, paths)) and (joint_moves < _PROOF or not is_number(value)):
        return True
    is_set = any(map(_is_setting, citations))
    if is_number(value):
        is_measured = all(len(NUMBER.findall(citation.text)) > _NUMBERS_IN_A_ROW for citation in citations)
        return joint_moves < _PROOF and (is_measured or not (rarity(value) or is_set))
    if joint_moves >= _PROOF:
        return len(paths) == 1 and not is_set
    return len(paths) == 1 or not is_set or not rarity(value) or value.lower() == "false"


def _is_setting(citation: Citation) -> bool:
    """Whether the line does nothing but give the value a name, as a constant or a line of configuration does."""
    before, after = citation.around_value
    is_field = after == "," or (after == ";" and "=" in before)  # code that passes a variable along
    if is_field or is_test(citation.path) or len(before) > _MAX_SETTING:
        return False
    return _SETTING.fullmatch(f"{before}\0{after}") is not None


def _only_met(citations: tuple[Citation, ...], record: Record) -> bool:
    """The places have never moved together, and did not even come by the value in one change."""
    return record == Record() and len({citation.steps[-1].change for citation in citations}) == len(citations)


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
    outcomes: dict[int, set[Outcome]] = {}
    for leader in distinct:
        for follower in distinct:
            if follower is not leader or shared[leader] > 1:
                for step, outcome in timelines.answers(leader, follower):
                    outcomes.setdefault(step.change, set()).add(outcome)
    worst = Counter(next(outcome for outcome in reversed(Outcome) if outcome in seen) for seen in outcomes.values())
    positions = {position for position, seen in outcomes.items() if seen != {Outcome.MISSED}}
    record = Record(worst[Outcome.HELD], worst[Outcome.MISSED], worst[Outcome.LATE])
    return record, positions or {citation.steps[-1].change for citation in citations}


def _reason(record: Record, value: str) -> str:
    counts = {"changed together": record.held, "caught up after one was left behind": record.repaired}
    parts = [f"{what} {times(count)}" for what, count in (counts | {"changed apart": record.broken}).items() if count]
    return f"These places {', and '.join(parts) or f'were each given the value {quoted(value)}'}."
