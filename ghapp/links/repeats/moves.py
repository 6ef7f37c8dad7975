"""The files and folders that a change takes away, and where they certainly went."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from ghapp.review.candidate import Location
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.text.diff import FileChange
from ghapp.text.files import folders_of, is_code, is_prose, split_name
from ghapp.text.lines import is_comment

_ENDING = re.compile(r"(/(index|__init__|mod))?\.\w+$")
_TELLING_WORDS = 3
_COMPARED_NAMESAKES = 20
_MAX_REWRITTEN = 0.2  # of the lines of a file that got another name in another folder


class Gone(NamedTuple):
    path: str
    successor: str  # empty unless it is certain
    cause: Location
    is_stem: bool = False  # its ending is left out, as links between pages and imports do


def gone_paths(comparison: Comparison) -> dict[str, Gone]:
    gone = {}
    targets: defaultdict[str, set[str]] = defaultdict(set)
    vouched = set()  # the folders with a file that certainly moved
    for file in comparison.files:
        if (old := file.old_path) and old != file.new_path and not comparison.head.exists(old):
            is_certain = _has_certainly_moved(file, comparison)
            gone[old] = Gone(old, file.path if is_certain else "", Location(file.path, 1))
            for folder in (folder[:-1] for folder in folders_of(old) if not comparison.head.exists(folder)):
                gone.setdefault(folder, Gone(folder, "", gone[old].cause))
                rest = old.removeprefix(folder)
                targets[folder].add(file.path.removesuffix(rest) if file.new_path and file.path.endswith(rest) else "")
                vouched |= {folder} if is_certain else set()
    gone |= {old: gone[old]._replace(successor=targets[old].pop()) for old in vouched if len(targets[old]) == 1}
    return _stems(gone, comparison) | gone


def stem_of(path: str) -> str:
    return _ENDING.sub("", path) if is_code(path) or is_prose(path) else path


@once_per_review
def paths_by_last_name(comparison: Comparison) -> dict[str, set[str]]:
    """The head's files, with and without their endings, and its folders."""
    found = defaultdict(set)
    files = comparison.head.paths()
    folders = {folder[:-1] for path in files for folder in folders_of(path)}
    for path in (*files, *map(stem_of, files), *folders):
        found[path.rpartition("/")[2]].add(path)
    return found


def _stems(gone: dict[str, Gone], comparison: Comparison) -> dict[str, Gone]:
    stems = {stem: each for old, each in gone.items() if (stem := stem_of(old)) != old}
    return {
        stem: each._replace(successor=_own_stem(each.successor, comparison), is_stem=True)
        for stem, each in stems.items()
        if stem not in paths_by_last_name(comparison).get(stem.rpartition("/")[2], ())
    }


def _own_stem(path: str, comparison: Comparison) -> str:
    """Empty for `shop/index.js` beside a `shop.js`, which comes first."""
    stem = stem_of(path)
    namesake = stem + split_name(path)[1]
    return "" if namesake != path and comparison.head.exists(namesake) else stem


def _has_certainly_moved(file: FileChange, comparison: Comparison) -> bool:
    """Git also pairs files that are empty, or have only a licence in common, or are copies of a third."""
    if not (file.old_path and file.new_path) or _blobs(comparison)[file.old_blob] > 1:
        return False
    document = comparison.base.document(file.old_path)
    if not document:
        return file.old_blob == file.new_blob
    namesakes = paths_by_last_name(comparison).get(file.path.rpartition("/")[2], set()) - {file.path}
    others = map(comparison.base.document, sorted(namesakes)[:_COMPARED_NAMESAKES])
    if any(other and other.lines == document.lines for other in others):
        return False
    removed = {line for hunk in file.hunks for line in hunk.removed}
    kept = (line for line in document.lines if line not in removed)
    said = (line for line in kept if is_prose(file.path) or not is_comment(line.strip()))
    if len({word for line in said for word in line.split()}) < _TELLING_WORDS:
        return False
    (old_folder, _, old_name), (folder, _, name) = file.old_path.rpartition("/"), file.new_path.rpartition("/")
    return old_name == name or old_folder == folder or len(removed) <= _MAX_REWRITTEN * len(document.lines)


@once_per_review
def _blobs(comparison: Comparison) -> Counter[str]:
    return Counter(file.old_blob for file in comparison.files)
