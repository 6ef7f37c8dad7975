"""Fits the scorer, says how it does on repositories that were left out, and writes ghapp/review/weights.json.

python -m benchmarks.scorer.fit --work DIR
"""

import argparse
import json
import random
from collections import defaultdict
from math import log
from pathlib import Path
from statistics import fmean

from benchmarks.scorer.labels import is_right, labels_of, read_labels, read_rows
from benchmarks.scorer.model import fitted
from ghapp.config.model import Sensitivity
from ghapp.review import scorer
from ghapp.review.candidate import Check

FOLDS = 5
LEAST_RIGHT, ENOUGH_TO_TELL = 0.7, 10  # a check whose comments are right less often gives only hints
# Taken off the log odds, so that four comments in five are right in repositories that nothing was fitted on.
MARGINS = dict.fromkeys(Check, 0.64)
ROUNDS = 3  # of raising the margin of a check that is right too seldom
BAR = scorer.COMMENT_CONFIDENCE[Sensitivity.NORMAL]
LOWEST_BAR = scorer.COMMENT_CONFIDENCE[Sensitivity.HIGH]
MISSES = Path(__file__).with_name("misses.tsv")


def log_odds(chance):
    return log(chance / (1 - chance))


def weights_for(rows, margins=MARGINS):
    weights = fitted(list(labels_of(rows)), {check: log_odds(BAR) + margin for check, margin in margins.items()})
    return {check: own | {"bias": own["bias"] - margins[check]} for check, own in weights.items()}


def score_left_out(rows, margins):
    """Gives each row the score of a model that saw nothing of its repository."""
    names = sorted({row["repository"] for row in rows if row["sort"] != "example"})
    random.Random(21).shuffle(names)
    for fold in range(FOLDS):
        left_out = set(names[fold::FOLDS])
        weights = weights_for([row for row in rows if row["repository"] not in left_out], margins)
        for row in (row for row in rows if row["repository"] in left_out):
            row["score"] = scorer.chance_of(weights.get(row["check"], {"bias": 0}), row["signals"])


def right_by_check(rows, bar):
    """Of the first pushes with a judged comment: how many would be right if one file were drawn, and how many."""
    comments = defaultdict(lambda: defaultdict(dict))
    for row in sorted((row for row in rows if row["sort"] == "push"), key=lambda row: row["score"]):
        if row["verdict"] and not row["vetoes"] and row["score"] >= bar:
            for key in (row["check"], "all"):
                comments[key][row["head"]][row["path"]] = is_right(row)
    return {
        key: (round(sum(fmean(files.values()) for files in pushes.values())), len(pushes))
        for key, pushes in sorted(comments.items())
    }


def shares_right(check, rows, bars):
    """At each of the bars that leaves the check enough comments to tell."""
    own = [row for row in rows if row["check"] == check and row["verdict"]]
    counts = ((bar / 100, right_by_check(own, bar / 100).get(check, (0, 0))) for bar in bars)
    return {bar: right / count for bar, (right, count) in counts if count >= ENOUGH_TO_TELL}


def raised_bars(rows):
    """The lowest score at which a check is right often enough, where the usual one is too low."""
    shares = {check: shares_right(check, rows, range(round(100 * BAR), 100)) for check in Check}
    enough = {check: [bar for bar in own if own[bar] >= LEAST_RIGHT] for check, own in shares.items()}
    return {check: bars[0] for check, bars in enough.items() if bars and bars[0] > BAR}


def is_too_often_wrong(check, rows):
    """A check with too few comments to tell is judged with its best hints, which must not be mostly wrong."""
    shares = shares_right(check, rows, range(round(100 * BAR), round(100 * LOWEST_BAR) - 1, -1))
    bar, share = next(iter(shares.items()), (BAR, 1))
    return share < (LEAST_RIGHT if bar == BAR else 0.5)


def fates(work, rows, hints_only):
    """What became of each labelled omission."""
    found = defaultdict(list)
    for row in (row for row in rows if row["sort"] == "omission" and row["needed"]):
        found[row["base"], row["head"]].append(row)
    for path in sorted(work.glob("*.cases")):
        for case in (case for case in json.loads(path.read_text()) if case["sort"] == "omission"):
            candidates = found[case["base"], case["head"]]
            scores = [row["score"] for row in candidates if not row["vetoes"] and row["check"] not in hints_only]
            if not candidates:
                fate = "never a candidate"
            elif all(row["vetoes"] for row in candidates):
                fate = "vetoed"
            else:
                fate = "caught" if max(scores, default=0) >= BAR else "scored low"
            yield path.stem.replace("+", "/"), case["head"][:12], fate


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    work = parser.parse_args().work
    rows = read_rows(work, read_labels())
    margins = dict(MARGINS)
    score_left_out(rows, margins)
    for _ in range(ROUNDS):
        if raised := raised_bars(rows):
            margins |= {check: margins[check] + log_odds(bar) - log_odds(BAR) for check, bar in raised.items()}
            print("Margins:", ", ".join(f"{check} {margins[check]:.2f}" for check in raised))
            score_left_out(rows, margins)
    (work / "scores.json").write_text(json.dumps({row["id"]: row.get("score", 0) for row in rows}))
    hints_only = [check for check in Check if is_too_often_wrong(check, rows)]
    print(f"{len(rows)} candidates, {sum(bool(row['verdict']) for row in rows)} of them judged")
    print("The margins were chosen on these scores, so the shares are optimistic. Hints only:", *hints_only)
    speaking = [row for row in rows if row["check"] not in hints_only and not row["vetoes"]]
    for bar in sorted(scorer.COMMENT_CONFIDENCE.values()):
        print(bar, ", ".join(f"{check} {right}/{of}" for check, (right, of) in right_by_check(speaking, bar).items()))
    commented = {row["head"] for row in speaking if row["sort"] == "push" and row["score"] >= BAR}
    print(len(commented) - right_by_check(speaking, BAR)["all"][1], "more first pushes have a comment, and no verdict")
    outcomes = list(fates(work, rows, hints_only))
    MISSES.write_text("".join("\t".join(each) + "\n" for each in outcomes if each[2] != "caught"))
    print({fate: sum(each[2] == fate for each in outcomes) for fate in sorted({each[2] for each in outcomes})})
    weights = weights_for(rows, margins)
    kept = {
        check: {name: round(weight, 2) for name, weight in sorted(own.items()) if name[0] != "@" and round(weight, 2)}
        for check, own in weights.items()
    }
    Path(scorer.__file__).with_name("weights.json").write_text(
        json.dumps({"hints_only": hints_only, "weights": kept}, indent=1) + "\n"
    )


if __name__ == "__main__":
    main()
