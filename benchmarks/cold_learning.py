"""Times a first `lockstep learn --max-changes 0` against git printing the same diffs, and a tenth of it against all.

    python -m benchmarks.cold_learning --clones DIR [OWNER/NAME ...]

Git and Lockstep take turns, and each is given its best run. PyDriller only reads the latest changes, and is compared
with git on those; install the `benchmarks` extra, or name a Python that has it. Exits 1 if a target is missed.
"""

import subprocess
import sys

from benchmarks.clones import each_clone, parser_for
from benchmarks.measuring import MB, environment, folder_bytes, measure, report, scratch_clone
from ghapp.git.history import first_parents

MAX_RATIO = 3
MAX_BYTES = 600 * MB
READ_WITH_PYDRILLER = """
import sys, time
from pydriller import Git
started, clone = time.perf_counter(), Git(sys.argv[1])
for parent, commit in map(str.split, sys.stdin):
    for file in clone.diff(parent, commit):
        file.diff_parsed
print(time.perf_counter() - started)
"""


def git_log(scratch, changes):
    return ["git", "-C", str(scratch.path), "log", "--first-parent", "-m", "-p", "-U0", f"-{changes}", "main"]


def diff_bytes(scratch, changes):
    """Reading them also puts the objects in the page cache, for git and Lockstep alike."""
    with subprocess.Popen([*git_log(scratch, changes), "--format="], stdout=subprocess.PIPE, env=environment()) as git:
        total = sum(map(len, iter(lambda: git.stdout.read(1 << 20), b"")))
    if git.returncode:
        sys.exit("git cannot print this history, so there is nothing to compare with. Use a complete clone.")
    return total


def learn_cold(scratch, max_changes):
    """The run's usage, and the bytes that it stored."""
    data_dir = scratch.new_data_dir()
    usage = measure(scratch.lockstep("learn", "--max-changes", max_changes), data_dir, watch_memory=True)
    return usage, folder_bytes(data_dir)


def pydriller_rows(scratch, commits, python):
    if not commits or subprocess.run([python, "-c", "import pydriller"], stderr=subprocess.DEVNULL).returncode:
        return []
    pairs = "".join(f"{commit.parent} {commit.id}\n" for commit in commits)
    command = [python, "-c", READ_WITH_PYDRILLER, str(scratch.path)]
    seconds = float(subprocess.check_output(command, input=pairs, text=True, env=environment()))
    git = min(measure(git_log(scratch, len(commits))).seconds for _ in range(3))
    result = f"{seconds / git:.0f} times git ({seconds:.1f} s against {git:.2f} s)"
    return [(f"PyDriller reading {len(commits):,} changes", "-", result, None)]


def learning_rows(scratch, changes, runs):
    few = max(1, changes // 10)
    more_diffs = diff_bytes(scratch, changes) / diff_bytes(scratch, few)
    measure(scratch.lockstep("learn", "--max-changes", 1), scratch.new_data_dir())  # writes the bytecode
    turns = [
        (measure(git_log(scratch, changes)), learn_cold(scratch, 0), learn_cold(scratch, few)) for _ in range(runs)
    ]
    git, (whole, stored), (tenth, tenth_stored) = map(min, zip(*turns, strict=True))
    peak = max(usage.peak_bytes for _, (usage, _), _ in turns)
    ratio, more_time, more_stored = whole.seconds / git.seconds, whole.seconds / tenth.seconds, stored / tenth_stored
    speed = f"{ratio:.1f} times git ({whole.seconds:.1f} s against {git.seconds:.1f} s)"
    return [
        (
            f"Learning {changes:,} changes",
            f"{MAX_RATIO} times git",
            f"{speed}; {whole.cpu_seconds / git.cpu_seconds:.1f} times its CPU",
            ratio <= MAX_RATIO,
        ),
        ("Peak memory, without git", f"{MAX_BYTES // MB} MB", f"{peak / MB:.0f} MB", 0 < peak < MAX_BYTES),
        (
            f"All against the latest {few:,} changes",
            f"{more_diffs:.1f} times, as the diffs",
            f"{more_time:.1f} times the time, {more_stored:.1f} times the size ({stored / MB:.1f} MB)",
            max(more_time, more_stored) <= more_diffs,
        ),
    ]


def main():
    parser = parser_for(__doc__, ["git/git", "redis/redis"])
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 21), metavar="1..20")
    parser.add_argument("--pydriller-python", default=sys.executable, metavar="PATH")
    parser.add_argument("--pydriller-changes", type=int, default=300, metavar="N", help="0 leaves PyDriller out")
    arguments = parser.parse_args()
    rows = []
    for name, repository, tip in each_clone(arguments):
        commits = first_parents(repository, tip)
        latest = commits[max(1, len(commits) - arguments.pydriller_changes) :]
        with scratch_clone(repository, tip) as scratch:
            measured = learning_rows(scratch, len(commits), arguments.runs)
            measured += pydriller_rows(scratch, latest, arguments.pydriller_python)
        rows += [(name, *row) for row in measured]
    return report(("Repository", "Measure", "Target", "Result"), rows)


if __name__ == "__main__":
    sys.exit(main())
