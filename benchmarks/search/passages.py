"""Fits the search's weights for files and blocks, and measures them on repositories that were left out of the fit.

    pip install -e '.[fit]'
    python -m benchmarks.search.passages --clones DIR [--save]

It learns from the labelled omissions of the tuning repositories, and from files that their pull requests gained late.
The clones need their refs/pull. The spot is shown if a passage has a line that the repair replaced or stood next to.
"""

import argparse
from collections import Counter
from unittest.mock import patch

from benchmarks.clones import TUNING, add_clones_argument, find_clone, percent, print_table
from benchmarks.search.examples import choice_once_read, choices_in, comparison_of, late_files, omissions, spot_lines
from benchmarks.search.fit import Table, folds_of, save
from ghapp.config.model import Config
from ghapp.git.repository import Repository
from ghapp.search import related_passages
from ghapp.search.odds import WEIGHTS


def is_evidence(name):
    return name.startswith(("follows", "named")) or name.endswith(("share", "rare", "mass", "phrase", "siblings"))


def tables(clones, labelled):
    files, blocks, read = {}, {}, {}
    for name, tip in TUNING.items():
        with Repository(find_clone(clones, name)) as repository:
            misses, late = labelled.get(name, []), late_files(repository, tip)
            choices = [choices_in(repository, miss) for miss in (*misses, *late)]
        files[name] = [among_files for among_files, _ in choices]
        blocks[name] = [choice for _, among_blocks in choices for choice in among_blocks]
        print(f"{name}: {len(misses)} omissions, {len(late)} pull requests with late files", flush=True)
    among_files = Table(files, is_evidence)
    with patch.dict(WEIGHTS, files=among_files.fit()):  # these weights choose the files that are read
        for name, misses in labelled.items():
            with Repository(find_clone(clones, name)) as repository:
                read[name] = [choice_once_read(repository, miss) for miss in misses]
    return {"files": among_files, "read": Table(read, is_evidence), "blocks": Table(blocks)}


def outcome(repository, miss):
    passages = related_passages(comparison_of(repository, miss), [], Config())
    paths = list(dict.fromkeys(passage.path for passage in passages))
    shows_spot = any(
        not spot_lines(repository, miss, passage.path).isdisjoint(map(str.strip, passage.text.split("\n")))
        for passage in passages
        if passage.path in miss.repairs
    )
    among = {f"Among {count}": not miss.repairs.keys().isdisjoint(paths[:count]) for count in (1, 5, 15)}
    return among | {"Spot shown": shows_spot}


def main(words=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_clones_argument(parser)
    parser.add_argument("--save", action="store_true", help="write the weights into ghapp/search/weights.json")
    arguments = parser.parse_args(words)
    labelled = omissions()
    fitted = tables(arguments.clones, labelled)
    if arguments.save:
        save(**{name: table.fit() for name, table in fitted.items()})
    tally = Counter()
    for fold in folds_of(labelled):
        with patch.dict(WEIGHTS, {name: table.fit(without=fold) for name, table in fitted.items()}):
            for name in fold:
                with Repository(find_clone(arguments.clones, name)) as repository:
                    for miss in labelled[name]:
                        tally.update(outcome(repository, miss))
    cases = sum(map(len, labelled.values()))
    print_table(["Omissions", *tally], [[cases, *(percent(count, cases, 1) for count in tally.values())]])


if __name__ == "__main__":
    main()
