"""The checklist for a task: its likely places, a past change to follow, and the project's own steps."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import exp

from ghapp.review.checklist import Checklist
from ghapp.review.passage import Passage
from ghapp.search.blocks import MAX_LINE_LENGTH, sections_of, shown_lines
from ghapp.search.odds import WEIGHTS, Features, ranked
from ghapp.search.tasks import MAX_PATH, Task
from ghapp.search.titles import Titles
from ghapp.text.document import Tree
from ghapp.text.files import locale_pattern
from ghapp.text.words import stems_in

_PLACES = 8
_EXAMPLE_PATHS = 10
_LEAST_LIKENESS = 0.5  # of a guide's heading
_MAX_GUIDES = 50
_STEPS_CHARACTERS = 1200


def checklist(task: Task, tree: Tree, guides: Iterable[str]) -> Checklist:
    features, titles = task.features(), task.titles
    chances = {path: exp(chance) for path, chance in ranked(features, WEIGHTS["tasks"]).items()}
    counts = Counter(path for _, change in titles.alike for path in change.paths)
    places = {path: why for path in _one_language(chances)[:_PLACES] if (why := _why(features[path], counts[path]))}
    examples = [
        (likeness * sum(chances.get(path, 0) for path in sorted(change.paths)), change)
        for likeness, change in titles.alike
    ]
    worth, example = max(examples, key=lambda each: each[0], default=(0, None))
    steps = _steps(titles, tree, guides)
    if not (worth and example):
        return Checklist(places, steps=steps)
    paths = sorted(example.paths, key=lambda path: (-chances.get(path, 0), path))
    paths = [path for path in paths if len(path) <= MAX_PATH and tree.exists(path)]
    return Checklist(places, example, tuple(_one_language(paths)[:_EXAMPLE_PATHS]), steps)


def _one_language(paths: Iterable[str]) -> list[str]:
    """The first of a file's translations stands for the others, which would crowd out every other place."""
    first: dict[str, str] = {}
    for path in paths:
        first.setdefault(locale_pattern(path) or path, path)
    return list(first.values())


def _why(features: Features, edits: int) -> str:
    """Empty for a file that is merely edited often."""
    reasons = {
        f"edited by {edits} of the changes with like titles": edits > 0,
        "named like the task": "in_path" in features,
        "has words of the task": "words_share" in features,
    }
    return "; ".join(reason for reason, holds in reasons.items() if holds)


def _steps(titles: Titles, tree: Tree, guides: Iterable[str]) -> Passage | None:
    """The start of the section whose heading is most like the task."""
    best, steps = _LEAST_LIKENESS, None
    for path in islice(guides, _MAX_GUIDES):
        lines = document.lines if (document := tree.document(path)) else []
        for span in sections_of(lines, _STEPS_CHARACTERS):
            heading = stems_in(lines[span.start][:MAX_LINE_LENGTH])
            is_shared = len(heading & titles.stems) >= min(2, len(titles.stems))  # one word of several is chance
            if is_shared and (likeness := titles.likeness(heading)) > best:
                text = "\n".join(shown_lines(lines[span.start : span.stop]))
                best, steps = likeness, Passage(path, span.start + 1, span.stop, "the project's own steps", text)
    return steps
