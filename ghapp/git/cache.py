"""Keeps what was read lately: in memory within a number of bytes, and on disk for the next process."""

from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar
from zlib import crc32

from msgspec import DecodeError, msgpack

from ghapp.saving import write_atomically

T = TypeVar("T")
_ALWAYS_KEPT = 4  # a review goes back and forth between the versions of one file, however large it is
_BYTES_PER_KEY = 300
_CHECKSUM_BYTES = 4


class Cache(Generic[T]):
    """A value may grow, as a document does when it is parsed. So it is weighed again after each use."""

    def __init__(self, read: Callable[[str], T], size_of: Callable[[T], int], budget: int) -> None:
        self._read, self._size_of, self._budget = read, size_of, budget
        self.clear()

    def clear(self) -> None:
        self._values = OrderedDict[str, T]()  # the one used last comes last
        self._sizes: dict[str, int] = {}
        self._used: set[str] = set()
        self._total = 0

    def __call__(self, key: str) -> T:
        if key in self._values:
            self._values.move_to_end(key)
        else:
            self._make_room()
            self._values[key] = self._read(key)
        self._used.add(key)
        return self._values[key]

    def latest(self) -> str | None:
        return next(reversed(self._values), None)

    def _make_room(self) -> None:
        latest = islice(reversed(self._values), _ALWAYS_KEPT)  # they may have been in use since they were weighed
        for key in self._used.union(latest):
            size = _BYTES_PER_KEY + self._size_of(self._values[key])
            self._total += size - self._sizes.get(key, 0)
            self._sizes[key] = size
        self._used.clear()
        while self._total > self._budget and len(self._values) > _ALWAYS_KEPT:
            self._total -= self._sizes.pop(self._values.popitem(last=False)[0])


def load(folder: Path | None, name: str, kind: type[T]) -> T | None:
    """What `save` wrote. A file that is damaged, or cannot be read or written, only costs time."""
    if folder:
        with suppress(OSError, DecodeError):
            saved = memoryview((folder / name).read_bytes())
            checksum, content = saved[:_CHECKSUM_BYTES], saved[_CHECKSUM_BYTES:]
            if int.from_bytes(checksum) == crc32(content):
                return msgpack.decode(content, type=kind)
    return None


def save(folder: Path | None, name: str, value: object) -> None:
    if folder:
        content = msgpack.encode(value)
        with suppress(OSError):
            write_atomically(folder / name, crc32(content).to_bytes(_CHECKSUM_BYTES) + content)


def kept(folder: Path | None, name: str, key: str, make: Callable[[], bytes]) -> bytes:
    """What was saved with this key, or else what `make` gives."""
    saved_key, content = load(folder, name, tuple[str, bytes]) or (None, b"")
    if saved_key != key:
        content = make()
        save(folder, name, (key, content))
    return content
