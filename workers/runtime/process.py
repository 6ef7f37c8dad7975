"""The processes that `python -m workers` forks. An RQ worker among them forks again for each job."""

import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess
from urllib.request import getproxies, getproxies_environment

from redis import Redis, RedisError
from rq import Queue, Worker
from rq.job import Job
from rq.serializers import JSONSerializer

from ghapp.ops.processes import ending_with_parent
from ghapp.service.queue import TaskQueue
from ghapp.service.tasks import Lane

_die_with_parent = ending_with_parent(signal.SIGKILL)  # where a job goes on unwatched, its lease keeps that safe
_REDIS_TIMEOUT_SECONDS = 30  # longer than an idle worker blocks, which is its time to live less 15 seconds
_TIME_TO_LIVE_SECONDS = 25


def fork(run: Callable[[], None]) -> BaseProcess:
    def as_child() -> None:
        os.setpgrp()  # Ctrl-C reaches only the parent, which passes it on once
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        _die_with_parent()
        run()

    child = multiprocessing.get_context("fork").Process(target=as_child)
    child.start()
    return child


def settle_proxies() -> None:
    """With no proxy variable set, httpx asks macOS for its settings, and that can crash a forked process."""
    if not getproxies_environment():
        os.environ.update({f"{scheme}_proxy": url for scheme, url in getproxies().items()} or {"no_proxy": "*"})


def connect(url: str) -> Redis:
    return Redis.from_url(url, socket_timeout=_REDIS_TIMEOUT_SECONDS, socket_connect_timeout=5)


def quieten_rq() -> None:
    """A ticket that RQ loses is no lost work, and the scheduler reports an outage of Redis once."""

    def is_news(record: logging.LogRecord) -> bool:
        errors = [*(record.args or ()), *(record.exc_info or ())]
        return "redis.exceptions." not in record.getMessage() and not any(
            isinstance(error, RedisError) for error in errors
        )

    logging.getLogger("rq").setLevel(logging.ERROR)
    for name in ("rq.worker", "rq.job"):
        logging.getLogger(name).addFilter(is_news)


def work(redis_url: str, lanes: Sequence[Lane]) -> None:
    """Take from the first lane that has a task, until told to stop or Redis goes away."""
    redis = connect(redis_url)
    queues = TaskQueue(redis).lanes
    try:
        worker = _Worker(
            [queues[lane] for lane in lanes],
            connection=redis,
            serializer=JSONSerializer,
            worker_ttl=_TIME_TO_LIVE_SECONDS,
            job_monitoring_interval=5,
            maintenance_interval=60,
        )
        worker.work(logging_level="WARNING")
    except RedisError:
        sys.exit(1)  # the scheduler has logged it, and the parent starts us again


class _Worker(Worker):
    max_connection_wait_time = 1.0

    def subscribe(self) -> None:
        """Nothing uses RQ's command channel, and closing it can hang for a minute."""

    def main_work_horse(self, job: Job, queue: Queue) -> None:
        _die_with_parent()
        super().main_work_horse(job, queue)
