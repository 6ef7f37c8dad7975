"""Which files went with the changed ones before, from the names and titles in history alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import fsum, log1p, sqrt

from ghapp.memory.changes import SWEEPING_FILES, PastChange
from ghapp.search.odds import Scores
from ghapp.search.titles import Titles, Weighed
from ghapp.text.diff import FileChange

_HALF_LIFE = 500  # changes
_SMALL = 6  # files of a change
_OWN_TITLES, _PAST_TITLES = 6, 600


def habits(past: Sequence[PastChange], files: Sequence[FileChange], titles: Sequence[str]) -> dict[str, Scores]:
    """By the name of each feature."""
    changed = {file.old_path or file.path for file in files}
    folders = set(map(_folder, changed))
    grown = {_folder(file.path) for file in files if not file.old_path}
    # A large first commit imports a project, and does not show which files go together.
    changes, near = list(weighed_changes([each for each in past if each.parent or len(each.paths) <= _SMALL])), []
    by_file, by_folder, by_growth = (defaultdict[str, list[Weighed]](list) for _ in range(3))
    for weight, change in changes:
        if shared := folders.intersection(map(_folder, change.paths)):
            near.append((weight, change))
            for folder in shared:
                by_folder[folder].append((weight, change))
            for path in changed & change.paths:
                by_file[path].append((weight, change))
        for folder in grown.intersection(map(_folder, change.added)):
            by_growth[folder].append((weight, change))
    return activity(changes) | {
        "follows": _best_shares(by_file),
        "follows_folder": _best_shares(by_folder),
        "follows_growth": _best_shares(by_growth),
        "follows_all": shares(list(_with_like_files(near, by_file))),
        "follows_title": shares(Titles(" ".join(titles[:_OWN_TITLES]), near[:_PAST_TITLES]).alike),
    }


def weighed_changes(past: Sequence[PastChange]) -> Iterator[Weighed]:
    """A change says less of each file the older and the larger it is."""
    for age, change in enumerate(past):
        if 0 < len(change.paths) <= SWEEPING_FILES:
            yield 0.5 ** (age / _HALF_LIFE) / sqrt(max(1, len(change.paths) / _SMALL)), change


def activity(changes: Sequence[Weighed]) -> dict[str, Scores]:
    """How often each file is edited, and how recently."""
    ages = {path: age for age, (_, change) in reversed(list(enumerate(changes))) for path in change.paths}
    return {
        "edits": {path: log1p(count) for path, count in tally(changes).items()},
        "lately": {path: 1 / sqrt(1 + age / 10) for path, age in ages.items()},
    }


def shares(changes: Sequence[Weighed], doubt: float = 0.05) -> Scores:
    """The root of the share of the changes that edited each file. The doubt keeps a faint likeness from saying much."""
    total = sum(weight for weight, _ in changes) + doubt
    return {path: sqrt(together / total) for path, together in tally(changes).items()}


def _best_shares(groups: Mapping[str, Sequence[Weighed]]) -> Scores:
    """No file follows itself."""
    best: Scores = {}
    for leader, changes in groups.items():
        for path, share in shares(changes, doubt=1).items():
            if path != leader and share > best.get(path, 0):
                best[path] = share
    return best


def _with_like_files(changes: Sequence[Weighed], by_file: Mapping[str, Sequence[Weighed]]) -> Iterator[Weighed]:
    """Weighed by how many of the changed files they edited. A file that is seldom edited counts for more."""
    telling = {path: 1 / sqrt(sum(weight for weight, _ in edits) + 1) for path, edits in by_file.items()}
    total = fsum(telling.values())
    for weight, change in changes:
        if shared := fsum(telling[path] for path in change.paths if path in telling):
            yield weight * (shared / total) ** 2 / sqrt(len(change.paths)), change


def tally(changes: Iterable[Weighed]) -> Scores:
    counts: Scores = defaultdict(float)
    for weight, change in changes:
        for path in change.paths:
            counts[path] += weight
    return counts


def _folder(path: str) -> str:
    return path.rpartition("/")[0]
