"""A fair test: some pull requests are told nothing, to see whether findings get fixed all the same."""

from collections.abc import Iterable
from math import hypot, sqrt
from statistics import NormalDist

from msgspec import Struct

from ghapp.memory.model import digest

CONFIDENCE = 0.95
ENOUGH_PULLS = 20  # in each group
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


def is_held_out(repository: int, pull: int, share: float) -> bool:
    """Raising the share only adds pull requests to those that were held out."""
    return int(digest("holdout", str(repository), str(pull))[:8], 16) < share * 16**8


class Merged(Struct, frozen=True):
    """A merged pull request that had findings. Stored."""

    held_out: bool
    findings: int
    fixed: int


class Counts(Struct, frozen=True):
    pulls: int
    fixed_pulls: int  # those in which every finding was fixed before the merge
    findings: int
    fixed_findings: int

    @classmethod
    def of(cls, pulls: list[Merged]) -> "Counts":
        fixed_pulls = sum(pull.fixed == pull.findings for pull in pulls)
        return cls(len(pulls), fixed_pulls, sum(pull.findings for pull in pulls), sum(pull.fixed for pull in pulls))


class Effect(Struct, frozen=True):
    """How much larger the share of fixed pull requests is among those that were told."""

    estimate: float
    low: float
    high: float


class Trial(Struct, frozen=True):
    told: Counts
    held_out: Counts
    effect: Effect | None  # None while there are too few to tell


def compare(merged: Iterable[Merged]) -> Trial:
    """The interval counts pull requests, since the findings of one are mostly fixed together or not at all."""
    pulls = list(merged)
    told, held_out = (Counts.of([pull for pull in pulls if pull.held_out is held]) for held in (False, True))
    if min(told.pulls, held_out.pulls) < ENOUGH_PULLS:
        return Trial(told, held_out, None)
    # Newcombe's interval for the difference of two shares.
    (one, one_low, one_high), (other, other_low, other_high) = _wilson(told), _wilson(held_out)
    below, above = hypot(one - one_low, other_high - other), hypot(one_high - one, other - other_low)
    return Trial(told, held_out, Effect(one - other, one - other - below, one - other + above))


def _wilson(counts: Counts) -> tuple[float, float, float]:
    """The share of fixed pull requests, and the ends of its interval."""
    share, spread = counts.fixed_pulls / counts.pulls, _Z**2 / counts.pulls
    middle, reach = share + spread / 2, sqrt(spread * share * (1 - share) + spread**2 / 4)
    return share, (middle - reach) / (1 + spread), (middle + reach) / (1 + spread)
