"""The files that are of one sort with a given file, named by a glob."""

import re
from collections.abc import Iterator

from ghapp.memory.terms import files_matching, glob_for
from ghapp.text.document import Tree
from ghapp.text.files import is_test, split_name

_LAST_WORD = r"(?:[-_][a-z]+|(?<=[a-z0-9])[A-Z][a-z]+)$"


def sibling_globs(path: str) -> Iterator[str]:
    """The closest likeness first: the same name in a parallel folder, then a like name in the same folder."""
    *folders, name = map(glob_for, path.split("/"))
    for depth in range(len(folders) - 1, max(0, len(folders) - 3), -1):
        yield "/".join((*folders[:depth], "*", *folders[depth + 1 :], name))
    stem, ending = split_name(name)
    if not (folders and stem and ending):
        return
    folder = "/".join(folders)
    if stem.startswith("test_"):
        yield f"{folder}/test_*{ending}"
    elif word := re.search(_LAST_WORD, stem):
        yield f"{folder}/*{word[0]}{ending}"
    yield f"{folder}/*{ending}"


def siblings_of(path: str, glob: str, tree: Tree) -> list[str]:
    """A test is no sibling of the code beside it."""
    return [other for other in files_matching(glob, tree) if other != path and is_test(other) == is_test(path)]
