"""Tells which new line each replaced line became."""

from collections import Counter, defaultdict, deque
from itertools import count, islice

from msgspec import Struct

from ghapp.masking import shapes
from ghapp.text.diff import FileChange
from ghapp.text.values import MAX_LINE_LENGTH, Swap, number_swaps, text_swaps

_MAX_TEXT_PAIRS = 8
_LOOKAHEAD = 19


class Rewrite(Struct, frozen=True, gc=False):
    """A line that kept its form: the same text, or the same but for `swaps`. Texts are stripped."""

    old_line: int
    new_line: int
    old: str
    new: str
    swaps: list[Swap]


_Line = tuple[int, str, str]  # number, stripped text, shape


def rewrites_of(file: FileChange) -> dict[int, Rewrite]:
    """By old line number. Lines pair up inside their hunk first; what is left may have moved within the file."""
    found: dict[int, Rewrite] = {}
    removed: list[_Line] = []
    added: list[_Line] = []
    if not (file.old_path and file.new_path and any(hunk.removed for hunk in file.hunks)):
        return found
    for hunk in file.hunks:
        old, new = _numbered(hunk.removed, hunk.old_start), _numbered(hunk.added, hunk.new_start)
        if old and new:
            old, new = _pair_by_shape(old, new, found)
            old, new = _pair_by_position(old, new, found)
        removed += old
        added += new
    if removed and added:
        _pair_moved(removed, added, found)
    return found


def _numbered(lines: list[str], start: int) -> list[_Line]:
    if not lines:
        return []
    numbered = zip(count(start), map(str.strip, lines), shapes(lines))
    return [line for line in numbered if 2 < len(line[1]) <= MAX_LINE_LENGTH or line[2] == "0"]


def _of_one_shape(old: _Line, new: _Line) -> Rewrite:
    return Rewrite(old[0], new[0], old[1], new[1], number_swaps(old[1], new[1]) if old[1] != new[1] else [])


def _pair_by_shape(old: list[_Line], new: list[_Line], found: dict[int, Rewrite]) -> tuple[list[_Line], list[_Line]]:
    if {line[2] for line in old}.isdisjoint([line[2] for line in new]):
        return old, new
    waiting: defaultdict[str, deque[_Line]] = defaultdict(deque)
    for line in new:
        waiting[line[2]].append(line)
    left = []
    for line in old:
        if lookalikes := waiting.get(line[2]):
            # In a list that grew, a line that is still there is not a changed value.
            partner = next((other for other in islice(lookalikes, _LOOKAHEAD) if other[1] == line[1]), lookalikes[0])
            lookalikes.remove(partner)
            found[line[0]] = _of_one_shape(line, partner)
        else:
            left.append(line)
    return left, sorted(line for rest in waiting.values() for line in rest)


def _pair_by_position(old: list[_Line], new: list[_Line], found: dict[int, Rewrite]) -> tuple[list[_Line], list[_Line]]:
    if not old or max(len(old), len(new)) > _MAX_TEXT_PAIRS:
        return old, new
    left, rest = [], list(new)
    for index, line in enumerate(old):
        number, before, _ = line
        candidates = [new[index]] if len(old) == len(new) else [one for one in rest if one[1].startswith(before[:3])]
        if len(candidates) == 1 and (swaps := text_swaps(before, candidates[0][1])):
            rest.remove(candidates[0])
            found[number] = Rewrite(number, candidates[0][0], before, candidates[0][1], swaps)
        else:
            left.append(line)
    return left, rest


def _pair_moved(removed: list[_Line], added: list[_Line], found: dict[int, Rewrite]) -> None:
    """Only a line that left once and arrived once can be told to have moved."""
    departed, arrived = ({line[2]: line for line in lines} for lines in (removed, added))
    if in_both := departed.keys() & arrived.keys():
        occurrences = Counter([line[2] for line in removed + added])
        for masked in in_both:
            if occurrences[masked] == 2:
                found[departed[masked][0]] = _of_one_shape(departed[masked], arrived[masked])
