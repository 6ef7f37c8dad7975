"""Whether a mended path, import or link will mean what the old one did."""

from collections import defaultdict

from ghapp.index.positions import Position, position_at, starts_at_its_file
from ghapp.index.syntax import Role, usage_at
from ghapp.review.candidate import Candidate, Check
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.text.diff import Edit
from ghapp.text.document import Document, once_per_document
from ghapp.text.files import (
    ending_of,
    folders_of,
    is_code,
    is_manifest,
    is_manual,
    is_markdown,
    is_prose,
    is_sample,
    is_test,
    split_name,
    tags_of,
)
from ghapp.text.names import NAME, is_compound, parts_of
from ghapp.text.paths import readings, written_paths
from ghapp.text.values import Swap

_PLAIN_SIGNS = frozenset("_./@:+~=,#-")  # they need no escape in a command, a string or a cell


def is_plain(text: str) -> bool:
    return all(letter.isalnum() or letter in _PLAIN_SIGNS for letter in text)


def is_a_path(candidate: Candidate, edit: Edit, document: Document, last: Swap, comparison: Comparison) -> bool:
    """A link's label may change with it, so the last swap decides."""
    path, text = candidate.missed.path, edit.removed[0]
    start = text.rfind(candidate.old, 0, last.column + len(candidate.old))
    position = position_at(path, document, edit.line, start) if start >= 0 else Position.OTHER
    if position is Position.OTHER or not (position is Position.LINK or is_plain(candidate.new)):
        return False
    if candidate.check is not Check.PATH:
        return candidate.check is Check.SECTION
    if starts_at_its_file(path, document, edit.line, start):
        if _leaves_its_part(candidate, position, comparison):
            return False
    elif _start_matters(candidate, position, comparison):
        return False
    if position is Position.LINK:
        return not _shows_the_old_name(candidate, edit) and (is_markdown(path) or _keeps_its_use(candidate, comparison))
    if position is Position.IMPORT:
        is_usable = not _is_in_an_example(path) and not _lost_a_name(candidate, document, comparison)
    else:
        is_usable = not _is_also_a_name(candidate, text[start:], document)
    return is_usable and _keeps_its_use(candidate, comparison)


def _leaves_its_part(candidate: Candidate, position: Position, comparison: Comparison) -> bool:
    """An import cannot reach into another package, and a site serves no page from outside its top folder."""
    path, before = candidate.missed.path, comparison.old_path(candidate.missed.path)
    target = readings(candidate.new, path)[0][0]
    if position is Position.LINK:
        top = path.partition("/")[0] + "/"
        was_inside = before.startswith(top) and readings(candidate.old, before)[0][0].startswith(top)
        return was_inside and not target.startswith(top)
    crossed = set(folders_of(path)) ^ set(folders_of(target)) if "/" in candidate.new else ()
    return any(is_manifest(folder + name) for folder in crossed for name in comparison.head.names_in(folder))


def _start_matters(candidate: Candidate, position: Position, comparison: Comparison) -> bool:
    """It need not move with its file, and a path may not be allowed to leave it. A bare command means another."""
    path, old, new = candidate.missed.path, candidate.old, candidate.new
    if position is Position.IMPORT and old[0] != ".":
        return False
    has_moved = folders_of(path) != folders_of(comparison.old_path(path))
    is_now_bare = position is Position.PATH and "/" in old.rstrip("/") and "/" not in new
    return has_moved or is_now_bare or (new.startswith("../") and not old.startswith("../"))


def _keeps_its_use(candidate: Candidate, comparison: Comparison) -> bool:
    """With other endings a file is read in another way, or has become the template or source of the old one."""
    old, new = comparison.old_path(candidate.changed.path), candidate.changed.path
    is_alike = ending_of(old) == ending_of(new) or (tags_of(old) == tags_of(new) and not is_code(new))
    old_dots, new_dots = (_last_name(each).count(".") for each in (old, new))
    return new_dots <= old_dots and (is_alike or not old_dots)


def _shows_the_old_name(candidate: Candidate, edit: Edit) -> bool:
    old, new = (_last_name(each) for each in (candidate.old, candidate.new))
    return "." in old and old != new and any(_last_name(each.text) == old for each in written_paths(edit.added[0]))


def _is_also_a_name(candidate: Candidate, rest: str, document: Document) -> bool:
    """Others use a key, and the name of what is copied or built. A manual also names its reader's everyday files."""
    path, old = candidate.missed.path, candidate.old
    if is_manual(path):
        return not (is_prose(old) or is_compound(split_name(old.rstrip("/"))[0]))
    is_used = "dockerfile" in tags_of(path) or len(_spellings(document).get(_last_name(old), ())) > 1
    return rest.removeprefix(old).startswith('":') or (is_used and _last_name(old) != _last_name(candidate.new))


@once_per_document
def _spellings(document: Document) -> dict[str, set[str]]:
    """Its paths, by their last names."""
    found = defaultdict(set)
    for each in (each for line in document.lines for each in written_paths(line)):
        found[_last_name(each.text)].add(each.text.removeprefix("./").rstrip("/"))
    return found


def _is_in_an_example(path: str) -> bool:
    """It may be built against a released version."""
    folders = (f"{word}/" for word in parts_of(path.rpartition("/")[0]))
    return any(is_sample(folder) and not is_test(folder) for folder in folders)


def _lost_a_name(candidate: Candidate, importer: Document, comparison: Comparison) -> bool:
    """Git calls the larger part of a module that was split its successor."""
    lost = _lost_definitions(comparison, candidate.changed.path) - set(NAME.findall(candidate.old))
    return bool(lost) and not lost.isdisjoint(NAME.findall(importer.content))


@once_per_review
def _lost_definitions(comparison: Comparison, path: str) -> set[str]:
    file, old = comparison.by_new_path.get(path), comparison.old_path(path)
    before, after = comparison.base.document(old), comparison.head.document(path)
    if not (file and before and after):
        return set()
    kept = set(NAME.findall(after.content))
    return {
        name[0]
        for hunk in file.hunks
        for line, text in enumerate(hunk.removed, hunk.old_start)
        for name in NAME.finditer(text)
        if name[0] not in kept and usage_at(old, before, line, name.start()).role is Role.DEFINITION
    }


def _last_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
