"""Deletes mirrors from this machine's disk. That can take long, so it has a process of its own."""

import logging
import time

from redis import RedisError

from ghapp.git.mirror import Mirrors
from ghapp.service.repositories import Repositories
from ghapp.service.timing import scaled
from ghapp.settings import Settings
from workers.runtime.process import connect

log = logging.getLogger(__name__)

_LOOK_SECONDS = scaled(2)
_ROUND_SECONDS = scaled(30)


def keep_disk_clear(settings: Settings) -> None:
    """On a timer, and as soon as any machine has found a repository removed."""
    repositories = Repositories(connect(settings.redis_url), settings.github_url)
    mirrors = Mirrors(settings.data_dir, settings.github_url)
    next_round, lost_before = 0.0, 0
    while True:
        try:
            lost = repositories.count_lost()
            if lost != lost_before or time.monotonic() >= next_round:
                next_round, lost_before = time.monotonic() + _ROUND_SECONDS, lost
                _clear(mirrors, repositories, settings.mirror_budget)
        except RedisError:
            pass  # the scheduler reports it
        except OSError as error:
            log.error("Cannot delete mirrors: %s", error)
        time.sleep(_LOOK_SECONDS)


def _clear(mirrors: Mirrors, repositories: Repositories, budget: int) -> None:
    for repository in set(mirrors.ids()).difference(repositories.installed()):
        if mirrors.remove(repository):
            log.info("Deleted the mirror of a removed repository", extra={"repository_id": repository})
    for repository in mirrors.evict(budget):
        log.info("Evicted a mirror to stay within the disk budget", extra={"repository_id": repository})
