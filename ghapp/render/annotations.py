"""Check run annotations on the missed lines. GitHub shows them as plain text."""

from collections.abc import Sequence
from typing import Any

from ghapp.render.markdown import clip, visible
from ghapp.render.withholding import MAX_QUOTED, screened
from ghapp.review.candidate import Location, Problem
from ghapp.review.verdict import Finding, Level

MAX_ANNOTATIONS = 50  # in one request; a second request would append again when retried
_MAX_TITLE = 255


def annotations(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    """Hints get none: they appear in the summary only."""
    sure = [finding for finding in findings if finding.level is Level.COMMENT]
    return [_annotation(screened(finding)) for finding in sure[:MAX_ANNOTATIONS]]


def annotated_place(finding: Finding) -> Location:
    """A file that does not exist cannot be annotated."""
    return finding.changed if finding.problem is Problem.MISSING_FILE else finding.missed


def annotation_lines(finding: Finding) -> list[str]:
    lines = [finding.sentence]
    if finding.generated:
        lines.append("The file is generated: regenerate it.")
    elif edit := finding.edit:
        lines += [*(f"-{text}" for text in edit.removed), *(f"+{text}" for text in edit.added)]
    return lines


def _annotation(finding: Finding) -> dict[str, Any]:
    place = annotated_place(finding)
    return {
        "path": place.path,
        "start_line": max(place.line, 1),
        "end_line": max(place.line, 1),
        "annotation_level": "warning",
        "title": clip(visible(f"Out of step: {finding.memory.subject}"), _MAX_TITLE),
        "message": clip("\n".join(map(visible, annotation_lines(finding))), MAX_QUOTED),
    }
