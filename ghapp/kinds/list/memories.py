"""States a list as a memory."""

import re

from ghapp.kinds.list.families import family_of
from ghapp.kinds.list.groups import Group, Sort
from ghapp.kinds.list.listings import Listing
from ghapp.kinds.list.signals import is_listed
from ghapp.memory.model import Kind, Memory, Record
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import cited, grounds

_NOUNS = (
    (r"(?i)flag|'--|--…", "flag"),
    (r"(?i)option|argument", "option"),
    (r"\b(def|fn|fun|func|function)\b|prototype|…\($", "function"),
    (r"\b(class|struct|type|interface|enum) …", "type"),
    (r"\b(mod|module) …", "module"),
    (r"…:$", "key"),
)


def list_memory(group: Group, listing: Listing, comparison: Comparison) -> Memory:
    """One for each source and each listing file, or family of locales."""
    listed = sum(is_listed(member.name, listing) for member in group.siblings)
    family = family_of(listing.path, comparison)
    target = family.pattern if family else listing.path
    example = next(member for member in group.siblings if member.name in listing.listed)
    where = "elsewhere in that file" if target == group.source else f"in `{target}`"
    amount = (
        "Every" if listed == len(group.siblings) else "Nearly every" if listed >= 0.7 * len(group.siblings) else "A"
    )
    fact = f"{amount} {_what(group, example.name)} is also listed {where} ({listed} of {len(group.siblings)})."
    citations = [
        cited(comparison.head, example.path if example.line else group.source, example.line, for_the_file=True),
        cited(comparison.head, listing.path, listing.listed[example.name].line, for_the_file=True),
    ]
    subject = f"{target} lists the entries of {group.source}"
    return grounds(
        Kind.LIST, [group.source, target], subject, fact, citations, Record(listed, len(group.siblings) - listed)
    )


def _what(group: Group, example: str) -> str:
    if group.sort is Sort.FILE:
        return f"folder in `{group.source}`" if group.form == "/" else f"`*{group.form}` file in `{group.source}`"
    noun = (
        "key"
        if group.sort is Sort.KEY
        else next((noun for sign, noun in _NOUNS if re.search(sign, group.form)), "entry")
    )
    return f"{noun} like `{example}` in `{group.source}`"
