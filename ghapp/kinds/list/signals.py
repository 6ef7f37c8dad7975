"""The evidence that a listing is meant to be complete, and that a new entry is one of its sort."""

import re
from math import log
from statistics import fmean
from typing import NamedTuple

from ghapp.kinds.list.groups import Group, Member, Sort
from ghapp.kinds.list.listings import NEAREST, Listing, forms_of, is_like_source
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.text.document import Tree
from ghapp.text.files import is_declaration, is_generated, is_prose
from ghapp.text.names import NAME, folded
from ghapp.text.syntax import Role, is_code, usage_at
from ghapp.text.vocabulary import may_have

_STEPS_BACK = (1, 2, 4, 8, 16, 32, 60, 100, 160, 250, 400, 600, 900, 1400, 2200)
_MAX_TRACED = 60
_MAX_SAMPLED = 200


class TrackRecord(NamedTuple):
    """Of the stretches between earlier commits in which siblings arrived."""

    followed: int  # the listing has them all now
    left: int  # it lacks some to this day
    late: int  # it still lacked some at the end of the stretch, and has them now


def track_record(group: Group, listing: Listing, comparison: Comparison) -> TrackRecord:
    names = {member.name: member for member in group.siblings[:_MAX_TRACED] if member.path.startswith(group.source)}
    words, followed, left, late = comparison.vocabularies.of_file, 0, 0, 0
    later: Tree = comparison.base
    for steps in _STEPS_BACK:
        if not (
            names and (tree := _ancestor(comparison, steps)) and tree.exists(listing.path) and tree.exists(group.source)
        ):
            break
        source = b"" if group.sort is Sort.FILE else words(tree, group.source)
        arrived = [name for name, m in names.items() if not (may_have(source, name) if m.line else tree.exists(m.path))]
        listed = [name for name in arrived if is_listed(name, listing)]
        followed += len(listed) > len(arrived) / 2
        left += len(listed) < len(arrived)
        late += any(not may_have(words(later, listing.path), name) for name in listed)
        names, later = {name: member for name, member in names.items() if name not in arrived}, tree
    return TrackRecord(followed, left, late)


@once_per_review
def _ancestor(comparison: Comparison, steps: int) -> Tree | None:
    return comparison.ancestor(steps)


def is_listed(name: str, listing: Listing) -> bool:
    return any(form == listing.form for _, form, _ in forms_of(listing.path, listing.document, name))


def listing_signals(group: Group, listing: Listing, comparison: Comparison) -> dict[str, float]:
    """`review/weights.py` says what each means."""
    nearest, path = group.siblings[:NEAREST], listing.path
    usage = usage_at(path, listing.document, *next(iter(listing.listed.values())))
    is_key = usage.role is Role.DEFINITION or listing.form[1] in (":", "=")
    is_catalogue = group.sort is Sort.LOOKUP and is_key and not usage.is_local
    has_paths = group.sort is Sort.FILE and (listing.form[1] == group.form or listing.form[0].endswith("/"))
    return {
        "siblings": log(len(listing.listed)),
        "share": len(listing.listed) / len(nearest),
        "share_of_all": fmean(is_listed(member.name, listing) for member in group.siblings[:_MAX_TRACED]),
        "lists_all": len(listing.listed) == len(nearest),
        "lists_nearest": all(member.name in listing.listed for member in nearest[:4]),
        "devoted": _devotion(group, listing),
        "like_source": is_like_source(path, group)
        or (is_code(path) and not (is_declaration(path) or is_catalogue or has_paths)),
        "same_file": path == group.source,
        "in_code": is_code(path),
        "in_function": usage.is_local,
        "in_declarations": is_declaration(path),
        "in_generated": is_generated(path, listing.document),
        "file": group.sort is Sort.FILE,
        "lookup": group.sort is Sort.LOOKUP,
        "lookup_in_data": is_catalogue,
    }


def record_signals(record: TrackRecord) -> dict[str, float]:
    return {name: log(1 + count) for name, count in record._asdict().items()}


def entry_signals(missing: list[Member], group: Group, listing: Listing, comparison: Comparison) -> dict[str, float]:
    having = comparison.files_with(missing[0].name)
    written = [path for path in having if path in comparison.by_new_path]
    return {
        "missing": log(len(missing)),
        "others_listed": len(missing) < len(group.new),
        "edited": listing.path in comparison.by_new_path and listing.path != group.source,
        "known_elsewhere": log(1 + len(having) - len(written)),
        "written_widely": log(1 + len(written)),
        "written_in_prose": any(map(is_prose, written)),
        "change_size": log(len(comparison.files)),
    }


def _devotion(group: Group, listing: Listing) -> float:
    """Of the lines that start like the listed ones and stand among them, the share that names a sibling."""
    lines = sorted(mention.line for mention in listing.listed.values())
    first = next(iter(listing.listed.values()))
    start = re.match(r"\W*", listing.document.lines[first.line - 1])
    assert start
    among = [text for text in listing.document.lines[lines[0] - 1 : lines[-1]] if text.startswith(start[0])]
    among = [text for text in among if text[len(start[0]) :][:1].isalnum()][:_MAX_SAMPLED]
    names = {folded(member.name).rpartition(".")[2] for member in group.siblings}
    words = ({*map(folded, NAME.findall(text)), *map(folded, text.split('"'))} for text in among)
    return sum(not names.isdisjoint(each) for each in words) / max(1, len(among))
