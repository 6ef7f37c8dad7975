"""Works out the vocabulary of each blob once."""

from collections.abc import Mapping
from functools import lru_cache

from ghapp.git.objects import GitTree, Objects
from ghapp.text.document import Tree
from ghapp.text.vocabulary import is_searched, vocabulary

_MAX_KEPT_BLOBS = 100_000


class BlobVocabularies:
    def __init__(self, objects: Objects) -> None:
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
        if len(self._known) > _MAX_KEPT_BLOBS:
            self._known.clear()
        return {path: self._of_blob(blob) for path, blob in self._objects.files(tree).items() if is_searched(path)}

    def _of_blob(self, blob: str) -> bytes:
        if (words := self._known.get(blob)) is None:
            words = self._known[blob] = vocabulary(self._objects.read(blob) or b"")
        return words
