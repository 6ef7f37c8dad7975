"""Works out the vocabulary of each blob once."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import DecodeError, msgpack

from ghapp.git.objects import GitTree, Objects
from ghapp.saving import write_atomically
from ghapp.text.document import Tree
from ghapp.text.vocabulary import VOCABULARY_VERSION, is_searched, vocabulary

_MAX_KEPT_BLOBS = 100_000
_WORTH_SAVING = 40  # new blobs


class BlobVocabularies:
    def __init__(self, objects: Objects) -> None:
        self.folder: Path | None = None  # where they are cached from one process to the next
        self._objects = objects
        self._known: dict[str, bytes] = {}
        self._of_tree = lru_cache(2)(self._read_tree)

    def of_tree(self, tree: Tree) -> Mapping[str, bytes]:
        assert isinstance(tree, GitTree)
        return self._of_tree(tree.object_id)

    def of_file(self, tree: Tree, path: str) -> bytes:
        assert isinstance(tree, GitTree)
        blob = tree.blob(path)
        return self._of_blob(blob) if blob else b""

    def _read_tree(self, tree: str) -> dict[str, bytes]:
        cache = self.folder and self.folder / f"vocabularies-{VOCABULARY_VERSION}"
        if len(self._known) > _MAX_KEPT_BLOBS:
            self._known.clear()
        if cache and not self._known:
            with suppress(OSError, DecodeError):
                self._known = msgpack.decode(cache.read_bytes(), type=dict[str, bytes])
        known = len(self._known)
        blobs = {path: blob for path, blob in self._objects.files(tree).items() if is_searched(path)}
        found = {path: self._of_blob(blob) for path, blob in blobs.items()}
        if cache and len(self._known) - known >= _WORTH_SAVING:
            with suppress(OSError):
                write_atomically(cache, msgpack.encode({blobs[path]: words for path, words in found.items()}))
        return found

    def _of_blob(self, blob: str) -> bytes:
        if (words := self._known.get(blob)) is None:
            words = self._known[blob] = vocabulary(self._objects.read(blob) or b"")
        return words
