"""The holdout in words. All of it is plain text."""

from ghapp.review.holdout import CONFIDENCE, ENOUGH_PULLS, Counts, Trial

HELD_OUT = (
    "This pull request is held out: to measure whether Lockstep helps, this repository shows no findings on some "
    "pull requests. That says nothing about whether a place was missed."
)


def trial_sentence(trial: Trial) -> str:
    counts = (
        f"Every finding was fixed before the merge in {_counted(trial.told)} that were told, "
        f"and in {_counted(trial.held_out)} that were held out."
    )
    if not (effect := trial.effect):
        return f"{counts} That is too few to tell: each group needs {ENOUGH_PULLS} merged pull requests with findings."
    estimate, low, high = (f"{round(share * 100):+d}" for share in (effect.estimate, effect.low, effect.high))
    difference = f"The difference is {estimate} percentage points ({CONFIDENCE:.0%} interval: {low} to {high})"
    caution = ", which may be chance" if effect.low <= 0 <= effect.high else ""
    return f"{counts} {difference}{caution}."


def _counted(counts: Counts) -> str:
    findings = f"{counts.fixed_findings:,} of {counts.findings:,} findings"
    return f"{counts.fixed_pulls:,} of {counts.pulls:,} pull requests ({findings})"
