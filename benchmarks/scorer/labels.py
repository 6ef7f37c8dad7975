"""The dumped candidates, and the verdicts on them.

labels.tsv is model-labelled: a model that wrote none of the checks read each candidate as the project's maintainer
would, with the whole repository at hand.
"""

import csv
import json
from collections import Counter
from math import sqrt
from pathlib import Path
from typing import NamedTuple

LABELS = Path(__file__).with_name("labels.tsv")
FIELDS = ("id", "repository", "head", "check", "line", "verdict")
# Against a judge's verdict. What became of a place after a first push says too little to count.
WEIGHTS = {"example": 20, "omission": 0.5, "withheld": 0.15}


class Label(NamedTuple):
    check: str
    signals: dict[str, float]
    is_right: bool
    weight: float
    is_made_up: bool


def read_labels():
    with LABELS.open(newline="") as file:
        return {label["id"]: label for label in csv.DictReader(file, delimiter="\t")}


def write_labels(labels):
    with LABELS.open("w", newline="") as file:
        writer = csv.DictWriter(file, FIELDS, delimiter="\t", extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(sorted(labels.values(), key=lambda label: (label["repository"], label["head"], label["id"])))


def read_rows(work, labels):
    """One for each id, with its verdict if it has one. Of several lines in a file, it is the one that was judged."""
    rows = {}
    for path in sorted(work.glob("*.jsonl")):
        for row in map(json.loads, path.read_text().splitlines()):
            label = labels.get(row["id"], {})
            if row["id"] not in rows or str(row["line"]) == label.get("line"):
                rows[row["id"]] = row | {"verdict": label.get("verdict")}
    return list(rows.values())


def labels_of(rows):
    """The many candidates of one change, or about one file, tell little more than a few would."""
    rows = [row for row in rows if not row["vetoes"] and (row["verdict"] or row["sort"] in WEIGHTS)]
    crowds = Counter(key for row in rows for key in _crowds_of(row))
    for row in rows:
        sort, is_made_up = row["sort"], row["sort"] == "example"
        weight = 1 if row["verdict"] else WEIGHTS[sort]
        crowd = 1 if is_made_up else max(crowds[key] for key in _crowds_of(row))
        # An omission was chosen for having something to find. That gets a bias of its own, which the product lacks.
        signals = row["signals"] | {"@omission": sort == "omission"}
        yield Label(row["check"], signals, is_right(row), weight / sqrt(crowd), is_made_up)


def is_right(row):
    return row["verdict"] == "right" if row["verdict"] else row["needed"]


def _crowds_of(row):
    sort = row["check"], row["sort"], bool(row["verdict"])
    return (*sort, row["repository"], row["path"]), (*sort, row["head"])
