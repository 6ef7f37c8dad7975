"""Which files a rule is about, so that it is known again when its links get other ids or are grouped another way."""

from collections import Counter
from posixpath import splitext

from msgspec import Struct

from ghapp.memory.model import Kind, Memory

BETWEEN_FILES = (Kind.COMPANION, Kind.COPY, Kind.LIST)  # each says that one file changes with another
_FILES_FOR_ANY_NAME, _FILES_FOR_ANY_FOLDER = 3, 2


class Reach(Struct, frozen=True, gc=False):
    """Stored, so the patterns of a path must never change."""

    kinds: tuple[Kind, ...]
    patterns: tuple[str, ...]  # paths, in which one folder's name or the file's may be *

    def holds(self, memory: Memory) -> bool:
        """Whether it has all of the memory's files. A link within one of several patterns is another rule."""
        if memory.kind not in self.kinds:
            return False
        known = set(self.patterns)
        matched = [min(known & patterns_of(cited.path, *cited.former_paths), default="") for cited in memory.citations]
        return all(matched) and len(set(matched)) >= min(2, len(known))


def reach_of(memory: Memory) -> Reach | None:
    """A family reaches all links like its own. A link between files reaches what other kinds say of those files."""
    paths = {cited.path for cited in memory.citations}
    if memory.is_family:
        kinds = BETWEEN_FILES if memory.kind in BETWEEN_FILES else (memory.kind,)
        counts = Counter(pattern for path in paths for pattern in patterns_of(path))
        return Reach(kinds, tuple(sorted({_widest(path, counts) for path in paths})))
    if memory.kind in BETWEEN_FILES and len(paths) > 1:
        return Reach(tuple(kind for kind in BETWEEN_FILES if kind is not memory.kind), tuple(sorted(paths)))
    return None


def patterns_of(*paths: str) -> set[str]:
    return {pattern for path in paths for pattern in (path, *_with_any_folder(path), *_with_any_name(path))}


def _with_any_folder(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join([*parts[:index], "*", *parts[index + 1 :]]) for index in range(len(parts) - 1)]


def _with_any_name(path: str) -> list[str]:
    """The root holds all sorts of things, so there the whole name counts."""
    folder, _, name = path.rpartition("/")
    return [f"{folder}/*{splitext(name)[1]}"] if folder and name else []


def _widest(path: str, counts: Counter[str]) -> str:
    shared = [pattern for pattern in _with_any_folder(path) if counts[pattern] >= _FILES_FOR_ANY_FOLDER]
    shared += [pattern for pattern in _with_any_name(path) if counts[pattern] >= _FILES_FOR_ANY_NAME]
    return max(shared, key=lambda pattern: counts[pattern], default=path)
