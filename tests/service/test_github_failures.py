"""Nothing is lost or said twice when GitHub misbehaves."""

import itertools
import shutil
import subprocess
import time

import pytest

from ghapp.service.repositories import Repositories
from ghapp.service.tasks import review_pull
from tests.service.releases import CLIENT, DOCS, HARMLESS, HISTORY, SERVER, bump, mirror_of, reviewed
from tests.support.repos import Repo
from tests.support.running import descendants, wait_for


@pytest.fixture
def repo(service):
    return service.repo(*HISTORY)


@pytest.fixture
def faults(service):
    return service.github.faults


def hurry_until(service, condition):
    wait_for(lambda: service.hurry() or condition())


def assert_reviewed_once(pull):
    assert (len(pull.reviews), len(pull.review_comments)) == (1, 1)
    assert [run.conclusion for run in pull.checks] == ["neutral"]


@pytest.mark.parametrize("after_write", [True, False])
def test_failed_writes_take_effect_exactly_once(service, repo, faults, after_write):
    rules = [
        faults.fail("POST", "/reviews$", 502, after_write=after_write),
        faults.disconnect("POST", "/check-runs$", after_write=after_write),
    ]
    pull = repo.open_pull(bump(CLIENT))
    hurry_until(service, lambda: not service.pending())
    assert [rule.fired for rule in rules] == [1, 1]
    assert_reviewed_once(pull)


@pytest.mark.parametrize("stored", [False, True])
def test_refused_anchors_fall_back_to_a_review_body_that_is_kept_up_to_date(service, repo, faults, stored):
    with service.github.webhooks.held():
        pull = repo.open_pull(bump(CLIENT))
        if stored:
            faults.on("POST", "/reviews$", lambda: pull.review(service.github.bot.login, "Only the body"))
        faults.fail("POST", "/reviews$", 422)
    service.settle()
    [review] = pull.reviews
    assert SERVER in review.body and pull.review_comments == []
    for files, fixed in (
        (HARMLESS, False),
        (bump(SERVER, DOCS), True),
        (bump(DOCS, old="v2.2.0", new="v2.1.4"), False),
    ):
        pull.push(files)
        service.settle()
        assert (pull.reviews, "**Fixed**" in review.body) == ([review], fixed)


def test_a_review_refused_altogether_still_leaves_its_findings_in_the_check(service, repo, faults):
    faults.fail("POST", "/reviews$", 422, "lock prevents review", times=None)
    check = reviewed(service, repo, bump(CLIENT)).check
    assert SERVER in check.summary and "lock prevents review" in check.summary


def test_a_leftover_pending_review_is_cleared_away(service, repo):
    with service.github.webhooks.held():
        pull = repo.open_pull(bump(CLIENT))
        pull.review(service.github.bot.login, state="PENDING")
    service.settle()
    assert_reviewed_once(pull)


@pytest.mark.parametrize(
    ("kind", "status", "seconds"), [("primary", 403, 3000), ("secondary", 429, 600), ("secondary", 403, None)]
)
def test_a_rate_limit_holds_back_one_installation_and_no_worker(service, repo, faults, kind, status, seconds):
    other = service.repo(*HISTORY)
    faults.rate_limit("GET", f"{repo.full_name}/pulls/1$", kind, status, seconds)
    limited = reviewed(service, repo, bump(CLIENT))
    [task] = [task for task in service.tasks() if str(repo.id) in task.task]
    assert task.due - time.time() == pytest.approx(seconds or 60, abs=25)
    calls = len(service.github.calls(None, repo.full_name))
    second = reviewed(service, repo, HARMLESS)
    assert_reviewed_once(reviewed(service, other, bump(CLIENT)))
    assert len(service.github.calls(None, repo.full_name)) == calls

    service.redis.delete(*service.redis.keys(f"*:pause:{repo.installation.id}"))
    hurry_until(service, lambda: limited.is_checked and second.is_checked)
    assert_reviewed_once(limited)


def test_a_lagging_pull_ref_is_waited_for(service, repo):
    repo.lag_pull_refs(3)
    pull = repo.open_pull(bump(CLIENT), fork=True)
    hurry_until(service, lambda: pull.is_checked)
    assert "Will try again" in service.log
    assert_reviewed_once(pull)


def test_a_webhook_that_is_ahead_of_the_api_is_waited_out(service, repo):
    pull = reviewed(service, repo, HARMLESS)
    with service.github.webhooks.held():
        old, new = pull.head, pull.push(bump(CLIENT))
        pull.head, pull.updated_at = old, pull.updated_at - 1
    wait_for(lambda: "Postponed" in service.log)
    pull.head, pull.updated_at = new, pull.updated_at + 1
    hurry_until(service, lambda: pull.is_checked)
    assert_reviewed_once(pull)


def test_throttling_that_arrives_as_422_is_waited_out_and_costs_no_inline_comment(service, repo, faults):
    faults.throttle("POST", "/reviews$")
    pull = reviewed(service, repo, bump(CLIENT))
    assert pull.reviews == []
    service.redis.delete(*service.redis.keys(f"*:pause:{repo.installation.id}"))
    hurry_until(service, lambda: pull.is_checked)
    assert_reviewed_once(pull)


def test_nothing_is_dropped_that_the_api_shows_only_later(service, repo):
    def at_rest():
        hurry_until(service, lambda: not any(str(repo.id) in task.task for task in service.tasks()))

    repo.api_lag = 2
    pull = repo.open_pull(bump(CLIENT), draft=True)
    at_rest()
    assert (pull.check.conclusion, pull.threads) == ("neutral", [])
    pull.mark_ready()
    at_rest()
    assert len(pull.threads) == 1
    pull.comment("writer", "/lockstep ignore")
    at_rest()
    assert "Ignored" in pull.threads[0].body
    pull.close()
    at_rest()
    assert Repositories(service.redis, service.github.url).store(repo.id).totals().dismissed == 2
    pull.push(HARMLESS)
    pull.reopen()
    at_rest()
    assert pull.check.conclusion == "success"


def test_a_long_lag_does_not_outlast_the_task(service, repo):
    pull = reviewed(service, repo, bump(CLIENT), draft=True)
    repo.api_lag = 2
    task = review_pull(repo.installation.id, repo.id, pull.number)

    def a_minute_passes():
        service.redis.hincrbyfloat(f"lockstep:task:{task.id}", "last", -60)

    service.github.faults.on("GET", f"{repo.full_name}/pulls/1$", a_minute_passes, times=2)
    pull.mark_ready()
    hurry_until(service, lambda: pull.threads)


def test_a_revoked_token_is_replaced(service, repo):
    service.github.expire_installation_tokens()
    assert_reviewed_once(reviewed(service, repo, bump(CLIENT)))


def test_a_lasting_failure_is_reported_in_the_check_and_overcome_later(service, repo, faults):
    faults.fail(None, f"{repo.full_name}.git/", 503, times=None)
    pull = repo.open_pull(bump(CLIENT))
    hurry_until(service, lambda: pull.is_checked)
    assert (pull.check.conclusion, pull.check.title) == ("neutral", "The review could not be completed")
    assert "503" in pull.check.summary
    faults.clear()
    hurry_until(service, lambda: pull.check.annotations)
    assert len(pull.review_comments) == 1


def test_a_burst_of_pushes_is_reviewed_once_at_the_newest_head(service, repo, faults):
    heads = []

    def burst():
        heads.append(pull.head)
        heads.extend(pull.push({"notes.txt": f"{n}\n"}) for n in range(5))

    with service.github.webhooks.held():
        pull = repo.open_pull(bump(CLIENT))
        faults.on("GET", f"{repo.full_name}/pulls/1/files", burst)
    service.settle()
    assert_reviewed_once(pull)
    assert pull.reviews[0].commit_id == heads[-1]
    assert [head for head in heads if repo.checks(head)] == heads[-1:]


def overwrite_objects(folder):
    for path in folder.glob("git/objects/*/*"):
        path.unlink()
        path.write_bytes(b"not an object")


def lose_a_blob(folder):
    blob = Repo(folder / "git", init=False).git("rev-list", "--objects", "--all", "--", SERVER).split()
    name = blob[blob.index(SERVER) - 1]
    (folder / "git/objects" / name[:2] / name[2:]).unlink()


DAMAGE = {
    "one blob lost": lose_a_blob,
    "deleted": shutil.rmtree,
    "objects overwritten": overwrite_objects,
    "HEAD lost": lambda folder: (folder / "git/HEAD").unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_mirror_is_rebuilt(service, repo, damage):
    DAMAGE[damage](mirror_of(service, repo))
    pull = repo.open_pull(bump(CLIENT))
    hurry_until(service, lambda: pull.is_checked)
    assert_reviewed_once(pull)


@pytest.mark.parametrize("request_number", [1, 2, 3])
def test_a_fetch_that_fails_at_any_step_costs_no_mirror(service, repo, faults, request_number):
    witness = mirror_of(service, repo) / "witness"
    witness.touch()
    path, seen = f"{repo.full_name}.git/", itertools.count(1)
    faults.on(None, path, lambda: setattr(failure, "times", int(next(seen) >= request_number)), times=None)
    failure = faults.fail(None, path, 503, times=0)
    pull = repo.open_pull(bump(CLIENT))
    hurry_until(service, lambda: pull.is_checked)
    assert failure.fired and witness.exists()
    assert_reviewed_once(pull)


def test_no_token_reaches_the_disk_the_log_or_a_command_line(service, repo, faults):
    commands = []

    def list_commands():
        pids = ",".join(map(str, descendants(service.pid("worker 1"))))
        commands.append(subprocess.run(["ps", "-ww", "-o", "args=", "-p", pids], capture_output=True).stdout)

    faults.on("GET", f"{repo.full_name}.git/", list_commands)
    reviewed(service, repo, bump(CLIENT))
    assert b" fetch " in commands[0]
    files = [path for path in service.data_dir.rglob("*") if path.is_file()]
    stored = b"".join(path.read_bytes() for path in files) + service.log.encode() + commands[0]
    assert any(path.suffix == ".aof" for path in files)
    assert b"ghs_" not in stored and b"eC1hY2Nlc3MtdG9rZW46" not in stored  # the second starts git's Basic header
