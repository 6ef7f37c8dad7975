"""The past changes whose titles are like a few words."""

from collections import Counter
from collections.abc import Collection, Sequence
from heapq import nlargest
from math import log, sqrt

from ghapp.memory.changes import PastChange
from ghapp.text.words import stems_in

Weighed = tuple[float, PastChange]
_ALIKE = 40  # past changes


class Titles:
    def __init__(self, text: str, changes: Sequence[Weighed]) -> None:
        self.stems, self._count = stems_in(text), len(changes)
        titles = [stems_in(change.title) for _, change in changes]
        self._uses = Counter(stem for title in titles for stem in title)
        self._own_weight = self._weight(self.stems)
        scored = (
            (self.likeness(title) ** 2 * sqrt(weight), change)
            for (weight, change), title in zip(changes, titles, strict=True)
        )
        self.alike = nlargest(_ALIKE, (each for each in scored if each[0]), key=lambda each: each[0])

    def likeness(self, title: Collection[str]) -> float:
        """Of the text and the stems of a title, from 0 to 1. A stem counts for more the fewer titles have it."""
        shared = self._weight(self.stems.intersection(title))
        return shared and 2 * shared / (self._own_weight + self._weight(title))

    def _weight(self, stems: Collection[str]) -> float:
        return sum(log(1 + (self._count + 1) / (self._uses[stem] + 1)) for stem in sorted(stems))
