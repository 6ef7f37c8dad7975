"""Runs the checks on the collected changes, and writes each candidate with its signals and with what history did.

python -m benchmarks.scorer.dump --clones DIR --work DIR [REPOSITORY...]
"""

import argparse
import json
import random
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import msgspec

from benchmarks.clones import add_clones_argument, find_clone
from benchmarks.scorer.cases import Case, memories_for
from benchmarks.scorer.examples import EXAMPLES
from ghapp.backtest.hindsight import Hindsight, Outcome, advice_of
from ghapp.config.model import Config, Sensitivity
from ghapp.engine.comparing import compare
from ghapp.engine.learn import learn
from ghapp.git.repository import Repository
from ghapp.links.candidates import candidates_in
from ghapp.links.registry import CHECKS
from ghapp.links.signals import search_signals
from ghapp.memory.model import Feedback, Kind, digest
from ghapp.review.candidate import Check
from ghapp.review.edited import with_fixes
from ghapp.review.scorer import scored
from ghapp.store.memories import MemoryStore
from ghapp.store.sqlite import SqliteBackend
from ghapp.text.diff import Edit
from tests.support.repos import Repo

PER_CHECK = 6  # missed files in one change
PER_FILE = 3


def rows_of(repository, name, case):
    comparison = compare(repository, case.base, case.head)
    comparison.commit_messages = repository.messages(case.base, case.head)
    if case.sort == "withheld":
        comparison = withholding(comparison, case.missed[0])
    config = Config(kinds=frozenset({Kind.VALUE} if case.sort == "withheld" else {Kind.VALUE, *CHECKS}))
    memories, by_check = list(case.memories), defaultdict(lambda: defaultdict(list))
    for candidate in candidates_in(memories, comparison, config):
        if candidate.check is not Check.STATED:
            by_check[candidate.check][candidate.missed.path].append(candidate)
    hindsight = Hindsight(repository, case.pull) if case.pull else None
    for check, by_file in by_check.items():
        drawn = random.Random(case.head).sample(sorted(by_file), min(PER_CHECK, len(by_file)))
        for path in sorted({*drawn, *(by_file.keys() & case.missed)}):
            findings = [scored(each, Feedback(), Sensitivity.NORMAL) for each in by_file[path]]
            findings = sorted(findings, key=lambda finding: -finding.confidence)[:PER_FILE]
            was_needed = path in case.missed
            if hindsight:
                was_needed = hindsight.outcomes(map(advice_of, findings))[path] is not Outcome.LEFT
            for finding in findings:
                # A review spares itself the search for a weak candidate, but other weights may find it strong.
                is_searched = finding.is_proved or "search_odds" in finding.signals
                signals = finding.signals | ({} if is_searched else search_signals(finding, memories, comparison))
                yield {
                    "id": digest(case.sort, case.head, check, path, finding.cause or finding.old or finding.new)[:12],
                    "repository": name,
                    "sort": case.sort,
                    "base": case.base,
                    "head": case.head,
                    "check": check,
                    "path": path,
                    "line": finding.missed.line,
                    "changed": [finding.changed.path, finding.changed.line],
                    "comment": finding.message,
                    "vetoes": [doubt.name for doubt in finding.doubts],
                    "needed": was_needed,
                    "signals": {key: round(float(value), 3) for key, value in signals.items()},
                }


def example_rows(name, example):
    """Of a missed file's candidates, only those of the check that should speak are labelled."""
    with tempfile.TemporaryDirectory() as folder, closing(SqliteBackend(None)) as backend:
        repo, store = Repo(Path(folder) / "repo"), MemoryStore(backend)
        *_, base, head = [repo.commit(files) for files in (*example.history, example.change)]
        with Repository(repo.path / ".git") as repository:
            learn(repository, store, Path(folder), base)
            case = Case(
                "example",
                base,
                head,
                missed=tuple(example.missed),
                memories=memories_for(repository, store, base, head),
            )
            rows = list(rows_of(repository, name, case))
    return [row for row in rows if example.missed.get(row["path"], row["check"]) == row["check"]]


def withholding(comparison, path):
    """The change without its edit to one file."""
    before, after = comparison.base.document(path), comparison.head.document(path)
    if not (before and after):
        return comparison
    comparison = with_fixes(comparison, {path: [Edit(1, tuple(after.lines), tuple(before.lines))]})
    comparison.files = [file for file in comparison.files if file.path != path]
    return comparison


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_clones_argument(parser)
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("repositories", nargs="*", metavar="OWNER/NAME")
    arguments = parser.parse_args()
    rows = [row for name, example in EXAMPLES.items() for row in example_rows(name, example)]
    (arguments.work / "examples.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    collected = sorted(path.stem.replace("+", "/") for path in arguments.work.glob("*.cases"))
    for name in arguments.repositories or collected:
        stem, started = arguments.work / name.replace("/", "+"), time.process_time()
        cases = msgspec.json.decode(Path(f"{stem}.cases").read_bytes(), type=list[Case])
        with Repository(find_clone(arguments.clones, name)) as repository:
            rows = [row for case in cases for row in rows_of(repository, name, case)]
        Path(f"{stem}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        print(
            f"{name}: {len(rows)} candidates in {len(cases)} changes, {time.process_time() - started:.0f} s", flush=True
        )


if __name__ == "__main__":
    main()
