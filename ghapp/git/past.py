"""The latest changes of a branch in outline: who, when, why and which files. Git is asked about each only once."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from ghapp.git.cache import load, save
from ghapp.memory.changes import MAX_TITLE_LENGTH, PastChange, title_and_pull
from ghapp.text.encoding import decode_path, decode_text
from ghapp.text.secrets import without_credentials

DEPTH = 3000  # changes
_CACHE_NAME = "past-1"
_MAX_PATHS = 300  # a larger change says nothing about any one of its files
_MAX_PATH_BYTES = 16 * 1024 * 1024  # of all the changes that are kept
_FIRST_STEP = 32  # changes to ask for, when the known ones may be near
_FORMAT = "--format=%x00%x00%H %P%n%ct%n%an%n%B"  # no path and no message holds a NUL


class Past:
    def __init__(self, log: Callable[..., bytes]) -> None:
        """`log` runs `git log` along first parents, with NULs between the names."""
        self._log = log
        self._known: dict[str, PastChange] = {}
        self._last: list[PastChange] = []  # answer

    def up_to(self, commit: str, folder: Path | None) -> list[PastChange]:
        """The commit and those before it, newest first. `folder` keeps them from one process to the next."""
        if self._last and self._last[0].commit == commit:
            return self._last
        if not self._known:
            self._known = {change.commit: change for change in load(folder, _CACHE_NAME, list[PastChange]) or ()}
        known = len(self._known)
        changes = list(islice(self._walk(commit), DEPTH))
        if len(self._known) > known:
            self._keep(changes)
            save(folder, _CACHE_NAME, list(self._known.values()))
        self._last = list(_under_their_last_names(changes))
        return self._last

    def _walk(self, commit: str) -> Iterator[PastChange]:
        step = _FIRST_STEP if self._known else DEPTH
        for walked in range(DEPTH):
            if commit not in self._known:
                output = self._log(_FORMAT, f"--max-count={min(step, DEPTH - walked)}", commit, "--")
                self._known.update((change.commit, change) for change in _changes_in(output))
                step *= 10
            yield (change := self._known[commit])
            if not (commit := change.parent):
                return

    def _keep(self, latest: list[PastChange]) -> None:
        """Those last asked for, and as many others, which may be another branch's."""
        changes = {change.commit: change for change in latest} | self._known
        self._known, room = {}, _MAX_PATH_BYTES
        for change in islice(changes.values(), 2 * DEPTH):
            room -= sum(map(len, chain(change.paths, *change.moved)))
            if room < 0:
                break
            self._known[change.commit] = change


def _under_their_last_names(changes: list[PastChange]) -> Iterator[PastChange]:
    """A file that moved keeps its history."""
    names: dict[str, str] = {}
    for change in changes:
        if names.keys().isdisjoint(change.paths):
            yield change
        else:
            paths, added = ([names.get(path, path) for path in each] for each in (change.paths, change.added))
            yield replace(change, paths=frozenset(paths), added=tuple(added))
        if change.moved:
            names |= {old: names.get(new, new) for old, new in change.moved}


def _changes_in(output: bytes) -> Iterator[PastChange]:
    for printed in output.split(b"\0\0\0"):
        heading, _, names = printed.lstrip(b"\0").partition(b"\0")
        commits, time, author, message = decode_text(heading).split("\n", 3)
        commit, parent, *_ = commits.split(" ")
        title, pull = title_and_pull(message)
        fields = iter(map(decode_path, names.removeprefix(b"\n").removesuffix(b"\0").split(b"\0")))
        statuses, moved = {}, []
        for status, path in zip(fields, fields, strict=False):
            if status.startswith("R"):
                moved.append((path, next(fields)))
            else:
                statuses[path] = status
        if len(statuses) > _MAX_PATHS:
            statuses = {}
        added = tuple(path for path, status in statuses.items() if status == "A")
        title = without_credentials(title)[:MAX_TITLE_LENGTH]
        yield PastChange(commit, parent, int(time or 0), author, title, frozenset(statuses), added, pull, tuple(moved))
