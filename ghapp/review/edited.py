"""The change as it would be with some fixes made. Nothing is written anywhere."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ghapp.review.comparison import Comparison
from ghapp.review.soundness import with_edits
from ghapp.text.diff import Edit, FileChange, compare_lines
from ghapp.text.document import Document, Tree
from ghapp.text.vocabulary import Vocabularies, holders, is_searched, vocabulary


def with_fixes(comparison: Comparison, edits: Mapping[str, list[Edit]]) -> Comparison:
    head = comparison.head
    documents = {path: with_edits(each, edits[path]) for path in edits if (each := head.document(path))}
    files = [file for file in comparison.files if file.path not in documents]
    for path, document in documents.items():
        file = comparison.by_new_path.get(path)
        old_path, old_blob = (file.old_path, file.old_blob) if file else (path, "")
        before = comparison.base.document(old_path) if old_path else None
        hunks = partial(compare_lines, before.lines if before else [], document.lines)
        files.append(FileChange(old_path, path, old_blob, "edited", hunks))
    edited = _EditedTree(head, documents, comparison.vocabularies)
    return replace(comparison, head=edited, files=files, vocabularies=edited)


@dataclass(eq=False)
class _EditedTree:
    """It also gives its own vocabularies."""

    tree: Tree
    documents: dict[str, Document]
    vocabularies: Vocabularies

    def document(self, path: str) -> Document | None:
        return self.documents.get(path) or self.tree.document(path)

    def exists(self, path: str) -> bool:
        return self.tree.exists(path)

    def names_in(self, folder: str) -> list[str]:
        return self.tree.names_in(folder)

    def paths(self) -> Collection[str]:
        return self.tree.paths()

    def of_tree(self, tree: Tree) -> Mapping[str, bytes]:
        if tree is not self:
            return self.vocabularies.of_tree(tree)
        known = self.vocabularies.of_tree(self.tree)
        return {**known, **{path: self.of_file(self, path) for path in self.documents if path in known}}

    def search(self, tree: Tree) -> Callable[[str], list[str]]:
        assert tree is self
        unedited = self.vocabularies.search(self.tree)
        edited = {path: self.of_file(self, path) for path in self.documents if is_searched(path)}
        return lambda name: sorted([*(set(unedited(name)) - edited.keys()), *holders(edited, name)])

    def passing(self, tree: Tree, name: str, test: Callable[[Document], bool]) -> set[str]:
        assert tree is self
        edited = {path for path, document in self.documents.items() if is_searched(path) and test(document)}
        return (self.vocabularies.passing(self.tree, name, test) - self.documents.keys()) | edited

    def codes(self, tree: Tree, undoing: Sequence[FileChange] = ()) -> Mapping[str, bytes]:
        """A file that only a fix edits has its former words already."""
        written = [file for file in undoing if file.old_blob or not file.old_path]
        return self.vocabularies.codes(self.tree if tree is self else tree, written)

    def of_file(self, tree: Tree, path: str) -> bytes:
        if tree is self and path in self.documents:
            return vocabulary(self.documents[path].content.encode(errors="replace"))
        return self.vocabularies.of_file(self.tree if tree is self else tree, path)
