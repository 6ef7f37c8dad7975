"""The signals that all candidates share: what the two files are, what history says of them, and the search's rank."""

import re
from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from itertools import islice
from math import exp, log, log1p

from ghapp.history.record import changes_to, has_followed, record_in
from ghapp.index.blocks import blocks_around
from ghapp.memory.changes import PastChange
from ghapp.memory.model import Memory
from ghapp.review.candidate import Candidate, Problem, Signals
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.search import ranked_files
from ghapp.text import files
from ghapp.text.lines import speaks_of_the_past

_MACHINE = re.compile(r"(?i)^(?!.*(dependabot|renovate)).*(\bbot\b|\bactions\b|jenkins|\bci\b)")
_RELEASE = re.compile(r"(?i)\W*((chore\S* )?(cut|prepare|release)\b\D*|v)?\d++\.\d\S*+( release)?( \(#\d+\))?")
_OF_A_VERSION = re.compile(r"(?i)(?<![\w.])(v\d|\d+\.[\dx]+(\.[\dx]+)?(?![.\w]))")
_LATEST, _COMPARED, _RECENT = 8, 12, 1500  # changes
_MAX_COUNTED_FILES, _MAX_ALIKE_FILES = 60, 30
_SHORT_FILE = 50  # lines. Too few labelled files are shorter to tell whether that matters.
_LOWEST_ODDS = -9
_AS_GOOD_AS_FIRST = 3  # ranks, since one forgotten thing is often missing from several files
_USUAL_ODDS_OF_THE_FIRST = -1.4


def role_signals(candidate: Candidate, comparison: Comparison) -> Signals:
    """What the missed place is."""
    path, line = candidate.missed.path, candidate.missed.line
    is_stale = candidate.problem in (Problem.STALE_NAME, Problem.STALE_VALUE, Problem.DEAD_LINK)
    is_changelog = files.is_changelog(path + "entry.md" if path[-1] == "/" else path)
    return {
        "manual": files.is_manual(path),
        "code": files.is_code(path) and not files.is_lock(path),
        "test": files.is_test(path),
        "example": files.is_sample(path) and not files.is_test(path),
        "lock": files.is_lock(path),
        "changelog": is_changelog,
        "of_a_version": files.is_historical(path) and not is_changelog,
        "translation": files.is_translation(path),
        "generated": candidate.generated,
        "written_now": is_stale and candidate.missed != candidate.changed and comparison.was_written(path, line),
        "of_the_past": is_stale and _is_about_the_past(path, line, comparison),
        "left_to_machines": _share_by_machines(comparison, candidate.changed.path, path),
    }


def habit_signals(candidate: Candidate, comparison: Comparison) -> Signals:
    """How the project has treated the two files, and changes like this one."""
    path = candidate.missed.path
    is_edited = path != candidate.changed.path and path in comparison.by_new_path
    return {
        **_of_change(comparison),
        **_of_missed_file(comparison, path),
        **_of_files(comparison, candidate.changed.path, path),
        # A name that is gone is as wrong after a fix for something else in its file.
        "edited": is_edited and candidate.problem is not Problem.STALE_NAME,
    }


def search_signals(candidate: Candidate, memories: Sequence[Memory], comparison: Comparison) -> Signals:
    rank, odds = _ranks(comparison, tuple(memories)).get(candidate.missed.path, (0, _LOWEST_ODDS))
    return found_at(rank, max(odds, _LOWEST_ODDS))


def found_at(rank: int, odds: float = _USUAL_ODDS_OF_THE_FIRST) -> Signals:
    return {
        "search_odds": 1 - odds / _LOWEST_ODDS,
        "search_chance": exp(odds / 2),
        "search_rank": min(1, _AS_GOOD_AS_FIRST / rank) if rank else 0,
    }


@once_per_review
def _ranks(comparison: Comparison, memories: tuple[Memory, ...]) -> dict[str, tuple[int, float]]:
    """Files that the change edited do not push others down, so that mending one place lowers no other."""
    found, rank, ranks_of_ties = {}, 1, dict[float, int]()
    for path, odds in ranked_files(comparison, memories).items():
        found[path] = ranks_of_ties.setdefault(round(odds, 2), rank), odds
        rank += path not in comparison.by_new_path
    return found


@once_per_review
def _of_change(comparison: Comparison) -> Signals:
    hunks = (hunk for file in comparison.files[:_MAX_COUNTED_FILES] for hunk in file.hunks)
    return {
        "change_size": log(max(1, len(comparison.files))),
        "change_lines": log1p(sum(len(hunk.added) + len(hunk.removed) for hunk in hunks)) / 2 - 1.5,
    }


@once_per_review
def _of_missed_file(comparison: Comparison, path: str) -> Signals:
    past, own, document = comparison.past(), changes_to(comparison, path), comparison.head.document(path)
    titles = [_form_of(past[index].title) for index in own[:_COMPARED]]
    alike = _alike_changes(comparison)
    followed = sum(likeness for likeness, change in alike if has_followed(change, path))
    return {
        "length": log(max(_SHORT_FILE, len(document.lines) + 1 if document else 0)) / 3 - 1.7,
        "dormant": log1p((own[0] if own else len(past)) / 100),
        # A file that is edited under titles which keep coming back is kept up by a routine, and not by each author.
        "routine": sum(title in _recurring_titles(comparison) for title in titles) / (len(titles) + 1),
        "alike_followed": followed / (sum(likeness for likeness, _ in alike) + 0.5),
    }


def _form_of(title: str) -> str:
    words = [word for word in title.lower().split() if not any(map(str.isdigit, word))]
    return " ".join(words[:4])


@once_per_review
def _recurring_titles(comparison: Comparison) -> set[str]:
    """One that most changes have tells none from another."""
    counts = Counter(_form_of(change.title) for change in comparison.past()[:_RECENT])
    return {title for title, count in counts.items() if 2 < count <= counts.total() / 2}


@once_per_review
def _alike_changes(comparison: Comparison) -> list[tuple[float, PastChange]]:
    """The earlier changes that edited most nearly the same files and folders, each with its likeness."""
    ours, found = _with_folders(frozenset(file.old_path or file.path for file in comparison.files)), []
    for change in comparison.past()[:_RECENT]:
        theirs = _with_folders(change.paths) if len(change.paths) <= _MAX_ALIKE_FILES else frozenset()
        if shared := len(ours & theirs):
            found.append((shared / (len(ours) + (len(theirs) - shared) / 3), change))
    return nlargest(_COMPARED, found, key=lambda pair: pair[0])


def _with_folders(paths: frozenset[str]) -> frozenset[str]:
    return paths | {path[: path.rfind("/") + 1] for path in paths}


@once_per_review
def _of_files(comparison: Comparison, source: str, path: str) -> Signals:
    record = record_in(comparison, changes_to(comparison, comparison.old_path(source)), path)
    is_other = path != source
    is_another_manifest = is_other and files.is_manifest(path) and path.split("/")[-1] == source.split("/")[-1]
    return {
        "from_code": files.is_code(source),
        "from_sample": files.is_sample(source),
        "from_tooling": source.startswith("."),
        "same_file": not is_other,
        "same_ending": files.ending_of(path) == files.ending_of(source),
        "other_package": files.in_sibling_packages(source, path) or is_another_manifest,
        "held": log1p(record.held) if is_other else 0,
        "share_held": record.held / (record.held + record.broken + 2) if is_other else 0,
        "late": log1p(record.repaired),
        "missed": log1p(record.broken),
    }


@once_per_review
def _share_by_machines(comparison: Comparison, source: str, path: str) -> float:
    latest = [comparison.past()[index] for index in changes_to(comparison, path)[:_LATEST]]
    apart = (each for each in latest if source not in each.paths)
    return sum(bool(_MACHINE.match(each.author) or _RELEASE.fullmatch(each.title)) for each in apart) / (
        len(latest) + 1
    )


def _is_about_the_past(path: str, line: int, comparison: Comparison) -> bool:
    """By the lines around it, and in a manual by the headings above it."""
    document = comparison.head.document(path)
    if not document or not document.text(line):
        return False
    if speaks_of_the_past(" ".join(document.text(number)[:500] for number in range(line - 2, line + 2))):
        return True
    headings = map(document.text, islice(blocks_around(path, document, line), 3)) if files.is_manual(path) else ()
    return any(speaks_of_the_past(text) or _OF_A_VERSION.search(text) for text in headings)
