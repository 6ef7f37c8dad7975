"""Fits lists of any length into GitHub's size limits by leaving out whole items, so that the markup stays whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ghapp.render.markdown import details, paragraphs

# Check summaries are limited to 65,535 bytes, comments to 65,536 characters.
MAX_BYTES = 65_000
_KEPT_FOR_EACH_LATER_SECTION = 3_000


def size(markdown: str) -> int:
    return len(markdown.encode())


@dataclass(frozen=True)
class Section:
    items: Iterable[str]  # may be lazy: only what fits is rendered
    total: int  # a section of none is left out
    title: str = ""
    folded: bool = False
    intro: str = ""
    head: str = ""  # of the table, if the items are rows
    separator: str = "\n"
    rest: str = ""  # where to see what did not fit
    max_bytes: int = MAX_BYTES

    def render(self, budget: int) -> str:
        budget = min(budget, self.max_bytes) - size(self._around([""]))
        shown = []
        for item in self.items:
            budget -= size(item + self.separator)
            if budget < 0:
                break
            shown.append(item)
        return self._around(shown)

    def _around(self, shown: list[str]) -> str:
        listed = self.separator.join([self.head, *shown] if self.head and shown else shown)
        left_out = self.total - len(shown)
        more = f"… and {left_out:,} more. {self.rest}".strip() if left_out > 0 else ""
        body = paragraphs(self.intro, listed, more)
        return details(self.title, body) if self.folded else paragraphs(self.title and f"#### {self.title}", body)


def fit(parts: Sequence[str | Section], budget: int = MAX_BYTES) -> str:
    """Join the parts. Strings always stay; earlier sections are served first, but cannot crowd out later ones."""
    parts = [part for part in parts if isinstance(part, str) or part.total]
    budget -= sum(size(part) for part in parts if isinstance(part, str)) + 2 * len(parts)
    waiting = sum(isinstance(part, Section) for part in parts)
    kept = min(_KEPT_FOR_EACH_LATER_SECTION, budget // (2 * waiting or 1))
    blocks = []
    for part in parts:
        if isinstance(part, Section):
            waiting -= 1
            # The margin covers the count of what was left out, which `render` can only estimate.
            part = part.render(budget - waiting * kept - 100)
            budget -= size(part)
        blocks.append(part)
    return paragraphs(*blocks)
