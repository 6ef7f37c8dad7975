"""Runs `lockstep backtest` on public repositories, and pools the figures.

    python -m benchmarks.accuracy --clones DIR [OWNER/NAME ...]

Prints one row for each repository at the default sensitivity, then the totals at each sensitivity and the baseline's.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict

from benchmarks.clones import PINNED, each_clone, parser_for, print_table

COUNTS = ("changes", "alarms", "repaired", "withheld", "caught", "named")


def backtest(repository, tip):
    command = [sys.executable, "-m", "ghapp", "backtest", "--json", "--repo", str(repository.git_dir), "--tip", tip]
    return json.loads(subprocess.check_output([*command, "--pulls", "0"]))


def share(part, whole):
    return f"{100 * part / whole:.1f}%" if whole else "-"


def figures(score):
    """Alarms, recall and precision."""
    pairs = (("alarms", "changes"), ("caught", "withheld"), ("caught", "named"))
    return [share(score[part], score[whole]) for part, whole in pairs]


def main():
    rows, totals = [], defaultdict(Counter)
    for name, repository, tip in each_clone(parser_for(__doc__, PINNED).parse_args()):
        result = backtest(repository, tip)
        for label, score in {**result["scores"], "file rules": result["baseline"]}.items():
            totals[label].update({count: score[count] or 0 for count in COUNTS})
        ours, baseline = figures(result["scores"]["normal"]), figures(result["baseline"])
        rows.append(
            [name, f"`{tip[:9]}`", result["changes"], *(f"{a} ({b})" for a, b in zip(ours, baseline, strict=True))]
        )
    print_table(["Repository", "Commit", "Changes", "Alarms", "Recall", "Precision"], rows)
    print()
    print_table(
        ["Reviewer", "Changes", "Alarms", "Recall", "Precision", "Alarms repaired", "Withheld"],
        [
            [label, total["changes"], *figures(total), f"{total['repaired']} of {total['alarms']}", total["withheld"]]
            for label, total in totals.items()
        ],
    )


if __name__ == "__main__":
    main()
