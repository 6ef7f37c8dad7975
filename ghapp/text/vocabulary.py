"""A file's distinct words, which tell quickly whether it can hold a name in any spelling."""

import re
import string
from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Protocol, Self
from zlib import crc32

from msgspec import Struct

from ghapp.text.diff import FileChange
from ghapp.text.document import Document, Tree
from ghapp.text.encoding import decode_lines
from ghapp.text.files import is_lock, is_vendored

VOCABULARY_VERSION = 1  # raise it when `vocabulary` changes, since its results are cached
# All digits become one, so that a cache holds no credential's text.
_KEPT = dict(zip(string.ascii_letters + string.digits, string.ascii_lowercase * 2 + "0" * 10, strict=True))
_FOLDING = bytes(ord(_KEPT.get(chr(byte), " ")) for byte in range(256))
_FOLDING_BUT_DOTS = _FOLDING[:46] + b"." + _FOLDING[47:]
_JOINERS = b"-_\\"
_ROFF_FONT = re.compile(rb"\\f[BIRP]")
_LONG_ENOUGH_FOR_A_PREFIX = 6
_BUCKETS = 1 << 14
_UNSEARCHED_FOLDER = re.compile(r"(?i)(^|/)(dist|fixtures|test-?data|__snapshots__|versioned_docs)/")
_UNSEARCHED_NAME = re.compile(
    r"(?i)\.(png|jpe?g|gif|ico|icns|webp|svg|pdf|woff2?|[ot]tf|eot|gz|zip|jar|bin|mp[34]|webm|wav|csv|snap|golden|patch"
    r"|diff|log|pem|crt|der|ipynb|map|min\.js|min\.css)$"
)


class Vocabularies(Protocol):
    def of_tree(self, tree: Tree) -> Mapping[str, bytes]:
        """By path, for each file that is searched."""

    def of_file(self, tree: Tree, path: str) -> bytes:
        """Empty if the tree has no such text file."""

    def codes(self, tree: Tree, undoing: Sequence[FileChange] = ()) -> Mapping[str, bytes]:
        """The `word_codes` of each file that is searched. Changed files keep the words that they had before."""

    def search(self, tree: Tree) -> Callable[[str], list[str]]:
        """It answers `holders` for the files that are searched, without a scan of them all."""

    def passing(self, tree: Tree, name: str, test: Callable[[Document], bool]) -> set[str]:
        """The searched files whose text passes the test. Its verdicts are cached under the name."""


def is_searched(path: str) -> bool:
    """Other people's code, recorded data and a tool's output name nothing that an author would have to update."""
    folder, _, name = path.rpartition("/")
    return not (_unsearched_start(folder) or _UNSEARCHED_NAME.search(name) or is_lock(name))


def only_searched(blobs: Mapping[str, str]) -> dict[str, str]:
    """In git's order, one look at a folder of fixtures settles the thousands of files that follow."""
    found, skipped = {}, ""
    for path, blob in blobs.items():
        if not (skipped and path.startswith(skipped)):
            skipped = _unsearched_start(path.rpartition("/")[0])
            if is_searched(path):
                found[path] = blob
    return found


@lru_cache(maxsize=1 << 12)
def _unsearched_start(folder: str) -> str:
    """A folder around this one in which nothing is searched, or else nothing."""
    folder += "/"
    if match := _UNSEARCHED_FOLDER.search(folder):
        return folder[: match.end()]
    return folder if is_vendored(folder) else ""


def vocabulary(raw: bytes) -> bytes:
    """The words in lower case and without joiners, each between spaces. Those with a dot between stay together."""
    if b"\0" in raw:
        raw = "\n".join(decode_lines(raw) or ()).encode()
    words = _ROFF_FONT.sub(b" ", raw).translate(_FOLDING_BUT_DOTS, _JOINERS).split()
    return b" %s " % b" ".join(set(words)).replace(b".", b" . ") if words else b""


@lru_cache(maxsize=1 << 14)
def needles(name: str) -> tuple[bytes, ...]:
    """What a vocabulary has if its file has the name. A long word may follow a prefix, as in APP_DRY_RUN."""
    words = sorted(name.encode().translate(_FOLDING, _JOINERS).split(), key=len, reverse=True)[:3]
    return tuple(b" " * (len(word) < _LONG_ENOUGH_FOR_A_PREFIX) + word + b" " for word in words) or (b"\0",)


def may_have(words: bytes, name: str) -> bool:
    return all(needle in words for needle in needles(name))


def naming(files: Mapping[str, bytes], file_name: str) -> list[str]:
    """The files that may have a file's name, dots and all."""
    wanted = b" ".join(file_name.encode().translate(_FOLDING_BUT_DOTS, _JOINERS).split()).replace(b".", b" . ")
    return [path for path, words in files.items() if wanted in words]


def holders(files: Mapping[str, bytes], name: str) -> list[str]:
    """The files that may have the name."""
    first, *rest = needles(name)
    return [path for path, words in files.items() if first in words and all(needle in words for needle in rest)]


class WordIndex(Struct, array_like=True):
    """Which vocabularies have a word, by a hash of its ending. That is quick to load, and finds a few too many."""

    keys: list[str]  # of the vocabularies
    buckets: dict[int, bytes]  # packed indexes into the keys

    @classmethod
    def of(cls, vocabularies: Mapping[str, bytes]) -> Self:
        buckets = defaultdict(list)
        for number, words in enumerate(vocabularies.values()):
            for bucket in set(_buckets_of(words)):
                buckets[bucket].append(number)
        return cls([*vocabularies], {bucket: array("I", numbers).tobytes() for bucket, numbers in buckets.items()})

    def likely_holders(self, name: str) -> list[str]:
        rarest = min((self.buckets.get(bucket, b"") for bucket in _buckets_of(b"".join(needles(name)))), key=len)
        return [self.keys[number] for number in array("I", rarest)]


def _buckets_of(words: bytes) -> list[int]:
    return [crc32(word[-_LONG_ENOUGH_FOR_A_PREFIX:]) % _BUCKETS for word in words.split()]
