"""The evidence that a place which has followed another's value was forgotten this time, and not left on purpose."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import log, log1p
from typing import NamedTuple

from ghapp.history.values import timelines
from ghapp.history.values.timelines import Outcome
from ghapp.index.dependencies import is_own_version, package_name
from ghapp.masking import shape
from ghapp.memory.anchors import CONTEXT_LINES
from ghapp.memory.model import Citation, Memory
from ghapp.memory.topics import (
    Relation,
    Topic,
    are_separate_builds,
    likeness,
    line_names,
    relation_of,
    topic,
    topic_of,
)
from ghapp.memory.verification import Spot
from ghapp.review.candidate import Signals
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.text.document import Tree
from ghapp.text.files import has_generated_name, in_sibling_packages, is_lock, is_manifest, is_prose, is_sample
from ghapp.text.values import Swap, is_distinctive, is_number, rarity

_CROWDED_SWAPS = 4  # a file with more different swaps than this had an upgrade of many things
_LARGE_LINK = 8  # places
_UNRELEASED = re.compile(r"(?i)\d[-.+_]?(dev|snapshot|nightly|canary|next)")


class LinkedPlace(NamedTuple):
    citation: Citation
    base: Spot
    head: Spot

    @property
    def moved(self) -> bool:
        return self.head.value != self.base.value

    def wider_swap(self, comparison: Comparison) -> Swap | None:
        """The swap that replaced the value together with text around it, such as the URL that held a version."""
        rewrite = comparison.rewrites(self.base.path).get(self.base.line)
        start, end = self.base.column, self.base.column + len(self.base.value)
        around = (swap for swap in (rewrite.swaps if rewrite else ()) if swap.column <= start and end <= swap.end)
        return next((swap for swap in around if swap.old != self.base.value), None)


@dataclass
class Pair:
    """A place that took a new value, and one that did not take it."""

    memory: Memory
    leader: LinkedPlace
    follower: LinkedPlace
    places: list[LinkedPlace]  # all that held the old value
    comparison: Comparison

    @cached_property
    def topics(self) -> tuple[Topic, Topic]:
        return topic_of(self.leader.citation), topic_of(self.follower.citation)

    @cached_property
    def own_record(self) -> str:
        return timelines.outcomes(self.leader.citation.steps, self.follower.citation.steps)

    @cached_property
    def file_record(self) -> str:
        return dict(self.leader.citation.followers).get(self.follower.citation.path, "")

    @cached_property
    def is_other_thing(self) -> bool:
        """Whether the leader's new value is none for the follower, as when one package has replaced another."""
        return _names_another(self) or _is_no_version(self)

    @property
    def is_unreleased(self) -> bool:
        """Work on the next version has begun, and the docs have only ever named released ones."""
        held = [value for step in self.follower.citation.steps for value in (step.old, step.new)]
        is_development = bool(held) and _UNRELEASED.search(self.leader.head.value) is not None
        return is_development and is_prose(self.follower.base.path) and not any(map(_UNRELEASED.search, held))

    @property
    def is_respelled(self) -> bool:
        """One place says 1.22 and the other 1.22.0, or one 2.0-rc.1 and the other 2.0.rc.1."""
        shorter, longer = sorted((each.head.value.replace("-", ".") for each in (self.leader, self.follower)), key=len)
        return longer in (shorter, f"{shorter}.0")

    @property
    def has_only_stayed(self) -> bool:
        """The follower's file has kept old values and never replaced one, as a list of releases does."""
        return set(self.own_record + self.file_record) == {Outcome.MISSED}

    @property
    def follows_its_own_package(self) -> bool:
        """The follower is in another package than the leader, and still agrees with the manifest beside it."""
        path = self.follower.base.path
        stayed = (place.base.path for place in self.places if not place.moved)
        beside = (other for other in stayed if other.rpartition("/")[0] == path.rpartition("/")[0])
        return in_sibling_packages(self.leader.base.path, path) and is_prose(path) and any(map(is_manifest, beside))

    @property
    def is_led_by_a_lock(self) -> bool:
        """By its entry for a dependency, and not by the one for the follower's own package."""
        seen, head = self.leader.head, self.comparison.head
        if not (is_lock(seen.path) and (lock := head.document(seen.path))):
            return False
        name = package_name(head.document(self.follower.head.path))
        return not name or f'"{name}"' not in lock.text(seen.line - 1) or is_lock(self.follower.head.path)

    @property
    def has_timelines(self) -> bool:
        return bool(self.leader.citation.steps and self.follower.citation.steps)

    @property
    def is_proven(self) -> bool:
        return self.own_record.endswith(Outcome.HELD * 2) or self.file_record.endswith(Outcome.HELD * 4)


def signals_of(pair: Pair) -> Signals:
    leader, follower, relation = pair.leader, pair.follower, relation_of(*pair.topics)
    strength = min(0.99, max(0.01, timelines.between(leader.citation, follower.citation, relation)))
    return {
        "link_odds": log(strength / (1 - strength)),
        "values_held": log1p(pair.own_record.count(Outcome.HELD)),
        "values_late": log1p(pair.own_record.count(Outcome.LATE)),
        "values_missed": log1p(pair.own_record.count(Outcome.MISSED)),
        "files_missed": log1p(pair.file_record.count(Outcome.MISSED)),
        "same_names": relation is Relation.SAME,
        "other_names": relation in (Relation.DIFFERENT, Relation.RIVAL),
        "own_version": any(is_own_version(each.path, each.text[: each.column]) for each in pair.memory.citations),
        "rarity": rarity(leader.base.value),
        "diverged": follower.moved,
        "files_left": log(min(_LARGE_LINK, len({place.base.path for place in pair.places if not place.moved}) or 1)),
        "came_together": leader.citation.steps[-1].change == follower.citation.steps[-1].change,
        "company_moved": _company_moved(pair),
        "only_values": _share_of_rewrites(pair.comparison),
        "same_line": shape(leader.citation.text) == shape(follower.citation.text),
        "names_alike": likeness(*pair.topics),
        "other_thing": pair.is_other_thing,
        "unreleased": pair.is_unreleased,
    } | {name: holds(pair) for name, holds in _CONDITIONS.items()}


def _company_moved(pair: Pair) -> float:
    """The share of the other files that took the old value with the leader, and have now taken the new one."""
    change, new = pair.leader.citation.steps[-1].change, pair.leader.head.value
    steps = ((place.base.path, place.citation.steps) for place in pair.places)
    company = {path for path, taken in steps if taken and taken[-1].change == change}
    moved = {place.base.path for place in pair.places if place.head.value == new}
    return len(company & moved) / max(1, len(company - {pair.follower.base.path}))


@once_per_review
def _share_of_rewrites(comparison: Comparison) -> float:
    """A change that does nothing but replace values is meant to replace them all."""
    files = [file for file in comparison.files if not is_lock(file.path)]
    lines = sum(max(len(hunk.added), len(hunk.removed)) for file in files for hunk in file.hunks)
    return sum(len(comparison.rewrites(file.old_path)) for file in files if file.old_path) / max(1, lines)


def _names_another(pair: Pair) -> bool:
    leader, comparison = pair.leader, pair.comparison
    before, after = _names_at(leader.base, comparison.base), _names_at(leader.head, comparison.head)
    return bool(after - before) and not (before - after).isdisjoint(_names_at(pair.follower.head, comparison.head))


def _names_at(seen: Spot, tree: Tree) -> frozenset[str]:
    document = tree.document(seen.path)
    assert document
    above = (document.text(seen.line - step) for step in range(1, CONTEXT_LINES + 1))
    return topic(seen.path, line_names(document.text(seen.line), seen.column, seen.value), above).names


def _is_no_version(pair: Pair) -> bool:
    """`@v1.2.3` became `@main` or `@v1`, which only a line about the same reference can take, or a blank `0.0.0`."""
    old, new = pair.leader.base.value, pair.leader.head.value
    was_version = is_number(old) and old.count(".") > 1
    is_loose = "." not in new and relation_of(*pair.topics) is not Relation.SAME
    return was_version and (is_loose or not new.strip("0."))


def _builds_apart(pair: Pair) -> bool:
    """Another project of the repository pins the dependency, and has taken its time before."""
    return are_separate_builds(*pair.topics) and set(pair.own_record + pair.file_record) - {Outcome.HELD} != set()


def _is_sample_data(pair: Pair) -> bool:
    """Tests and examples pick their values freely."""
    in_samples = [is_sample(place.base.path) for place in (pair.leader, pair.follower)]
    is_loose = all(in_samples) or (
        any(in_samples) and (not pair.own_record or not is_distinctive(pair.leader.base.value))
    )
    return is_loose and not pair.is_proven


def _only_met(pair: Pair) -> bool:
    """The places have never moved together, and did not even come by the value in one change."""
    ahead, behind = pair.leader.citation.steps[-1], pair.follower.citation.steps[-1]
    is_untried = not pair.own_record and not pair.file_record and ahead.change != behind.change
    return is_untried or (not pair.own_record and relation_of(*pair.topics) is Relation.DIFFERENT)


def _lost_its_surroundings(pair: Pair) -> bool:
    """More than the value was replaced, and the follower does not have that text."""
    wider = pair.leader.wider_swap(pair.comparison)
    return wider is not None and wider.old not in pair.follower.citation.text


def _diverged_by_choice(pair: Pair) -> bool:
    """Two new values are a slip in a small link. Side by side under different names, they were chosen."""
    leader, follower = pair.leader.base, pair.follower.base
    is_beside = leader.path == follower.path and (
        leader.line == follower.line or relation_of(*pair.topics) is Relation.DIFFERENT
    )
    return pair.follower.moved and (is_beside or len(pair.memory.citations) > _LARGE_LINK)


def _has_closer_partner(pair: Pair) -> bool:
    """A line that is more like the follower stayed too, in a file that was edited: the two are another thing."""
    closeness = likeness(*pair.topics)
    return any(
        not place.moved
        and place.base.path != pair.follower.base.path
        and place.base.path in pair.comparison.by_old_path
        and likeness(topic_of(place.citation), pair.topics[1]) > closeness
        for place in pair.places
    )


def _is_repointed(pair: Pair) -> bool:
    """One of a word's many uses now names something else. The word itself was not renamed."""
    leader, memory = pair.leader, pair.memory
    if is_number(leader.base.value) or memory.record.held > 2:
        return False
    if len(memory.citations) > _LARGE_LINK and memory.record.held < 2:
        return True
    before = pair.comparison.base.document(leader.base.path)
    new = rf"(?<![\w.-]){re.escape(leader.head.value)}(?![\w.-]*\w)"
    return leader.base.path != pair.follower.base.path and bool(before and re.search(new, before.content))


def _was_passed_over(pair: Pair) -> bool:
    """Whoever edited the follower's file probably saw the place."""
    comparison, path = pair.comparison, pair.follower.head.path
    if pair.follower.base.path not in comparison.by_old_path:
        return False
    if Outcome.MISSED in pair.own_record + pair.file_record:
        return True
    swaps = {
        (swap.old, swap.new) for line in comparison.rewrites(pair.follower.base.path).values() for swap in line.swaps
    }
    if has_generated_name(path):  # a tool would have changed more than this one value, and would not have missed a line
        return not (pair.is_proven and swaps == {(pair.leader.base.value, pair.leader.head.value)})
    is_weak = not pair.own_record or len(pair.leader.base.value) < 3 or len(pair.memory.citations) > _LARGE_LINK
    return len(swaps) > _CROWDED_SWAPS or (bool(swaps) and is_weak)


_CONDITIONS = {
    "separate_builds": _builds_apart,
    "sample_data": _is_sample_data,
    "never_moved": _only_met,
    "wider_edit": _lost_its_surroundings,
    "chosen": _diverged_by_choice,
    "closer_partner": _has_closer_partner,
    "repointed": _is_repointed,
    "passed_over": _was_passed_over,
}
