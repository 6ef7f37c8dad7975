"""Finds places that kept a value which a linked place has left."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ghapp.memory import pairing
from ghapp.memory.anchors import place_keys
from ghapp.memory.kinship import Kinship, are_separate_builds, kinship, subject_of
from ghapp.memory.model import Citation, Memory, digest
from ghapp.memory.pairing import Event
from ghapp.memory.roles import has_generated_name, is_generated
from ghapp.memory.values import Swap, apply_swaps, is_number, shape
from ghapp.memory.verification import Sighting, Status, sight
from ghapp.review.comparison import Comparison
from ghapp.review.verdict import Edit, Finding, Location, Problem

_MAX_LEADERS = 8
_CROWDED_SWAPS = 4  # a change with more different swaps than this is an upgrade of many things
_LARGE_LINK = 8  # places
_AT_MOST_A_HINT = 0.6


class _Place(NamedTuple):
    citation: Citation
    base: Sighting
    head: Sighting

    @property
    def moved(self) -> bool:
        return self.head.value != self.base.value


def find(memories: Iterable[Memory], comparison: Comparison) -> Iterator[Finding]:
    for memory in memories:
        by_value = defaultdict(list)
        for citation in memory.citations:
            base = comparison.at_base(citation)
            if base.value and (head := comparison.at_head(base)).value:
                by_value[base.value].append(_Place(citation, base, head))
        for places in by_value.values():
            yield from _judge(memory, places, comparison)


def _judge(memory: Memory, places: list[_Place], comparison: Comparison) -> Iterator[Finding]:
    """The places held one value at the merge base. The value that most of the moved ones took is the right one."""
    moved = [place for place in places if place.moved]
    if not moved:
        return
    new_values = [place.head.value for place in moved]
    new = max(new_values, key=new_values.count)
    leaders = [place for place in moved if place.head.value == new][:_MAX_LEADERS]
    for place in places:
        if place.head.value != new and not _settled_on_tip(place, new, comparison):
            odds = ((_confidence(memory, leader, place, comparison), leader) for leader in leaders)
            confidence, leader = max(odds, key=lambda pair: pair[0])
            yield _finding(memory, leader, place, confidence, comparison)


def _confidence(memory: Memory, leader: _Place, follower: _Place, comparison: Comparison) -> float:
    ahead, behind = leader.citation, follower.citation
    if not (ahead.steps and behind.steps):
        return memory.confidence
    subjects = subject_of(ahead), subject_of(behind)
    files = dict(ahead.followers).get(behind.path, "")
    record = pairing.outcomes(ahead.steps, behind.steps) + files
    confidence = pairing.between(ahead, behind, kinship(*subjects))
    is_spotless = set(record) <= {Event.HELD}
    doubts = (
        are_separate_builds(*subjects) and not is_spotless,
        _is_only_resolved(leader, follower, record),
        follower.moved and not _is_plain_divergence(leader, follower, kinship(*subjects), memory),
        not is_number(leader.base.value) and not _is_renamed(memory, leader, follower, comparison),
        follower.base.path in comparison.by_old_path and _was_passed_over(memory, follower, record, comparison),
    )
    return min(confidence, _AT_MOST_A_HINT) if any(doubts) else confidence


def _is_only_resolved(leader: _Place, follower: _Place, record: str) -> bool:
    """Whether a lock file moved within what a manifest allows, as it has done alone before."""
    is_lock = has_generated_name(leader.base.path) and not has_generated_name(follower.base.path)
    return is_lock and Event.BROKEN in record and not pairing.outcomes(leader.citation.steps, follower.citation.steps)


def _is_plain_divergence(leader: _Place, follower: _Place, kin: Kinship, memory: Memory) -> bool:
    """Two new values are a slip in a small link across files. Side by side in one file, they were chosen."""
    same_line = (leader.base.path, leader.base.line) == (follower.base.path, follower.base.line)
    same_file = leader.base.path == follower.base.path
    return not same_line and len(memory.citations) <= _LARGE_LINK and (not same_file or kin is not Kinship.DIFFERENT)


def _is_renamed(memory: Memory, leader: _Place, follower: _Place, comparison: Comparison) -> bool:
    """Whether a word got a new name, rather than one of its many uses being pointed at something else."""
    if len(memory.citations) > _LARGE_LINK and memory.record.held < 2:
        return False
    if memory.record.held > 2 or leader.base.path == follower.base.path:
        return True
    before = comparison.base.document(leader.base.path)
    new = re.compile(rf"(?<![\w.-]){re.escape(leader.head.value)}(?![\w.-]*\w)")
    return before is not None and not new.search(before.content)


def _was_passed_over(memory: Memory, follower: _Place, record: str, comparison: Comparison) -> bool:
    """Whether whoever edited the follower's file probably saw the place, and left it on purpose."""
    path = follower.head.path
    if Event.BROKEN in record or is_generated(path, comparison.head.document(path)):
        return True
    swaps = {(swap.old, swap.new) for line in comparison.rewrites(follower.base.path).values() for swap in line.swaps}
    return len(swaps) > _CROWDED_SWAPS or (bool(swaps) and len(memory.citations) > _LARGE_LINK)


def _settled_on_tip(place: _Place, new: str, comparison: Comparison) -> bool:
    """Whether the base branch has since put the place right, or removed it."""
    if comparison.tip is comparison.base or place.moved:
        return False
    seen = sight(place.citation, comparison.tip)
    return seen.value == new or seen.status is Status.GONE


def _finding(memory: Memory, leader: _Place, place: _Place, confidence: float, comparison: Comparison) -> Finding:
    old, new, found = leader.base.value, leader.head.value, place.head.value
    document = comparison.head.document(place.head.path)
    assert document
    line = document.lines[place.head.line - 1]
    generated = is_generated(place.head.path, document)
    fixed = _fixed_text(line.strip(), leader, place, comparison)
    if place.moved:
        message = f"{place.head.label} went from {old} to {found}, but {leader.head.label} went to {new}."
    else:
        message = f"{place.head.label} still says {old}, but {leader.head.label} now says {new}."
    return Finding(
        memory=memory,
        problem=Problem.DIVERGED if place.moved else Problem.STALE_VALUE,
        confidence=confidence,
        changed=Location(leader.head.path, leader.head.line),
        missed=Location(place.head.path, place.head.line),
        message=message,
        key=digest("value", place_keys(place.citation)[-1]),
        old=old,
        new=new,
        found=found,
        edit=None if generated else Edit(place.head.line, (line,), (line.replace(line.strip(), fixed, 1),)),
        generated=generated,
    )


def _fixed_text(text: str, leader: _Place, place: _Place, comparison: Comparison) -> str:
    """The missed line with the new value; if it was a copy of the changed line, with that line's other values too."""
    rewrite = comparison.rewrites(leader.base.path).get(leader.base.line)
    if rewrite and rewrite.old == text and shape(rewrite.old) == shape(rewrite.new):
        return rewrite.new
    return apply_swaps(text, [Swap(place.head.column, place.head.value, leader.head.value)])
