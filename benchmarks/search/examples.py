"""Changes that left a file behind, with the features that the search sees in them."""

import random
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.omissions import read_cases
from ghapp.backtest.pulls import merged_pulls
from ghapp.config.model import Config
from ghapp.engine.comparing import compare
from ghapp.search.files import file_features, read_features
from ghapp.search.spots import blocks_in

OMISSIONS = [Path(__file__).parent.parent / "omissions" / name for name in ("tuning.tsv", "further.tsv")]
_PULLS_READ, _PULLS_KEPT = 600, 40  # of each repository
_MAX_LATE_FILES = 4  # a pull request that gained more has grown in scope
_MAX_FILES = 30


class Miss(NamedTuple):
    base: str
    head: str
    repairs: dict[str, str]  # the commit that made up for each missed file
    is_labelled: bool  # or else a pull request gained the files late, for whatever reason


class Choice(NamedTuple):
    """Files, or the blocks of one file."""

    options: list[dict[str, float]]
    right: list[bool]
    is_labelled: bool


def omissions():
    """By repository."""
    found = {}
    for path in OMISSIONS:
        for name, cases in read_cases(path).items():
            misses = [Miss(one.base, one.head, dict.fromkeys(one.missed.split("|"), one.repair), True) for one in cases]
            found.setdefault(name, []).extend(misses)
    return found


def late_files(repository, tip):
    """A seeded draw of the pull requests that edited a further file after their first push."""
    pulls = [pull for pull in merged_pulls(repository, tip, _PULLS_READ) if pull.later]
    random.Random(1).shuffle(pulls)
    misses = []
    for pull in pulls:
        first = _paths(repository, pull.base, pull.first_push)
        merged = _paths(repository, f"{pull.merge}^", pull.merge, "--diff-filter=M")
        if len(first) > _MAX_FILES or not 0 < len(merged - first) <= _MAX_LATE_FILES:
            continue
        repairs = {
            path: commit
            for commit in reversed(pull.later)
            for path in sorted(_paths(repository, f"{commit}^", commit) & (merged - first))
        }
        if repairs:
            misses.append(Miss(pull.base, pull.first_push, repairs, False))
        if len(misses) == _PULLS_KEPT:
            break
    return misses


def _paths(repository, old, new, *options):
    names = repository.run("diff-tree", "-r", "-z", "--name-only", *options, old, new)
    return set(names.decode(errors="replace").split("\0")) - {""}


def comparison_of(repository, miss):
    head = repository.commit(miss.head)
    base = repository.merge_base(repository.commit(miss.base), head)
    comparison = compare(repository, base, head)
    comparison.commit_messages = repository.messages(base, head)
    return comparison


def spot_lines(repository, miss, path):
    """The lines that the repair replaced, or that stood within two lines of its edit. Short ones prove nothing."""
    repair = miss.repairs[path]
    patch = repository.run("diff-tree", "-p", "-U2", f"{repair}^", repair, "--", path).decode(errors="replace")
    return {line[1:].strip() for line in patch.split("\n") if line[:1] in " -" and len(line.strip()) > 12}


def choices_in(repository, miss):
    """The choice among files, and one among the blocks of each missed file."""
    comparison = comparison_of(repository, miss)
    files = file_features(comparison)
    if not miss.is_labelled:  # nothing says whether the edited files lacked something too
        files = {path: features for path, features in files.items() if path not in comparison.by_new_path}
    among_blocks = []
    for path in list(miss.repairs)[:_MAX_LATE_FILES]:
        if blocks := blocks_in(comparison, path):
            lines = [line.strip() for line in comparison.head.document(path).lines]
            counts = Counter(lines)
            spot = {line for line in spot_lines(repository, miss, path) if counts[line] <= 2}
            right = [any(lines[at] in spot for at in block.lines) for block in blocks]
            among_blocks.append(Choice([block.features for block in blocks], right, miss.is_labelled))
    return Choice(list(files.values()), [path in miss.repairs for path in files], miss.is_labelled), among_blocks


def choice_once_read(repository, miss):
    files = read_features(comparison_of(repository, miss), [], Config())
    return Choice(list(files.values()), [path in miss.repairs for path in files], miss.is_labelled)
