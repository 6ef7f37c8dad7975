"""What the learners keep between changes. It can always be rebuilt from the history."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from msgspec import Struct, msgpack

from ghapp.memory.model import ChangeRef, Precedent, Step, digest

LEARNER_VERSION = 3  # raise it when the rules or these structures change: history is then learned again
_MAX_FORMER_PATHS = 4

T = TypeVar("T")
Row = tuple[str, str, bytes | None]  # shelf, key, and the value or None for a deletion


class Place(Struct, array_like=True, gc=False):
    """A value on a line, followed through every change to its file."""

    line: int
    column: int
    value: str
    text: str
    origin: str
    steps: list[Step]
    link: str = ""
    sat_out: int = 0  # moves of its link since its own last one
    context: list[str] | None = None  # the lines above, read once a line that names nothing needs them


class Repeats(Struct, array_like=True, gc=False):
    """A block that stands more than once in one file, and gets the same edits each time."""

    outcomes: str
    changes: list[int]
    lines: list[str]  # the latest that the blocks gained together
    precedents: list[Precedent]  # one for each block


class FileEvidence(Struct, array_like=True, gc=False):
    """A file, or a folder if the path ends in "/"."""

    id: str
    path: str
    blob: str = ""
    former_paths: list[str] = []
    places: list[Place] = []
    followers: dict[str, dict[int, str]] = {}  # by file id and change: whether its linked values followed this file's
    triggers: dict[str, list[int]] = {}  # the recent changes in which each kind of edit occurred
    twin_sets: list[str] = []
    born_generated: bool = False
    repeats: Repeats | None = None


class Link(Struct, array_like=True, gc=False):
    """Places that hold one value. Each of them carries the link's id."""

    id: str
    since: int
    files: list[str]
    former_ids: list[str] = []


class Twin(Struct, array_like=True, gc=False):
    outcomes: str  # what this file did when a twin was edited where they agreed
    precedent: Precedent


class TwinSet(Struct, array_like=True, gc=False):
    """Files that receive the same edits."""

    id: str
    members: dict[str, Twin]
    changes: list[int]
    lines: list[int] = []  # checksums of the latest lines that the members gained together
    has_block: bool = False  # they share a copied block, so edits elsewhere in them say little


class Debt(Struct, array_like=True, gc=False):
    """An edit that a companion has yet to follow."""

    source: str
    key: str
    names: list[str]  # one of which the companion must gain, if it usually does


class ChangeRecord(Struct, array_like=True, gc=False):
    ref: ChangeRef
    edits: dict[str, Precedent] = {}  # by file id
    paths: list[str] = []  # of those files, in the same order, as they were then
    takers: dict[str, dict[str, list[str]]] = {}  # source file, trigger: the files that gained the trigger's name
    siblings: dict[str, list[str]] = {}  # folder: patterns of the files added along with a new one
    bumped: list[str] = []  # the files in which only numbers were replaced
    switched: dict[str, dict[str, tuple[Precedent, Precedent]]] = {}  # file, trigger: the entry and its arm there
    raised: dict[str, dict[str, Precedent]] = {}  # file, masked line: a line whose numbers alone were replaced
    news: list[str] = []  # the ids of the folders of changelog entries that gained one
    owed: dict[str, list[Debt]] = {}  # by the id of a file that usually follows, and did not
    late: dict[str, dict[str, list[str]]] = {}  # source file, trigger: the files that followed in a later change
    lone_edits: dict[int, tuple[str, str]] = {}  # by a hunk's checksum: the file's id, and its blob before


class Shelf(Generic[T]):
    """A table that is read on demand and written back in batches."""

    def __init__(self, kind: type[T], load: Callable[[str], bytes | None]) -> None:
        self.decode = msgpack.Decoder(kind).decode
        self._load = load
        self._cache: dict[str, T | None] = {}
        self._edited: set[str] = set()

    def get(self, key: str) -> T | None:
        try:
            return self._cache[key]
        except KeyError:
            stored = self._load(key)
            value = self._cache[key] = self.decode(stored) if stored else None
            return value

    def put(self, key: str, value: T | None) -> None:
        """Also call this for a value that is changed in place. None deletes."""
        self._cache[key] = value
        self._edited.add(key)

    def drain(self) -> Iterator[tuple[str, bytes | None]]:
        """What changed since the last call. The cache keeps only that, which bounds its size."""
        edited, self._edited = self._edited, set()
        self._cache = {key: self._cache[key] for key in edited}
        for key, value in self._cache.items():
            yield key, None if value is None else msgpack.encode(value)


class Evidence:
    def __init__(self, load: Callable[[str, str], bytes | None] = lambda shelf, key: None) -> None:
        self.files = Shelf(FileEvidence, lambda key: load("files", key))  # by today's path
        self.paths = Shelf(str, lambda key: load("paths", key))  # by file id; empty once deleted
        self.holders = Shelf(list[str], lambda key: load("holders", key))  # files where a value arrived lately
        self.links = Shelf(Link, lambda key: load("links", key))
        self.twin_sets = Shelf(TwinSet, lambda key: load("twin_sets", key))
        self.changes = Shelf(ChangeRecord, lambda key: load("changes", key))  # by position

    def drain(self) -> Iterator[Row]:
        for name, shelf in vars(self).items():
            for key, value in shelf.drain():
                yield name, key, value

    def absorb(self, rows: Iterable[Row]) -> None:
        """Take in what the other learners made of the changes that only the learner of values has seen here."""
        for name, key, stored in rows:
            shelf = vars(self)[name]
            value = shelf.decode(stored) if stored else None
            if value and shelf is self.files and (own := self.files.get(key)):
                value.places, value.followers = own.places, own.followers
            shelf.put(key, value)

    def by_id(self, file_id: str) -> FileEvidence | None:
        path = self.paths.get(file_id)
        return self.files.get(path) if path else None

    def change(self, position: int) -> ChangeRecord:
        record = self.changes.get(str(position))
        assert record
        return record

    def edit(self, path: str) -> FileEvidence:
        """The evidence at a path, begun if there is none."""
        file = self.files.get(path)
        if not file:
            file_id = digest(path)[:12]
            while self.paths.get(file_id) is not None:
                file_id = digest(file_id)[:12]
            file = FileEvidence(file_id, path)
            self.paths.put(file_id, path)
        self.files.put(path, file)
        return file

    def remove(self, file: FileEvidence) -> None:
        self.files.put(file.path, None)
        self.paths.put(file.id, "")

    def restore_as(self, file: FileEvidence, path: str) -> None:
        """Finish a rename that began with `remove`."""
        earlier = [former for former in (file.path, *file.former_paths) if former != path]
        file.former_paths, file.path = earlier[:_MAX_FORMER_PATHS], path
        self.files.put(path, file)
        self.paths.put(file.id, path)
