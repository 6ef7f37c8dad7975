"""Picks, from the memories that cite a changed file, those whose places the change edits."""

from ghapp.memory.model import Citation, Memory
from ghapp.memory.verification import Status, Verified
from ghapp.review.comparison import Comparison


def is_touched(memory: Memory, comparison: Comparison) -> bool:
    return any(_is_edited(citation, comparison) for citation in memory.citations)


def _is_edited(citation: Citation, comparison: Comparison) -> bool:
    paths = [comparison.renamed.get(path, path) for path in (citation.path, *citation.former_paths)]
    if not any(path in comparison.by_old_path for path in paths):
        return False
    seen = comparison.at_base(citation)
    file = comparison.by_old_path.get(seen.path)
    if seen.status is Status.GONE or not file:
        return False
    if not seen.line:
        return True
    first, last = file.surviving_line(seen.line), file.surviving_line(seen.end_line or seen.line)
    if first is None or last is None:
        return True
    return bool(seen.end_line) and any(seen.line < hunk.old_start <= seen.end_line for hunk in file.hunks)


def verified_at_base(memory: Memory, comparison: Comparison) -> Verified:
    return Verified(memory, tuple(comparison.at_base(citation) for citation in memory.citations))


def carried_to_head(verified: Verified, comparison: Comparison) -> Verified:
    return Verified(verified.memory, tuple(comparison.at_head(seen) for seen in verified.sightings))
