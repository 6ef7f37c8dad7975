"""What a backtest compares with: association rules between whole files, as change-coupling tools use."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from ghapp.config.model import Config
from ghapp.git.activity import paths_after, paths_of_changes
from ghapp.git.repository import Repository
from ghapp.memory.changes import SWEEPING_FILES

MIN_SUPPORT = 5
MIN_CONFIDENCE = 0.8
_MAX_FILES = 30  # the usual cut in work on change coupling
_MAX_CHANGES = 3000


class FileRules:
    def __init__(self) -> None:
        self._together: defaultdict[str, Counter[str]] = defaultdict(Counter)  # a file counts itself too

    def observe(self, paths: Collection[str]) -> None:
        if len(paths) <= SWEEPING_FILES:
            for path in paths:
                self._together[path].update(paths)

    def missing(self, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        """A changed file, and an unchanged one that came with enough of its earlier changes."""
        for path in paths:
            partners = self._together[path]
            for partner, support in partners.items():
                if partner not in paths and support >= MIN_SUPPORT and support / partners[path] >= MIN_CONFIDENCE:
                    yield path, partner


class BaselineReviewer:
    """File rules that learn a branch by themselves. Ask about the oldest base first."""

    def __init__(self, repository: Repository, config: Config) -> None:
        self._repository, self._config = repository, config
        self._rules, self._learned = FileRules(), ""

    def review(self, base: str, head: str) -> list[str]:
        """The files that it would name."""
        repository = self._repository
        if base != self._learned:
            for paths in paths_of_changes(repository, base, self._learned, _MAX_CHANGES):
                if len(paths) <= _MAX_FILES:
                    self._rules.observe(paths)
            self._learned = base
        pairs = self._rules.missing(paths_after(repository, base, head))
        named = {missed for changed, missed in pairs if not self._config.ignores(changed, missed)}
        return sorted(filter(repository.tree(head).exists, named))
