"""Source lines on a terminal, behind a gutter of line numbers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from ghapp.render.printable import printable
from ghapp.render.style import BLUE, BOLD, GREEN, RED, Style
from ghapp.text.diff import Edit

MAX_COLUMNS = 160
MAX_LINES = 12
_LEAD_IN = 40  # characters kept before the point of interest in a line that is cut


class Gutter(NamedTuple):
    style: Style
    width: int

    def heading(self, place: str) -> str:
        return self.style(f"{'':{self.width}}--> ", BLUE) + self.style(place)

    def row(self, text: str = "", number: int | str = "") -> str:
        """`text` is already styled."""
        return self.style(f"{number:>{self.width}} |", BLUE) + (f" {text}" if text else "")

    def note(self, label: str, text: str) -> str:
        return (
            f"{self.style(' ' * self.width + ' =', BLUE)} {self.style(label + ':', BOLD)} {self.style(text)}".rstrip()
        )

    def marked(self, number: int, text: str, start: int, end: int, mark: str, label: str, colour: str) -> Iterator[str]:
        """A line, with a mark under each character from `start` to `end` and a label after them."""
        shown, shift = _cut(text, start)
        yield self.row(self.style(shown), number)
        before, under = shown[: start - shift], shown[start - shift : end - shift]
        marks = f"{mark * max(1, _columns(under))} {_cut(label, 0)[0]}"
        yield self.row(" " * _columns(before) + self.style(marks, BOLD, colour))

    def diff(self, edit: Edit) -> Iterator[str]:
        focus = first_difference(edit.removed[0], edit.added[0]) if edit.removed and edit.added else 0
        for sign, lines, colour in (("-", edit.removed, RED), ("+", edit.added, GREEN)):
            for number, text in enumerate(lines[:MAX_LINES], edit.line):
                yield self.style(f"{number:>{self.width}} {sign} {_cut(text, focus)[0]}", colour)
            yield from self._remainder(lines)

    def quoted(self, lines: Sequence[str]) -> Iterator[str]:
        for text in lines[:MAX_LINES]:
            yield self.row(self.style(_cut(text, 0)[0]))
        yield from self._remainder(lines)

    def _remainder(self, lines: Sequence[str]) -> Iterator[str]:
        if len(lines) > MAX_LINES:
            yield self.row(f"... and {len(lines) - MAX_LINES} more")


def first_difference(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))


def _cut(text: str, focus: int) -> tuple[str, int]:
    """The part of a long line around `focus`, and how far that moved its characters to the left."""
    if len(text) <= MAX_COLUMNS:
        return text, 0
    start = focus - _LEAD_IN if focus > MAX_COLUMNS - _LEAD_IN else 0
    head, tail = "..." * bool(start), "..." * (start + MAX_COLUMNS < len(text))
    return head + text[start : start + MAX_COLUMNS] + tail, start - len(head)


def _columns(text: str) -> int:
    return sum(0 if combining(letter) else 1 + (east_asian_width(letter) in "WF") for letter in printable(text))
