"""Picks, from the memories that cite a changed file, those whose places the change edits."""

from ghapp.memory.model import Citation, Kind, Memory
from ghapp.memory.verification import Status, Verified
from ghapp.review.comparison import Comparison
from ghapp.text.values import is_number


def is_touched(memory: Memory, comparison: Comparison) -> bool:
    return any(_is_edited(citation, comparison) for citation in memory.citations)


def _is_edited(citation: Citation, comparison: Comparison) -> bool:
    if citation.path.endswith("/"):
        return any(file.path.startswith(citation.path) for file in comparison.files)
    paths = [comparison.renamed.get(path, path) for path in (citation.path, *citation.former_paths)]
    if not any(path in comparison.by_old_path for path in paths):
        return False
    is_one_number = is_number(citation.value) and not citation.end_line
    if is_one_number and not any(comparison.loses_line_like(path, citation.text) for path in paths):
        return False  # spares locating every version of a lock file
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


def touched_and_drifted(
    memories: list[Memory], comparison: Comparison
) -> tuple[tuple[Verified, ...], tuple[Verified, ...]]:
    """The memories as seen at the head, and those of them that were already out of step at the merge base."""
    touched, drifted = [], []
    for memory in memories:
        if memory.kind is not Kind.DECLARED or is_touched(memory, comparison):
            then = Verified(memory, tuple(map(comparison.at_base, memory.citations)))
            touched.append(Verified(memory, tuple(map(comparison.at_head, then.spots))))
            if then.out_of_step and touched[-1].out_of_step:
                drifted.append(touched[-1])
    return tuple(touched), tuple(drifted)
