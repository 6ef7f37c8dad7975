"""Cuts any text into the pieces that a person would read whole, by headings, blank lines and indentation."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from ghapp.text.document import indentation
from ghapp.text.secrets import lines_without_credentials

MAX_LINE_LENGTH = 200  # what is shown of a line
_SMALLEST, _LARGEST = 250, 900  # characters of a block
_HEADING = re.compile(r"#{1,6} \S|={1,6} \S|\.S[HS] |\[+[\w. \"-]+\]+$")
_UNDERLINE = re.compile(r"([=~^-])\1{2,}$")
_CLOSERS = (")", "]", "}", "</")
_LOOK_BACK = 2000  # lines


def size_of(lines: Sequence[str]) -> int:
    return sum(_sizes(lines))


def _sizes(lines: Sequence[str]) -> list[int]:
    return [len(line[:MAX_LINE_LENGTH]) + 1 for line in lines]


def shown_lines(lines: Sequence[str]) -> list[str]:
    """Long ones are cut only after their credentials are gone."""
    cleaned = lines_without_credentials([line[: 10 * MAX_LINE_LENGTH] for line in lines])
    return [line[:MAX_LINE_LENGTH] for line in cleaned]


def blocks_of(lines: Sequence[str]) -> list[range]:
    """The indexes of each block's lines. Each ends at the best cut that leaves it neither tiny nor large."""
    offsets = [0, *accumulate(_sizes(lines))]
    harms = _harms_of_cuts(lines)
    blocks, start = [], 0
    while start < len(lines):
        last = bisect(offsets, offsets[start] + _LARGEST) - 1
        first = min(last, bisect(offsets, offsets[start] + _SMALLEST))
        end = min(range(last, first - 1, -1), key=harms.__getitem__)
        blocks.append(range(start, end))
        start = end
    return blocks


def _harms_of_cuts(lines: Sequence[str]) -> list[int]:
    """Of starting a block at each line, and at the end."""
    harms, follows_blank = [], True
    for at, line in enumerate(lines):
        text = line.lstrip()
        if not text or text.startswith(_CLOSERS):
            harms.append(1000)
        elif not follows_blank:
            harms.append(20 + len(line) - len(text))
        else:
            harms.append(-1 if _is_heading(lines, at) else len(line) - len(text))
        follows_blank = not text
    return [*harms, -2]


def sections_of(lines: Sequence[str], characters: int) -> Iterator[range]:
    """From each heading to the next, or as far as the characters reach."""
    starts = [at for at in range(len(lines)) if _is_heading(lines, at) and not (at and lines[at - 1].strip())]
    for start, end in pairwise([*starts, len(lines)]):
        sizes = list(accumulate(_sizes(lines[start:end])))
        yield range(start, start + bisect(sizes, characters))


def _is_heading(lines: Sequence[str], at: int) -> bool:
    is_underlined = at + 1 < len(lines) and _UNDERLINE.match(lines[at + 1])
    return bool(_HEADING.match(lines[at]) or (is_underlined and lines[at].strip()))


def heading_above(lines: Sequence[str], start: int) -> str:
    """The nearest heading, or less indented line, that the line at this index stands under."""
    depth = indentation(lines[start])
    if _is_heading(lines, start):
        return ""
    for at in range(start - 1, max(-1, start - _LOOK_BACK), -1):
        if any(map(str.isalpha, lines[at])) and (indentation(lines[at]) < depth or _is_heading(lines, at)):
            return lines[at].strip()
    return ""
