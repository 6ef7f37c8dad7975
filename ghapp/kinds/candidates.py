"""Runs every kind's finder over a change."""

from collections.abc import Iterator

from msgspec.structs import replace

from ghapp.config.model import Config
from ghapp.kinds.registry import finder
from ghapp.memory.changes import SWEEPING_FILES, is_revert
from ghapp.memory.model import Kind, Memory, Origin
from ghapp.review.candidate import Candidate
from ghapp.review.comparison import Comparison
from ghapp.text.attributes import is_marked_generated

_LEARNED = (Origin.HISTORY, Origin.PULL_REQUEST)


def worth_judging(
    memories: list[Memory], comparison: Comparison, config: Config
) -> tuple[list[Memory], tuple[str, ...]]:
    """The memories that the change concerns, and a notice if the learned ones were left out."""
    notices: tuple[str, ...] = ()
    if len(comparison.files) > SWEEPING_FILES:
        notices = (f"This change touches over {SWEEPING_FILES} files, so only stated memories were checked.",)
    elif comparison.commit_messages and all(map(is_revert, comparison.commit_messages)) and not config.fail_check:
        # Anyone can call a commit a revert, so the word does not get a change past a check that can fail.
        notices = ("This change is a revert, so only stated memories were checked.",)
    return [
        memory
        for memory in memories
        if memory.kind in config.kinds
        and not (notices and not memory.is_marker and memory.source.origin in _LEARNED)
        and finder(memory.kind).is_concerned(memory, comparison)
    ], notices


def candidates_in(memories: list[Memory], comparison: Comparison, config: Config) -> Iterator[Candidate]:
    for kind in (kind for kind in Kind if kind in config.kinds):
        for candidate in finder(kind).find([memory for memory in memories if memory.kind is kind], comparison):
            is_generated = is_marked_generated(candidate.missed.path, comparison.head)
            yield replace(candidate, generated=True, edit=None) if is_generated else candidate
