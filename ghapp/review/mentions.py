"""Tells whether a file has a name, in any of its spellings."""

import re

from ghapp.memory import triggers
from ghapp.memory.document import Document
from ghapp.memory.roles import is_prose
from ghapp.review.comparison import Comparison, Firing


def whole_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?<!\w-){re.escape(name)}(?!-?\w)")


def is_new(firing: Firing, comparison: Comparison) -> bool:
    """A plain word may have been there as part of a longer name."""
    before = comparison.base.document(firing.path)
    if before and is_plain(firing.name):
        return not whole_word(firing.name).search(before.content)
    return not _mentions(before, firing.name)


def has_followed(base_path: str, path: str, firing: Firing, comparison: Comparison) -> bool:
    """Whether the companion has the new name, here or on the base branch's tip."""
    name, head = firing.name, comparison.head.document(path)
    if path == firing.path:
        return head is not None and len(whole_word(name).findall(head.content)) > 1
    documents = [document for document in (head, comparison.tip.document(base_path)) if _mentions(document, name)]
    if not (documents and is_plain(name) and is_prose(path)):
        return bool(documents)
    # Prose has many plain words by chance. One counts if the change wrote it, or if it is set off as a name.
    file = comparison.by_new_path.get(path)
    if file and any(name in line.lower() for hunk in file.hunks for line in hunk.added):
        return True
    set_off = re.compile(rf"(?im)(^[^\w\n]*|(?<!\w)-|[^\w\s(-]){name}(?!-?\w)")
    return any(document and set_off.search(document.content) for document in documents)


def is_plain(name: str) -> bool:
    return name.isalpha() and name.islower()


def _mentions(document: Document | None, name: str) -> bool:
    return document is not None and triggers.folded(name) in triggers.folded_content(document)
