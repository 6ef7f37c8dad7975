"""The service heals by itself when its own processes die or are kept busy."""

import threading
from functools import partial

from redis import Redis

from ghapp.ops.private_redis import PrivateRedis
from ghapp.service.tasks import review_pull
from tests.service.releases import CLIENT, HARMLESS, HISTORY, HURRIED, bump, mirror_of, reviewed
from tests.support.running import wait_for
from workers.runtime.retries import ATTEMPTS


def test_work_survives_kill_9_and_deliveries_survive_an_outage_of_redis(github, start_service, tmp_path):
    with PrivateRedis(tmp_path / "shared") as redis:
        service = start_service(LOCKSTEP_REDIS_URL=redis.url, **HURRIED)
        repo = service.repo(*HISTORY)
        killing = github.faults.on("POST", "/reviews$", lambda: service.kill("worker 1"), after_write=True)
        interrupted = reviewed(service, repo, bump(CLIENT))
        assert killing.fired

        redis.process.kill()
        redis.process.wait()
        missed = repo.open_pull(bump(CLIENT))
        assert github.webhooks.last("pull_request").status_code == 503
        redis.start()
        wait_for(lambda: missed.check, "the failed delivery to be fetched again")
        service.settle()
        for pull in (interrupted, missed):
            assert (len(pull.review_comments), [run.conclusion for run in pull.checks]) == (1, ["neutral"])
        assert "Traceback" not in service.log
        with Redis.from_url(redis.url) as client:
            wait_for(lambda: not client.keys("*:deliveries"), "the delivery to be struck off")


def test_a_slow_repository_holds_up_no_other_and_its_open_check_is_closed(service):
    other = service.repo(*HISTORY)
    large = service.github.create_repo()
    for files in HISTORY:
        large.commit(files)
    fetching, may_finish = threading.Event(), threading.Event()
    service.github.faults.on("POST", f"{large.full_name}.git/", lambda: (fetching.set(), may_finish.wait(60)))
    try:
        large.install()
        assert fetching.wait(60)
        waiting, quick = large.open_pull(HARMLESS), other.open_pull(bump(CLIENT))
        wait_for(lambda: quick.is_checked and waiting.check)
        assert (quick.check.conclusion, waiting.check.status) == ("neutral", "in_progress")
        outdated = waiting.check
        reads = partial(service.github.calls, "GET", f"{large.full_name}/pulls/1$")
        wait_for(lambda: sum(read.status == 200 for read in reads()) > 1, "the slow lane to take up the old head")
        waiting.push(bump(CLIENT))
    finally:
        may_finish.set()
    service.settle()
    assert (outdated.conclusion, waiting.check.conclusion, len(waiting.review_comments)) == ("cancelled", "neutral", 1)


def test_the_operators_allow_list_default_mode_and_disk_budget_hold(github, start_service):
    settings = {"LOCKSTEP_ALLOWED_ACCOUNTS": "Acme", "LOCKSTEP_DEFAULT_MODE": "summary", "LOCKSTEP_MIRROR_BUDGET": "1B"}
    service = start_service(**settings, **HURRIED)
    first, stranger, second = (service.repo(*HISTORY, full_name=name) for name in ("acme/a", "stranger/b", "acme/c"))
    assert reviewed(service, stranger, bump(CLIENT)).checks == []
    assert github.calls(None, "stranger/b") == []
    assert "LOCKSTEP_ALLOWED_ACCOUNTS" in service.log

    wait_for(lambda: not mirror_of(service, first), "eviction")
    assert mirror_of(service, second)
    pull = reviewed(service, first, bump(CLIENT))
    assert (pull.check.conclusion, pull.app_comments) == ("neutral", [])


def test_a_job_that_keeps_being_killed_says_so_in_its_check(service):
    repo = service.repo(*HISTORY)
    with service.github.webhooks.held():
        pull = repo.open_pull(bump(CLIENT))
        task = review_pull(repo.installation.id, repo.id, pull.number)
        service.redis.hset(f"lockstep:task:{task.id}", "starts", ATTEMPTS)
    service.settle(allow_failures=True)
    assert (pull.check.conclusion, pull.app_comments) == ("neutral", [])
    assert "killed 5 times" in pull.check.summary
