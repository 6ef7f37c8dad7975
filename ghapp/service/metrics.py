"""Metrics, kept in Redis so that any web process reports for all workers. Labels hold ids, never names."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, cast

from msgspec import json
from msgspec.structs import asdict
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from redis import Redis

from ghapp.memory.model import Feedback
from ghapp.review.holdout import Effect, Trial
from ghapp.service import keys

_BUCKETS = (0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0, 1800.0, float("inf"))


STORED: list["_Stored"] = []


class _Stored:
    family: Callable[..., Any]

    def __init__(self, name: str, help: str, labels: tuple[str, ...] = ()) -> None:
        self.name, self.help, self.labels, self.key = name, help, labels, keys.metric(name)
        STORED.append(self)

    def values(self, redis: Redis) -> Iterator[tuple[list[Any], float]]:
        for labels, value in sorted(redis.hgetall(self.key).items()):
            yield json.decode(labels), float(value)

    def read(self, redis: Redis) -> Metric:
        family = self.family(self.name, self.help, labels=self.labels)
        for labels, value in self.values(redis):
            family.add_metric(labels, value)
        return cast(Metric, family)


class Counter(_Stored):
    family = CounterMetricFamily

    def add(self, redis: Redis, *labels: str, amount: int = 1) -> None:
        if amount:
            redis.hincrby(self.key, json.encode(labels), amount)


class Gauge(_Stored):
    family = GaugeMetricFamily

    def set(self, redis: Redis, *labels: str, value: float | None) -> None:
        if value is None:
            redis.hdel(self.key, json.encode(labels))
        else:
            redis.hset(self.key, json.encode(labels), value)


class Histogram(_Stored):
    def observe(self, redis: Redis, *labels: str, seconds: float) -> None:
        bucket = next(str(bound) for bound in _BUCKETS if seconds <= bound)
        with redis.pipeline() as pipeline:
            pipeline.hincrby(self.key, json.encode([*labels, bucket]))
            pipeline.hincrbyfloat(self.key, json.encode([*labels, "sum"]), seconds)
            pipeline.execute()

    def read(self, redis: Redis) -> Metric:
        series: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
        for (*labels, bucket), value in self.values(redis):
            series[tuple(labels)][bucket] = value
        metric = HistogramMetricFamily(self.name, self.help, labels=self.labels)
        for names, found in series.items():
            totals = accumulate(found.get(str(bound), 0) for bound in _BUCKETS)
            bounds = [str(bound).replace("inf", "+Inf") for bound in _BUCKETS]
            metric.add_metric(names, list(zip(bounds, totals, strict=True)), found.get("sum", 0))
        return metric


TASKS = Counter("lockstep_tasks", "Attempts at tasks, by how they ended.", ("task", "outcome"))
LATENCY = Histogram("lockstep_task_latency_seconds", "From asking for a task to its end, waits included.", ("task",))
FINDINGS = Counter("lockstep_findings", "Findings in each completed review.", ("kind", "level"))
COMMENTS = Counter("lockstep_comments", "Comments posted on pull requests.")
API_CALLS = Counter("lockstep_github_requests", "Requests made to GitHub's API as an installation.")
API_BUDGET = Gauge("lockstep_github_requests_remaining", "The hourly budget left, as last seen.", ("installation",))
MODEL_QUESTIONS = Counter("lockstep_model_questions", "Questions for the model, by how they ended.", ("outcome",))
MODEL_TOKENS = Counter("lockstep_model_tokens", "Tokens sent to the model and received.", ("installation", "direction"))
REDELIVERIES = Counter("lockstep_redeliveries", "Failed webhook deliveries that GitHub was asked to send again.")
FEEDBACK = Gauge("lockstep_feedback", "What became of findings, and writers' thumbs.", ("repository_id", "outcome"))
ACTED_ON = Gauge("lockstep_acted_on_ratio", "The share of settled findings that were acted on.", ("repository_id",))
POSITIVE = Gauge("lockstep_positive_feedback_ratio", "The share of writers' thumbs that point up.", ("repository_id",))
HOLDOUT = Gauge("lockstep_holdout", "Merged pull requests and their findings.", ("repository_id", "group", "count"))
HOLDOUT_ENOUGH = Gauge("lockstep_holdout_enough", "0 while there are too few to tell.", ("repository_id",))
HOLDOUT_EFFECT = Gauge(
    "lockstep_holdout_effect", "How much more often the told were fixed.", ("repository_id", "value")
)


def publish_feedback(redis: Redis, repository: int, totals: Feedback) -> None:
    for outcome, count in asdict(totals).items():
        FEEDBACK.set(redis, str(repository), outcome, value=count)
    ACTED_ON.set(redis, str(repository), value=totals.acted_on_rate)
    POSITIVE.set(redis, str(repository), value=totals.positive_rate)


def publish_holdout(redis: Redis, repository: int, trial: Trial) -> None:
    for group, counts in (("told", trial.told), ("held_out", trial.held_out)):
        for name, count in asdict(counts).items():
            HOLDOUT.set(redis, str(repository), group, name, value=count)
    HOLDOUT_ENOUGH.set(redis, str(repository), value=int(trial.effect is not None))
    for name in Effect.__struct_fields__:
        HOLDOUT_EFFECT.set(redis, str(repository), name, value=getattr(trial.effect, name, None))


def forget_repository(redis: Redis, repository: int) -> None:
    for gauge in (metric for metric in STORED if metric.labels[:1] == ("repository_id",)):
        for labels, _ in gauge.values(redis):
            if labels[0] == str(repository):
                redis.hdel(gauge.key, json.encode(labels))
