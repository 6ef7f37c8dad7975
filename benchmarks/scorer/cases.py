"""Collects the changes to fit on, each with the memories that were learned before it.

    python -m benchmarks.scorer.cases --clones DIR --work DIR REPOSITORY...

They are the first pushes of the latest pull requests and of earlier ones that take a path away, the labelled omissions,
and merged changes from which one of several files with the same new version is withheld. Learning is the slow part, so
it is done once, here.
"""

import argparse
import random
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import msgspec

from benchmarks.clones import add_clones_argument, find_clone
from benchmarks.omissions import read_cases
from ghapp.backtest.pulls import Pull, merged_pulls
from ghapp.config.model import Config
from ghapp.engine.applicable import applicable
from ghapp.engine.comparing import compare
from ghapp.engine.learn import learn
from ghapp.git.history import first_parents
from ghapp.git.repository import Repository
from ghapp.links.candidates import worth_judging
from ghapp.memory.model import Memory
from ghapp.store.memories import MemoryStore
from ghapp.store.sqlite import SqliteBackend
from ghapp.text.values import is_number

OMISSIONS = [Path(__file__).parents[1] / "omissions" / name for name in ("tuning.tsv", "further.tsv")]
MAX_FILES = 60
EARLIER_PULLS = 1200
LEARNED_BEFORE = 700  # changes before the first recent case. Older omissions go without learned values.


class Case(msgspec.Struct):
    sort: str  # "push", "omission", "withheld" or "example"
    base: str
    head: str
    pull: Pull | None = None
    missed: tuple[str, ...] = ()
    memories: tuple[Memory, ...] = ()


def numbers_swapped(comparison):
    """The old and new numbers, by file."""
    return {
        path: {
            (swap.old, swap.new)
            for line in comparison.rewrites(path).values()
            for swap in line.swaps
            if is_number(swap.old)
        }
        for path in comparison.by_old_path
    }


def withheld_cases(repository, tip, count):
    for commit in first_parents(repository, tip, limit=count)[1:]:
        comparison = compare(repository, commit.parent, commit.id)
        swaps = numbers_swapped(comparison) if len(comparison.files) <= MAX_FILES / 2 else {}
        counts = Counter(swap for in_file in swaps.values() for swap in in_file)
        in_step = [path for path, in_file in swaps.items() if any(counts[swap] > 1 for swap in in_file)]
        if in_step and "[bot]" not in commit.author:
            yield Case("withheld", commit.parent, commit.id, missed=(random.Random(commit.id).choice(in_step),))


def takes_a_path_away(repository, pull):
    """Few changes do, so the checks of paths need more of them."""
    return bool(repository.run("diff-tree", "-r", "--no-renames", "--diff-filter=D", pull.base, pull.first_push))


def cases_of(repository, name, pulls, changes):
    tip = repository.commit("HEAD")
    latest = {pull.number for pull in merged_pulls(repository, tip, pulls)}
    cases = [
        Case("push", pull.base, pull.first_push, pull)
        for pull in merged_pulls(repository, tip, pulls + EARLIER_PULLS)
        if pull.number in latest or takes_a_path_away(repository, pull)
    ]
    for case in (case for path in OMISSIONS for case in read_cases(path)[name]):
        base, head = repository.commit(case.base), repository.commit(case.head)
        cases.append(Case("omission", base, head, missed=tuple(case.missed.split("|"))))
    cases += withheld_cases(repository, tip, changes)
    ages = {commit.id: age for age, commit in enumerate(first_parents(repository, tip))}
    cases = sorted((case for case in cases if case.base in ages), key=lambda case: ages[case.base])
    cases = [case for case in cases if case.missed or len(repository.changed_paths(case.base, case.head)) <= MAX_FILES]
    recent = min(ages[case.base] for case in cases if case.sort != "omission")
    yield from (case for case in cases if ages[case.base] < recent)
    with tempfile.TemporaryDirectory() as evidence, closing(SqliteBackend(None)) as backend:
        store, depth = MemoryStore(backend), LEARNED_BEFORE
        for case in (case for case in cases if ages[case.base] >= recent):
            if case.sort == "push" and not any(numbers_swapped(compare(repository, case.base, case.head)).values()):
                yield case  # learning is slow, and teaches little but numbers
                continue
            learn(repository, store, Path(evidence), case.base, depth)
            depth = None
            yield msgspec.structs.replace(case, memories=memories_for(repository, store, case.base, case.head))


def memories_for(repository, store, base, head):
    comparison = compare(repository, base, head)
    return tuple(worth_judging(applicable(repository, store, comparison.cited_paths(), base), comparison, Config()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_clones_argument(parser)
    parser.add_argument("--work", type=Path, required=True, metavar="DIR", help="where the steps keep their results")
    parser.add_argument("--pulls", type=int, default=500)
    parser.add_argument("--changes", type=int, default=300)
    parser.add_argument("repositories", nargs="+", metavar="OWNER/NAME")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for name in arguments.repositories:
        with Repository(find_clone(arguments.clones, name)) as repository:
            cases = list(cases_of(repository, name, arguments.pulls, arguments.changes))
        (arguments.work / f"{name.replace('/', '+')}.cases").write_bytes(msgspec.json.encode(cases))
        print(name, dict(Counter(case.sort for case in cases)), flush=True)


if __name__ == "__main__":
    main()
