"""Which memories are strong enough to be listed without being asked for."""

from ghapp.config.model import Sensitivity
from ghapp.memory.model import Kind, Memory, Origin
from ghapp.review.merit import POSSIBLE, merit_of
from ghapp.review.scorer import COMMENT_CONFIDENCE

_LEAST = {Kind.LIST: (5, 0.7), Kind.COMPANION: (4, 0.6)}  # times and share held; the model was shown none with less


def is_borne_out(memory: Memory) -> bool:
    """A list and a companion show their figures, so they are true even where a comment would not be sure."""
    record, (times, share) = memory.record, _LEAST.get(memory.kind, (bool(memory.evidence), 0))
    has_held = record.held >= max(times, share * (record.held + record.broken + record.repaired))
    return has_held and (memory.kind in _LEAST or can_comment(memory)) and merit_of(memory) >= POSSIBLE


def can_comment(memory: Memory) -> bool:
    if memory.kind is Kind.NOTE or (memory.kind is Kind.CONVENTION and not memory.is_stated):
        return False
    return memory.source.origin is Origin.PERSON or memory.confidence >= COMMENT_CONFIDENCE[Sensitivity.NORMAL]


def is_worth_listing(memory: Memory) -> bool:
    return memory.is_stated or memory.cites_examples or can_comment(memory)
