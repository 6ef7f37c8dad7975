"""What each worker does by the clock. Any number may do it at once, so none has to be elected or replaced."""

import logging
import time

from redis import Redis, RedisError

from ghapp.errors import LockstepError
from ghapp.service import keys
from ghapp.service.queue import TaskQueue
from ghapp.service.tasks import Task
from ghapp.service.timing import scaled
from ghapp.settings import Settings

log = logging.getLogger(__name__)

PERIODIC = {"recover_deliveries": scaled(30), "sync_app": 3600}  # seconds between runs, among all workers
_TICK_SECONDS = 0.2
_ROUND_SECONDS = 1


class Scheduler:
    def __init__(self, settings: Settings, redis: Redis) -> None:
        self._settings, self._redis = settings, redis
        self._queue = TaskQueue(redis)
        self._next_round = 0.0
        self._is_troubled = False

    def tick(self) -> None:
        """Takes a fifth of a second, or less if a task is submitted."""
        try:
            self._queue.issue_tickets()
            if time.monotonic() >= self._next_round:
                self._next_round = time.monotonic() + _ROUND_SECONDS
                self._submit_periodic()
                if self._is_troubled:
                    log.info("The worker has resumed")
                    self._queue.submit(Task("recover_deliveries"))
                self._is_troubled = False
            self._queue.wait_for_tasks(_TICK_SECONDS)
        except (RedisError, LockstepError) as error:
            if not self._is_troubled:
                log.error("The worker is waiting: %s", error)
            self._is_troubled = True
            time.sleep(_TICK_SECONDS)

    def _submit_periodic(self) -> None:
        for name, seconds in PERIODIC.items():
            key = keys.periodic(name)
            is_due = not self._redis.exists(key) and self._settings.credentials()
            if is_due and self._redis.set(key, 1, nx=True, px=int(seconds * 1000)):
                self._queue.submit(Task(name))
