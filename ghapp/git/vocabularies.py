"""Works out the vocabulary and the word codes of each blob once, and keeps an index of the vocabularies."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path

from ghapp.git.cache import load, save
from ghapp.git.objects import GitTree, Objects
from ghapp.text.diff import FileChange
from ghapp.text.document import Document, Tree
from ghapp.text.encoding import decode_lines
from ghapp.text.vocabulary import VOCABULARY_VERSION, WordIndex, holders, only_searched, vocabulary
from ghapp.text.words import WORDS_VERSION, word_codes

_MAX_KEPT_TREES = 2  # beyond that many times its size, only the last tree's blobs are kept
_BYTES_PER_BLOB = 150
_WORTH_SAVING = 0.1  # new text against the size of a cache; digesting that again takes as long as writing it all
_WORTH_INDEXING = 0.1  # the share of the vocabularies that the index lacks, and that each search must scan
_INDEX_NAME = f"index-{VOCABULARY_VERSION}"


class BlobVocabularies:
    def __init__(self, objects: Objects) -> None:
        self.folder: Path | None = None  # where they are cached from one process to the next
        self._objects = objects
        self._vocabularies = _Digests(objects, f"vocabularies-{VOCABULARY_VERSION}", vocabulary)
        self._codes = _Digests(objects, f"words-{WORDS_VERSION}", _codes_of_blob)
        self._verdicts: dict[str, _Digests] = {}
        self._index: WordIndex | None = None
        self._searched = lru_cache(2)(partial(_searched_blobs, objects))

    def of_tree(self, tree: Tree) -> Mapping[str, bytes]:
        return self._vocabularies.of_files(self._blobs(tree), self.folder)

    def of_file(self, tree: Tree, path: str) -> bytes:
        assert isinstance(tree, GitTree)
        blob = tree.blob(path)
        return self._vocabularies.of_blob(blob) if blob else b""

    def codes(self, tree: Tree, undoing: Sequence[FileChange] = ()) -> Mapping[str, bytes]:
        blobs = self._blobs(tree).copy()
        for file in undoing:
            if blobs.pop(file.path, None) is not None and file.old_path:
                blobs[file.path] = file.old_blob
        return self._codes.of_files(blobs, self.folder)

    def passing(self, tree: Tree, name: str, test: Callable[[Document], bool]) -> set[str]:
        if name not in self._verdicts:
            self._verdicts[name] = _Digests(self._objects, name, partial(_verdict, test))
        verdicts = self._verdicts[name].of_files(self._blobs(tree), self.folder)
        return {path for path, verdict in verdicts.items() if verdict == b"y"}

    def search(self, tree: Tree) -> Callable[[str], list[str]]:
        """The index may be that of an earlier tree."""
        files, blobs = self.of_tree(tree), self._blobs(tree)
        index = self._index = self._index or load(self.folder, _INDEX_NAME, WordIndex) or WordIndex.of({})
        indexed = set(index.keys)
        others = [path for path, blob in blobs.items() if blob not in indexed]
        if sum(len(files[path]) for path in others) > _WORTH_INDEXING * sum(map(len, files.values())):
            index = self._index = WordIndex.of({blob: files[path] for path, blob in blobs.items()})
            save(self.folder, _INDEX_NAME, index)
            others = []
        paths = defaultdict(list)
        for path, blob in blobs.items():
            paths[blob].append(path)

        def files_with(name: str) -> list[str]:
            likely = [path for blob in index.likely_holders(name) for path in paths.get(blob, ())]
            return sorted(holders({path: files[path] for path in (*likely, *others)}, name))

        return files_with

    def _blobs(self, tree: Tree) -> dict[str, str]:
        assert isinstance(tree, GitTree)
        return self._searched(tree.object_id)


def _searched_blobs(objects: Objects, tree: str) -> dict[str, str]:
    """A blob that is not here goes without its id, or it would still count as empty once it is fetched."""
    blobs = only_searched(objects.files(tree))
    if unfetched := objects.unfetched(tree):
        return {path: "" if blob in unfetched else blob for path, blob in blobs.items()}
    return blobs


def _size(digests: Mapping[str, bytes]) -> int:
    return sum(map(len, digests.values())) + _BYTES_PER_BLOB * len(digests)


def _verdict(test: Callable[[Document], bool], raw: bytes) -> bytes:
    return b"y" if test(Document(decode_lines(raw) or [])) else b"n"


def _codes_of_blob(raw: bytes) -> bytes:
    return word_codes("\n".join(decode_lines(raw) or ()))


class _Digests:
    """What one function makes of each blob."""

    def __init__(self, objects: Objects, name: str, digest: Callable[[bytes], bytes]) -> None:
        self._objects, self._name, self._digest = objects, name, digest
        self._known: dict[str, bytes] = {}
        self._is_loaded = False
        self._unsaved = 0  # bytes of text

    def of_blob(self, blob: str) -> bytes:
        if (digest := self._known.get(blob)) is None:
            raw = self._objects.read(blob) or b""
            digest = self._known[blob] = self._digest(raw)
            self._unsaved += len(raw) + _BYTES_PER_BLOB
        return digest

    def of_files(self, blobs: Mapping[str, str], folder: Path | None) -> dict[str, bytes]:
        if folder and not self._is_loaded:
            self._is_loaded = True
            self._known |= load(folder, self._name, dict[str, bytes]) or {}
        found = {path: self.of_blob(blob) for path, blob in blobs.items()}
        if self._unsaved > _WORTH_SAVING * _size(found):
            self._unsaved = 0
            current = {blobs[path]: digest for path, digest in found.items()}
            save(folder, self._name, current)
            if _size(self._known) > _MAX_KEPT_TREES * _size(found):
                self._known = current
        return found
