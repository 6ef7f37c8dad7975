"""Plans which exact fixes can be made together."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ghapp.review.verdict import Finding
from ghapp.text.diff import Edit


class Plan(NamedTuple):
    edits: dict[str, dict[Edit, list[Finding]]]  # by path, each edit with the findings that it puts right
    skipped: list[tuple[Finding, str]]  # with the reason


def plan_fixes(findings: Iterable[Finding]) -> Plan:
    """Of findings that would rewrite the same line, the first wins."""
    plan = Plan(defaultdict(dict), [])
    for finding in findings:
        if not (edit := finding.edit) or finding.generated:
            continue
        edits = plan.edits[finding.missed.path]
        if edit not in edits and any(_overlap(edit, other) for other in edits):
            plan.skipped.append((finding, "another fix rewrites the same lines"))
        else:
            edits.setdefault(edit, []).append(finding)
    return plan


def _overlap(one: Edit, other: Edit) -> bool:
    first, second = sorted((one, other), key=lambda edit: edit.line)
    return second.line < first.line + max(1, len(first.removed))
