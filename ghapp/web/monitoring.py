"""Probes and metrics. They use threads of their own, since those of the routes may all be waiting for GitHub."""

import asyncio
from collections.abc import Iterator
from types import SimpleNamespace

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from redis import Redis, RedisError

from ghapp.errors import LockstepError
from ghapp.service.metrics import STORED
from ghapp.service.queue import TaskQueue
from ghapp.service.repositories import Repositories
from ghapp.settings import Settings
from ghapp.web.dependencies import CurrentSettings, SharedRedis

router = APIRouter()


@router.get("/healthz")
async def alive() -> dict[str, str]:
    """The process answers. Restarting it would not cure a missing Redis, so that is not asked here."""
    return {"status": "ok"}


@router.get("/readyz", responses={503: {"description": "Redis or the App's credentials are missing."}})
async def ready(settings: CurrentSettings, redis: SharedRedis) -> JSONResponse:
    """A delivery sent now would be accepted."""
    checks = {"redis": "ok", "credentials": "ok"}
    try:
        await asyncio.to_thread(redis.ping)
    except RedisError:
        checks["redis"] = "unreachable"
    try:
        if settings.credentials() is None:
            checks["credentials"] = "missing"
    except LockstepError:
        checks["credentials"] = "unreadable"
    if all(result == "ok" for result in checks.values()):
        return JSONResponse({"status": "ok", **checks})
    return JSONResponse({"status": "unavailable", **checks}, status_code=503)


@router.get("/metrics", response_class=Response, responses={503: {"description": "Redis is unavailable."}})
async def metrics(settings: CurrentSettings, redis: SharedRedis) -> Response:
    collector = SimpleNamespace(collect=lambda: _collect(settings, redis))
    return Response(await asyncio.to_thread(generate_latest, collector), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _collect(settings: Settings, redis: Redis) -> Iterator[Metric]:
    queue, repositories = TaskQueue(redis), Repositories(redis, settings.github_url)
    depth = GaugeMetricFamily("lockstep_queue_depth", "Tasks waiting for a free worker.", labels=["lane"])
    workers = GaugeMetricFamily("lockstep_workers", "Live processes that serve a lane.", labels=["lane"])
    for lane, count in queue.workers().items():
        depth.add_metric([lane.name.lower()], queue.lanes[lane].count)
        workers.add_metric([lane.name.lower()], count)
    yield from (depth, workers)
    yield GaugeMetricFamily("lockstep_tasks_owed", "Tasks queued, running or awaiting a retry.", queue.owed())
    yield GaugeMetricFamily("lockstep_repositories", "Installed repositories.", repositories.count())
    yield from (metric.read(redis) for metric in STORED)
