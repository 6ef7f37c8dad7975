"""The one place where signals, feedback and doubts become a score and a level."""

from collections.abc import Mapping
from math import exp

from msgspec.structs import asdict

from ghapp.config.model import Sensitivity
from ghapp.memory.model import Feedback
from ghapp.review.candidate import Candidate, Effect
from ghapp.review.verdict import Finding, Level
from ghapp.review.weights import BIAS, WEIGHTS

COMMENT_CONFIDENCE = {Sensitivity.LOW: 0.88, Sensitivity.NORMAL: 0.75, Sensitivity.HIGH: 0.62}
HINT_CONFIDENCE = 0.5
HINT_CAP = 0.6
_DISCOUNT = 0.84
_CAPS = {Effect.HINT: HINT_CAP, Effect.SILENCE: 0.4}  # below every sensitivity's comments, and below hints


def scored(candidate: Candidate, feedback: Feedback, sensitivity: Sensitivity) -> Finding:
    confidence = round(score(candidate, feedback), 3)
    return Finding(**asdict(candidate), confidence=confidence, level=level_of(confidence, sensitivity) or Level.HINT)


def score(candidate: Candidate, feedback: Feedback | None = None) -> float:
    """From 0 to 1. Caps come last, so that no amount of feedback outweighs a doubt."""
    effects = [doubt.effect for doubt in candidate.doubts]
    strength = strength_of(candidate.signals) * _DISCOUNT ** effects.count(Effect.DISCOUNT)
    return min([with_feedback(strength, feedback or Feedback()), *(_CAPS.get(effect, 1) for effect in effects)])


def strength_of(signals: Mapping[str, float]) -> float:
    """A `record` is a strength already. Any other signals are weighed against each other."""
    if "record" in signals:
        return signals["record"]
    return 1 / (1 + exp(-BIAS - sum(WEIGHTS.get(name, 0) * value for name, value in signals.items())))


def level_of(confidence: float, sensitivity: Sensitivity) -> Level | None:
    if confidence >= COMMENT_CONFIDENCE[sensitivity]:
        return Level.COMMENT
    return Level.HINT if confidence >= HINT_CONFIDENCE else None


def with_feedback(confidence: float, feedback: Feedback) -> float:
    """Weigh what people did with earlier findings against history, which counts as six pull requests."""
    agreed = feedback.acted_on + feedback.thumbs_up / 2
    disagreed = feedback.dismissed + feedback.thumbs_down + feedback.merged_as_is / 4
    return (6 * confidence + agreed) / (6 + agreed + disagreed)
