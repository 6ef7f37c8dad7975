"""Times the whole process of `lockstep check`, with nothing left to learn, against `python -c pass`.

    python -m benchmarks.warm_check --clones DIR [OWNER/NAME ...]

Each of the latest changes is checked out on top of a default branch that ends at its parent. The commands take
turns, and each is given its median. `check --related` is timed against the plain check. Exits 1 if a target is missed.
"""

import sys
from statistics import median

from benchmarks.clones import each_clone, parser_for
from benchmarks.measuring import Usage, measure, percentile, report, scratch_clone
from ghapp.git.history import first_parents

TARGETS = {"pallets/flask": 20, "fastify/fastify": 20, "redis/redis": 20, "vitejs/vite": 20, "babel/babel": 35}
MAX_RATIO_OF_RELATED = 1.5


def time_check(scratch, data_dir, commit, runs):
    """The ratio of the wall times, the check's seconds, the ratio of the CPU times, and that of `--related`."""
    scratch.git("checkout", "--quiet", "--force", "--detach", commit.id)
    scratch.move_main(commit.parent)

    def check(*options):
        return measure(scratch.lockstep("check", *options), data_dir, statuses=(0, 1))

    check("--related")  # learns
    scratch.git("update-index", "--refresh")  # git rereads files that are as young as its index
    turns = [(check(), check("--related"), measure([sys.executable, "-c", "pass"])) for _ in range(runs)]
    plain, related, bare = (Usage(*map(median, zip(*usages, strict=True))) for usages in zip(*turns, strict=True))
    return (
        plain.seconds / bare.seconds,
        plain.seconds,
        plain.cpu_seconds / bare.cpu_seconds,
        related.seconds / plain.seconds,
    )


def main():
    parser = parser_for(__doc__, TARGETS)
    parser.add_argument("--pulls", type=int, default=20, choices=range(1, 201), metavar="1..200")
    parser.add_argument("--runs", type=int, default=3, choices=range(1, 101), metavar="1..100")
    arguments = parser.parse_args()
    rows = []
    for name, repository, tip in each_clone(arguments):
        commits = first_parents(repository, tip, limit=arguments.pulls + 1)[1:]
        with scratch_clone(repository, tip) as scratch:
            data_dir = scratch.new_data_dir()
            timings = [time_check(scratch, data_dir, commit, arguments.runs) for commit in commits]
        ratio, seconds, cpu_ratio, related = map(median, zip(*timings, strict=True))
        usual = f"{ratio:.1f} times ({seconds:.2f} s); {cpu_ratio:.1f} times its CPU"
        target, p95 = TARGETS.get(name, min(TARGETS.values())), percentile(timings, 0.95)[0]
        is_met = ratio <= target and related <= MAX_RATIO_OF_RELATED
        rows.append((name, f"{target} times", usual, f"{p95:.1f} times", f"{related:.2f} times", is_met))
    header = ("Repository", "Target", f"Median of {arguments.pulls}", "p95")
    return report((*header, f"`--related` (target: {MAX_RATIO_OF_RELATED})"), rows)


if __name__ == "__main__":
    sys.exit(main())
