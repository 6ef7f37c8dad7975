"""Decides which candidates are reported: one for each missed place."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from msgspec.structs import replace

from ghapp.config.model import Config
from ghapp.memory.model import Feedback
from ghapp.review.candidate import Candidate, Effect, Location, Problem
from ghapp.review.scorer import HINT_CONFIDENCE, scored
from ghapp.review.verdict import Finding, Level, Rejection
from ghapp.text.names import folded
from ghapp.text.values import apply_swaps, is_number, swaps_between

_PINNED_HASH = re.compile(r"\b[0-9a-f]{40,128}\b")
_OF_VALUES = (Problem.STALE_VALUE, Problem.DIVERGED)


def select(
    candidates: Iterable[Candidate], feedback: Mapping[str, Feedback], config: Config, forgotten: Container[str] = ()
) -> tuple[tuple[Finding, ...], tuple[Rejection, ...]]:
    by_place: defaultdict[Location, list[Finding]] = defaultdict(list)
    rejected = []
    for candidate in candidates:
        finding = scored(candidate, feedback.get(candidate.memory.id, Feedback()), config.sensitivity)
        if reason := "Its memory was forgotten." if finding.memory.id in forgotten else _why_rejected(finding, config):
            rejected.append(Rejection(finding, reason))
        else:
            by_place[finding.missed].append(finding)
    by_file: defaultdict[str, list[Finding]] = defaultdict(list)
    for place, same_place in by_place.items():
        same_place.sort(key=_precedence)
        by_file[place.path].append(_without_half_fix(_merged(same_place)))
        rejected += [Rejection(other, "Another finding names this line.") for other in same_place[1:]]
    findings = []
    for all_in_file in by_file.values():
        in_file, repeats = _each_name_once(all_in_file)
        rejected += [Rejection(repeat, "Another finding names this entry.") for repeat in repeats]
        for finding in in_file:
            if _is_said_better(finding, in_file):
                rejected.append(Rejection(finding, "A more exact finding names this file."))
            else:
                findings.append(finding)
    findings.sort(key=lambda finding: (-finding.confidence, finding.missed))
    return tuple(findings), tuple(sorted(rejected, key=lambda each: (-each.finding.confidence, each.finding.missed)))


def _why_rejected(finding: Finding, config: Config) -> str:
    if config.ignores(finding.changed.path, finding.missed.path):
        return "The configuration ignores these paths."
    if finding.confidence >= HINT_CONFIDENCE:
        return ""
    reasons = (doubt.reason for doubt in finding.doubts if doubt.effect is Effect.SILENCE)
    return next(reasons, "The evidence is too weak for a hint.")


def _each_name_once(in_file: list[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Several kinds may miss one name in one file. The best speaks, under the key that history knows the file by.

    A new name is not missing where the old one is reported.
    """
    kept: list[Finding] = []
    repeats = []
    speaker: dict[str, int] = {}
    for finding in sorted(in_file, key=lambda each: (each.problem is not Problem.STALE_NAME, _precedence(each))):
        names = (
            [folded(name) for name in (finding.new, *finding.also)] if finding.problem is Problem.MISSING_NAME else []
        )
        if (index := next((speaker[name] for name in names if name in speaker), None)) is None:
            is_rename = finding.problem is Problem.STALE_NAME and finding.level is Level.COMMENT
            speaker |= dict.fromkeys([folded(finding.new)] if is_rename else names, len(kept))
            kept.append(finding)
        else:
            repeats.append(finding)
            kept[index] = (
                replace(kept[index], key=finding.key)
                if finding.memory.evidence and kept[index].problem is finding.problem
                else kept[index]
            )
    return kept, repeats


def _is_said_better(finding: Finding, findings: list[Finding]) -> bool:
    """That a file usually follows is not worth saying beside a finding that names what it lacks."""
    return finding.vagueness > 0 and any(
        other.missed.path == finding.missed.path
        and other.vagueness < finding.vagueness
        and (other.level is Level.COMMENT or finding.level is Level.HINT)
        for other in findings
    )


def _precedence(finding: Finding) -> tuple[bool, bool, int, float, str]:
    return (
        finding.level is not Level.COMMENT,
        finding.edit is None,
        finding.vagueness,
        -finding.confidence,
        finding.memory.id,
    )


def _merged(findings: list[Finding]) -> Finding:
    """The best finding, with the fixes of all values on its line."""
    best = findings[0]
    if not best.edit or best.expected is None or len(findings) == 1:
        return best
    line = best.edit.removed[0]
    swaps = [
        swap
        for finding in findings
        if finding.expected is not None and finding.problem in _OF_VALUES and best.problem in _OF_VALUES
        for swap in swaps_between(line.strip(), finding.expected.strip())
    ]
    fixed = line.replace(line.strip(), apply_swaps(line.strip(), swaps), 1)
    return replace(best, edit=replace(best.edit, added=(fixed,))) if swaps else best


def _without_half_fix(finding: Finding) -> Finding:
    """A new version beside the old one's hash would misname what is pinned, and the new hash is unknown."""
    edit = finding.edit
    if finding.problem not in _OF_VALUES or not edit or "." not in finding.old or not is_number(finding.old):
        return finding
    keeps_hash = any(pinned in edit.added[0] for pinned in _PINNED_HASH.findall(edit.removed[0]))
    return replace(finding, edit=None) if keeps_hash else finding
