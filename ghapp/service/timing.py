"""Recovery times. Fault tests shorten them all by one factor."""

import os

_SCALE = float(os.environ.get("_LOCKSTEP_TIME_SCALE", "1"))


def scaled(seconds: float) -> float:
    return seconds * _SCALE


def backoff(attempt: int, first: float, longest: float) -> float:
    """The pause after the given attempt, counted from 1. It doubles each time."""
    return scaled(min(first * 2.0 ** min(attempt - 1, 30), longest))
