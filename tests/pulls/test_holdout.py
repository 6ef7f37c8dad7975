"""The holdout: who is told nothing, and what the comparison may claim."""

from random import Random

import pytest
from redis import Redis

from ghapp.config.model import ConfigError
from ghapp.config.parser import parse_config
from ghapp.memory.model import Feedback
from ghapp.render.holdout import trial_sentence
from ghapp.review.holdout import CONFIDENCE, Counts, Merged, compare, is_held_out
from ghapp.service import metrics
from tests.pulls.project import DOCS, SERVER, Project, bump


def merged(held_out, fixed, of):
    return [Merged(held_out, 1, int(number < fixed)) for number in range(of)]


def test_the_choice_is_stable_and_has_the_stated_share():
    fifth, half = ({pull for pull in range(5000) if is_held_out(7, pull, share)} for share in (0.2, 0.5))
    assert sorted(fifth)[:4] == [10, 11, 18, 20]  # running trials depend on this
    assert len(fifth) == pytest.approx(1000, abs=90) and fifth < half
    assert fifth != {pull for pull in range(5000) if is_held_out(8, pull, 0.2)}


@pytest.mark.parametrize(("written", "share"), [("0.2", 0.2), (".5", 0.5), ("25%", 0.25), ("'25 %'", 0.25), ("0", 0)])
def test_the_share_as_people_write_it(written, share):
    assert parse_config(f"holdout: {written}").holdout == share


@pytest.mark.parametrize("text", ["20", "-0.1", "nan", "101%", "yes", "[0.2]", "0,2", "0.2\nfail_check: true"])
def test_a_wrong_holdout_is_refused(text):
    with pytest.raises(ConfigError, match="holdout cannot be"):
        parse_config(f"holdout: {text}")


def test_the_words_and_the_interval():
    assert trial_sentence(compare(merged(False, 56, 70) + merged(True, 48, 80))).endswith(
        "in 56 of 70 pull requests (56 of 70 findings) that were told, and in 48 of 80 pull requests "
        "(48 of 80 findings) that were held out. The difference is +20 percentage points (95% interval: +5 to +33)."
    )
    assert "may be chance" in trial_sentence(compare(merged(False, 12, 20) + merged(True, 10, 20)))
    assert "too few to tell" in trial_sentence(compare(merged(False, 500, 500) + merged(True, 0, 19)))


@pytest.mark.parametrize(("told", "held_out"), [(0.6, 0.3), (0.4, 0.4), (0.9, 0.1), (0.1, 0.1)])
@pytest.mark.parametrize(("pulls", "share"), [(60, 0.5), (200, 0.15)])
def test_the_interval_covers_the_truth_at_its_stated_rate(told, held_out, pulls, share):
    random, covered = Random(f"{told} {held_out} {pulls}"), []

    def pull_request():
        """Its findings are fixed together, or else some of them are."""
        is_held, findings = random.random() < share, random.choice((1, 1, 2, 3, 40))
        is_fixed = random.random() < (held_out if is_held else told)
        return Merged(is_held, findings, findings if is_fixed else random.randrange(findings))

    while len(covered) < 1000:
        if effect := compare(pull_request() for _ in range(pulls)).effect:
            covered.append(effect.low <= told - held_out <= effect.high)
    assert sum(covered) / len(covered) == pytest.approx(CONFIDENCE, abs=0.025)


def test_a_held_out_pull_request_is_recorded_and_told_nothing(service):
    project = Project(service, "holdout: 100%")
    left, fixed, clean = project.open(), project.open(), project.open({"notes.txt": "Nothing\n"})
    project.then(fixed.push(bump(SERVER, DOCS)))
    assert len({(pull.check.conclusion, pull.check.title, pull.check.summary) for pull in (left, fixed, clean)}) == 1
    assert (left.check.title, left.check.annotations, left.check.text, left.reviews) == ("Held out", [], None, [])
    for command in ("fix", "ignore"):
        assert "held out" in project.say(left, "writer", f"/lockstep {command}")

    # So small a share tells everyone from now on, but those that were held out stay so.
    project.then(project.repo.push({".github/lockstep.yml": "holdout: 0.000000001"}))
    told, abandoned = project.open(), project.open()
    project.then(left.push({"more.txt": "More\n"}))
    assert (len(told.threads), left.check.title) == (1, "Held out")
    with service.github.webhooks.held():
        for pull in (left, told, fixed, clean):
            pull.merge()
        abandoned.close()
    project.then(service.github.webhooks.send(service.github.webhooks.last("pull_request")))

    trial = project.store.holdout()
    assert (trial.told, trial.held_out, trial.effect) == (Counts(1, 0, 2, 0), Counts(2, 1, 4, 2), None)
    assert project.store.totals() == Feedback(merged_as_is=2)
    shown = service.api("GET", "/metrics").text.replace(str(project.repo.id), "ID")
    assert 'lockstep_holdout{count="fixed_findings",group="held_out",repository_id="ID"} 2.0' in shown
    assert 'lockstep_holdout_enough{repository_id="ID"} 0.0' in shown


def test_ending_the_holdout_tells_those_that_were_held_out_and_drops_them_from_the_count(service):
    project = Project(service, "holdout: 1")
    pull = project.open()
    project.then(project.repo.push({".github/lockstep.yml": "fail_check: true"}))
    project.then(pull.push({"more.txt": "More\n"}))
    assert (pull.check.conclusion, len(pull.threads)) == ("failure", 1)
    project.then(pull.merge())
    assert project.store.holdout() is None


def test_the_interval_is_published_once_there_are_enough(redis_url):
    with Redis.from_url(redis_url) as redis:
        metrics.publish_holdout(redis, 7, compare(merged(False, 56, 70) + merged(True, 48, 80)))
        published = {labels[1]: round(value, 4) for labels, value in metrics.HOLDOUT_EFFECT.values(redis)}
        assert published == {"estimate": 0.2, "low": 0.0524, "high": 0.3339}
        metrics.forget_repository(redis, 7)
        assert redis.keys() == []
