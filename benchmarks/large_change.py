"""Times `lockstep check` on a change to 3,000 files against one to 30 files of the same repository.

    python -m benchmarks.large_change --clones DIR [OWNER/NAME ...]

The large change puts the 3,000 most recently edited files back as they were before their last edit, so its hunks are
real ones. The small change is every hundredth of those files. Exits 1 if the target is missed or a review is cut short.
"""

import json
import subprocess
import sys

from benchmarks.clones import each_clone, parser_for
from benchmarks.measuring import environment, measure, report, scratch_clone
from ghapp.git.patch import raw_entries

LARGE, SMALL = 3000, 30
MAX_RATIO, MAX_SECONDS = 20, 10


def earlier_versions(scratch):
    """Lines for `git update-index --index-info`, the latest edit first."""
    options = ("--first-parent", "-m", "--raw", "-z", "--no-abbrev", "--no-renames", "--format=")
    latest = {}
    for (mode, _, blob, _, status), old_path, new_path in raw_entries(scratch.git("log", *options, "main")):
        latest.setdefault(new_path or old_path, status == "M" and f"{mode} {blob}\t{new_path}\0")
    return list(filter(None, latest.values()))[:LARGE]


def timed_check(scratch, data_dir, versions, runs):
    """The best run's seconds, and the notices of what was left out."""
    scratch.git("read-tree", "main")
    scratch.git("update-index", "-z", "--index-info", stdin="".join(versions).encode(errors="surrogateescape"))
    author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    tree = scratch.git("write-tree").decode().strip()
    head = scratch.git(*author, "commit-tree", "-p", "main", "-m", "Edit many files", tree).decode().strip()
    check = scratch.lockstep("check", "--json", "--head", head)
    seconds = min(measure(check, data_dir, statuses=(0, 1)).seconds for _ in range(runs))
    return seconds, json.loads(subprocess.run(check, env=environment(data_dir), stdout=subprocess.PIPE).stdout)[
        "notices"
    ]


def main():
    parser = parser_for(__doc__, ["babel/babel"])
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 21), metavar="1..20")
    arguments = parser.parse_args()
    rows = []
    for name, repository, tip in each_clone(arguments):
        with scratch_clone(repository, tip) as scratch:
            data_dir, versions = scratch.new_data_dir(), earlier_versions(scratch)
            measure(scratch.lockstep("learn"), data_dir)
            few = versions[:: max(1, len(versions) // SMALL)][:SMALL]
            small, _ = timed_check(scratch, data_dir, few, arguments.runs)
            large, notices = timed_check(scratch, data_dir, versions, arguments.runs)
        result = f"{len(versions):,} files take {large / small:.1f} times as long as {len(few)} ({large:.1f} s)"
        is_met = (large < MAX_RATIO * small or large < MAX_SECONDS) and not notices
        rows.append((name, f"{MAX_RATIO} times, or {MAX_SECONDS} s", result, " ".join(notices) or "-", is_met))
    return report(("Repository", "Target", "Result", "Left out"), rows)


if __name__ == "__main__":
    sys.exit(main())
