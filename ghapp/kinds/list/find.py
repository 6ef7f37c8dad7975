"""Finds the places that list a new entry's siblings, and not the entry."""

from collections.abc import Iterator
from itertools import groupby, islice
from math import log

from ghapp.kinds.list.groups import Group, Member, groups_in
from ghapp.kinds.list.insertion import insertion, spelling
from ghapp.kinds.list.listings import KEY_FORM, Listing, forms_of, listings_of
from ghapp.kinds.list.memories import list_memory
from ghapp.kinds.list.signals import entry_signals, is_listed, listing_signals
from ghapp.memory.model import Memory, digest
from ghapp.review.candidate import Candidate, Doubt, Effect, Location, Problem, holding
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import file_id
from ghapp.review.scorer import score
from ghapp.text.files import in_sibling_packages, is_generated, is_manual, is_translation, locale_pattern
from ghapp.text.mentions import mentions
from ghapp.text.names import folded, is_compound, parts_of

MAX_GROUPS = 1000
_FORMS_PER_FILE = 3
_NAMED = 5

_OTHER_PACKAGE = Doubt("other_package", "This list belongs to another package.", Effect.SILENCE)
_TRANSLATED_LATER = Doubt("translation", "Translations arrive later here, from translators.", Effect.SILENCE)


def is_concerned(memory: Memory, comparison: Comparison) -> bool:
    """The stored ones are only for showing: each review reads the tree itself."""
    return False


def find(memories: list[Memory], comparison: Comparison) -> Iterator[Candidate]:
    """An entry may belong to several groups. The one that speaks most strongly for a file stands for it there."""
    groups = groups_in(comparison)
    found = [candidate for group in islice(groups, MAX_GROUPS) for candidate in _judge(group, comparison)]
    if next(groups, None):
        comparison.notices.append(f"This change adds to over {MAX_GROUPS:,} lists, and only those were checked.")
    said: set[tuple[str, str]] = set()
    for candidate, names in sorted(found, key=lambda each: (-score(each[0]), each[0].memory.id)):
        missing = {(candidate.missed.path, folded(name).rpartition(".")[2]) for name in names}
        if said.isdisjoint(missing):
            yield candidate
        said |= missing


def _judge(group: Group, comparison: Comparison) -> Iterator[tuple[Candidate, list[str]]]:
    lacking, complete = [], set()
    for path, in_file in groupby(listings_of(group, comparison), key=lambda listing: listing.path):
        best, *others = islice(in_file, _FORMS_PER_FILE)
        # Code and data may have several lists of one group, each in a form of its own.
        further = [
            each
            for each in others
            if each.is_exact and len(each.listed) >= len(best.listed) - 1 and not is_manual(path)
        ]
        for listing in (best, *further):
            if missing := [member for member in group.new if not _has(member, listing, comparison)]:
                lacking.append((listing, missing, listing is not best))
                break
        else:
            complete.add(path)
    for listing, missing, is_further in lacking:
        signals = listing_signals(group, listing, comparison) | entry_signals(
            missing[0], group, listing, len(missing), comparison
        )
        signals |= {
            "further_list": is_further,
            "others_followed": log(1 + len(complete & comparison.by_new_path.keys() - {group.source})),
            "others_lacking": log(len({locale_pattern(each.path) or each.path for each, _, _ in lacking})),
        }
        yield _candidate(group, listing, missing, signals, complete, comparison), [member.name for member in missing]


def _has(member: Member, listing: Listing, comparison: Comparison) -> bool:
    """In a manual any mention will do. The base branch may have gained the entry since this change began."""
    name, documents = member.name, {listing.document, comparison.tip.document(listing.path) or listing.document}
    if comparison.tip is comparison.base:
        documents = {listing.document}
    parents = [name.rsplit(".", depth)[0] for depth in range(1, name.count("."))]
    if is_manual(listing.path):
        as_words = " ".join(parts_of(name))
        return any(
            any(mentions(document, each) for each in (name, *parents[:1]))
            or (not member.line and is_compound(name) and as_words in document.content.lower())
            for document in documents
        )
    if listing.form == KEY_FORM and any(_is_open(parent, listing) for parent in parents):
        return True
    return any(is_listed(name, listing._replace(document=document)) for document in documents)


def _is_open(key: str, listing: Listing) -> bool:
    """An empty mapping takes any keys."""
    return any(
        listing.document.text(each.line).endswith("{}") for _, _, each in forms_of(listing.path, listing.document, key)
    )


def _candidate(
    group: Group,
    listing: Listing,
    missing: list[Member],
    signals: dict[str, float],
    complete: set[str],
    comparison: Comparison,
) -> Candidate:
    path, first = listing.path, missing[0]
    memory, place = list_memory(group, listing, comparison), insertion(missing, group, listing)
    names = [spelling(member.name, listing) for member in missing]
    named = ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED} more" * (len(names) > _NAMED)
    changed, generated = Location(first.path, first.line or 1), is_generated(path, listing.document)
    adds = f"{changed.path}:{changed.line} adds {named}" if first.line else f"{first.path} is new"
    lacks = "it" if first.line and len(names) == 1 else "them" if first.line else named
    is_begun = any(is_translation(other) and locale_pattern(other) == locale_pattern(path) for other in complete)
    return Candidate(
        memory=memory,
        problem=Problem.MISSING_NAME,
        changed=changed,
        missed=Location(path, place.line),
        message=f"{adds}, but {path}, which lists the other {memory.record.held}, lacks {lacks}.",
        key=digest("companion", file_id(path)),  # as a companion names the file, so that it is not said twice
        signals=signals,
        doubts=holding(
            {
                _OTHER_PACKAGE: in_sibling_packages(group.source, path)
                and signals["same_language"] + signals["in_prose"],
                _TRANSLATED_LATER: is_translation(path)
                and not is_begun
                and (signals["late"] or not signals["followed"]),
            }
        ),
        new=names[0],
        also=tuple(names[1:]),
        edit=None if generated else place.edit,
        generated=generated,
        precedent=(listing.document.lines[place.line - 1][:200],),
        vagueness=1,
    )
