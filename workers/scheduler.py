"""What each worker does by the clock. Any number may do it at once, so none has to be elected or replaced."""

import logging
import time

from redis import Redis, RedisError

from ghapp.errors import LockstepError
from ghapp.git.mirror import Mirrors
from ghapp.service.queue import TaskQueue
from ghapp.service.repositories import Repositories
from ghapp.service.tasks import Task
from ghapp.service.timing import scaled
from ghapp.settings import Settings

log = logging.getLogger(__name__)

PERIODIC = {"recover_deliveries": scaled(30), "sync_app": 3600}  # seconds between runs, among all workers
_ROUND_SECONDS = 1
_CLEARING_SECONDS = scaled(30)


class Scheduler:
    def __init__(self, settings: Settings, redis: Redis) -> None:
        self._settings, self._redis = settings, redis
        self._queue = TaskQueue(redis)
        self._repositories = Repositories(redis, settings.github_url)
        self._mirrors = Mirrors(settings.data_dir, settings.github_url)
        self._next_round = self._next_clearing = 0.0
        self._lost = 0
        self._trouble = ""

    def tick(self) -> None:
        try:
            self._queue.requeue_due()
            if time.monotonic() >= self._next_round:
                self._next_round = time.monotonic() + _ROUND_SECONDS
                self._clear_disk()
                self._submit_periodic()
                self._trouble = ""
        except (RedisError, OSError, LockstepError) as error:
            if str(error) != self._trouble:
                log.error("The scheduler is waiting: %s", error)
            self._trouble = str(error)

    def _submit_periodic(self) -> None:
        for name, seconds in PERIODIC.items():
            key = f"lockstep:periodic:{name}"
            is_due = not self._redis.exists(key) and self._settings.credentials()
            if is_due and self._redis.set(key, 1, nx=True, px=int(seconds * 1000)):
                self._queue.submit(Task(name))

    def _clear_disk(self) -> None:
        """On a timer, and as soon as any machine has found a repository removed."""
        lost = self._repositories.count_lost()
        if lost == self._lost and time.monotonic() < self._next_clearing:
            return
        self._lost, self._next_clearing = lost, time.monotonic() + _CLEARING_SECONDS
        for repository in set(self._mirrors.ids()).difference(self._repositories.installed()):
            if self._mirrors.remove(repository):
                log.info("Deleted the mirror of a removed repository", extra={"repository_id": repository})
            else:
                self._next_clearing = 0
        for repository in self._mirrors.evict(self._settings.mirror_budget_bytes):
            log.info("Evicted a mirror to stay within the disk budget", extra={"repository_id": repository})
