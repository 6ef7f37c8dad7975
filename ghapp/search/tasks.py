"""The files that a task will touch, from a few words about it: by past changes with like titles, and by words."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from math import log

from ghapp.memory.changes import PastChange
from ghapp.search.habits import activity, shares, weighed_changes
from ghapp.search.index import Index
from ghapp.search.odds import Features, Scores, put_forward
from ghapp.search.titles import Titles
from ghapp.text.files import is_changelog, is_lock, split_name
from ghapp.text.words import stems_in, words_of

MAX_PATH = 200  # characters; an answer has little room


class Task:
    def __init__(self, text: str, paths: Collection[str], codes: Mapping[str, bytes], past: Sequence[PastChange]):
        self._paths = paths
        self._changes = list(weighed_changes(past))
        self.titles = Titles(text, self._changes)
        pairs = {word for pair in pairwise(text.split()) for word in words_of("_".join(pair))}
        self._index = Index(codes, sorted(words_of(text) | pairs))

    def features(self) -> dict[str, Features]:
        """Empty if nothing has the task's words. Nearly every task touches the changelog, so that is left out."""
        signs = self._by_names() | {"alike": shares(self.titles.alike)}
        signs["words_share"], signs["words_rare"] = self._index.matches(dict.fromkeys(self._index.holders, 1))
        if not any(signs.values()):
            return {}
        allowed = {path for path in self._paths if len(path) <= MAX_PATH and not (is_changelog(path) or is_lock(path))}
        found = put_forward(signs | activity(self._changes), allowed)
        return {path: features | self._index.role_of(path) for path, features in found.items()}

    def _by_names(self) -> dict[str, Scores]:
        named = {path: shared for path in self._paths if (shared := stems_in(path) & self.titles.stems)}
        counts = Counter(stem for shared in named.values() for stem in shared)
        rarity = {stem: 1 - log(count, len(self._paths) + 2) for stem, count in counts.items()}
        in_path, in_name = {}, {}
        for path, shared in named.items():
            own = stems_in(split_name(path)[0])
            in_path[path] = sum(rarity[stem] for stem in sorted(shared))
            in_name[path] = sum(rarity[stem] for stem in sorted(shared & own)) * len(shared & own) / (len(own) or 1)
        return {"in_path": in_path, "in_name": in_name}
