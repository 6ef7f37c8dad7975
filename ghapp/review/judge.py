"""Runs every kind's check over a change, and decides what is said."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec.structs import replace

from ghapp.memory.model import Feedback, Kind, Memory, Origin
from ghapp.memory.roles import SWEEPING_FILES, is_revert
from ghapp.memory.values import apply_swaps, is_number, swaps_between
from ghapp.review import companion, declared, mirror, value
from ghapp.review.attributes import is_marked_generated
from ghapp.review.comparison import Comparison
from ghapp.review.config import Config
from ghapp.review.relevance import is_touched
from ghapp.review.scoring import level_of, with_feedback
from ghapp.review.verdict import Finding, Level, Location, Problem

Finder = Callable[[list[Memory], Comparison], Iterator[Finding]]

_LEARNED = (Origin.HISTORY, Origin.PULL_REQUEST)
_PINNED_HASH = re.compile(r"\b[0-9a-f]{40,128}\b")

FINDERS: dict[Kind, Finder] = {
    Kind.VALUE: value.find,
    Kind.MIRROR: mirror.find,
    Kind.COMPANION: companion.find,
    Kind.DECLARED: declared.find,
}

# Whether a change concerns a memory. The default is that it edits a cited line.
_CONCERNS: dict[Kind, Callable[[Memory, Comparison], bool]] = {
    Kind.MIRROR: mirror.is_concerned,
    Kind.COMPANION: companion.is_concerned,
    Kind.DECLARED: lambda memory, comparison: True,
}


def worth_judging(
    memories: list[Memory], comparison: Comparison, config: Config
) -> tuple[list[Memory], tuple[str, ...]]:
    """The memories that the change concerns, and a notice if the learned ones were left out."""
    notices: tuple[str, ...] = ()
    if len(comparison.files) > SWEEPING_FILES:
        notices = (f"This change touches over {SWEEPING_FILES} files, so only stated memories were checked.",)
    elif comparison.commit_messages and all(map(is_revert, comparison.commit_messages)) and not config.fail_check:
        # Anyone can call a commit a revert, so the word does not get a change past a check that can fail.
        notices = ("This change is a revert, so only stated memories were checked.",)
    return [
        memory
        for memory in memories
        if memory.kind in config.kinds
        and not (notices and memory.kind is not Kind.DECLARED and memory.source.origin in _LEARNED)
        and _CONCERNS.get(memory.kind, is_touched)(memory, comparison)
    ], notices


def find_all(memories: list[Memory], comparison: Comparison, kinds: Iterable[Kind]) -> list[Finding]:
    return [
        replace(finding, generated=True, edit=None)
        if is_marked_generated(finding.missed.path, comparison.head)
        else finding
        for kind, find in FINDERS.items()
        if kind in kinds
        for finding in find([memory for memory in memories if memory.kind is kind], comparison)
    ]


def decide(candidates: Iterable[Finding], feedback: Mapping[str, Feedback], config: Config) -> tuple[Finding, ...]:
    """Level the candidates and keep one for each missed place."""
    by_place: defaultdict[Location, list[Finding]] = defaultdict(list)
    for candidate in candidates:
        confidence = round(with_feedback(candidate.confidence, feedback.get(candidate.memory.id, Feedback())), 3)
        level = level_of(confidence, config.sensitivity)
        if level and not config.ignores(candidate.changed.path, candidate.missed.path):
            by_place[candidate.missed].append(replace(candidate, confidence=confidence, level=level))
    findings = [_without_half_fix(_merged(sorted(same_place, key=_precedence))) for same_place in by_place.values()]
    findings = [finding for finding in findings if not _is_said_better(finding, findings)]
    return tuple(sorted(findings, key=lambda finding: (-finding.confidence, finding.missed)))


def _is_said_better(finding: Finding, findings: list[Finding]) -> bool:
    """That a file usually follows is not worth saying beside a finding that names what it lacks."""
    return _vagueness(finding) > 0 and any(
        other.missed.path == finding.missed.path
        and _vagueness(other) < _vagueness(finding)
        and (other.level is Level.COMMENT or finding.level is Level.HINT)
        for other in findings
    )


def _vagueness(finding: Finding) -> int:
    if finding.memory.kind is not Kind.COMPANION:
        return 0
    return {Problem.UNTOUCHED: 2, Problem.MISSING_NAME: 1}.get(finding.problem, 0)


def _precedence(finding: Finding) -> tuple[bool, bool, float, str]:
    return finding.level is not Level.COMMENT, finding.edit is None, -finding.confidence, finding.memory.id


def _merged(findings: list[Finding]) -> Finding:
    """The best finding, with the fixes of all values on its line."""
    best = findings[0]
    if not best.edit or best.expected is None or len(findings) == 1:
        return best
    line = best.edit.removed[0]
    swaps = [
        swap
        for finding in findings
        if finding.expected is not None and finding.memory.kind is Kind.VALUE is best.memory.kind
        for swap in swaps_between(line.strip(), finding.expected.strip())
    ]
    fixed = line.replace(line.strip(), apply_swaps(line.strip(), swaps), 1)
    return replace(best, edit=replace(best.edit, added=(fixed,))) if swaps else best


def _without_half_fix(finding: Finding) -> Finding:
    """A new version beside the old one's hash would misname what is pinned, and the new hash is unknown."""
    edit = finding.edit
    if finding.memory.kind is not Kind.VALUE or not edit or "." not in finding.old or not is_number(finding.old):
        return finding
    keeps_hash = any(pinned in edit.added[0] for pinned in _PINNED_HASH.findall(edit.removed[0]))
    return replace(finding, edit=None) if keeps_hash else finding
