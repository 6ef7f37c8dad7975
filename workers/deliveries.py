"""Asks GitHub again for the webhook deliveries that we missed. It never retries one by itself."""

import logging
import time
from contextlib import suppress
from typing import Any

from msgspec import Struct, json

from ghapp.github.errors import Refused
from ghapp.service import metrics
from ghapp.service.timing import backoff
from workers.job import Job

log = logging.getLogger(__name__)

_KEPT_BY_GITHUB_SECONDS = 3 * 86400
_OVERLAP_SECONDS = 120  # an attempt is listed only once it is over, and not always in order
_AT_ONCE = 75  # in each round, which keeps under GitHub's secondary limit of 180 writes a minute
_FIRST_PAUSE_SECONDS = 20
_LONGEST_PAUSE_SECONDS = 900


class _Missed(Struct):
    attempt: int
    since: float
    requests: int = 0
    due: float = 0


def recover_deliveries(job: Job) -> None:
    key = job.keys.missed_deliveries
    _read_new_attempts(job, key)
    now = time.time()
    stored: Any = job.redis.hgetall(key)
    missed = {guid.decode(): json.decode(entry, type=_Missed) for guid, entry in stored.items()}
    due = sorted((entry.requests, entry.since, guid) for guid, entry in missed.items() if entry.due <= now)
    for _, since, guid in due[:_AT_ONCE]:
        entry = missed[guid]
        if since < now - _KEPT_BY_GITHUB_SECONDS:
            log.error("A delivery failed for three days and is lost", extra={"delivery": guid})
            job.redis.hdel(key, guid)
            continue
        with suppress(Refused):  # one that GitHub will not send must not hold up the rest
            job.app.redeliver(entry.attempt)
            log.info("Asked GitHub to deliver again", extra={"delivery": guid})
            metrics.REDELIVERIES.add(job.redis)
        entry.requests += 1
        entry.due = now + backoff(entry.requests, _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
        job.redis.hset(key, guid, json.encode(entry))


def _read_new_attempts(job: Job, key: str) -> None:
    """Update the hash of missed deliveries, by GUID, from the attempts made since the last round."""
    newest = float(job.redis.get(job.keys.deliveries_read) or time.time() - _KEPT_BY_GITHUB_SECONDS)
    oldest = newest - _OVERLAP_SECONDS
    settled, failed = set(), {}
    for attempt in job.app.deliveries():
        if (made := attempt.delivered_at.timestamp()) < oldest:
            break
        newest = max(newest, made)
        if attempt.succeeded:
            settled.add(attempt.guid)
        else:
            failed[attempt.guid] = _Missed(attempt.id, made)
    with job.redis.pipeline() as pipeline:
        for guid, entry in failed.items():
            pipeline.hsetnx(key, guid, json.encode(entry))
        if settled:
            pipeline.hdel(key, *settled)
        pipeline.set(job.keys.deliveries_read, newest)
        pipeline.execute()
