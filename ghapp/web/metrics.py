"""GET /metrics, in Prometheus's text format."""

from collections.abc import Iterator

from fastapi import APIRouter, Response
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.registry import Collector
from redis import Redis

from ghapp.service.metrics import STORED
from ghapp.service.queue import TaskQueue
from ghapp.service.repositories import Repositories
from ghapp.settings import Settings
from ghapp.web.dependencies import CurrentSettings, SharedRedis

router = APIRouter()


@router.get("/metrics", response_class=Response, responses={503: {"description": "Redis is unavailable."}})
def metrics(settings: CurrentSettings, redis: SharedRedis) -> Response:
    return Response(generate_latest(_ServiceCollector(settings, redis)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _ServiceCollector(Collector):
    def __init__(self, settings: Settings, redis: Redis) -> None:
        self._redis = redis
        self._repositories = Repositories(redis, settings.github_url)

    def collect(self) -> Iterator[Metric]:
        queue = TaskQueue(self._redis)
        depth = GaugeMetricFamily("lockstep_queue_depth", "Tasks waiting for a free worker.", labels=["lane"])
        workers = GaugeMetricFamily("lockstep_workers", "Live processes that serve a lane.", labels=["lane"])
        for lane, count in queue.workers().items():
            depth.add_metric([lane.name.lower()], queue.lanes[lane].count)
            workers.add_metric([lane.name.lower()], count)
        yield from (depth, workers)
        yield GaugeMetricFamily("lockstep_tasks_owed", "Tasks queued, running or awaiting a retry.", queue.owed())
        yield GaugeMetricFamily("lockstep_repositories", "Installed repositories.", self._repositories.count())
        yield from (metric.read(self._redis) for metric in STORED)
