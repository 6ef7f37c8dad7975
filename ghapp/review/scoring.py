"""Turns a finding's confidence into a comment, a hint or silence."""

from ghapp.memory.model import Feedback
from ghapp.review.config import Sensitivity
from ghapp.review.verdict import Level

COMMENT_CONFIDENCE = {Sensitivity.LOW: 0.88, Sensitivity.NORMAL: 0.75, Sensitivity.HIGH: 0.62}
HINT_CONFIDENCE = 0.5
AT_MOST_A_HINT = 0.6  # below every sensitivity's comments


def level_of(confidence: float, sensitivity: Sensitivity) -> Level | None:
    if confidence >= COMMENT_CONFIDENCE[sensitivity]:
        return Level.COMMENT
    return Level.HINT if confidence >= HINT_CONFIDENCE else None


def with_feedback(confidence: float, feedback: Feedback) -> float:
    """Weigh what people did with earlier findings against history, which counts as six opinions."""
    agreed = feedback.acted_on + feedback.thumbs_up / 2
    disagreed = feedback.dismissed + feedback.thumbs_down + feedback.merged_as_is / 4
    return (6 * confidence + agreed) / (6 + agreed + disagreed)
