"""The evidence that a listing is meant to be complete, and that a new entry is one of its sort."""

import re
from math import log
from statistics import fmean
from typing import NamedTuple

from ghapp.kinds.list.groups import Group, Member, Sort
from ghapp.kinds.list.listings import NEAREST, Listing, forms_of, is_like_source
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.text.document import Tree
from ghapp.text.files import is_declaration, is_generated, is_manual, is_prose, is_sample, is_translation, split_name
from ghapp.text.names import NAME, folded, is_compound
from ghapp.text.syntax import Role, is_code, usage_at
from ghapp.text.vocabulary import may_have

_STEPS_BACK = (1, 2, 4, 8, 16, 32, 60, 100, 160, 250, 400, 600, 900, 1400, 2200)
_MAX_TRACED = 60
_MAX_SAMPLED = 200
_PRIVATE = re.compile(r"\b(private|internal|protected|static|[Hh]idden|[Dd]eprecated)\b|pub\(crate\)")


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
    nearest, path = group.siblings[:NEAREST], listing.path
    record = track_record(group, listing, comparison)
    lines = sorted(mention.line for mention in listing.listed.values())
    first = next(iter(listing.listed.values()))
    usage = usage_at(path, listing.document, first.line, first.start, first.end)
    spread = fmean(len(comparison.files_with(name)) for name in list(listing.listed)[:5])
    return {
        "share": len(listing.listed) / len(nearest),
        "share_of_all": fmean(is_listed(member.name, listing) for member in group.siblings[:_MAX_TRACED]),
        "devoted": _devotion(group, listing),
        "like_source": is_like_source(path, group),
        "in_declarations": is_declaration(path),
        "in_translation": is_translation(path),
        "lists_all": len(listing.listed) == len(nearest),
        "lists_nearest": all(member.name in listing.listed for member in nearest[:4]),
        "siblings": log(len(listing.listed)),
        "compound_siblings": fmean(map(is_compound, listing.listed)),
        "spread": log(1 + spread),
        "followed": log(1 + record.followed),
        "left": log(1 + record.left),
        "late": log(1 + record.late),
        "exact_form": listing.is_exact,
        "compact": lines[-1] - lines[0] < 3 * len(group.siblings),
        "in_prose": is_manual(path),
        "in_code": is_code(path),
        "in_sample": is_sample(path),
        "in_generated": is_generated(path, listing.document),
        "in_function": usage.is_local,
        "in_comment": usage.role is Role.COMMENT,
        "in_definitions": usage.role is Role.DEFINITION,
        "same_file": path == group.source,
        "same_language": split_name(path)[1]
        == (group.form if group.sort is Sort.FILE else split_name(group.source)[1]),
        "same_file_name": path != group.source and split_name(path) == split_name(group.source),
        "same_folder": path != group.source and path.rpartition("/")[0] == group.source.rpartition("/")[0],
        "far_away": log(1 + _distance(path, group.source)),
        "lookup": group.sort is Sort.LOOKUP,
        "lookup_in_data": group.sort is Sort.LOOKUP and not usage.is_local and usage.role is Role.DEFINITION,
        "nested_key": group.sort is Sort.KEY,
        "file": group.sort is Sort.FILE,
    }


def entry_signals(
    member: Member, group: Group, listing: Listing, missing: int, comparison: Comparison
) -> dict[str, float]:
    document = comparison.head.document(member.path) if member.line else None
    end = member.column + len(member.name)
    usage = usage_at(member.path, document, member.line, member.column, end) if document else None
    having = comparison.files_with(member.name)
    others = [path for path in having if path not in comparison.by_new_path]
    is_private = member.name.startswith("_") or (document and _PRIVATE.search(document.text(member.line)))
    capitals = fmean(name[0].isupper() == member.name[0].isupper() for name in listing.listed)
    return {
        "compound": is_compound(member.name),
        "known_elsewhere": log(1 + len(others)),
        "written_widely": log(1 + len(having) - len(others)),
        "written_in_prose": any(is_prose(path) for path in having if path in comparison.by_new_path),
        "mentioned": bool(forms_of(listing.path, listing.document, member.name)),
        "edited": listing.path in comparison.by_new_path and listing.path != group.source,
        "missing": log(missing),
        "others_listed": any(is_listed(other.name, listing) for other in group.new[:NEAREST]),
        "private": bool(is_private),
        "unlike_siblings": capitals < 0.5,
        "from_code": is_code(member.path),
        "from_function": bool(usage and usage.is_local),
        "from_definition": bool(usage and usage.role is Role.DEFINITION),
        "from_string": bool(usage and usage.role is Role.STRING),
        "from_comment": bool(usage and usage.role is Role.COMMENT),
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


def _distance(first: str, second: str) -> int:
    """How many folders lie between two paths."""
    one, other = first.split("/")[:-1], second.split("/")[:-1]
    shared = next(
        (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )
    return len(one) + len(other) - 2 * shared
