"""Works out where a new item belongs in a listing, and writes it if nothing but its name varies there."""

import re
from collections import Counter

from ghapp.index.items import Item
from ghapp.index.mentions import Mention
from ghapp.links.covers.groups import Group
from ghapp.links.covers.listings import FULL_KEY, Listing
from ghapp.text.diff import Edit
from ghapp.text.names import NAME, folded, is_compound, respelled

_SEPARATOR = r"\s*+[,|\\]?\s*+"
_MIN_LINES = 3


def spelling(name: str, listing: Listing) -> str:
    """The name as the listing would spell it. A sibling of several words shows that best."""
    if listing.frame == FULL_KEY or not NAME.fullmatch(name):
        return name
    examples = list(filter(is_compound, listing.listed)) or list(listing.listed)
    spellings = Counter(respelled(name, sibling, _written(listing, sibling)) for sibling in examples[:3])
    return spellings.most_common(1)[0][0]


def neighbour_of(item: Item, group: Group, listing: Listing) -> Mention:
    """The sibling before it in the alphabet, if the listing goes by that; else the one before it in the source."""
    in_order = sorted(listing.listed, key=listing.listed.__getitem__)
    if in_order == sorted(in_order, key=folded):
        earlier = [name for name in in_order if folded(name) < folded(item.name)]
        return listing.listed[earlier[-1] if earlier else in_order[0]]
    above = (each.name for each in group.siblings if each.line < item.line and each.name in listing.listed)
    return listing.listed[next(above, next(iter(listing.listed)))]


def insertion(missing: list[Item], neighbour: Mention, group: Group, listing: Listing) -> Edit | None:
    """Into a run of lines that differ only in their name: in the alphabet's order, or else in the source's."""
    lines = listing.document.lines
    text = lines[neighbour.line - 1]
    before, after = text[: neighbour.start], text[neighbour.end :].rstrip(",|\\ ")
    pattern = re.compile(rf"{re.escape(before)}([\w./-]+){re.escape(after)}({_SEPARATOR})")
    if _is_guess(missing, listing) or not all(pattern.fullmatch(lines[at.line - 1]) for at in listing.listed.values()):
        return None
    first = last = neighbour.line
    while first > 1 and pattern.fullmatch(lines[first - 2]):
        first -= 1
    while last < len(lines) and pattern.fullmatch(lines[last]):
        last += 1
    run = [match for line in lines[first - 1 : last] if (match := pattern.fullmatch(line))]
    if len(run) < max(_MIN_LINES, len(listing.listed)) or len({match[2] for match in run[:-1]}) > 1:
        return None
    listed, names = [match[1] for match in run], [spelling(item.name, listing) for item in missing]
    places = {len(run)}
    if listed == sorted(listed, key=str.lower):
        names.sort(key=str.lower)
        places = {sum(other.lower() < name.lower() for other in listed) for name in names}
    elif missing[0].line:  # the order may mean something. Files have none, and go last.
        places = {neighbour.line - first + 1} if _keeps_the_order(missing[0], group, listing) else set()
    if len(places) != 1:
        return None
    index, separator = places.pop(), run[0][2]
    added = [f"{before}{name}{after}{separator}" for name in names]
    if index < len(run) or run[-1][2] == separator:
        return Edit(first + index, (), tuple(added))
    ending = f"{before}{names[-1]}{after}{run[-1][2]}"
    return Edit(last, (lines[last - 1],), (f"{before}{listed[-1]}{after}{separator}", *added[:-1], ending))


def _keeps_the_order(item: Item, group: Group, listing: Listing) -> bool:
    """Whether the listing has the siblings as the source does, and among them the one right before the item."""
    in_source = sorted(group.siblings, key=lambda each: each.line)
    places = [listing.listed[each.name] for each in in_source if each.name in listing.listed]
    earlier = [each.name for each in in_source if each.line < item.line]
    return places == sorted(places) and bool(earlier) and earlier[-1] in listing.listed


def _written(listing: Listing, sibling: str) -> str:
    line, start, end = listing.listed[sibling]
    return listing.document.lines[line - 1][start:end].replace("\\", "")


def _is_guess(missing: list[Item], listing: Listing) -> bool:
    """Unless one way of spelling gives every listed sibling, that of the new name is unknown."""
    if not any(map(is_compound, listing.listed)) and any(is_compound(item.name) for item in missing):
        return any(_written(listing, name) != name for name in listing.listed)
    return any(spelling(name, listing) != _written(listing, name) for name in listing.listed)
