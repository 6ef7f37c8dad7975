"""Runs every check over a change, and adds to each candidate what all of them share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from math import log

from msgspec.structs import replace

from ghapp.config.model import Config
from ghapp.index.generated import is_made_by_a_tool
from ghapp.index.mentions import mentions
from ghapp.links.registry import CHECKS, checks, finder
from ghapp.links.signals import found_at, habit_signals, role_signals, search_signals
from ghapp.masking import shape
from ghapp.memory.changes import is_revert
from ghapp.memory.model import Kind, Memory, Origin
from ghapp.review.candidate import Candidate, Check, Doubt, Effect, Problem, holding
from ghapp.review.comparison import Comparison
from ghapp.review.relevance import is_touched
from ghapp.review.scorer import HINT_CAP, HINT_CONFIDENCE, strength_of
from ghapp.text.globs import matches

_MANY_FILES = 8
_LEARNED = (Origin.HISTORY, Origin.PULL_REQUEST)
_MENDED = Doubt("mended_on_tip", "The base branch has put this right since the change began.", Effect.SILENCE)
_PAST = Doubt("of_the_past", "The text there speaks of how things were.")
_TRANSLATED = Doubt("translation", "Translated pages are left to their translators.", Effect.SILENCE)


def worth_judging(memories: list[Memory], comparison: Comparison, config: Config) -> list[Memory]:
    """The memories that the change concerns."""
    if is_spared := _is_spared(comparison, config):
        comparison.notices.append("This change is a revert, so only stated memories were checked.")
    return [
        memory
        for memory in memories
        if memory.kind in config.kinds and not (is_spared and _is_learned(memory)) and _is_concerned(memory, comparison)
    ]


def candidates_in(memories: list[Memory], comparison: Comparison, config: Config) -> Iterator[Candidate]:
    is_spared = _is_spared(comparison, config)
    for kind in (kind for kind in Kind if kind in config.kinds and kind is not Kind.NOTE):
        if kind in CHECKS:
            found: Iterable[Candidate] = chain.from_iterable(check.find(comparison) for check in checks(kind))
        else:
            found = finder(kind).find([memory for memory in memories if memory.kind is kind], comparison)
        wanted = [each for each in found if not (is_spared and _is_learned(each.memory))]
        files = Counter(check for check, _ in {(each.check, each.missed.path) for each in wanted})
        for candidate in wanted:
            # Authors rarely forget many files at once. But a thing that is gone is no less so for being named often.
            is_a_guess = kind is not Kind.REFERENCE and not candidate.is_proved
            crowd = {"files_named": log(min(_MANY_FILES, files[candidate.check]))} if is_a_guess else {}
            yield completed(replace(candidate, signals=candidate.signals | crowd), memories, comparison)


def completed(
    candidate: Candidate, memories: list[Memory], comparison: Comparison, *, searching: bool = True
) -> Candidate:
    """Without `searching`, as where there is no single change to search from, its file counts as found first."""
    path, line = candidate.missed.path, candidate.missed.line
    candidate = replace(
        candidate,
        generated=candidate.generated or is_made_by_a_tool(path, comparison.head, line),
        doubts=candidate.doubts + holding({_MENDED: _is_mended_on_tip(candidate, comparison)}),
    )
    if candidate.check is Check.STATED:
        return candidate
    signals = role_signals(candidate, comparison) | candidate.signals
    if candidate.is_proved:
        signals |= {"proved": True}
    else:
        signals = habit_signals(candidate, comparison) | signals
        if not searching:
            signals |= found_at(1)
        elif strength_of(candidate.check, signals | found_at(1, 0)) >= HINT_CONFIDENCE:  # else the search is wasted
            signals |= search_signals(candidate, memories, comparison)
    is_past = signals["of_the_past"] and candidate.check is not Check.VALUE  # history shows that a value's line follows
    doubts = holding({_TRANSLATED: comparison.is_translated_page(path), _PAST: is_past})
    return replace(candidate, signals=signals, doubts=candidate.doubts + doubts)


def _is_concerned(memory: Memory, comparison: Comparison) -> bool:
    """What a survey stored is mostly only shown: each review reads the tree itself."""
    if memory.kind is Kind.DECLARED:
        return True  # a marker can break through a change to its target alone
    if memory.kind not in (Kind.VALUE, Kind.COMPANION, Kind.COPY) and not memory.is_stated:
        return False
    if memory.is_surveyed and memory.source.origin is Origin.HISTORY and memory.confidence < HINT_CAP:
        return False  # it was kept only to be listed, and must not sway the search
    terms, is_note = memory.terms, memory.kind is Kind.NOTE
    # A scope that was only inferred brings a note up for new files alone.
    files = (file for file in comparison.files if not (is_note and terms.is_inferred and file.old_path))
    paths = (path for file in files for path in (file.new_path, file.old_path) if path)
    if terms.scope and any(matches(terms.scope, path) for path in paths):
        return True
    return not terms.has_check and is_touched(memory, comparison)


def _is_mended_on_tip(candidate: Candidate, comparison: Comparison) -> bool:
    if comparison.tip is comparison.base:
        return False
    path = candidate.missed.path
    head, base, tip = (tree.document(path) for tree in (comparison.head, comparison.base, comparison.tip))
    if not (head and base) or tip is base:
        return False
    if not tip:  # a memory that knows the file under another name has followed it there
        has_moved = any(path in cited.former_paths for cited in candidate.memory.citations)
        has_moved |= path in comparison.renamed.values()
        return not (comparison.tip.exists(path) or has_moved or candidate.check is Check.STATED)
    if candidate.problem is Problem.MISSING_NAME:
        return len(mentions(tip, candidate.new)) > len(mentions(base, candidate.new))
    if candidate.problem is Problem.MISSING_EDIT:
        return any(tip.lines.count(line) > base.lines.count(line) for line in candidate.precedent if line.strip())
    text = head.text(candidate.missed.line)
    if candidate.check is Check.VALUE:  # a third value there puts nothing right
        rewritten = [line for line in set(tip.lines) - set(base.lines) if shape(line.strip()) == shape(text)]
        if rewritten and not any(candidate.new in line for line in rewritten):
            return False
    is_stale = candidate.problem in (Problem.STALE_VALUE, Problem.STALE_NAME)
    return is_stale and tip.content.count(text) < base.content.count(text)


def _is_spared(comparison: Comparison, config: Config) -> bool:
    """Anyone can call a commit a revert, so the word does not get a change past a check that can fail."""
    messages = comparison.commit_messages
    return bool(messages) and all(map(is_revert, messages)) and not config.fail_check


def _is_learned(memory: Memory) -> bool:
    return not memory.is_marker and memory.source.origin in _LEARNED
