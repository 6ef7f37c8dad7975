"""What follows when a job fails."""

from redis import RedisError
from rq.timeouts import JobTimeoutException

from ghapp.errors import LockstepError
from ghapp.git.mirror import FetchError, TooSlow
from ghapp.github.errors import RateLimited, Suspended, Unavailable
from ghapp.service.queue import Lease
from ghapp.service.tasks import Lane
from ghapp.service.timing import backoff
from workers.job import Postpone

ATTEMPTS = 5  # over 15 seconds. After these the check run reports the failure, even if attempts go on.
_FETCH_ATTEMPTS = 20  # two hours
_OUTAGE_ATTEMPTS = 2000  # two weeks, after which GitHub itself closes a check run that was left open
_SUSPENSION_SECONDS = 14 * 86400
_LONGEST_PAUSE_SECONDS = 600


class KeepsCrashing(LockstepError):
    def __init__(self) -> None:
        super().__init__(f"The job was killed {ATTEMPTS} times in a row. The worker may be short of memory.")


def postponement(error: Exception, lease: Lease) -> Postpone | None:
    """For errors that only mean "not now" or "not here"."""
    if isinstance(error, Postpone):
        return error
    if isinstance(error, RateLimited):
        return Postpone(error.seconds)
    if isinstance(error, Suspended) and lease.task.repository and lease.waited < _SUSPENSION_SECONDS:
        return Postpone(3600)
    if isinstance(error, TooSlow | JobTimeoutException) and lease.lane is Lane.QUICK:
        return Postpone(lane=Lane.SLOW)
    return None


def pause_before_retry(error: Exception, lease: Lease) -> float | None:
    """None gives up."""
    if isinstance(error, Unavailable | RedisError):
        allowed = _OUTAGE_ATTEMPTS
    elif isinstance(error, KeepsCrashing):
        allowed = 0
    else:
        allowed = _FETCH_ATTEMPTS if isinstance(error, FetchError) else ATTEMPTS
    return backoff(lease.attempt, 1, _LONGEST_PAUSE_SECONDS) if lease.attempt < allowed else None
