"""Whether a mended path, import or link will mean what the old one did."""

from ghapp.index.positions import Position, position_at, starts_at_its_file
from ghapp.review.candidate import Candidate, Check
from ghapp.review.comparison import Comparison
from ghapp.text.diff import Edit
from ghapp.text.document import Document
from ghapp.text.files import folders_of, is_manual, is_markdown, is_prose, is_sample, is_test, split_name, tags_of
from ghapp.text.names import NAME, is_compound, parts_of
from ghapp.text.paths import written_paths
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
    if not starts_at_its_file(path, document, edit.line, start) and _start_matters(candidate, position, comparison):
        return False
    if position is Position.LINK:
        return not _shows_the_old_name(candidate, edit) and (is_markdown(path) or _keeps_its_use(candidate, comparison))
    if position is Position.IMPORT:
        is_usable = not _is_in_an_example(path) and not _lost_a_name(candidate, document, comparison)
    else:
        is_usable = not _is_also_a_name(candidate, text[start:])
    return is_usable and _keeps_its_use(candidate, comparison)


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
    new = candidate.changed.path
    return split_name(comparison.old_path(new))[1] == split_name(new)[1]


def _shows_the_old_name(candidate: Candidate, edit: Edit) -> bool:
    old, new = (_last_name(each) for each in (candidate.old, candidate.new))
    return "." in old and old != new and any(_last_name(each.text) == old for each in written_paths(edit.added[0]))


def _is_also_a_name(candidate: Candidate, rest: str) -> bool:
    """Others use a key, and the name of a copy in an image. A manual also speaks of its reader's everyday files."""
    path, old = candidate.missed.path, candidate.old
    if is_manual(path):
        return not (is_prose(old) or is_compound(split_name(old.rstrip("/"))[0]))
    is_renamed = _last_name(old) != _last_name(candidate.new)
    return rest.removeprefix(old).startswith('":') or (is_renamed and "dockerfile" in tags_of(path))


def _is_in_an_example(path: str) -> bool:
    """It may be built against a released version."""
    folders = (f"{word}/" for word in parts_of(path.rpartition("/")[0]))
    return any(is_sample(folder) and not is_test(folder) for folder in folders)


def _lost_a_name(candidate: Candidate, importer: Document, comparison: Comparison) -> bool:
    """Git calls the larger part of a module that was split its successor."""
    file = comparison.by_new_path.get(candidate.changed.path)
    if not (file and (module := comparison.head.document(file.path))):
        return False
    removed = {name for hunk in file.hunks for line in hunk.removed for name in NAME.findall(line)}
    lost = removed.difference(NAME.findall(module.content), NAME.findall(candidate.old), candidate.old.split("."))
    return bool(lost) and not lost.isdisjoint(NAME.findall(importer.content))


def _last_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
