"""Ties from the rules with `when` and `then`."""

from collections.abc import Iterable, Iterator
from posixpath import commonprefix

from ghapp.links.follows.parts import Part, edits_to
from ghapp.links.follows.ties import UNPROVEN, Tie, is_waived, unfollowed
from ghapp.memory.ids import rule_key
from ghapp.memory.model import Memory, Origin, Terms
from ghapp.memory.terms import files_matching, fixed_folder, glob_for, has_wildcard, then_for
from ghapp.review.candidate import Candidate, Location, holding
from ghapp.review.comparison import Comparison
from ghapp.text.diff import FileChange
from ghapp.text.globs import matches
from ghapp.text.patterns import pattern

_CONFIDENCE = 0.95


def find(memories: Iterable[Memory], comparison: Comparison) -> Iterator[Candidate]:
    if is_waived(comparison.messages):
        return
    for memory in memories:
        for then, changed in _called_for(memory.terms, comparison).items():
            followers = [file for file in comparison.files if any(matches(then, path) for path in _paths(file))]
            is_followed = any(_satisfies(file, memory.terms.require, comparison) for file in followers)
            if not is_followed and (tie := _tie(memory, then, changed.path, bool(followers), comparison)):
                yield unfollowed(tie, changed, comparison)


def _called_for(terms: Terms, comparison: Comparison) -> dict[str, Location]:
    """Each glob that the change must touch, with the first line that asks for it."""
    leaders: dict[str, Location] = {}
    for file in comparison.files:
        for path in (path for path in _paths(file) if matches(terms.when, path)):
            then = then_for(terms, path)
            if then not in leaders and not matches(then, path) and (changed := _edit_in(file, comparison, terms.where)):
                leaders[then] = changed
    return leaders


def _paths(file: FileChange) -> list[str]:
    return [path for path in (file.new_path, file.old_path) if path]


def _edit_in(file: FileChange, comparison: Comparison, where: str = "") -> Location | None:
    """To a rule, moving a file is an edit. With `where`, only its lines count."""
    for changed, hunk in edits_to(comparison, Part(file.path)):
        if not where or any(map(pattern(where).is_in, (*hunk.removed, *hunk.added))):
            return changed
    return Location(file.path, 1) if not where and file.old_path != file.new_path else None


def _satisfies(file: FileChange, require: str, comparison: Comparison) -> bool:
    if not (require and file.new_path):
        return bool(_edit_in(file, comparison))
    removed = {line.strip() for hunk in file.hunks for line in hunk.removed}
    written = (line for hunk in file.hunks for line in hunk.added if line.strip() not in removed)
    return any(map(pattern(require).is_in, written))


def _tie(memory: Memory, then: str, leader: str, was_edited: bool, comparison: Comparison) -> Tie | None:
    require = memory.terms.require
    existing = files_matching(then, comparison.head)
    if then in existing:  # a bare name matches in every folder, but whoever writes it means the root's file
        existing = [then]
    if existing:
        path = max(existing, key=lambda path: (len(commonprefix([path, leader])), -len(path)))
        if len(existing) > 1 and not require:  # any of many files would do
            whole = then.strip("/") + "/"
            path = whole if path.startswith(whole) else fixed_folder(then) or path
        lack = f"got no line that matches `{require}`" if was_edited and require else "did not"
    elif comparison.base.exists(comparison.old_path(leader)):
        return None  # it has done without so far
    else:
        path, lack = _path_named(then), "was not added"
    document = comparison.head.document(path)
    lines = enumerate(document.lines, 1) if document and require else ()
    line = next((number for number, text in lines if pattern(require).is_in(text)), 1)
    doubts = holding({UNPROVEN: memory.source.origin is not Origin.PERSON})
    lack = f"{path} {lack}. {memory.fact}"
    return Tie(memory, Part(leader), Part(path), rule_key(then, require), lack, _CONFIDENCE, doubts, line)


def _path_named(glob: str) -> str:
    plain = glob.lstrip("/").replace("[[]", "[").replace("[*]", "*").replace("[?]", "?")
    return plain if not has_wildcard(glob) or glob_for(plain) == glob.lstrip("/") else fixed_folder(glob) or plain
