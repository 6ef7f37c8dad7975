"""Finds the edits that a file got and its copy, which agreed with it there, did not."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import log, log1p
from typing import NamedTuple

from ghapp.history.record import changes_to, evidence_of, record_in
from ghapp.links.repeats.twins import Counterpart, counterpart, landmarks, substance_of, substantial
from ghapp.masking import shapes
from ghapp.memory.ids import copies_id, copy_key
from ghapp.memory.model import Kind, Memory, Record
from ghapp.review.candidate import Candidate, Check, Location, Problem, Signals
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.review.grounds import cited
from ghapp.text.diff import Edit, FileChange, Hunk
from ghapp.text.document import Document, indentation
from ghapp.text.files import can_lead, is_generated
from ghapp.text.formatting import is_formatting

_MAX_HUNKS = 1000
_MAX_COPIES = 8  # what more files than this share is boilerplate
_COMPARED_CHANGES = 4


class _Twin(NamedTuple):
    path: str
    document: Document  # at the merge base
    spot: Counterpart


def find(comparison: Comparison) -> Iterator[Candidate]:
    edits = ((file, hunk) for file in comparison.files if _may_have_copies(file, comparison) for hunk in file.hunks)
    for file, hunk in islice(edits, _MAX_HUNKS):
        source = comparison.base.document(file.old_path or "")
        # Another number is a value, which other checks follow.
        if source and not is_formatting(hunk) and shapes(hunk.removed) != shapes(hunk.added):
            twins = list(_twins(file.path, hunk, source, comparison))
            left = [twin for twin in twins if not _was_edited_there(twin, hunk, comparison)]
            for twin in left:
                if not _has_it_elsewhere(hunk, source, twin, comparison):
                    yield _candidate(file.path, hunk, source, twin, (len(twins), len(left)), comparison)
    if next(edits, None):
        comparison.notices.append(f"Copies were sought of only the first {_MAX_HUNKS:,} edits.")


def _may_have_copies(file: FileChange, comparison: Comparison) -> bool:
    if not (file.old_path and file.new_path in comparison.searched and can_lead(file.path)):
        return False
    return not is_generated(file.path, comparison.head.document(file.path))


def _twins(path: str, hunk: Hunk, source: Document, comparison: Comparison) -> Iterator[_Twin]:
    """Among the files that have the rarest line at the edit, and those that have changed with this one."""
    texts = sorted((text for _, text in landmarks(hunk, source)), key=len, reverse=True)[:2]
    holders = min((comparison.files_with(text) for text in texts), key=len, default=[])
    for other in sorted({*(holders if len(holders) <= _MAX_COPIES else ()), *_partners(comparison, path)} - {path}):
        is_current = other in comparison.searched and comparison.is_kept_up(other)
        document = comparison.base.document(comparison.old_path(other)) if is_current else None
        if document and (spot := counterpart(hunk, source, document)):
            yield _Twin(other, document, spot)


@once_per_review
def _partners(comparison: Comparison, path: str) -> list[str]:
    changes = [comparison.past()[index] for index in changes_to(comparison, path)]
    counts = Counter(other for change in changes for other in sorted(change.paths - {path}))
    return [other for other, count in counts.most_common(_MAX_COPIES) if count >= max(2, len(changes) / 3)]


def _was_edited_there(twin: _Twin, hunk: Hunk, comparison: Comparison) -> bool:
    file = comparison.by_new_path.get(twin.path)
    first, last = twin.spot.line - 1, twin.spot.line + len(hunk.removed) + 1
    edits = file.hunks if file else []
    return any(each.old_start <= last and first <= each.old_start + len(each.removed) for each in edits)


def _has_it_elsewhere(hunk: Hunk, source: Document, twin: _Twin, comparison: Comparison) -> bool:
    """Whether the source is only catching up with lines that the twin has in another spot."""
    new, now = substantial(hunk.added) - substance_of(source), comparison.head.document(twin.path)
    return bool(new and now and new <= substance_of(now))


@once_per_review
def _record(comparison: Comparison, path: str, other: str) -> Record:
    """Whether the lines that the latest changes wrote into the file reached its copy at once, later or never."""
    held = late = missed = 0
    now, kept = comparison.base.document(other), comparison.base.document(path)
    for index in changes_to(comparison, path)[:_COMPARED_CHANGES]:
        trees = comparison.ancestor(index + 1), comparison.ancestor(index)
        before, after, twin_before, twin = (tree and tree.document(each) for each in (path, other) for tree in trees)
        if not (before and after and twin_before and twin and now and kept):
            break
        new = substance_of(after) - substance_of(before)
        gone = (substance_of(before) - substance_of(after)) & substance_of(twin_before)
        if new & substance_of(twin) - substance_of(twin_before) or gone - substance_of(twin):
            held += 1
        elif twin is not now and (new & substance_of(now) - substance_of(twin) or gone - substance_of(now)):
            late += 1
        else:
            missed += bool(gone)
    return Record(held, missed, late)


def _signals(path: str, hunk: Hunk, source: Document, twin: _Twin, comparison: Comparison) -> Signals:
    ours, theirs = substance_of(source), substance_of(twin.document)
    record = _record(comparison, comparison.old_path(path), comparison.old_path(twin.path))
    edited, own = comparison.by_new_path.get(twin.path), comparison.by_new_path.get(path)
    gained = (substantial([line for each in file.hunks for line in each.added]) for file in (own, edited) if file)
    return {
        "agreement": log(twin.spot.agreement),
        "alike": len(ours & theirs) / len(ours | theirs),
        "insertion": not hunk.removed,
        "edit_size": log1p(len(hunk.added) + len(hunk.removed)),
        "edited_alike": log1p(len(set.intersection(*gained))) if edited and own else 0,
        "lines_held": log1p(record.held),
        "lines_late": log1p(record.repaired),
        "lines_missed": log1p(record.broken),
    }


def _candidate(
    path: str, hunk: Hunk, source: Document, twin: _Twin, counts: tuple[int, int], comparison: Comparison
) -> Candidate:
    """`counts` are those of all its copies, and of those that lack the edit."""
    now, edited = comparison.head.document(twin.path) or twin.document, comparison.by_new_path.get(twin.path)
    line = edited.nearest_line(twin.spot.line) if edited else twin.spot.line
    changed, missed = Location(path, hunk.new_start), Location(twin.path, min(line, len(now.lines)))
    copies, left = counts
    return Candidate(
        check=Check.COPY,
        memory=_memory(changed, missed, comparison),
        problem=Problem.MISSING_EDIT,
        signals=_signals(path, hunk, source, twin, comparison)
        | {"copies": log(copies), "others_got_it": left < copies},
        changed=changed,
        missed=missed,
        message=f"{twin.path}:{missed.line} lacks the edit that its copy {path}:{changed.line} got.",
        key=copy_key(twin.path, now.text(line - 1), now.text(line)),
        cause=path,
        edit=_edit(hunk, source, now, line),
        precedent=tuple(hunk.added[:10]),
    )


def _memory(changed: Location, missed: Location, comparison: Comparison) -> Memory:
    places = sorted((changed, missed))
    (one, other), changes = (place.path for place in places), changes_to(comparison, changed.path)
    return Memory(
        id=copies_id(comparison.old_path(one), comparison.old_path(other)),
        kind=Kind.COPY,
        subject=f"Copies in {one} and {other}",
        fact=f"Where `{one}` and `{other}` have the same lines, they get the same edits.",
        citations=tuple(cited(comparison.head, place.path, place.line, for_the_file=True) for place in places),
        record=record_in(comparison, changes, missed.path),
        evidence=evidence_of(comparison, changes, missed.path),
    )


def _edit(hunk: Hunk, source: Document, twin: Document, line: int) -> Edit:
    """The hunk in the twin's indentation."""
    pairs = zip(source.lines[max(0, hunk.old_start - 2) :], twin.lines[max(0, line - 2) :], strict=False)
    theirs, ours = next(((a[: indentation(a)], b[: indentation(b)]) for a, b in pairs if a.strip()), ("", ""))
    added = (
        ours + text.removeprefix(theirs) if text.startswith(theirs) and text.strip() else text for text in hunk.added
    )
    return Edit(line, tuple(twin.lines[line - 1 : line - 1 + len(hunk.removed)]), tuple(added))
