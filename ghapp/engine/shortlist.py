"""One grouping and one order: the memories that a maintainer would have written down. Reviews use all of them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from ghapp.config.model import CONFIG_PATH
from ghapp.memory.families import unfolded
from ghapp.memory.identity import said_already
from ghapp.memory.lifecycle import has_drifted
from ghapp.memory.model import Kind, Memory
from ghapp.memory.redaction import is_unworded
from ghapp.review.merit import LIKELY, POSSIBLE, merit_of, topics_of
from ghapp.review.strength import is_borne_out
from ghapp.text.files import (
    ending_of,
    is_changelog,
    is_code,
    is_historical,
    is_lock,
    is_prose,
    is_sample,
    is_test,
    is_translation,
    is_vendored,
    locale_pattern,
)
from ghapp.text.phrases import listed, quoted
from ghapp.text.words import terms_in

_EACH_FURTHER = 0.9  # of one sort, so that the start of the list has every sort
_SAME_SHARE = 0.6  # of a passage's words, or of a rule's files
_LONG_RECIPE = 4  # steps; a place that is one of so many may well have a rule of its own
_MAX_FACT_LENGTH, _MAX_STEPS, _COMPARED_PLACES = 1200, 8, 40
_OUT_OF_USE_SECONDS = 3 * 365 * 24 * 60 * 60
_CHANGELOG = "topic changelog"
_STEPS = (Kind.LIST, Kind.COMPANION)


def shortlist(memories: Sequence[Memory], worths: Mapping[str, float]) -> list[Memory]:
    """One for each rule, the best first, its fact naming the further cases. What anybody stated stays by itself."""
    newest = max((memory.updated for memory in memories if memory.evidence), default=0)
    supported = [memory for memory in memories if _has_support(memory, newest)]
    declared = [memory for memory in supported if memory.is_stated or memory.is_marker]
    repeats = {habit.id for habit, _ in said_already(supported, declared)} | {memory.id for memory in declared}
    scores = {memory.id: worths[memory.id] ** 0.5 * merit_of(memory) for memory in supported}
    rules: dict[Hashable, dict[Hashable, Memory]] = defaultdict(dict)
    for memory in sorted(supported, key=lambda one: (-scores[one.id], one.id)):
        if memory.id not in repeats:
            rules[_rule_of(memory)].setdefault(_paths(memory)[-1] if memory.kind in _STEPS else memory.id, memory)

    def turn(cases: list[Memory]) -> tuple[bool, bool, float]:
        """The project's own words speak first, then what holds for the whole tree, then the fullest recipe."""
        total = sum(scores[case.id] / place for place, case in enumerate(cases, 1))
        return not cases[0].is_quoted, not cases[0].cites_examples, -total

    news = map(_Said().news_in, sorted(([*cases.values()] for cases in rules.values()), key=turn))
    told = [*declared, *(replace(cases[0], fact=_in_words(cases)) for cases in news if cases)]
    seen: Counter[tuple[Kind, bool]] = Counter()
    for memory in sorted(told, key=lambda one: (-scores[one.id], one.id)):
        scores[memory.id] *= _EACH_FURTHER ** seen[memory.kind, memory.is_quoted]
        seen[memory.kind, memory.is_quoted] += not memory.is_stated
    return sorted(told, key=lambda one: (one.source.person != CONFIG_PATH, -scores[one.id], one.id))


def _has_support(memory: Memory, newest_change: int) -> bool:
    """A review asks less, because it also has the change before it: a link that holds by chance rarely fits one."""
    if memory.is_quoted or memory.is_stated or memory.is_marker or memory.cites_examples:
        return merit_of(memory) >= POSSIBLE
    if any(map(has_drifted, unfolded([memory]))):
        return False  # it is shown as out of step, or not at all
    paths = [cited.path for at, cited in enumerate(memory.citations) if _counts(cited.path, memory.kind, at > 0)]
    is_out_of_use = memory.evidence and newest_change - memory.updated > _OUT_OF_USE_SECONDS
    is_linked = len(paths) >= min(2, len(memory.citations))
    return is_linked and not (is_out_of_use or is_unworded(memory)) and is_borne_out(memory)


def _counts(path: str, kind: Kind, follows: bool) -> bool:
    """Recorded output follows the code, and so does a changelog. That code has a test goes without saying."""
    is_output = follows and kind in (Kind.LIST, Kind.COMPANION) and not is_code(path)
    is_copy = is_vendored(path) or (is_prose(path) and is_translation(path))
    return not (is_copy or (is_sample(path) and not is_output) or (is_historical(path) and kind is not Kind.COMPANION))


def _rule_of(memory: Memory) -> Hashable:
    """A guide's section, a convention wherever it holds, or all that follows from an edit to one place."""
    if memory.is_quoted:
        return memory.subject
    if memory.kind in _STEPS:
        return "after", _paths(memory)[0]
    return memory.terms.require or memory.id


class _Said:
    """What the list has told so far."""

    def __init__(self) -> None:
        self._points: set[Hashable] = set()
        self._words: list[set[str]] = []  # of each passage
        self._files: list[set[str]] = []  # of each rule

    def news_in(self, cases: list[Memory]) -> list[Memory]:
        """The cases of one rule that are to be told. A recipe is told whole, or not at all."""
        if cases[0].is_quoted:
            cases = self._new_passages(cases)
        elif cases[0].kind is not Kind.CONVENTION:
            cases = [case for case in cases if _CHANGELOG not in _points(case) & self._points][:_MAX_STEPS]
            if max(map(merit_of, cases), default=0) < LIKELY or self._has(cases):
                return []
        if len(cases) < _LONG_RECIPE or cases[0].is_quoted:
            self._points.update(*map(_points, cases))
        self._files.append({path for case in cases for path in _paths(case)})
        return cases

    def _has(self, cases: list[Memory]) -> bool:
        paths = {path for case in cases for path in _paths(case)}
        is_linked = any(len(paths & files) >= max(2, _SAME_SHARE * len(paths)) for files in self._files)
        return is_linked or sum(bool(self._points & _points(case)) for case in cases) >= _SAME_SHARE * len(cases)

    def _new_passages(self, section: list[Memory]) -> list[Memory]:
        """Mere advice is told only beside a demand."""
        new: list[Memory] = []
        for memory in section:
            words, is_known = terms_in(memory.fact), bool(topics_of(memory.fact)) and _points(memory) <= self._points
            is_reworded = any(len(words & other) >= _SAME_SHARE * len(words) for other in self._words)
            fits = sum(len(each.fact) for each in (*new, memory)) <= _MAX_FACT_LENGTH
            if not (is_known or is_reworded) and (fits if new else merit_of(memory) >= LIKELY):
                new.append(memory)
                self._words.append(words)
        return new


def _paths(memory: Memory) -> list[str]:
    """One language stands for all."""
    places = memory.citations[memory.is_quoted : _COMPARED_PLACES]
    return [locale_pattern(cited.path) or cited.path for cited in places]


def _points(memory: Memory) -> set[Hashable]:
    """What it asks for, in terms that another memory about the same rule would share."""
    if memory.is_quoted:
        return {*topics_of(memory.fact), *memory.fact.split("`")[1::2]}
    paths = _paths(memory)
    points: set[Hashable] = {("value", cited.value) for cited in memory.citations[:_COMPARED_PLACES] if cited.value}
    sorts = {(path.rpartition("/")[0], ending_of(path)) for path in paths}
    if any(map(is_lock, paths)):
        points.add("lock")
    elif is_changelog(paths[-1]) or is_changelog(f"{paths[-1]}entry.md"):
        points.add(_CHANGELOG)
    elif any("NAME" in span and is_test(span) for span in memory.fact.split("`")):
        points.add("a test for each file")
    elif memory.kind in _STEPS:
        is_own_index = paths[0].endswith("/") and paths[-1].startswith(paths[0][:-1])  # such as each `mod.rs`
        points.add(("in", ending_of(paths[-1]) if is_own_index else paths[-1]))
    elif memory.kind is Kind.NOTE:
        points.add(f"topic {memory.subject.lower()}")
    elif len(sorts) == 1 and "/" in paths[0] and not is_code(paths[0]):
        points |= sorts  # workflows, themes and translations all get the same edits
    return points


def _in_words(cases: list[Memory]) -> str:
    first = cases[0]
    if first.is_quoted:  # in the guide's order, and the words that introduce a list are said once
        facts = [case.fact for case in sorted(cases, key=lambda case: case.citations[0].line)]
        openings = (earlier.partition(": ")[0] + ": " for earlier in ("", *facts))
        return " • ".join(fact.removeprefix(opening) for fact, opening in zip(facts, openings, strict=False))
    if first.kind in _STEPS:
        return _recipe(cases)
    scopes = [case.terms.scope for case in cases]
    widest = [scope for scope in scopes if sum(fnmatchcase(scope, other) for other in {*scopes}) <= 1]
    return first.fact.replace(quoted(scopes[0]), listed(widest or scopes, rest="more")) if cases[1:] else first.fact


def _recipe(cases: list[Memory]) -> str:
    """Sentences that are alike up to the place that follows become one, in which each place keeps its own figures."""
    steps = defaultdict(list)
    for case in cases:
        fact, record, place = case.fact.removesuffix("."), case.record, quoted(_paths(case)[-1])
        fact = fact.replace(quoted(case.citations[-1].path), place)
        if case.kind is Kind.COMPANION:  # a list's sentence has them
            fact += f" ({record.held} of {record.held + record.broken + record.repaired} times)"
        opening, named, rest = fact.rpartition(place)
        if opening and case.citations[0].path != case.citations[-1].path:
            steps[opening].append(named + rest)
        else:
            steps[fact] = []
    return " ".join(f"{opening}{'; '.join(each)}." for opening, each in steps.items())
