"""What followed an edit, as a letter, and the rate that a run of them amounts to. The letters are stored."""

from collections.abc import Iterable

MISSED = "-"
FOLLOWED = "y"
LATE = "r"  # followed within REPAIR_WINDOW changes
APART = "."  # a twin was not edited, and may have had no reason to be
NAMED = "n"  # the companion gained the trigger's new name

REPAIR_WINDOW = 10


def faded_rate(
    events: Iterable[tuple[bool, float, float]], kept: float = 0.0, total: float = 0.0, doubt: float = 0.0
) -> float:
    """The share of events that went well. Each, oldest first, has its weight and a factor that fades the earlier ones.

    `kept` of `total` is believed at the start, and fades too. `doubt` is a number of imagined misses that never fade.
    """
    for went_well, weight, fading in events:
        kept, total = kept * fading + weight * went_well, total * fading + weight
    return kept / (total + doubt) if total else 0.0
