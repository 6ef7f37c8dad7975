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
from benchmarks.scorer.model import chance, fitted
from ghapp.config.model import Sensitivity
from ghapp.review import scorer

FOLDS = 5
LEAST_RIGHT, ENOUGH_TO_TELL = 0.7, 10  # a check whose comments are right less often gives only hints
MARGIN = 0.35  # taken off the log odds, so that four comments in five are right on repositories left out
BAR = scorer.COMMENT_CONFIDENCE[Sensitivity.NORMAL]
LOWEST_BAR = scorer.COMMENT_CONFIDENCE[Sensitivity.HIGH]
MISSES = Path(__file__).with_name("misses.tsv")


def weights_for(rows):
    weights = fitted(list(labels_of(rows)), log(BAR / (1 - BAR)) + MARGIN)
    return {check: own | {"bias": own["bias"] - MARGIN} for check, own in weights.items()}


def score_left_out(rows):
    """Gives each row the score of a model that saw nothing of its repository."""
    names = sorted({row["repository"] for row in rows if row["sort"] != "example"})
    random.Random(21).shuffle(names)
    for fold in range(FOLDS):
        left_out = set(names[fold::FOLDS])
        weights = weights_for([row for row in rows if row["repository"] not in left_out])
        for row in (row for row in rows if row["repository"] in left_out):
            row["score"] = chance(weights.get(row["check"], {}), row["signals"])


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


def is_too_often_wrong(check, rows):
    """A check with too few comments to tell is judged by its surest ones at a high sensitivity."""
    own = [row for row in rows if row["check"] == check]
    for hundredths in range(round(100 * BAR), round(100 * LOWEST_BAR) - 1, -1):
        right, count = right_by_check(own, hundredths / 100).get(check, (0, 0))
        if count >= ENOUGH_TO_TELL:
            return right < LEAST_RIGHT * count
    return False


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
    score_left_out(rows)
    (work / "scores.json").write_text(json.dumps({row["id"]: row.get("score", 0) for row in rows}))
    judged = [row for row in rows if row["verdict"]]
    print(f"{len(rows)} candidates, {len(judged)} of them judged")
    for bar in sorted(scorer.COMMENT_CONFIDENCE.values()):
        print(bar, ", ".join(f"{check} {right}/{of}" for check, (right, of) in right_by_check(judged, bar).items()))
    hints_only = [check for check in sorted({row["check"] for row in rows}) if is_too_often_wrong(check, judged)]
    unjudged = {row["head"] for row in rows if row["sort"] == "push" and row["score"] >= BAR and not row["vetoes"]}
    print(len(unjudged - {row["head"] for row in judged}), "first pushes with a comment have no verdict")
    outcomes = list(fates(work, rows, hints_only))
    MISSES.write_text("".join("\t".join(each) + "\n" for each in outcomes if each[2] != "caught"))
    print({fate: sum(each[2] == fate for each in outcomes) for fate in sorted({each[2] for each in outcomes})})
    weights = weights_for(rows)
    kept = {
        check: {name: round(weight, 2) for name, weight in sorted(own.items()) if name[0] != "@" and round(weight, 2)}
        for check, own in weights.items()
    }
    Path(scorer.__file__).with_name("weights.json").write_text(
        json.dumps({"hints_only": hints_only, "weights": kept}, indent=1) + "\n"
    )


if __name__ == "__main__":
    main()
