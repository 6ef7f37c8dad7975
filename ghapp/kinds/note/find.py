"""A change to a note's lines brings the note up, but cannot break it."""

from ghapp.memory.model import Memory
from ghapp.review.candidate import Candidate
from ghapp.review.comparison import Comparison
from ghapp.review.relevance import is_touched

is_concerned = is_touched


def find(memories: list[Memory], comparison: Comparison) -> list[Candidate]:
    return []
