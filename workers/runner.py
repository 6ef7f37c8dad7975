"""The one function that RQ calls: claim a task, run its handler under a lease, and say what became of it."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis import Redis, RedisError
from rq import get_current_job

from ghapp import clock
from ghapp.errors import LockstepError
from ghapp.github.errors import NotInstalled, Suspended
from ghapp.logs import log_context
from ghapp.service import metrics
from ghapp.service.queue import LEASE_SECONDS, Lease, TaskQueue
from ghapp.service.tasks import FORMAT_VERSION
from ghapp.service.timing import scaled
from ghapp.settings import Settings
from workers.handlers import HANDLERS
from workers.job import Job, LeaseLost, Postpone
from workers.runtime import retries

log = logging.getLogger(__name__)


def run_task(task_id: str) -> None:
    ticket = get_current_job()
    assert ticket
    redis = ticket.connection
    queue = TaskQueue(redis)
    if not (lease := queue.claim(task_id)):
        return
    task, started = lease.task, time.monotonic()
    with log_context(
        task=task.name,
        delivery=task.delivery or None,
        installation=task.installation or None,
        repository=task.full_name or None,
        repository_id=task.repository or None,
        pull_request=task.arguments.get("number"),
        attempt=lease.attempt,
    ):
        try:
            with _lease_kept(queue, lease):
                _handle(lease, redis)
        except Exception as error:
            metrics.TASKS.add(redis, task.name, _recover(queue, lease, error))
        else:
            seconds = time.monotonic() - started
            log.log(logging.INFO if task.installation else logging.DEBUG, "Done", extra={"seconds": round(seconds, 3)})
            metrics.TASKS.add(redis, task.name, "done")
            metrics.LATENCY.observe(redis, task.name, seconds=lease.waited + seconds)
            queue.finish(lease)


def _handle(lease: Lease, redis: Redis) -> None:
    task, settings = lease.task, Settings.from_environment()
    if not (credentials := settings.credentials()):
        log.warning("This worker has no credentials for the App. Give it the same ones as the web server.")
        raise Postpone(scaled(10))
    if task.format > FORMAT_VERSION:
        log.warning("The task comes from a newer Lockstep. Upgrade this worker.")
        raise Postpone(scaled(10))
    if lease.crashes > retries.ATTEMPTS:  # the attempt before this one was its chance to say so in a check run
        raise retries.KeepsCrashing
    with Job(lease, settings, credentials, redis) as job:
        try:
            HANDLERS[task.name](job, **task.arguments)
        except NotInstalled:
            job.repositories.lose(task.repository, task.installation, clock.now())
            raise


def _recover(queue: TaskQueue, lease: Lease, error: Exception) -> str:
    """Decide what becomes of the task, and name that."""
    if isinstance(error, LeaseLost):
        log.warning("Stopped: another worker has taken over the task")
        return "taken_over"
    if later := retries.postponement(error, lease):
        reason = str(error) if isinstance(error, LockstepError) else "it has to wait for other work"
        log.info("Postponed: %s", reason, extra={"seconds": round(later.seconds, 1)})
        queue.release(lease, later.seconds, failed=False, lane=later.lane)
        return "postponed"
    if isinstance(error, NotInstalled | Suspended):
        log.info("Dropped: %s", error)
        queue.finish(lease)
        return "dropped"
    trace = None if isinstance(error, LockstepError | RedisError) else error
    if (pause := retries.pause_before_retry(error, lease)) is not None:
        log.warning("Will try again: %s", error, exc_info=trace, extra={"seconds": pause})
        queue.release(lease, pause, failed=True)
        return "retried"
    log.error("Gave up: %s", error, exc_info=trace)
    queue.finish(lease)
    return "failed"


@contextmanager
def _lease_kept(queue: TaskQueue, lease: Lease) -> Iterator[None]:
    over = threading.Event()

    def renew() -> None:
        while not over.wait(LEASE_SECONDS / 5):
            with suppress(RedisError):
                queue.renew(lease)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        over.set()
