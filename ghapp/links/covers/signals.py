"""The evidence that a listing is meant to be complete, and that a new item is one of its sort."""

from math import log, log1p
from statistics import fmean, median

from ghapp.history.record import record_of_names
from ghapp.index.items import Item, Sort
from ghapp.index.mentions import lines_with, mentions
from ghapp.index.syntax import Role, containers_of, usage_at
from ghapp.links.covers.groups import Group
from ghapp.links.covers.listings import NEAREST, Listing, entries_for
from ghapp.review.candidate import Signals
from ghapp.review.comparison import Comparison
from ghapp.text.files import (
    ending_of,
    folders_of,
    is_code,
    is_declaration,
    is_test,
    is_translation,
    locale_pattern,
)
from ghapp.text.names import words_in
from ghapp.text.vocabulary import may_have

_MAX_TRACED = 60  # siblings


def listing_signals(group: Group, listing: Listing, comparison: Comparison) -> Signals:
    nearest, traced, path = group.siblings[:NEAREST], group.siblings[:_MAX_TRACED], listing.path
    first, sort = next(iter(listing.listed.values())), group.form.sort
    usage = usage_at(path, listing.document, first.line, first.start)
    is_key = usage.role in (Role.DEFINITION, Role.KEY) or listing.frame.after in (":", "=")
    lines = sorted({mention.line for mention in listing.listed.values()})
    record = record_of_names(comparison, group.source, tuple(item.name for item in traced), path)
    is_same_format = ending_of(path) == ending_of(group.source) and not is_translation(path)
    return {
        "siblings": log(len(listing.listed)),
        "share_of_all": fmean(bool(entries_for(item.name, listing)) for item in traced),
        "lists_all": len(listing.listed) == len(nearest),
        "lists_nearest": all(item.name in listing.listed for item in nearest[:4]),
        "spread": log1p((lines[-1] - lines[0]) / len(group.siblings)),
        "same_format": is_same_format,
        "sibling_file": is_same_format and folders_of(path) == folders_of(group.source),
        "listed_in_function": usage.is_local,
        "declarations": is_declaration(path),
        "lookup": sort is Sort.LOOKUP,
        "catalogue": sort is Sort.LOOKUP and is_key and not usage.is_local,
        "nested_key": sort is Sort.KEY,
        "files": sort is Sort.FILE,
        "paths": sort is Sort.FILE and (listing.frame.after == group.form.after or listing.frame.before.endswith("/")),
        "names_held": log1p(record.held),
        "names_late": log1p(record.repaired),
        "names_missed": log1p(record.broken),
    }


def item_signals(missing: list[Item], group: Group, listing: Listing, comparison: Comparison) -> Signals:
    """None of them gets weaker when the author mends another place that lacked the item."""
    item, siblings = missing[0], group.siblings[:NEAREST]
    having, words = comparison.files_with(item.name), comparison.vocabularies.of_file
    older_code = (other for other in having if is_code(other) and not is_test(other))
    catalogues = (other for other in having if locale_pattern(other) == locale_pattern(listing.path))
    signals: Signals = {
        "sentence": " " in item.name,
        "unlike_siblings": all(_initial(item.name) != _initial(other.name) for other in siblings),
        "other_lead": item.form != group.form and group.form.sort is Sort.LINE,
        "old_name": any(may_have(words(comparison.base, other), item.name) for other in older_code),
        "elsewhere_in_file": listing.path != item.path and bool(mentions(listing.document, item.name)),
        "others_listed": len(missing) < len(group.new),
        "new_items": log(len(group.new)),
        "untranslated": is_translation(listing.path) and not any(map(is_translation, catalogues)),
        "written_elsewhere": log1p(
            sum(other in comparison.by_new_path for other in {*having} - {item.path, listing.path})
        ),
        "like_siblings": fmean(not words_in(item.name).isdisjoint(words_in(other)) for other in listing.listed),
    }
    if item.line and (source := comparison.head.document(item.path)):
        usage = usage_at(item.path, source, item.line, item.column)
        usual = median(len(lines_with(source, other.name)) for other in siblings)
        signals |= {
            "local": usage.is_local and usage.role is not Role.STRING,
            "defined": usage.role in (Role.DEFINITION, Role.KEY),
            "string": usage.role is Role.STRING,
            "in_comment": usage.role is Role.COMMENT,
            "imported": usage.role is Role.IMPORT,
            "less_used": len(lines_with(source, item.name)) < usual,
            "among_tests": any(map(_is_for_tests, containers_of(item.path, source, item.line, item.column))),
        }
    return signals


def _initial(name: str) -> tuple[bool, bool]:
    """Languages mark a private name by its first letter."""
    return name[0] == "_", name[0].isupper()


def _is_for_tests(container: str) -> bool:
    return is_test(f"{container}/")
