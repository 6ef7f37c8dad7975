"""Finds the places that list a new item's siblings, and not the item."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import log

from ghapp.index.items import Item, Sort, items_by_outline, nested_keys
from ghapp.index.mentions import mentions
from ghapp.links.covers.groups import MIN_SIBLINGS, Group, distinct, files_in, groups_in, is_source
from ghapp.links.covers.insertion import insertion, neighbour_of, spelling
from ghapp.links.covers.listings import FULL_KEY, NEAREST, Listing, entries_for, listings_of
from ghapp.links.covers.signals import item_signals, listing_signals
from ghapp.memory.ids import file_key
from ghapp.memory.model import Kind, Memory, Record
from ghapp.review.candidate import Candidate, Check, Location, Problem
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import cited, grounds
from ghapp.text.files import folders_of, is_generated, is_manifest, is_manual, is_test, locale_pattern, split_name
from ghapp.text.names import is_compound, parts_of

MAX_GROUPS = 1000
_NAMED = 5
_SURVEYED_FILES, _SURVEYED_FOLDERS, _SURVEYED_FORMS = 30, 20, 4
_ENOUGH_TO_TELL = 8  # characters


def find(comparison: Comparison) -> Iterator[Candidate]:
    groups = groups_in(comparison)
    for group in islice(groups, MAX_GROUPS):
        by_file = list(listings_of(group, comparison))
        lacking = [each for listings in by_file if (each := _first_lacking(group, listings, comparison))]
        unregistered = {item for listing, missing in lacking if listing.path == group.source for item in missing}
        for listing, missing in lacking:
            candidate = _candidate(group, listing, missing, by_file, comparison)
            candidate.signals["unregistered"] = listing.path != group.source and unregistered.issuperset(missing)
            yield candidate
    if next(groups, None):
        comparison.notices.append(f"This change adds to over {MAX_GROUPS:,} lists, and only those were checked.")


def survey(comparison: Comparison, paths: list[str]) -> Iterator[Candidate]:
    """What would be found if the last item of each list were new."""
    for source, items in _lists_in(paths, comparison):
        step = max(1, len(items) // NEAREST)  # a listing is judged by the first few, so those come from all over
        group = Group(source, items[-1:], [item for start in range(step) for item in items[start::step]])
        by_file = list(listings_of(group, comparison))
        for listing, *_ in by_file:
            if listing.path != items[-1].path:  # a list within one file is not worth showing
                candidate = _candidate(group, listing, group.new, by_file, comparison)
                candidate.signals.update(old_name=False, elsewhere_in_file=False)
                yield candidate


def _lists_in(paths: list[str], comparison: Comparison) -> Iterator[tuple[str, list[Item]]]:
    found = []
    for path in islice((path for path in paths if is_source(path) and not is_manifest(path)), _SURVEYED_FILES):
        if (document := comparison.head.document(path)) and not is_generated(path, document):
            alike = (*map(distinct, items_by_outline(document, path).values()), nested_keys(path, document))
            found += [(path, items) for items in sorted(alike, key=len, reverse=True)[:_SURVEYED_FORMS]]
    sorts = Counter((path[: path.rfind("/") + 1], split_name(path)[1]) for path in paths if not is_test(path))
    for (folder, ending), _ in sorts.most_common(_SURVEYED_FOLDERS):
        if folder and ending[1:2].isalpha():
            found.append((folder, files_in(folder, ending, comparison)))
    parents = Counter(folder for path in paths if not is_test(path) for folder in folders_of(path)[1:])
    found += [(folder, files_in(folder, "/", comparison)) for folder, _ in parents.most_common(_SURVEYED_FOLDERS)]
    return ((source, items) for source, items in found if len(items) > MIN_SIBLINGS)


def _first_lacking(group: Group, listings: list[Listing], comparison: Comparison) -> tuple[Listing, list[Item]] | None:
    """Code and data may have several lists of one group, each in a form of its own."""
    best, *others = listings
    unwritten = [item for item in group.new if not _was_given(item, best, comparison)]
    if missing := [item for item in unwritten if not _lists(item, best)]:
        return best, missing
    for listing in () if is_manual(best.path) else others:
        is_another_list = listing.frame.is_exact and len(listing.listed) >= len(best.listed) - 1
        if is_another_list and (missing := [item for item in group.new if not _lists(item, listing)]):
            return listing, missing
    return None


def _was_given(item: Item, listing: Listing, comparison: Comparison) -> bool:
    """The author may write an item in another form than its siblings have, as at the end of a line."""
    if listing.path not in comparison.by_new_path or listing.path == item.path:
        return False
    return any(comparison.was_written(listing.path, each.line) for each in mentions(listing.document, item.name))


def _lists(item: Item, listing: Listing) -> bool:
    """In a manual, any mention of a telling name will do. A dotted name is covered by its parent or its children."""
    name, document = item.name, listing.document
    parents = [name.rsplit(".", depth)[0] for depth in range(1, name.count("."))]
    if any(place.line != item.line or listing.path != item.path for place in entries_for(name, listing)):
        return True
    if parents or ("." in name and " " not in name):
        is_nested_there = not any("." in sibling for sibling in listing.listed)
        if f"{name}." in document.content or (is_nested_there and mentions(document, name.rpartition(".")[2])):
            return True
    if is_manual(listing.path):
        is_in_words = not item.line and is_compound(name) and " ".join(parts_of(name)) in document.content.lower()
        return is_in_words or any(mentions(document, each) for each in (name, name.removesuffix("s"), *parents))
    open_mappings = (place for each in parents for place in entries_for(each, listing) if listing.frame == FULL_KEY)
    return any(document.text(place.line).endswith("{}") for place in open_mappings)


def _candidate(
    group: Group, listing: Listing, missing: list[Item], by_file: list[list[Listing]], comparison: Comparison
) -> Candidate:
    path, first = listing.path, missing[0]
    # A folder's index does not list itself.
    group = group._replace(
        siblings=[it for it in group.siblings if it.path != path or it.line or it.name in listing.listed]
    )
    memory, neighbour = _memory(group, listing, comparison), neighbour_of(first, group, listing)
    names = [spelling(item.name, listing) for item in missing]
    named = ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if names[_NAMED:] else "")
    if first.line:
        adds, lacks = f"{first.path}:{first.line} adds {named}", "them" if names[1:] else "it"
    else:
        adds, lacks = f"{first.path} is new", named
    is_plain = listing.frame.is_exact and listing.frame != FULL_KEY
    edit = insertion(missing, neighbour, group, listing) if is_plain else None
    places = {locale_pattern(each[0].path) or each[0].path for each in by_file}
    signals = listing_signals(group, listing, comparison) | item_signals(missing, group, listing, comparison)
    return Candidate(
        check=Check.ITEM,
        memory=memory,
        problem=Problem.MISSING_NAME,
        changed=Location(first.path, first.line or 1),
        missed=Location(path, neighbour.line),
        message=f"{adds}, but {path}:{neighbour.line}, which lists the other {memory.record.held}, lacks {lacks}.",
        key=file_key(comparison.old_path(path)),
        signals=signals | {"listings": log(len(places))},
        new=names[0],
        also=tuple(names[1:]),
        cause=first.name,
        edit=edit,
        precedent=(listing.document.lines[neighbour.line - 1][:200],),
    )


def _memory(group: Group, listing: Listing, comparison: Comparison) -> Memory:
    """One for each source and each listing file, or set of locales."""
    listed, total = sum(bool(entries_for(item.name, listing)) for item in group.siblings), len(group.siblings)
    target, source = locale_pattern(listing.path) or listing.path, group.source
    example = max(
        (item for item in group.siblings if item.name in listing.listed),
        key=lambda item: (item.path == source, is_compound(item.name), min(len(item.name), _ENOUGH_TO_TELL)),
    )
    what = f"name like `{example.name}`"
    if group.form.sort is Sort.FILE:
        what = "folder" if group.form.after == "/" else f"`*{group.form.after}` file"
    amount = "Every" if listed == total else "Nearly every" if listed >= 0.7 * total else "A"
    where = "elsewhere in that file" if target == source else f"in `{target}`"
    citations = [
        cited(comparison.head, example.path if example.line else source, example.line, for_the_file=True),
        cited(comparison.head, listing.path, listing.listed[example.name].line, for_the_file=True),
    ]
    fact = f"{amount} {what} in `{source}` is also listed {where} ({listed} of {total})."
    subject = f"{target} lists the entries of {source}"
    return grounds(Kind.LIST, [source, target], subject, fact, citations, Record(listed, total - listed))
