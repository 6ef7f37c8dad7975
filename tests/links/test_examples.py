"""The made-up changes that the scorer is fitted on still get their comments from the whole product, and no others."""

import pytest

from benchmarks.scorer.examples import EXAMPLES
from tests.links.histories import play
from tests.support.reviewing import review

# Real changes like these were too often right as they stood, so the fit leaves them to a hint or to a model.
UNDER_THE_BAR = {"a removed target", "a remark on a value"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(repo, name):
    history, change, missed = EXAMPLES[name]
    play(repo, *history)
    repo.write(change)
    verdict = review(repo)
    said = {finding.missed.path for finding in verdict.comments}
    if name in UNDER_THE_BAR or "copy" in missed.values():
        assert said <= missed.keys()
        weighed = [*verdict.findings, *(each.finding for each in verdict.rejected)]
        assert {(finding.missed.path, finding.check) for finding in weighed} >= missed.items()
    else:
        assert said == missed.keys()


@pytest.mark.parametrize(("sensitivity", "level"), [("normal", "hint"), ("high", "comment")])
def test_a_copy_gets_a_comment_only_at_a_high_sensitivity(repo, sensitivity, level):
    history, change, _ = EXAMPLES["a rewritten line of a/steps.py"]
    play(repo, {".github/lockstep.yml": f"sensitivity: {sensitivity}\n"}, *history)
    repo.write(change)
    assert [finding.level for finding in review(repo).findings if finding.check == "copy"] == [level]
