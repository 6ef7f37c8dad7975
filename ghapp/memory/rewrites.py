"""Tells which new line each replaced line became."""

from collections import defaultdict

from msgspec import Struct

from ghapp.memory.changes import FileChange, Hunk
from ghapp.memory.values import MAX_LINE_LENGTH, Swap, number_swaps, shape, text_swaps

_MAX_TEXT_PAIRS = 8


class Rewrite(Struct, frozen=True, gc=False):
    """A line that kept its form: the same text, or the same but for `swaps`. Texts are stripped."""

    old_line: int
    new_line: int
    old: str
    new: str
    swaps: list[Swap]


_Lines = list[tuple[int, str]]


def rewrites_of(file: FileChange) -> dict[int, Rewrite]:
    """By old line number. Lines pair up inside their hunk first; what is left may have moved within the file."""
    found: dict[int, Rewrite] = {}
    removed: _Lines = []
    added: _Lines = []
    if not (file.old_path and file.new_path):
        return found
    for hunk in file.hunks:
        old, new = _numbered(hunk)
        if old and new:
            old, new = _pair_by_shape(old, new, found)
            old, new = _pair_by_position(old, new, found)
        removed += old
        added += new
    if removed and added:
        _pair_moved(removed, added, found)
    return found


def _numbered(hunk: Hunk) -> tuple[_Lines, _Lines]:
    old = [
        pair for pair in enumerate(map(str.strip, hunk.removed), hunk.old_start) if 2 < len(pair[1]) <= MAX_LINE_LENGTH
    ]
    new = [
        pair for pair in enumerate(map(str.strip, hunk.added), hunk.new_start) if 2 < len(pair[1]) <= MAX_LINE_LENGTH
    ]
    return old, new


def _pair_by_shape(old: _Lines, new: _Lines, found: dict[int, Rewrite]) -> tuple[_Lines, _Lines]:
    waiting: defaultdict[str, _Lines] = defaultdict(list)
    for pair in reversed(new):
        waiting[shape(pair[1])].append(pair)
    left = []
    for old_line, before in old:
        if lookalikes := waiting.get(shape(before)):
            # In a list that grew, a line that is still there is not a changed value.
            unchanged = (
                i for i in range(len(lookalikes) - 1, max(-1, len(lookalikes) - 20), -1) if lookalikes[i][1] == before
            )
            new_line, after = lookalikes.pop(next(unchanged, -1))
            found[old_line] = Rewrite(
                old_line, new_line, before, after, number_swaps(before, after) if before != after else []
            )
        else:
            left.append((old_line, before))
    return (old, new) if len(left) == len(old) else (left, sorted(pair for rest in waiting.values() for pair in rest))


def _pair_by_position(old: _Lines, new: _Lines, found: dict[int, Rewrite]) -> tuple[_Lines, _Lines]:
    if not old or max(len(old), len(new)) > _MAX_TEXT_PAIRS:
        return old, new
    left, rest = [], list(new)
    for index, (old_line, before) in enumerate(old):
        start = before[:3]
        candidates = [new[index]] if len(old) == len(new) else [pair for pair in rest if pair[1].startswith(start)]
        if len(candidates) == 1 and (swaps := text_swaps(before, candidates[0][1])):
            rest.remove(candidates[0])
            found[old_line] = Rewrite(old_line, candidates[0][0], before, candidates[0][1], swaps)
        else:
            left.append((old_line, before))
    return left, rest


def _pair_moved(removed: _Lines, added: _Lines, found: dict[int, Rewrite]) -> None:
    """Only a line that left once and arrived once can be told to have moved."""
    arrived, departed = _only_of_shape(added), _only_of_shape(removed)
    for masked in departed.keys() & arrived.keys():
        (old_line, before), (new_line, after) = departed[masked], arrived[masked]
        found[old_line] = Rewrite(
            old_line, new_line, before, after, number_swaps(before, after) if before != after else []
        )


def _only_of_shape(lines: _Lines) -> dict[str, tuple[int, str]]:
    by_shape: dict[str, tuple[int, str] | None] = {}
    for pair in lines:
        masked = shape(pair[1])
        by_shape[masked] = None if masked in by_shape else pair
    return {masked: pair for masked, pair in by_shape.items() if pair}
