"""Judges what somebody wrote down: A was edited. Was B? Markers, rules, comments, guides and people all give ties."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ghapp.links.follows.parts import Part, edits_to
from ghapp.memory.model import Memory
from ghapp.review.candidate import Candidate, Doubt, Location, Problem
from ghapp.review.comparison import Comparison
from ghapp.text.values import Swap, rarity

UNPROVEN = Doubt("unproven", "No person stated this, and the code does not prove it.")
NEW_TIE = Doubt("new_tie", "The change itself tied the places together, so they probably match.")
# A template's comment, a quoted reply or a code span speaks of the waiver without using it.
_WAIVER = re.compile(
    r"(?ms)<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|`[^`\n]*`|^>[^\n]*|(?<![^\s(\[])(NO_IFTTT)[ \t]*=[ \t]*(?!<reason>)(?=\S)"
)
_TELLING_VALUE = 3  # characters


class Tie(NamedTuple):
    """It runs one way."""

    memory: Memory
    leader: Part
    follower: Part
    key: str
    lack: str  # the end of the message, after "A changed, but"
    confidence: float
    doubts: tuple[Doubt, ...] = ()
    line: int = 0  # to point at, if not the follower's first
    opening: str = ""  # in place of "A changed"
    command: str = ""
    vagueness: int = 0


def judged(ties: Iterable[Tie], comparison: Comparison) -> Iterator[Candidate]:
    for tie in ties:
        if (edits := edits_to(comparison, tie.leader)) and not edits_to(comparison, tie.follower):
            yield unfollowed(tie, edits[0][0], comparison)


def unfollowed(tie: Tie, changed: Location, comparison: Comparison) -> Candidate:
    """It points at the line with a replaced value, so that a learned link there is not said twice."""
    follower = tie.follower
    stale = (line for line, swap, _ in stale_lines(tie, comparison) if len(swap.old) >= _TELLING_VALUE)
    return Candidate(
        memory=tie.memory,
        problem=Problem.UNTOUCHED if comparison.head.exists(follower.path) else Problem.MISSING_FILE,
        changed=changed,
        missed=Location(follower.path, tie.line or next(stale, follower.lines.start if follower.lines else 1)),
        message=f"{tie.opening or f'{changed.path}:{changed.line} changed'}, but {tie.lack}",
        key=tie.key,
        signals={"strength": tie.confidence},
        doubts=tie.doubts,
        command=tie.command,
        vagueness=tie.vagueness,
    )


def stale_lines(tie: Tie, comparison: Comparison) -> Iterator[tuple[int, Swap, Location]]:
    """The follower's only line with a value that the leader left. One of the two must say which lines it means."""
    leader, follower = tie.leader, tie.follower
    document = comparison.head.document(follower.path) if leader.lines or follower.lines else None
    if not document:
        return
    edits = edits_to(comparison, leader)
    written = {line for _, hunk in edits for line, text in enumerate(hunk.added, hunk.new_start) if text}
    least_rarity = (0 if leader.lines else 2) + (0 if follower.lines else 1)
    for rewrite in comparison.rewrites(comparison.old_path(leader.path)).values():
        if rewrite.new_line not in written or (leader.lines and rewrite.new_line not in leader.lines):
            continue
        for swap in rewrite.swaps:
            value, lines = whole_value(swap.old), follower.lines or range(1, len(document.lines) + 1)
            holders = [line for line in lines if value.search(document.text(line))]
            if len(holders) == 1 and rarity(swap.old) >= least_rarity:
                yield holders[0], swap, Location(leader.path, rewrite.new_line)


def whole_value(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\d.A-Za-uw-z_]){re.escape(value)}(?!\.?\w)")


def is_waived(messages: Iterable[str]) -> bool:
    return any("NO_IFTTT" in message and any(_WAIVER.findall(message)) for message in messages)
