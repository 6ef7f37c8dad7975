"""Times a first `lockstep learn` against `git log --first-parent -m -p -U0 --no-renames -5000`, and what follows it.

    python -m benchmarks.first_answer --clones DIR [OWNER/NAME ...]

Git and Lockstep take turns, and each is given its best run. The default branch then gains one change, and the two
commands of `action.yml` review the next. Where a clone lacks a blob, both read only the changes since. Exits 1 if the
first `learn` misses its target.
"""

import subprocess
import sys

from benchmarks.clones import each_clone, parser_for
from benchmarks.cold_learning import git_log
from benchmarks.measuring import MB, environment, measure, report, scratch_clone
from ghapp.engine.learn import DEFAULT_MAX_CHANGES

MAX_RATIO = 4


def printable_changes(scratch):
    """How many of the latest changes git can print. This also puts their objects in the page cache."""
    command = [*git_log(scratch, DEFAULT_MAX_CHANGES), "--no-renames", "--format=tformat:change"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment()) as git:
        begun = sum(line == b"change\n" for line in git.stdout)
    return begun - bool(git.returncode)


def first_learning(scratch, changes, runs):
    """Git's usage, Lockstep's, and a data folder that has learned."""
    log, learn = [*git_log(scratch, changes), "--no-renames"], scratch.lockstep("learn", "--max-changes", changes)
    folders = [scratch.new_data_dir() for _ in range(runs)]
    turns = [(measure(log), measure(learn, folder, watch_memory=True)) for folder in folders]
    return *map(min, zip(*turns, strict=True)), folders[0]


def second_run(scratch, data_dir, tip):
    """The seconds of `learn` and `check` after one more merge, and those of that check when it is repeated."""
    scratch.move_main(f"{tip}~1")
    learn, check = scratch.lockstep("learn"), scratch.lockstep("check", "--head", tip)
    learning, first, repeated = (measure(each, data_dir, statuses=(0, 1)).seconds for each in (learn, check, check))
    return learning + first, repeated


def main():
    parser = parser_for(__doc__, ["pallets/flask", "fastify/fastify", "vitejs/vite", "babel/babel"])
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 21), metavar="1..20")
    arguments = parser.parse_args()
    rows = []
    for name, repository, tip in each_clone(arguments):
        with scratch_clone(repository, f"{tip}~2") as scratch:
            changes = printable_changes(scratch)
            git, learned, data_dir = first_learning(scratch, changes, arguments.runs)
            again, warm = second_run(scratch, data_dir, tip)
        ratio = learned.seconds / git.seconds
        first = f"{ratio:.1f} times git ({learned.seconds:.1f} s against {git.seconds:.1f} s)"
        cost = f"{learned.cpu_seconds / git.cpu_seconds:.1f} times its CPU; {learned.peak_bytes / MB:.0f} MB"
        later = f"{again / warm:.1f} times a warm check ({again:.2f} s)"
        rows.append((name, f"{changes:,}", f"{MAX_RATIO} times git", f"{first}; {cost}", later, ratio <= MAX_RATIO))
    return report(("Repository", "Changes", "Target", "First learn", "The next run in Actions"), rows)


if __name__ == "__main__":
    sys.exit(main())
