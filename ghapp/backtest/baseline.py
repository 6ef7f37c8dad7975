"""What a backtest compares with: association rules between whole files, as change-coupling tools use."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from ghapp.memory.changes import SWEEPING_FILES

MIN_SUPPORT = 5
MIN_CONFIDENCE = 0.8


class FileRules:
    def __init__(self) -> None:
        self._together: defaultdict[str, Counter[str]] = defaultdict(Counter)  # a file counts itself too

    def observe(self, paths: Collection[str]) -> None:
        if len(paths) <= SWEEPING_FILES:
            for path in paths:
                self._together[path].update(paths)

    def missing(self, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        """A changed file, and an unchanged one that came with enough of its earlier changes."""
        for path in paths if len(paths) <= SWEEPING_FILES else ():
            partners = self._together[path]
            for partner, support in partners.items():
                if partner not in paths and support >= MIN_SUPPORT and support / partners[path] >= MIN_CONFIDENCE:
                    yield path, partner
