"""The task ledger, on a real Redis. A lapse of time is played by making tasks due."""

import pytest
from msgspec.structs import replace
from redis import Redis

from ghapp.github.models import Version
from ghapp.service.queue import DUE, TaskQueue
from ghapp.service.tasks import Lane, learn_history, review_pull

TASK = review_pull(1, 2, 3)


@pytest.fixture
def redis(redis_url):
    with Redis.from_url(redis_url) as client:
        yield client


@pytest.fixture
def queue(redis):
    return TaskQueue(redis)


@pytest.fixture
def time_passes(redis, queue):
    def lapse(task=TASK):
        redis.zadd(DUE, {task.id: 0}, xx=True)
        queue.issue_tickets()

    return lapse


def draw(queue, lane=Lane.QUICK):
    """What a worker does first."""
    queue.issue_tickets()
    ticket = queue.lanes[lane].fetch_job(queue.lanes[lane].pop_job_id())
    return queue.claim(*ticket.args)


def tickets(queue, lane=Lane.QUICK):
    queue.issue_tickets()
    return queue.lanes[lane].count


def test_equal_tasks_merge_however_long_they_wait(queue, time_passes):
    for task in (TASK, TASK, review_pull(1, 2, 4), learn_history(1, 2)):
        queue.submit(task)
        queue.issue_tickets()
    time_passes()
    assert (tickets(queue), tickets(queue, Lane.LEARNING), queue.owed()) == (2, 1, 3)


def test_a_task_asked_for_while_it_runs_runs_once_more_afterwards(queue):
    queue.submit(TASK)
    claim = draw(queue)
    queue.submit(TASK)
    queue.submit(TASK)
    assert (tickets(queue), queue.claim(TASK.id)) == (0, None)
    queue.finish(claim)
    queue.finish(draw(queue))
    assert (tickets(queue), queue.owed()) == (0, 0)


def test_a_ticket_lost_before_its_claim_is_issued_again(queue, time_passes):
    queue.submit(TASK)
    queue.issue_tickets()
    queue.lanes[Lane.QUICK].pop_job_id()
    assert tickets(queue) == 0
    time_passes()
    assert draw(queue).task == TASK


def test_a_silent_worker_loses_its_task_and_its_locks(queue, time_passes):
    queue.submit(TASK)
    queue.submit(review_pull(1, 2, 3, rerun=True))
    silent, rival = draw(queue), draw(queue)
    assert queue.lock(silent, "pull") and not queue.lock(rival, "pull")
    time_passes()
    heir = draw(queue)
    assert (heir.crashes, queue.renew(silent), queue.renew(heir)) == (1, False, True)
    assert queue.lock(rival, "pull")
    queue.unlock(silent, "pull")
    queue.finish(silent)
    assert not queue.lock(heir, "pull") and queue.owed() == 2


def test_only_failures_use_up_attempts(queue, time_passes):
    queue.submit(TASK)
    queue.release(draw(queue), 600, failed=True)
    assert tickets(queue) == 0
    time_passes()
    queue.release(draw(queue), 600, failed=False, lane=Lane.SLOW)
    time_passes()
    claim = draw(queue, Lane.SLOW)
    assert (claim.attempt, claim.crashes) == (2, 0)


def test_a_new_event_cuts_a_back_off_short(queue):
    queue.submit(TASK)
    queue.release(draw(queue), 600, failed=True)
    queue.submit(TASK)
    assert draw(queue).attempt == 1


def test_a_late_event_does_not_replace_what_a_newer_one_announced(queue):
    for announced in (Version(1, "first"), Version(3, "third"), Version(2, "second"), None):
        queue.submit(replace(TASK, announced=announced))
    assert draw(queue).task.announced.digest == "third"
