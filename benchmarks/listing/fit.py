"""Fits ghapp/review/merit.json to the model-labelled examples in labels.tsv, and reports on repositories left out.

A label names a guide's passage, a workflow's command or a learned link by its id, at the pinned commit. Its
verdict is 0 for no rule, 1 for a true and clear rule, and 2 for one of the project's main rules. The links of a
repository take seconds to minutes to find, and are kept in the work folder. After a new fit, raise `_VERSION` in
ghapp/links/guides/passages.py.
"""

import argparse
import csv
import json
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import msgpack
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from benchmarks.clones import TUNING, add_clones_argument, find_clone
from benchmarks.listing.examples import made_up
from ghapp.engine.comparing import compare
from ghapp.engine.learn import learn
from ghapp.git.cache import kept
from ghapp.git.repository import Repository
from ghapp.links import layout, survey
from ghapp.links.guides.files import is_guide
from ghapp.links.guides.passages import passages_of
from ghapp.memory.model import SHORT_ID_LENGTH, Memory, digest
from ghapp.review import merit
from ghapp.store.memories import MemoryStore
from ghapp.store.sqlite import SqliteBackend

LABELS = list(csv.DictReader(Path(__file__).with_name("labels.tsv").read_text().splitlines(), delimiter="\t"))
PULLS = {"passage": 0.5, "link": 2, "check": 0.2, "topic": 0.15}  # how hard weights are drawn to nothing
FOLDS, CHANGES = 5, 1000
FEWEST_REPOSITORIES = 3  # that have a feature, so that no project's own words get a weight
SMALLEST_WEIGHT = 0.12
FULL_SHARE = 80  # examples; those of a repository with more count for less


class Example(NamedTuple):
    repository: str
    features: dict
    verdict: int


def as_guide(path):
    """Some labels are of other pages for contributors, which are read as if they stood among the guides."""
    return path if is_guide(path) else f"contributing/{path}"


def short_id(text):
    return digest(text)[:SHORT_ID_LENGTH]


def links_of(repository, commit, work):
    """Also those that a survey would not store."""
    saved = work / f"{commit}.links"
    if not saved.exists():
        store = MemoryStore(SqliteBackend(work / f"{commit}.sqlite"))
        learn(repository, store, None, commit, CHANGES)
        comparison = compare(repository, commit, commit, ())
        paths = survey.most_edited(comparison)
        found = (candidate.memory for check in survey.CHECKS for candidate in check.survey(comparison, paths))
        saved.write_bytes(msgpack.encode([*store.learned(), *sorted(found, key=lambda one: one.record.held)]))
    return {memory.short_id: memory for memory in msgpack.decode(saved.read_bytes(), type=list[Memory])}


def examples_in(repository, commit, labels, work):
    """Pairs of a model's name and an example. A label whose subject is no longer found gives none."""
    tree = repository.tree(commit)
    guides = {as_guide(label["path"]): tree.document(label["path"]) for label in labels if label["path"]}
    passages = {(one.guide.path, short_id(one.text)): one for one in passages_of(guides, tree, partial(kept, None))}
    commands = {short_id(command): command for command in layout.commands_in(tree)}
    links = links_of(repository, commit, work) if any(label["model"] == "link" for label in labels) else {}
    topics = {topic for label in LABELS for topic in label["topics"].split()}
    for label in labels:
        model, key = label["model"], label["id"]
        example = partial(Example, label["repository"], verdict=int(label["verdict"]))
        if model == "link" and key in links:
            yield model, example(merit.of_link(links[key]))
        elif model == "check" and key in commands:
            yield model, example(merit.of_text(commands[key]))
        elif passage := passages.get((as_guide(label["path"]), key)):
            yield model, example(merit.of_passage(passage.text, passage.headings, passage.guide.path))
            for topic in sorted(topics) if int(label["verdict"]) else ():
                has_it = topic in label["topics"].split()
                yield f"topic {topic}", example(merit.of_text(passage.text), verdict=2 * has_it)


def fitted(examples, pull):
    """The weights of a logistic model. A main rule counts twice."""
    users = defaultdict(set)
    for example in examples:
        for name in example.features:
            users[name].add(example.repository)
    names = ["bias", *sorted(name for name in users if len(users[name]) >= FEWEST_REPOSITORIES)]
    columns = {name: at for at, name in enumerate(names)}
    cells = [
        (row, columns[name], value)
        for row, example in enumerate(examples)
        for name, value in {**example.features, "bias": 1}.items()
        if name in columns
    ]
    rows, places, values = zip(*cells, strict=True)
    table = csr_array((values, (rows, places)), dtype=float)
    sizes = Counter(example.repository for example in examples)
    right = np.array([example.verdict > 0 for example in examples], dtype=float)
    counts = np.array([max(1, one.verdict) * min(1, FULL_SHARE / sizes[one.repository]) ** 0.5 for one in examples])
    pulls = np.array([0, *[pull] * (len(names) - 1)])

    def loss(weights):
        odds = table @ weights
        slope = table.T @ (counts * (expit(odds) - right)) + pulls * weights
        return counts @ (np.logaddexp(0, odds) - right * odds) + pulls @ weights**2 / 2, slope

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    weights = zip(names, best.round(2).tolist(), strict=True)
    return {name: weight for name, weight in weights if name == "bias" or abs(weight) >= SMALLEST_WEIGHT}


def report(model, examples, folds):
    """Each example is scored by the weights that were fitted without its repository."""
    scored = []
    for example in examples:
        weights = folds[example.repository][model]
        odds = weights["bias"] + sum(weights.get(name, 0) * value for name, value in example.features.items())
        scored.append((expit(odds), example.verdict))
    chances, verdicts = map(np.array, zip(*scored, strict=True))
    bar = {"topic": merit.ON_TOPIC, "check": merit.POSSIBLE}.get(model.split()[0], merit.LIKELY)
    taken, rules, main = chances >= bar, verdicts > 0, verdicts == 2
    print(
        f"{model}: of {len(examples)}, {taken.sum()} reach {bar} and {(taken & rules).sum()} of those are right;",
        f"there are {rules.sum()} right ones, and {(taken & main).sum()} of the {main.sum()} main ones are taken",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_clones_argument(parser)
    parser.add_argument("--work", type=Path, required=True, help="also gets the weights of each fold")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    examples = defaultdict(list)
    for name, commit in TUNING.items():
        with Repository(find_clone(arguments.clones, name)) as repository:
            own = [label for label in LABELS if label["repository"] == name]
            for model, example in examples_in(repository, commit, own, arguments.work):
                examples[model].append(example)

    invented = {"passage": [Example(f"made up {at}", *example) for at, example in enumerate(made_up())]}

    def written(path, without=()):
        models = {}
        for model in sorted(examples):
            real = [example for example in examples[model] if example.repository not in without]
            models[model] = fitted([*real, *invented.get(model, ())], PULLS[model.split()[0]])
        lines = (f"{json.dumps(model)}: {json.dumps(weights)}" for model, weights in models.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        return models

    folds = {}
    for fold in range(FOLDS):
        left_out = sorted(TUNING)[fold::FOLDS]
        folds |= dict.fromkeys(left_out, written(arguments.work / f"fold-{fold}.json", left_out))
    for model in sorted(examples):
        report(model, examples[model], folds)
    written(Path(merit.__file__).with_suffix(".json"))


if __name__ == "__main__":
    main()
