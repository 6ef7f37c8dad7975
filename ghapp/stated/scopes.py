"""Holds a statement's terms against a tree, and finds a scope for one that names none."""

from collections.abc import Sequence
from itertools import islice

from ghapp.errors import LockstepError
from ghapp.memory.adherence import MAX_FILES, adherence_to, sample
from ghapp.memory.model import Citation, Kind, Terms
from ghapp.memory.siblings import sibling_globs, siblings_of
from ghapp.memory.terms import files_matching, glob_for, then_for
from ghapp.text.document import Tree
from ghapp.text.globs import matches

_EXAMPLES = 3
_TRIED_PAIRS = 50
_MAX_INFERRED_FILES = 100


def examples_of(terms: Terms, tree: Tree, most_files: int = MAX_FILES) -> tuple[Citation, ...]:
    """Files that show the terms at work. Raises an error if there are none, or if the code contradicts the terms."""
    if not (paths := files_matching(terms.scope, tree)):
        raise LockstepError(
            f"`{terms.scope}` matches no file. Write it as in .gitignore, with the path from the repository's root."
        )
    if terms.when:
        paths = _pairs(terms, paths, tree)
    elif terms.kind is Kind.CONVENTION:
        paths = _followers(terms, tree, most_files)
    return tuple(map(Citation, dict.fromkeys(paths[: _EXAMPLES * (2 if terms.when else 1)])))


def inferred_scope(citations: Sequence[Citation], tree: Tree) -> str:
    """The closest glob that has every cited one, and others too. Empty if there is none, or a vast one."""
    first, *others = dict.fromkeys(citation.path for citation in citations)
    if first.endswith("/"):
        return "" if others else f"/{glob_for(first)}"
    for glob in sibling_globs(first):
        if (
            all(matches(glob, path) for path in others)
            and 0 < len(siblings_of(first, glob, tree)) < _MAX_INFERRED_FILES
        ):
            return glob
    return ""


def _pairs(terms: Terms, leaders: list[str], tree: Tree) -> list[str]:
    called_for = {
        then: path for path in sample(leaders, _TRIED_PAIRS) if not matches(then := then_for(terms, path), path)
    }
    if not called_for:
        raise LockstepError("`then` matches the files of `when` themselves, so every change would meet this rule.")
    followers = ((then, path, files_matching(then, tree)) for then, path in called_for.items())
    pairs = ((path, then if then in found else found[0]) for then, path, found in followers if found)
    if paths := [path for pair in islice(pairs, _EXAMPLES) for path in pair]:
        return paths
    then, path = next(iter(called_for.items()))
    if then == terms.then:
        raise LockstepError(f"`{then}` matches no file. Write it with the path from the repository's root.")
    raise LockstepError(
        f"for {path} the rule asks for {then}, which does not exist. A * in `then` stands for what the same * matched "
        "in `when`. For any file in a folder, name the folder."
    )


def _followers(terms: Terms, tree: Tree, most_files: int) -> list[str]:
    adherence = adherence_to(terms, tree, most_files)
    if not adherence.total:
        what = f"line that matches `{terms.where}`" if terms.where else "hand-written text file"
        raise LockstepError(f"no {what} was found in `{terms.applies_to}`. Correct the patterns, or narrow the scope.")
    if not adherence.is_followed:
        raise LockstepError(
            f"the code contradicts this convention. {adherence.summary} Narrow `applies_to`, or correct the check."
        )
    return [usage.path for usage in sorted(adherence.usages, key=lambda usage: bool(usage.faults))]
