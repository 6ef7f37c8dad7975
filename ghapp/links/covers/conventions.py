"""Finds what a change added or broke against a convention."""

from collections import Counter
from collections.abc import Iterator

from ghapp.links.covers.support import doubts_about, standing
from ghapp.memory.adherence import fault_in, judged_document, lacks_what_is_required
from ghapp.memory.ids import convention_key
from ghapp.memory.model import Memory, Origin, Terms
from ghapp.review.candidate import Candidate, Location, Problem
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.text.diff import FileChange
from ghapp.text.globs import matches
from ghapp.text.patterns import pattern

_CONFIDENCE = {Origin.PERSON: 0.95, Origin.AGENT: 0.85}


def find(memories: list[Memory], comparison: Comparison) -> Iterator[Candidate]:
    if any(not file.old_path for file in comparison.files):
        from ghapp.links.covers.habits import departures  # most changes add no file

        yield from departures(memories, comparison)
    for memory in memories:
        for path, file in comparison.by_new_path.items():
            if matches(memory.terms.applies_to, path) and judged_document(path, comparison.head):
                yield from _judge(memory, file, comparison)


def _judge(memory: Memory, file: FileChange, comparison: Comparison) -> Iterator[Candidate]:
    terms, path = memory.terms, file.path
    for line, fault, mark in (*_lost(terms, file, comparison), *_written(terms, file, comparison)):
        yield Candidate(
            memory=memory,
            problem=Problem.BROKEN_CONVENTION,
            signals={"strength": _CONFIDENCE.get(memory.source.origin, memory.confidence)},
            doubts=doubts_about(memory, path, comparison),
            changed=Location(path, line),
            missed=Location(path, line),
            message=f"{path}:{line} {fault} The convention {standing(comparison, terms).figures}.",
            key=convention_key(memory.id, path, mark),
        )


def _lost(terms: Terms, file: FileChange, comparison: Comparison) -> Iterator[tuple[int, str, str]]:
    """A file that was an exception before the change may stay one."""
    now = comparison.head.document(file.path)
    if not (now and lacks_what_is_required(terms, now)):
        return
    was_in_scope = file.old_path and matches(terms.applies_to, file.old_path)
    before = judged_document(file.old_path, comparison.base) if file.old_path and was_in_scope else None
    if not (before and lacks_what_is_required(terms, before)):
        removals = (hunk.new_start for hunk in file.hunks if any(map(pattern(terms.require).is_in, hunk.removed)))
        yield min(max(1, next(removals, 1)), len(now.lines)), f"is in a file that lacks `{terms.require}`.", ""


def _written(terms: Terms, file: FileChange, comparison: Comparison) -> Iterator[tuple[int, str, str]]:
    """Faulty lines, but for those that were only moved, and those that replace a faulty one."""
    if not (terms.forbid or terms.where):
        return
    faulty = [
        (
            hunk,
            [(n, text, fault) for n, text in enumerate(hunk.added, hunk.new_start) if (fault := fault_in(terms, text))],
        )
        for hunk in file.hunks
    ]
    seen: Counter[str] = Counter()
    for hunk, lines in (pair for pair in faulty if pair[1]):
        written = {text.strip() for _, text, _ in lines}
        replaced = sum(bool(fault_in(terms, text)) for text in hunk.removed if text.strip() not in written)
        new = []
        for number, text, fault in lines:
            seen[text.strip()] += 1
            if seen[text.strip()] > _removed_in(comparison, terms.applies_to)[text.strip()]:
                new.append((number, fault, f"{text.strip()} {seen[text.strip()]}"))
        yield from new[replaced:]


@once_per_review
def _removed_in(comparison: Comparison, scope: str) -> Counter[str]:
    files = (file for path, file in comparison.by_old_path.items() if matches(scope, path))
    return Counter(line.strip() for file in files for hunk in file.hunks for line in hunk.removed)
