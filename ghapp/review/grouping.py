"""Decides which findings make one comment. A comment holds the findings that show the same memory id."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from ghapp.review.verdict import Finding, Level
from ghapp.text.files import is_lock


def grouped(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """One rule is one comment, and so is one stale lock file, however many memories point at it."""
    by_rule = [_under(finding.memory.family, finding) if finding.memory.is_member else finding for finding in findings]
    in_lock: defaultdict[tuple[str, Level], Counter[str]] = defaultdict(Counter)
    for finding in by_rule:
        if is_lock(finding.missed.path) and not finding.memory.is_marker:
            in_lock[finding.missed.path, finding.level][finding.memory.id] += 1
    return tuple(
        _under(ids.most_common(1)[0][0], finding)
        if finding.memory.id in (ids := in_lock[finding.missed.path, finding.level])
        else finding
        for finding in by_rule
    )


def _under(memory_id: str, finding: Finding) -> Finding:
    """Its own id stays among the former ones, by which an earlier comment is known again."""
    memory = finding.memory
    if memory.id == memory_id:
        return finding
    return replace(finding, memory=replace(memory, id=memory_id, former_ids=(memory.id, *memory.former_ids)))
