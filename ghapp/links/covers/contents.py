"""Finds the new sections that a page's own table of contents lacks."""

from collections import defaultdict
from collections.abc import Iterator
from math import log

from ghapp.index.blocks import block_of
from ghapp.index.markdown import Heading, anchor_key, page_of
from ghapp.links.covers.groups import MIN_SIBLINGS
from ghapp.memory.ids import contents_key
from ghapp.memory.model import Kind, Record
from ghapp.review.candidate import Candidate, Check, Location, Problem
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import cited, grounds
from ghapp.text.document import Document
from ghapp.text.files import is_markdown

_MIN_SHARE = 0.7  # of the sections beside the new one


def find(comparison: Comparison) -> Iterator[Candidate]:
    for file in comparison.files:
        if not (file.old_path and is_markdown(file.path)):
            continue
        if any(line.startswith("#") for hunk in file.hunks for line in hunk.added):
            before, after = comparison.base.document(file.old_path), comparison.head.document(file.path)
            if before and after and "](#" in after.content:
                yield from _judge(file.path, before, after, comparison)


def _judge(path: str, before: Document, after: Document, comparison: Comparison) -> Iterator[Candidate]:
    page, known = page_of(after), {heading.anchor for heading in page_of(before).headings}
    entries = {
        anchor_key(link.anchor): link.line
        for link in reversed(page.links)
        if not link.path and after.text(link.line).lstrip("-*+0123456789. ").startswith("[")
    }
    for heading in page.headings:  # an entry may lead to an anchor that was set by hand, above or within the heading
        for name in page.anchors_on(heading.line - 2, heading.line + 1) & entries.keys():
            entries.setdefault(anchor_key(heading.anchor), entries[name])
    has_stale_entry = any(anchor_key(anchor) in entries.keys() - page.anchor_keys for anchor in known)
    by_parent = defaultdict(list)
    for heading in page.headings:
        by_parent[block_of(path, after, heading.line), heading.level].append(heading)
    for siblings in by_parent.values():
        listed = {each: line for each in siblings if (line := entries.get(anchor_key(each.anchor)))}
        old = [each for each in siblings if each.anchor in known]
        held = sum(each in listed for each in old)
        missing = [each for each in siblings if each.anchor not in known and each not in listed]
        missing = [each for each in missing if each.line > min(listed.values(), default=0)]  # not the page's title
        if missing and held >= max(MIN_SIBLINGS, _MIN_SHARE * len(old)) and not has_stale_entry:
            above = [line for each, line in listed.items() if each.line < missing[0].line]
            place = Location(path, above[-1] if above else min(listed.values()))
            others = sum(comparison.was_written(path, line) for line in entries.values())
            yield _candidate(place, after, missing, Record(held, len(old) - held), others, comparison)


def _candidate(
    place: Location, document: Document, missing: list[Heading], record: Record, others: int, comparison: Comparison
) -> Candidate:
    path, first, total = place.path, missing[0], record.held + record.broken
    fact = f"`{path}` lists its sections in a table of contents ({record.held} of {total})."
    citations = [cited(comparison.head, path, place.line)]
    return Candidate(
        check=Check.CONTENTS,
        memory=grounds(Kind.LIST, [path, "contents"], f"Contents of {path}", fact, citations, record),
        problem=Problem.MISSING_NAME,
        changed=Location(path, first.line),
        missed=place,
        message=f"{path}:{first.line} adds the section {first.title}, but the table of contents, "
        f"which lists the other {record.held}, lacks it.",
        key=contents_key(path, first.anchor),
        signals={"siblings": log(record.held), "lists_all": not record.broken, "others_listed": bool(others)},
        is_proved=True,
        new=f"#{first.anchor}",
        also=tuple(f"#{heading.anchor}" for heading in missing[1:]),
        precedent=(document.lines[place.line - 1][:200],),
    )
