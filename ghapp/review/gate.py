"""The one gate for fixes. A check only proposes an edit, and a finding keeps it only if it passes here."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from ghapp.index.syntax import structure_of
from ghapp.review.candidate import Check, Problem
from ghapp.review.comparison import Comparison
from ghapp.review.edited import with_fixes
from ghapp.review.fixes import plan_fixes
from ghapp.review.soundness import is_sound, outline_of, with_edits
from ghapp.review.tokens import is_known, swaps_in
from ghapp.review.verdict import Finding, Level
from ghapp.text.diff import Edit
from ghapp.text.document import Document
from ghapp.text.editing import fits
from ghapp.text.values import Swap, apply_swaps

_HASH = re.compile(r"\b[0-9a-f]{40,128}\b|\bsha\d+-[\w+/=]{40,}")
_CHECKSUM_LENGTH, _CHECKSUM_REACH = 64, 6  # characters, and lines from its version
_MAX_TRIED_ALONE = 10  # fixes in one file

Review = Callable[[Comparison], Sequence[Finding]]
_Trials = dict[tuple[str, Edit], Document]  # by path and edit: the file with this edit and others


def gated(
    findings: Sequence[Finding], on_their_lines: Sequence[Finding], comparison: Comparison, review: Review
) -> list[Finding]:
    """`on_their_lines` are further findings about the same lines, whose fixes the reported ones take over."""
    others = defaultdict(list)
    for other in on_their_lines:
        others[other.missed].append(other)
    # Where it is not sure that a place was missed, its new text is not certain either.
    findings = [each if each.level is Level.COMMENT else replace(each, edit=None) for each in findings]
    trials = _joint_trials(findings, comparison)
    checked = [
        replace(each, edit=_edit_of_line(each, others[each.missed], trials, comparison)) if each.edit else each
        for each in findings
    ]
    return _settled(_without_half_fixes(checked, comparison), comparison, review)


def _joint_trials(findings: Sequence[Finding], comparison: Comparison) -> _Trials:
    """Parsing a file once for each of many fixes would take quadratic time, so those of single lines share a trial."""
    trials: _Trials = {}
    for path, planned in plan_fixes(findings).edits.items():
        edits = [edit for edit in planned if len(edit.removed) == len(edit.added) == 1]
        if len(edits) > _MAX_TRIED_ALONE and (document := comparison.head.document(path)):
            edits = [edit for edit in edits if edit.added != edit.removed and fits(edit, document.lines)]
            edits = [edit for edit in edits if is_known(planned[edit][0], edit, document, comparison)]
            trials |= dict.fromkeys(((path, edit) for edit in edits), with_edits(document, edits))
    return trials


def _edit_of_line(finding: Finding, others: list[Finding], trials: _Trials, comparison: Comparison) -> Edit | None:
    edit = finding.edit
    if not edit or not _is_exact(finding, edit, trials, comparison):
        return None
    further = [
        other
        for other in others
        if other.edit and other.edit != edit and other.level is finding.level and other.expected
        if _is_exact(other, other.edit, trials, comparison)
    ]
    if not further or finding.expected is None:
        return edit
    swaps = sorted({swap for each in (finding, *further) for swap in _swaps_of(each)}, key=lambda swap: swap.column)
    merged = replace(edit, added=(apply_swaps(edit.removed[0], swaps),))
    is_agreed = all(one.column < other.column and one.end <= other.column for one, other in pairwise(swaps))
    return merged if is_agreed and is_sound(merged, finding.missed.path, comparison.head) else None


def _swaps_of(finding: Finding) -> Iterator[Swap]:
    """Each as narrow as the finding's value, since one token may hold two, as `node20.1-python3.12` does."""
    assert finding.edit
    for swap in swaps_in(finding.edit.removed[0], finding.edit.added[0]):
        is_within = finding.found and swap.old.replace(finding.found, finding.new, 1) == swap.new
        yield Swap(swap.column + swap.old.find(finding.found), finding.found, finding.new) if is_within else swap


def _is_exact(finding: Finding, edit: Edit, trials: _Trials, comparison: Comparison) -> bool:
    path = finding.missed.path
    document = comparison.head.document(path)
    if not document or finding.generated or not fits(edit, document.lines) or edit.added == edit.removed:
        return False
    if _overwrites(finding, edit, comparison) or not is_known(finding, edit, document, comparison):
        return False
    after = trials.get((path, edit)) or with_edits(document, [edit])
    if not is_sound(edit, path, comparison.head, after):
        return False
    return finding.problem is Problem.MISSING_EDIT or _keeps_the_structure(path, document, after, edit)


def _overwrites(finding: Finding, edit: Edit, comparison: Comparison) -> bool:
    """On a line that the change rewrote, the tokens that it left alone may be replaced."""
    path = finding.missed.path
    written = [line for line in range(edit.line, edit.line + len(edit.removed)) if comparison.was_written(path, line)]
    if not written:
        return False
    rewrites = comparison.rewrites(comparison.old_path(path)).values()
    earlier = next((rewrite.old for rewrite in rewrites if rewrite.new_line == edit.line), None)
    if earlier is None or finding.expected is None:
        # A linked value was followed from the merge base, so it is known to be as it was.
        return not (finding.check is Check.VALUE and finding.problem is Problem.STALE_VALUE)
    text = edit.removed[0].strip()
    theirs, ours = swaps_in(text, earlier), swaps_in(text, edit.added[0].strip())
    return any(one.column <= other.end and other.column <= one.end for one in theirs for other in ours)


def _keeps_the_structure(path: str, before: Document, after: Document, edit: Edit) -> bool:
    """A replaced token leaves the tree as it was. A new entry leaves what follows it as it was."""
    growth, end = len(edit.added) - len(edit.removed), edit.line + len(edit.removed)
    if growth:
        return structure_of(path, before, end, end) == structure_of(path, after, end + growth, end + growth)
    if outline_of(before, path) != outline_of(after, path):
        return False
    old, new = (structure_of(path, document, edit.line, end) for document in (before, after))
    return _without_repeats(old) == _without_repeats(new)


def _without_repeats(kinds: list[str]) -> list[str]:
    """A module's dotted name may gain or lose parts."""
    named = [kind for kind in kinds if kind != "."]
    return [kind for index, kind in enumerate(named) if named[index - 1 : index] != [kind]]


def _without_half_fixes(findings: list[Finding], comparison: Comparison) -> list[Finding]:
    """A new version beside the old one's hash would misname what is pinned, and the new hash is unknown."""
    fixed = {(finding.missed.path, finding.edit.line): finding.expected for finding in findings if finding.edit}

    def keeps_a_hash(finding: Finding) -> bool:
        path, line = finding.missed.path, finding.missed.line
        document = comparison.head.document(path)
        if not document or finding.problem is not Problem.STALE_VALUE or "." not in finding.old:
            return False
        return any(
            pinned in (fixed.get((path, number)) or pinned) and (number == line or len(pinned) >= _CHECKSUM_LENGTH)
            for number in range(line - _CHECKSUM_REACH, line + _CHECKSUM_REACH + 1)
            for pinned in _HASH.findall(document.text(number))
        )

    return [replace(finding, edit=None) if finding.edit and keeps_a_hash(finding) else finding for finding in findings]


def _settled(findings: list[Finding], comparison: Comparison, review: Review) -> list[Finding]:
    """Reviews again with the fixes made. One that leaves its finding standing, or raises another, is withdrawn."""
    plan = plan_fixes(findings)
    if not plan.edits:
        return findings
    edited = with_fixes(comparison, {path: list(edits) for path, edits in plan.edits.items()})
    again, known = review(edited), {finding.missed.path for finding in findings}
    raising = {each.changed.path for each in again if each.level is Level.COMMENT and each.missed.path not in known}
    standing = {(each.missed.path, each.problem, each.old, each.new, _text_at(each, edited)) for each in again}
    dead = {each.missed for each in again if each.problem is Problem.DEAD_LINK}

    def fails(finding: Finding, edit: Edit) -> bool:
        path, texts = finding.missed.path, ("", *map(str.strip, edit.added))
        is_standing = any((path, finding.problem, finding.old, finding.new, text) in standing for text in texts)
        return is_standing or path in raising or finding.missed in dead

    return [replace(each, edit=None) if each.edit and fails(each, each.edit) else each for each in findings]


def _text_at(finding: Finding, comparison: Comparison) -> str:
    """Empty where the finding is that something is absent."""
    document = comparison.head.document(finding.missed.path)
    return document.text(finding.missed.line) if document and finding.problem is not Problem.MISSING_NAME else ""
