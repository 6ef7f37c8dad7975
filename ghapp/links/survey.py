"""Runs the checks over a whole tree, to find the links that are worth knowing before an edit."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ghapp.links import layout
from ghapp.links.candidates import completed
from ghapp.links.covers import habits, lists
from ghapp.links.follows import companions, sync
from ghapp.links.guides import memories as guides
from ghapp.links.repeats import defaults
from ghapp.memory.model import Memory
from ghapp.review.comparison import Comparison
from ghapp.review.scorer import HINT_CAP, score
from ghapp.review.strength import is_borne_out
from ghapp.text.files import is_translation

CHECKS = (lists, defaults, companions)
_RECENT_CHANGES = 500


class Surveyed(NamedTuple):
    memory: Memory
    companions: frozenset[str] = frozenset()  # the two files, if it only says that they change together


def surveyed(comparison: Comparison) -> Iterator[Surveyed]:
    """A memory may come more than once, with different confidences."""
    paths = most_edited(comparison)
    yield from map(Surveyed, (*guides.surveyed(comparison), *layout.surveyed(comparison)))
    yield from map(Surveyed, (*habits.surveyed(comparison, paths), *sync.surveyed(comparison, paths)))
    for check in CHECKS:
        for candidate in check.survey(comparison, paths):
            ends, signals = {candidate.changed.path, candidate.missed.path}, candidate.signals
            if len(ends) == 1:
                continue
            if signals.get("imported") or signals.get("names_missed", 0) > signals.get("names_held", 0):
                continue  # no list, or one that was given up
            confidence = round(score(completed(candidate, [], comparison, searching=False)), 3)
            if is_borne_out(candidate.memory) or (confidence >= HINT_CAP and check is not companions):
                memory = replace(candidate.memory, confidence=confidence)
                yield Surveyed(memory, frozenset(ends)) if check is companions else Surveyed(memory)


def most_edited(comparison: Comparison) -> list[str]:
    """A translation shows nothing that its original does not."""
    edits = Counter(path for change in comparison.past()[:_RECENT_CHANGES] for path in sorted(change.paths))
    paths = (path for path in comparison.searched if not is_translation(path))
    return sorted(paths, key=lambda path: -edits[path])[: max(len(edits), _RECENT_CHANGES)]
