"""Keeps the list of repositories equal to GitHub's."""

import logging

from ghapp import clock
from ghapp.github.errors import NotInstalled
from ghapp.service import metrics, tasks
from workers.job import Job

log = logging.getLogger(__name__)


def sync_installation(job: Job) -> None:
    """Learn the repositories that the installation has gained, and start the grace period of those it has lost."""
    installation = job.task.installation
    known = job.repositories.of_installation(installation)
    job.api.forget_token()  # a token may cover only what was installed when it was made
    try:
        current = {repo.id for repo in job.api.repositories() if job.settings.allows(repo.owner)}
    except NotInstalled:
        current = set()
        metrics.API_BUDGET.set(job.redis, str(installation), value=None)
    for repository in current - known:
        job.queue.submit(tasks.learn_history(installation, repository))
        job.repositories.keep(repository, installation)
    for repository in known - current:
        if job.repositories.lose(repository, installation, clock.now()):
            log.info("A repository was removed", extra={"repository_id": repository})


def sync_app(job: Job) -> None:
    """Catches what no event told us, and erases the memories whose grace period is over."""
    installed = {installation.id for installation in job.app.installations()}
    for installation in installed | set(job.repositories.installed().values()):
        # A routine can wait. It has its own name so that an event's task never merges with it.
        job.queue.submit(tasks.Task("resync_installation", installation, lane=tasks.Lane.LEARNING))
    for repository in job.repositories.erase_expired(clock.now()):
        metrics.forget_repository(job.redis, repository)
        log.info("Erased the memories of a removed repository", extra={"repository_id": repository})
