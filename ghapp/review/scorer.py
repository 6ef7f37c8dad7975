"""The one place where signals, feedback and vetoes become a score and a level."""

from collections.abc import Mapping
from math import exp
from pkgutil import get_data

from msgspec import Struct, json
from msgspec.structs import asdict

from ghapp.config.model import Sensitivity
from ghapp.memory.model import Feedback
from ghapp.review.candidate import Candidate, Check, Effect, Signals
from ghapp.review.verdict import Finding, Level

COMMENT_CONFIDENCE = {Sensitivity.LOW: 0.88, Sensitivity.NORMAL: 0.75, Sensitivity.HIGH: 0.62}
HINT_CONFIDENCE = 0.5
HINT_CAP = 0.6
_CAPS = {Effect.HINT: HINT_CAP, Effect.SILENCE: 0.4}  # below every sensitivity's comments, and below hints
_UNPROVEN_CAP = 0.7  # a check that is too often wrong comments only at a high sensitivity
# How many pull requests the evidence counts as, against what people did with findings of one memory, and of one check.
_AGAINST_A_MEMORY, _AGAINST_A_CHECK = 6, 40


class _Fitted(Struct):
    """What `benchmarks/scorer/fit.py` wrote."""

    weights: dict[Check, Signals]
    hints_only: set[Check]


_FITTED = json.decode(get_data(__name__, "weights.json") or b"", type=_Fitted)


def scored(
    candidate: Candidate, feedback: Feedback, sensitivity: Sensitivity, on_check: Feedback | None = None
) -> Finding:
    confidence = round(score(candidate, feedback, on_check), 3)
    return Finding(**asdict(candidate), confidence=confidence, level=level_of(confidence, sensitivity) or Level.HINT)


def score(candidate: Candidate, feedback: Feedback | None = None, on_check: Feedback | None = None) -> float:
    """From 0 to 1. Caps come last, so that no amount of feedback outweighs a veto."""
    strength = strength_of(candidate.check, candidate.signals)
    strength = with_feedback(strength, on_check or Feedback(), _AGAINST_A_CHECK)
    return min([with_feedback(strength, feedback or Feedback()), *(_CAPS[doubt.effect] for doubt in candidate.doubts)])


def strength_of(check: Check, signals: Signals) -> float:
    if check is Check.STATED:
        return signals["strength"]
    strength = chance_of(_FITTED.weights[check], signals)
    return min(strength, _UNPROVEN_CAP) if check in _FITTED.hints_only else strength


def chance_of(weights: Mapping[str, float], signals: Mapping[str, float]) -> float:
    """A logistic model. A signal without a weight counts for nothing."""
    odds = weights["bias"] + sum(weights.get(name, 0) * value for name, value in signals.items())
    return 1 / (1 + exp(-max(odds, -50)))


def level_of(confidence: float, sensitivity: Sensitivity) -> Level | None:
    if confidence >= COMMENT_CONFIDENCE[sensitivity]:
        return Level.COMMENT
    return Level.HINT if confidence >= HINT_CONFIDENCE else None


def with_feedback(confidence: float, feedback: Feedback, weight: int = _AGAINST_A_MEMORY) -> float:
    agreed = feedback.acted_on + feedback.thumbs_up / 2
    disagreed = feedback.dismissed + feedback.thumbs_down + feedback.merged_as_is / 4
    return (weight * confidence + agreed) / (weight + agreed + disagreed)
