"""Whether we know what the text is that an edit replaces or adds. The text alone never tells."""

import re
from difflib import SequenceMatcher

from ghapp.index.blocks import block_of
from ghapp.index.dependencies import ECOSYSTEMS, is_own_version
from ghapp.index.settings import Setting, settings_in
from ghapp.index.syntax import Role, usage_at
from ghapp.masking import shape
from ghapp.review.candidate import Candidate, Check, Problem
from ghapp.review.comparison import Comparison
from ghapp.review.path_fixes import is_a_path, is_plain
from ghapp.text.diff import Edit
from ghapp.text.document import Document, Tree, indentation, once_per_document
from ghapp.text.files import (
    folders_of,
    is_code,
    is_lock,
    is_manifest,
    is_manual,
    is_prose,
    is_sample,
    split_name,
    tags_of,
)
from ghapp.text.lines import is_comment
from ghapp.text.names import NAME, is_keyword
from ghapp.text.values import Swap, is_distinctive, is_number, version_parts

_TOKEN = re.compile(r"\w+(?:[.+-]\w+)*|.")
_UPPER_BOUND = re.compile(r"""["']?[, ]+["']?<=? ?v?(\d[\d.]*)""")
_BOUND_BEFORE = re.compile(r"""(<=?|~>) ?v?[\d.]+["', ]+>=? ?$""")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ENDS_IN_A_ZERO = re.compile(r"\d+\.\d+0")
_SIZED = re.compile(r"\[[^\]]+\].*=|\d")
_AFTER_AN_ENTRY = re.compile(r"""(\.\w+)?[\s"'`*,;\\)\]|]*""")


def swaps_in(old: str, new: str) -> list[Swap]:
    """The whole tokens in which two lines differ. Columns count the indentation too."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    return [
        Swap(len("".join(before[:start])), "".join(before[start:end]), "".join(after[new_start:new_end]))
        for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        if tag != "equal"
    ]


def is_known(candidate: Candidate, edit: Edit, document: Document, comparison: Comparison) -> bool:
    match candidate.problem:
        case Problem.STALE_NAME if candidate.expected is not None:
            return is_a_path(candidate, edit, document, swaps_in(edit.removed[0], edit.added[0])[-1], comparison)
        case Problem.STALE_VALUE | Problem.DIVERGED if candidate.expected is not None:
            if candidate.check in (Check.VALUE, Check.LOCK) and _needs_a_person(candidate, edit, comparison):
                return False
            if candidate.check is Check.DEFAULT and _is_set_elsewhere(candidate, comparison):
                return False
            swaps = swaps_in(edit.removed[0], edit.added[0])
            return all(_is_a_value(candidate, swap, edit.line, document) for swap in swaps)
        case Problem.MISSING_NAME:
            return _is_an_entry(candidate, edit, document)
        case Problem.MISSING_EDIT:
            return _is_the_same_block(candidate, edit, document, comparison)
    return False


def _needs_a_person(candidate: Candidate, edit: Edit, comparison: Comparison) -> bool:
    """A version was lowered, or the place's lock file would fall behind, or a page may mean another line."""
    old, new, path, source = candidate.old, candidate.new, candidate.missed.path, candidate.changed.path
    if "." in old and "." in new and is_number(new) and version_parts(new) < version_parts(old):
        return True
    gains_a_label = not old.strip("v.0123456789") and new.strip("v.0123456789")
    if gains_a_label and is_manifest(path) and split_name(path) != split_name(source):
        return True  # each ecosystem has its own spelling of a pre-release
    if not set(_DATE.findall(edit.removed[0])).isdisjoint(_DATE.findall(edit.added[0])):
        return True  # it is the old release's date
    if is_manifest(path) and not is_own_version(path, edit.removed[0].partition(candidate.found)[0]):
        return any(lock not in comparison.by_new_path for lock in _locks_around(path, comparison.head))
    if not (is_prose(path) and is_distinctive(old)) or is_prose(source) or is_lock(source):
        return False
    document = comparison.head.document(source)
    return document is not None and old in document.content.replace(new, "")


def _locks_around(manifest: str, tree: Tree) -> list[str]:
    """Those beside it, or else those of a workspace."""
    own, *outer = (*folders_of(manifest), "")
    shared = [each.lock for each in ECOSYSTEMS if own + each.manifest == manifest]
    beside = [own + name for name in tree.names_in(own) if is_lock(name)]
    return beside or [folder + name for folder in outer for name in shared if tree.exists(folder + name)]


def _is_set_elsewhere(candidate: Candidate, comparison: Comparison) -> bool:
    """Another program still gives a setting of that name the old value, and the page may speak of that one."""
    source = comparison.head.document(candidate.changed.path)
    settings = _settings(source, candidate.changed.path) if source else ()
    name = next((each.names[-1] for each in settings if each.line == candidate.changed.line), "")
    for path in comparison.files_with(name) if name else ():
        document = comparison.head.document(path) if is_code(path) and not is_sample(path) else None
        others = _settings(document, path) if document and path != candidate.changed.path else ()
        if any(each.names[-1] == name and each.value == candidate.old for each in others):
            return True
    return False


@once_per_document
def _settings(document: Document, path: str) -> list[Setting]:
    return list(settings_in(path, document))


def _is_a_value(candidate: Candidate, swap: Swap, line: int, document: Document) -> bool:
    path, text = candidate.missed.path, document.lines[line - 1]
    rest, role = text[swap.end :], usage_at(path, document, line, swap.column).role
    if not is_plain(swap.new.replace(" ", "")) or _breaks_a_range(swap, text, rest):
        return False
    if "yaml" in tags_of(path) and _ENDS_IN_A_ZERO.fullmatch(swap.new) and text[swap.column - 1] in " [":
        return False  # unquoted, 1.20 is 1.2
    are_numbers = is_number(candidate.old) and is_number(candidate.new)
    if are_numbers and _is_one_of_several_versions(candidate.old, line, document):
        return False
    if candidate.check is not Check.DEFAULT and are_numbers and (role is not Role.COMMENT or "." in candidate.old):
        return True  # history, or a person, has tied this very place to the other
    if role in (Role.PROSE, Role.COMMENT):
        is_cell = text.lstrip().startswith("|") and rest.lstrip(" `\"'*").startswith("|")
        if candidate.check is Check.DEFAULT and _may_be_another_value(swap, line, document, is_cell):
            return False
        is_last_word = not any(map(str.isalnum, rest)) and not document.text(line + 1)[:1].isalnum()
        is_tied = candidate.check is not Check.DEFAULT and is_distinctive(candidate.old)
        return text.count(swap.old) == 1 and (is_cell or is_tied or (is_last_word and is_manual(path)))
    return " " not in swap.new and (role is Role.STRING or (role is Role.USE and not is_code(path)))


def _may_be_another_value(swap: Swap, line: int, document: Document, is_cell: bool) -> bool:
    """Another column is the default's, or the sentence or the column's title speaks of some version."""
    text = document.lines[line - 1]
    if not is_cell:
        return any(is_number(token) for token in _TOKEN.findall(text[: swap.column].lstrip("0123456789. ")))
    top = next(above for above in range(line, 0, -1) if not document.text(above - 1).startswith("|"))
    titles, column = document.text(top).lower().split("|"), text.count("|", 0, swap.column)
    own = "".join(titles[column : column + 1])
    is_anothers = "default" in "".join(titles) and "default" not in own
    return "--" in document.text(top + 1) and (is_anothers or any(map(str.isdigit, own)))


def _is_one_of_several_versions(old: str, line: int, document: Document) -> bool:
    """In such a list, the new one may be meant to join it."""
    beside = (document.text(number) for number in (line - 1, line + 1))
    return any(shape(text) == shape(document.text(line)) and old not in text for text in beside)


def _breaks_a_range(swap: Swap, text: str, rest: str) -> bool:
    """Past its upper bound or after one, or beside another alternative that has the new value already."""
    bound = _UPPER_BOUND.match(rest)
    is_past = bound is not None and version_parts(swap.new.lstrip("v")) >= version_parts(bound[1])
    is_past |= _BOUND_BEFORE.search(text, 0, swap.column) is not None
    return is_past or ("." in swap.new and swap.new in _TOKEN.findall(text))


def _is_an_entry(candidate: Candidate, edit: Edit, document: Document) -> bool:
    """It says nothing but its name, stands between whole entries, and its list has no fixed size."""
    path, text = candidate.missed.path, edit.added[-1]
    name = next((name for name in (candidate.new, *candidate.also) if name in text), "")
    before, _, after = text.rpartition(name or text)
    if not name or not _AFTER_AN_ENTRY.fullmatch(after) or before.count("|") > 1:
        return False
    above, below = edit.line - 1 + len(edit.removed), edit.line + len(edit.removed)
    following = next((line for line in document.lines[below - 1 :] if line.strip()), "")
    if indentation(following) > indentation(text):
        return False
    is_first = not (above and document.lines[above - 1].startswith(before))
    opening = block_of(path, document, below if is_first else above)
    if is_first and document.text(above) and above != opening:
        return False  # an attribute or a comment there belongs to the entry below
    if is_manual(path):
        return True
    if is_code(path) and is_keyword(name) and not before.endswith(("'", '"')):
        return False
    # Arguments and columns go by position, and a bare word in code must be defined there.
    is_tied = document.text(opening).endswith("(") or (is_code(path) and name not in document.content)
    return not (is_tied and not before.strip()) and not _SIZED.search(document.text(opening))


def _is_the_same_block(candidate: Candidate, edit: Edit, document: Document, comparison: Comparison) -> bool:
    """Every name in the new lines means here what it means in the original: it is known here, or nowhere."""
    source = comparison.head.document(candidate.changed.path)
    if not source or not edit.added or candidate.signals.get("lines_held", 1) == 0:
        return False
    written = [name for line in edit.added if not is_comment(line.strip()) for name in NAME.findall(line)]
    theirs, ours = NAME.findall(source.content), set(NAME.findall(document.content))
    return all(name in ours or theirs.count(name) == written.count(name) for name in set(written))
