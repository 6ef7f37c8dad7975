"""Ties that people declared, with markers in the code or with `remember`."""

from collections.abc import Iterator

from msgspec.structs import replace

from ghapp.links.follows.marked_blocks import CONFIDENCE
from ghapp.links.follows.marked_change import MarkedChange
from ghapp.links.follows.parts import Part, edits_to
from ghapp.links.follows.ties import Tie, is_waived, judged, whole_value
from ghapp.links.repeats.values import find as find_stale_values
from ghapp.memory.ids import declared_key, place_keys
from ghapp.memory.model import Memory
from ghapp.memory.verification import Spot, Status
from ghapp.review.candidate import Candidate, Check, Location
from ghapp.review.comparison import Comparison


def find(memories: list[Memory], comparison: Comparison) -> Iterator[Candidate]:
    waived = is_waived(comparison.messages)
    yield from MarkedChange([memory for memory in memories if memory.is_marker], comparison, waived).candidates()
    for memory in memories:
        if not (waived or memory.is_marker):
            yield from _of_a_person(memory, comparison)


def _of_a_person(memory: Memory, comparison: Comparison) -> Iterator[Candidate]:
    """Lines that share a value are judged by it, which gives an exact fix. Otherwise any edit calls for an edit."""
    stale = set()
    for candidate in find_stale_values([memory], comparison):
        stale.add(candidate.missed)
        yield replace(candidate, check=Check.STATED, signals={"strength": CONFIDENCE}, doubts=())
    at_base = (comparison.at_base(citation) for citation in memory.citations)
    spots = [(seen, comparison.at_head(seen)) for seen in at_base if seen.status is not Status.GONE]
    edited = [(then, now) for then, now in spots if edits_to(comparison, _part(then, now))]
    for then, now in spots:
        if now.status is Status.GONE or Location(now.path, now.line or 1) in stale:
            continue
        leaders = [_part(*pair) for pair in edited if not (now.value and _is_judged_by_value(*pair, comparison))]
        key, lack = declared_key(place_keys(then.citation)[-1]), f"{now.label}, which belongs with it, did not."
        ties = [Tie(memory, leader, _part(then, now), key, lack, CONFIDENCE, line=now.line) for leader in leaders[:1]]
        yield from judged(ties, comparison)


def _part(then: Spot, now: Spot) -> Part:
    if not then.line:
        return Part(then.path if now.status is Status.GONE else now.path)
    lines = range(now.line, (now.end_line or now.line) + 1) if now.line else range(0)
    return Part(now.path, lines, Part(then.path, range(then.line, (then.end_line or then.line) + 1)))


def _is_judged_by_value(then: Spot, now: Spot, comparison: Comparison) -> bool:
    """Whether a cited line's value could be followed through its edit, or is plainly still there."""
    if not then.value or then.end_line:
        return False
    file = comparison.by_old_path[then.path]
    document = comparison.head.document(file.path)
    line = document.text(now.line or file.nearest_line(then.line)) if document else ""
    return bool(now.value or whole_value(then.value).search(line))
