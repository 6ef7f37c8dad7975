"""Picks the memories that a maintainer would have written down: one for each rule. Reviews use all of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from ghapp.kinds.value.wording import is_setting, name_of
from ghapp.memory.families import unfolded
from ghapp.memory.model import Kind, Memory
from ghapp.memory.search import is_stated
from ghapp.review.strength import is_worth_listing
from ghapp.text.files import (
    can_lead,
    ending_of,
    folders_of,
    is_changelog,
    is_lint_backlog,
    is_lock,
    is_manifest,
    is_prose,
    is_sample,
)
from ghapp.text.locales import any_locale
from ghapp.text.names import is_plain, words_in
from ghapp.text.values import is_number

_PROVEN = 2  # joint changes
_SURE_WITHOUT_PROOF = 0.85
_ABOUT_VALUES = (Kind.VALUE, Kind.DEFAULT)
_DIRECTED = (Kind.COMPANION, Kind.LIST)

_Files = frozenset[tuple[bool, str]]  # each with whether the link is about values, and not about entries or lines


def shortlist(best_first: Sequence[Memory]) -> list[Memory]:
    """In the same order. What people, agents and markers state always stays."""
    said, kept = _Said(), set()
    for memory in sorted(filter(is_worth_listing, best_first), key=_runs_backwards):
        if is_stated(memory) or memory.is_marker:
            kept.add(memory.id)
        elif not (all(map(_may_be_chance, unfolded([memory]))) or said.covers(memory)):
            kept.add(memory.id)
            said.add(memory)
    return [memory for memory in best_first if memory.id in kept]


class _Said:
    """The rules that the shortlist has so far."""

    def __init__(self) -> None:
        self._themes: set[Hashable] = set()
        self._groups: defaultdict[tuple[bool, str], set[_Files]] = defaultdict(set)

    def add(self, memory: Memory) -> None:
        self._themes.update(_themes(memory))
        if memory.kind is Kind.VALUE and not memory.members:  # the same files may share another value too
            return
        for group in _groups(memory):
            for file in group:
                self._groups[file].add(group)

    def covers(self, memory: Memory) -> bool:
        """Whether most of its links have been said."""
        links = unfolded([memory])
        return 2 * sum(map(self._has, links)) > len(links)

    def _has(self, link: Memory) -> bool:
        files = _files(link)
        around = min((self._groups[file] for file in files), key=len, default=set())
        is_inside = any(files == group or (len(files) > 1 and files < group) for group in around)
        return is_inside or not self._themes.isdisjoint(_themes(link))


def _files(memory: Memory) -> _Files:
    return frozenset((memory.kind in _ABOUT_VALUES, _general(cited.path)) for cited in memory.citations)


def _general(path: str) -> str:
    return any_locale(path) or path


def _groups(memory: Memory) -> list[_Files]:
    """The sets of files that it ties together. Files that only have the same follower are not tied."""
    links = unfolded([memory])
    is_one_group = memory.kind is Kind.COMPANION and len({_general(link.citations[-1].path) for link in links}) > 1
    return [_files(memory)] if is_one_group else list(map(_files, links))


def _themes(memory: Memory) -> Iterator[Hashable]:
    """Memories with a theme in common are cases of one rule, though their files differ."""
    paths = [cited.path for cited in memory.citations]
    if len(paths) > 1 and memory.kind in (Kind.LIST, Kind.DEFAULT):
        yield memory.kind, ending_of(paths[0]), _general(paths[1])
    if memory.kind is Kind.COMPANION:
        yield from (("the changelog", path) for path in paths if is_changelog(path))
    if memory.kind is Kind.VALUE and not memory.members:
        name = name_of(memory.citations)
        for path in paths:
            yield "the value", memory.citations[0].value, path
            if words_in(name):
                yield "the name", name, *folders_of(path)[:1]
    if all(is_lock(path) or is_manifest(path) for path in paths):
        yield from (("the lock", path) for path in paths if is_lock(path))


def _runs_backwards(memory: Memory) -> bool:
    """Of a link's two directions, people would name the one from the code to the page."""
    source = memory.citations[0].path if memory.kind in _DIRECTED else ""
    return bool(source) and (is_prose(source) or not can_lead(source))


def _may_be_chance(link: Memory) -> bool:
    """Equal values that are test data, pieces of code, bare numbers, or little more than a guess."""
    if link.kind is not Kind.VALUE:
        return False
    value, is_proven = link.citations[0].value, link.record.held + link.record.repaired >= _PROVEN
    if all(is_sample(cited.path) or is_lint_backlog(cited.path) for cited in link.citations):
        return not (is_proven and "." in value)
    if not is_proven and link.confidence < _SURE_WITHOUT_PROOF:
        return True
    name = name_of(link.citations)
    if is_number(value):
        return value.isdigit() and not name
    in_code = [cited for cited in link.citations if not is_prose(cited.path)]
    return is_plain(value) or not name or 2 * sum(map(is_setting, in_code)) < len(in_code)
