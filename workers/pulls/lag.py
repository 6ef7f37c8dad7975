"""GitHub's API can be behind its webhooks. A task looks again until it finds what its event announced."""

from collections.abc import Iterator
from contextlib import contextmanager

from ghapp.github.errors import Refused
from ghapp.github.models import Pull
from ghapp.service.timing import scaled
from workers.job import Job, Postpone

_SHORT_LAG_SECONDS = scaled(10)
_LONGEST_LAG_SECONDS = scaled(600)


def look_again(job: Job, patience: float = _LONGEST_LAG_SECONDS) -> None:
    """Postpone the task, for longer each time. Returns once the API has had its time."""
    if job.lease.since_last_asked < patience:
        raise Postpone(max(scaled(1), job.lease.since_last_asked / 2))


@contextmanager
def announced_pull(job: Job, number: int) -> Iterator[Pull]:
    """A short lag is waited out. In a long one the work is done on what the API shows, and done again later."""
    announced = job.task.announced
    try:
        pull = job.github.pull(number)
    except Refused as error:
        if announced and error.status == 404:
            look_again(job)
        raise
    shown = pull.version
    # Times are whole seconds, so of two versions with the same time either may be the newer one.
    if announced and shown != announced and shown.time <= announced.time:
        look_again(job, _SHORT_LAG_SECONDS)
    yield pull
    if announced and shown.time < announced.time:
        look_again(job)
