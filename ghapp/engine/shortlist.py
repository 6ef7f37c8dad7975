"""Picks the memories that a maintainer would have written down: one for each rule. Reviews use all of them."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from enum import IntEnum

from msgspec.structs import replace

from ghapp.engine.cases import with_cases
from ghapp.engine.listable import has_support, is_release, newest_change, speaking_link
from ghapp.engine.themes import Theme, ends_of, list_rules, sort_of_twins, themes_of
from ghapp.learning.patterns import patterns
from ghapp.memory.families import unfolded
from ghapp.memory.model import Kind, Memory
from ghapp.memory.search import is_stated
from ghapp.review.strength import is_worth_listing
from ghapp.text.files import can_lead, ending_of, is_prose, is_test

_ABOUT_VALUES = (Kind.VALUE, Kind.DEFAULT)
_DIRECTED = (Kind.COMPANION, Kind.LIST)
_DATA = ("json", "toml", "yaml", "yml")
_WEIGHT_OF_DATA = 0.25  # such a file more often uses names than brings them in
_COST_OF_AN_EXCEPTION = 2  # entries

_Files = frozenset[tuple[bool, str]]  # each with whether the link is about values, and not about entries or lines


def shortlist(best_first: Sequence[Memory]) -> list[Memory]:
    """In the same order, each fact naming its rule's further cases. What people, agents and markers state stays."""
    today = newest_change(best_first)
    worthy = list(filter(is_worth_listing, best_first))
    learned = [one for one in worthy if not (is_stated(one) or one.is_marker) and has_support(one, today)]
    said = _Said(list_rules([memory for memory in learned if memory.kind is Kind.LIST]))
    said.cases = {memory.id: [] for memory in worthy if is_stated(memory) or memory.is_marker}
    for memory in sorted(learned, key=_precedence):
        said.hear(memory)
    return [replace(one, fact=with_cases(one, said.cases[one.id])) for one in best_first if one.id in said.cases]


class _Said:
    """The rules that the shortlist has so far."""

    def __init__(self, list_rules: Mapping[str, str]) -> None:
        self._list_rules = list_rules
        self.cases: dict[str, list[Memory]] = {}  # by the id of the memory that speaks for the rule
        self._speakers: dict[Hashable, str] = {}  # by theme
        self._lists: set[tuple[str, str]] = set()
        self._changes: list[set[str]] = []  # those that each companion rests on
        self._groups: defaultdict[tuple[bool, str], set[_Files]] = defaultdict(set)

    def hear(self, memory: Memory) -> None:
        themes = themes_of(memory)
        if rule := self._list_rules.get(memory.id):
            themes = [Theme(rule), *themes]
        known = next((theme for theme in themes if theme.key in self._speakers), None)
        if (known and known.is_repeat) or (memory.kind is not Kind.LIST and self._covers(memory)):
            return
        if known:
            self.cases[self._speakers[known.key]].append(memory)
        else:
            self.cases[memory.id] = []
        for theme in themes:
            if not (known and theme.is_loose):
                self._speakers.setdefault(theme.key, self._speakers[known.key] if known else memory.id)
        if memory.kind is Kind.LIST:
            self._lists.add(ends_of(memory))
        if memory.kind is Kind.COMPANION:
            self._changes.append(_changes(memory))
        if memory.kind is not Kind.VALUE or memory.members:  # the same files may share another value too
            for group in _groups(memory):
                for file in group:
                    self._groups[file].add(group)

    def _covers(self, memory: Memory) -> bool:
        """Whether most of its links have been said, or the one that its sentence is about."""
        links = unfolded([memory])
        if memory.kind is Kind.COMPANION:
            files = _files(memory if _is_one_group(memory) else speaking_link(memory))
            changes = _changes(memory)
            is_same_occasion = any(2 * len(changes & others) > len(changes) for others in self._changes)
            if is_same_occasion or self._is_a_list(memory) or any(files in self._groups[file] for file in files):
                return True
        if memory.kind is Kind.COPY and self._are_listings(memory):
            return True
        return 2 * sum(map(self._has, links)) > len(links)

    def _is_a_list(self, companion: Memory) -> bool:
        """A list says what its file follows, and says it better."""
        if not _is_one_group(companion):
            return any(target == ends_of(companion)[1] for _, target in self._lists)
        paths = {path for link in companion.members for path in ends_of(link)}
        return any(source != target and {source, target} <= paths for source, target in self._lists)

    def _are_listings(self, copy: Memory) -> bool:
        """Files that list the same entries get the same edits for that reason."""
        paths = set(patterns([cited.path for cited in copy.citations]))
        sources = ({source for source, target in self._lists if target == path} for path in paths)
        return len(paths) > 1 and bool(set.intersection(*sources))

    def _has(self, link: Memory) -> bool:
        files = _files(link)
        around = {group for file in files for group in self._groups[file]}
        return any(files == group or len(files & group) > max(1, len(files) / 2) for group in around)


def _changes(memory: Memory) -> set[str]:
    """Rules that rest on the same changes are steps of one task, such as adding a module."""
    return {change.commit for change in speaking_link(memory).evidence}


def _files(memory: Memory) -> _Files:
    paths = [cited.path for cited in memory.citations]
    untested = [path for path in paths if not is_test(path)]
    return frozenset((memory.kind in _ABOUT_VALUES, path) for path in patterns(untested if untested[1:] else paths))


def _groups(memory: Memory) -> list[_Files]:
    """The sets of files that it ties together."""
    return [_files(memory)] if _is_one_group(memory) else list(map(_files, unfolded([memory])))


def _is_one_group(memory: Memory) -> bool:
    """Files that only have the same follower are not tied to each other."""
    followers = {patterns([link.citations[-1].path])[0] for link in memory.members}
    return memory.kind is Kind.COMPANION and len(followers) > 1


class _Turn(IntEnum):
    """Of the memories of one rule, the first speaks: one that leads from the code to the page, and covers the most."""

    LIST, FAMILY, DEFAULT, VALUE, OTHER, LAST = range(6)


def _precedence(memory: Memory) -> tuple[float, ...]:
    source = memory.citations[0].path if memory.citations else ""
    count = memory.record.held - _COST_OF_AN_EXCEPTION * memory.record.broken
    if memory.kind in _DIRECTED and (is_prose(source) or not can_lead(source)):
        return (_Turn.LAST,)
    if memory.kind is Kind.COMPANION and is_release(speaking_link(memory)):  # what every change does says more
        return (_Turn.LAST,)
    if memory.kind is Kind.LIST:
        is_inward = source == memory.citations[-1].path
        weight = _WEIGHT_OF_DATA if ending_of(source) in _DATA else 1
        return _Turn.LIST, is_inward, not source.endswith("/"), -count * weight
    if memory.kind is Kind.DEFAULT:
        return _Turn.DEFAULT, -count
    is_task = _is_one_group(memory) and len(_files(memory)) > 2 and not sort_of_twins(memory)
    if is_task or (memory.kind is Kind.VALUE and memory.members):
        return (_Turn.FAMILY,)
    return (_Turn.VALUE if memory.kind is Kind.VALUE else _Turn.OTHER,)
