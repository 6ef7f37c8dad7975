"""Draws candidates for a judge, and takes the verdicts in.

    python -m benchmarks.scorer.draw --work DIR --clones DIR --seed N --count N > comments.jsonl
    python -m benchmarks.scorer.draw --work DIR --verdicts FILE...

Likelier candidates are drawn more often, since the bar for a comment lies among them. A verdict is a line of JSON with
`id` and `verdict`, which is right, needless or wrong.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from benchmarks.clones import find_clone
from benchmarks.scorer.fit import weights_for
from benchmarks.scorer.labels import read_labels, read_rows, write_labels
from ghapp.review.scorer import chance_of

PER_CHANGE = 2  # of one check


def drawn(rows, seed, count):
    """Small checks and small repositories get more than their share."""
    weights, generator = weights_for(rows), random.Random(seed)
    rows = [row for row in rows if row["sort"] in ("push", "omission")]
    taken = Counter((row["head"], row["check"]) for row in rows if row["verdict"])
    by_check, by_project = Counter(row["check"] for row in rows), Counter((r["repository"], r["check"]) for r in rows)

    def turn(row):
        crowd = by_check[row["check"]] * by_project[row["repository"], row["check"]]
        return generator.expovariate(chance_of(weights[row["check"]], row["signals"]) ** 3 / crowd**0.4)

    found = []
    for row in sorted((row for row in rows if not row["verdict"]), key=turn):
        taken[row["head"], row["check"]] += 1
        if taken[row["head"], row["check"]] <= PER_CHANGE:
            found.append(row)
    return found[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--clones", type=Path, metavar="DIR")
    parser.add_argument("--seed", type=int, default=21)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--verdicts", type=Path, nargs="+", metavar="FILE")
    arguments = parser.parse_args()
    labels = read_labels()
    rows = read_rows(arguments.work, labels)
    if arguments.verdicts:
        by_id = {row["id"]: row for row in rows}
        verdicts = (json.loads(line) for path in arguments.verdicts for line in path.read_text().splitlines())
        write_labels(labels | {each["id"]: by_id[each["id"]] | each for each in verdicts if each["id"] in by_id})
        return
    for row in drawn([row for row in rows if not row["vetoes"]], arguments.seed, arguments.count):
        shown = {key: row[key] for key in ("id", "base", "head", "path", "line", "changed", "comment")}
        print(json.dumps(shown | {"git": str(find_clone(arguments.clones, row["repository"]))}))


if __name__ == "__main__":
    main()
