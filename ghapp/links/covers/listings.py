"""Finds the places that list a group's siblings, all in one form."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from ghapp.index.blocks import block_of
from ghapp.index.mentions import Mention, mentions
from ghapp.index.syntax import key_paths
from ghapp.links.covers.groups import MIN_SIBLINGS, Group
from ghapp.review.comparison import Comparison
from ghapp.text.document import Document, once_per_document
from ghapp.text.files import is_code, is_manual, locale_pattern
from ghapp.text.vocabulary import may_have

NEAREST = 20  # siblings by which a place is judged
_MIN_SHARE, _MIN_SHARE_IN_CODE = 0.65, 0.8
_MOST_IN_ONE_BLOCK = 0.8
_MAX_FILES = 25  # names that more files than this have in common are everyday words
_MAX_MENTIONS = 40
_LISTINGS_PER_FILE = 3
_SIGNS_BEFORE = re.compile(r"\W{0,3}$")
_SIGN_AFTER = re.compile(r"""\.[a-z]{1,6}\b|["'`]?\??\s*(?:\w|[^,;|\\]?)""")


class Frame(NamedTuple):
    """What stands around a name."""

    before: str
    after: str
    is_exact: bool = True  # `before` is all of the line up to the name


FULL_KEY = Frame("key", "")


class Listing(NamedTuple):
    path: str
    document: Document
    frame: Frame
    listed: dict[str, Mention]  # by sibling, nearest first
    block: int | None = None  # the line that opens the block to which the list keeps, if it keeps to one


def listings_of(group: Group, comparison: Comparison) -> Iterator[list[Listing]]:
    """For each file that lists most of the nearest siblings, the ways in which it does. The fullest comes first."""
    nearest = group.siblings[:NEAREST]
    needed = max(MIN_SIBLINGS, ceil(_MIN_SHARE * len(nearest)))
    counts = _files_with_most([item.name for item in nearest], needed, comparison)
    if len({locale_pattern(path) or path for path in counts if comparison.is_kept_up(path)}) > _MAX_FILES:
        return
    for path, count in sorted(counts.items()):
        least = max(needed, ceil(_MIN_SHARE_IN_CODE * len(nearest))) if is_code(path) else needed
        if count >= least and comparison.is_kept_up(path) and (document := comparison.head.document(path)):
            found = sorted(_listings_in(path, document, group, least), key=_fullness, reverse=True)
            if found and not _is_of_a_parallel_folder(found[0], group, comparison):
                yield found[:_LISTINGS_PER_FILE]


def entries_for(name: str, listing: Listing) -> list[Mention]:
    """Where the list has the name."""
    path, document = listing.path, listing.document
    alike = (mention for frame, mention in frames_of(document, path, name) if frame[:2] == listing.frame[:2])
    return [each for each in alike if listing.block is None or block_of(path, document, each.line) == listing.block]


def _is_of_a_parallel_folder(listing: Listing, group: Group, comparison: Comparison) -> bool:
    """Folders side by side may hold the same names. A path says which of them is meant."""
    name, mention = next(iter(listing.listed.items()))
    before = listing.document.lines[mention.line - 1][: mention.start]
    if not (group.source.endswith("/") and before.endswith("/")):
        return False
    parent, slash, own = group.source[:-1].rpartition("/")
    meant = max(
        (each for each in comparison.head.names_in(parent + slash) if before.endswith(f"{each}/")), key=len, default=own
    )
    return meant != own and comparison.head.exists(f"{parent}{slash}{meant}/{name}{group.form.after}")


def _listings_in(path: str, document: Document, group: Group, least: int) -> Iterator[Listing]:
    own = {(item.line, item.name) for item in group.siblings if item.path == path}
    by_frame: defaultdict[Frame, list[tuple[str, Mention]]] = defaultdict(list)
    for item in group.siblings[:NEAREST]:
        for frame, mention in frames_of(document, path, item.name):
            if (mention.line, item.name) not in own:
                by_frame[frame].append((item.name, mention))
    for frame, found in by_frame.items():
        whole = Listing(path, document, frame, _first_of_each(found))
        if len(whole.listed) >= least:
            yield whole if is_manual(path) or frame == FULL_KEY else _within_one_block(whole, found, least)


def _within_one_block(whole: Listing, found: list[tuple[str, Mention]], least: int) -> Listing:
    by_block = defaultdict(list)
    for name, mention in found:
        by_block[block_of(whole.path, whole.document, mention.line)].append((name, mention))
    block, listed = max(((at, _first_of_each(each)) for at, each in by_block.items()), key=lambda pair: len(pair[1]))
    is_most = len(listed) >= max(least, _MOST_IN_ONE_BLOCK * len(whole.listed))
    return whole._replace(listed=listed, block=block) if is_most else whole


def _first_of_each(found: list[tuple[str, Mention]]) -> dict[str, Mention]:
    first: dict[str, Mention] = {}
    for name, mention in found:
        first.setdefault(name, mention)
    return first


def _fullness(listing: Listing) -> tuple[float, bool]:
    return len(listing.listed) * (1 if listing.frame.is_exact else 0.85), listing.block is not None


def _files_with_most(names: list[str], needed: int, comparison: Comparison) -> dict[str, int]:
    """A file that lacks no more than `spare` has one of any `spare + 1`. The longest are in the fewest files."""
    names, spare = sorted(names, key=len, reverse=True), len(names) - needed
    counts = dict(Counter(path for name in names[: spare + 1] for path in comparison.files_with(name)))
    for asked, name in enumerate(names[spare + 1 :], spare + 2):
        counts = {path: count + may_have(comparison.searched[path], name) for path, count in counts.items()}
        counts = {path: count for path, count in counts.items() if asked - count <= spare}
    return counts


@once_per_document
def frames_of(document: Document, path: str, name: str) -> list[tuple[Frame, Mention]]:
    """Each mention under its whole line start, and under the signs right around it."""
    if "." in name and (line := _lines_by_key(document, path).get(name)):
        return [(FULL_KEY, Mention(line, 0, 0))]
    found = []
    for mention in mentions(document, name, _MAX_MENTIONS):
        text = document.lines[mention.line - 1]
        before, follower = text[: mention.start], _SIGN_AFTER.match(text, mention.end)
        signs = _SIGNS_BEFORE.search(before[-3:])
        assert follower and signs
        after = follower[0].replace("?", "").replace(" ", "")
        if after[-1:].isalnum() and not after.startswith("."):
            after = after[:-1] + "w"
        if after in ('":', "':"):  # a key means the same with quotes or without
            before, after = before[:-1], ":"
        found.append((Frame(before, after), mention))
        if (left := signs[0].strip()) or after not in ("", "w"):
            found.append((Frame(left[-2:], after, is_exact=False), mention))
    return found


@once_per_document
def _lines_by_key(document: Document, path: str) -> dict[str, int]:
    keys = key_paths(document, path).items()
    return {key: line for line, key in keys if not document.text(line).lstrip("\"'").startswith(key)}
