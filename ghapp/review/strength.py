"""Which memories are strong enough to be listed without being asked for."""

from ghapp.config.model import Sensitivity
from ghapp.memory.model import Memory
from ghapp.memory.search import is_stated
from ghapp.review.scorer import COMMENT_CONFIDENCE


def can_comment(memory: Memory) -> bool:
    return memory.confidence >= COMMENT_CONFIDENCE[Sensitivity.NORMAL]


def is_worth_listing(memory: Memory) -> bool:
    return is_stated(memory) or can_comment(memory)
