"""A model's part in a review. The review never waits in a process: another task asks, and then wakes it."""

import logging
import time

from msgspec import Struct, json
from msgspec.structs import replace

from ghapp.config.model import Config
from ghapp.engine import lessons
from ghapp.engine.asking import Asker, question_key
from ghapp.engine.config import read_config
from ghapp.engine.reading import Reader
from ghapp.github.models import Pull
from ghapp.memory.model import Memory
from ghapp.reader.answer import ModelError, Reply, parse_answer
from ghapp.review.verdict import Verdict
from ghapp.service import keys, metrics, tasks
from ghapp.service.tasks import Lane, Task
from ghapp.service.timing import scaled
from ghapp.store.ledgers import Ledger, Resolution
from ghapp.store.readings import readings_of
from ghapp.store.redis import RedisBackend
from workers.job import Job, Postpone
from workers.teaching import Teaching, fetch_with_teaching

log = logging.getLogger(__name__)

PATIENCE_SECONDS = scaled(60)  # after this, the checks' verdict is given without the model's
_KEPT_SECONDS = 3600


class _Waiting(Struct, frozen=True):
    """A pull request's latest question. A newer one takes its place, so no outdated question is paid for."""

    question: str
    by_writer: bool
    rerun: bool
    since: float


def read_by_model(
    job: Job, pull: Pull, verdict: Verdict, config: Config, teaching: Teaching, *, by_writer: bool
) -> Verdict:
    if not (model := job.settings.model):
        return verdict

    def reply_to(question: str) -> str:
        key = question_key(model, question)
        if (reply := readings_of(job.store).reply(key)) is not None:
            return reply
        failed = job.keys.failed_question(job.repo.id, pull.number, key)
        if isinstance(failure := job.redis.get(failed), bytes):
            job.redis.delete(failed)  # the next review tries again
            raise ModelError("", failure.decode())
        if (left := _have_asked(job, pull.number, question, by_writer)) > 0:
            raise Postpone(left)
        raise ModelError("slow", "It has not answered yet. This review is brought up to date when it does.")

    repository, default_branch = job.mirror.repository, job.repo.default_branch
    default = teaching.tip if teaching.branch == default_branch else job.mirror.fetch(default_branch)[0]
    reader = Reader(repository, job.store, verdict, config, default=default, title=pull.title, pull=pull.number)
    return reader.read(model.name, reply_to, readings_of(job.store), str(pull.number))


def as_last_read(job: Job, pull: Pull, verdict: Verdict) -> Verdict:
    """For work that follows a review, and must see the same findings without asking."""
    if not job.settings.model:
        return verdict
    config = read_config(job.mirror.repository.tree(verdict.base))
    reader = Reader(job.mirror.repository, job.store, verdict, config, pull=pull.number)
    return reader.as_last_read(readings_of(job.store), str(pull.number))


def ask_model(job: Job, number: int) -> None:
    key = job.keys.question(job.task.repository, number)
    if not ((model := job.settings.model) and isinstance(stored := job.redis.get(key), bytes)):
        return

    def count(reply: Reply) -> None:
        metrics.MODEL_TOKENS.add(job.redis, str(job.task.installation), "sent", amount=reply.sent)
        metrics.MODEL_TOKENS.add(job.redis, str(job.task.installation), "received", amount=reply.received)

    waiting, account = json.decode(stored, type=_Waiting), job.keys.account(job.task.installation)
    asker = Asker(model, RedisBackend(job.redis, keys.MODEL), account, not waiting.by_writer, count=count)
    try:
        parse_answer(asker.reply(readings_of(job.store), waiting.question), waiting.question)
        metrics.MODEL_QUESTIONS.add(job.redis, "answered")
    except ModelError as error:
        log.warning("The model did not read a change. %s", error)
        metrics.MODEL_QUESTIONS.add(job.redis, error.outcome)
        failed = job.keys.failed_question(job.repo.id, number, question_key(model, waiting.question))
        job.redis.set(failed, str(error), ex=_KEPT_SECONDS)
    job.queue.submit(tasks.review_pull(job.task.installation, job.repo.id, number, rerun=waiting.rerun))
    if job.redis.get(key) == stored:
        job.redis.delete(key)


def _have_asked(job: Job, number: int, question: str, by_writer: bool) -> float:
    """Returns how many more seconds the review should wait."""
    key = job.keys.question(job.repo.id, number)
    stored = job.redis.get(key)
    waiting = json.decode(stored, type=_Waiting) if isinstance(stored, bytes) else None
    if not waiting or waiting.question != question:
        waiting = _Waiting(question, by_writer, bool(job.task.arguments["rerun"]), time.time())
        job.redis.set(key, json.encode(waiting), ex=_KEPT_SECONDS)
    job.queue.submit(Task("ask_model", job.task.installation, job.repo.id, {"number": number}, Lane.READING))
    return waiting.since + PATIENCE_SECONDS - time.time()


def propose_facts(job: Job, pull: Pull, default: str) -> list[Memory]:
    """Only for a writer's pull request."""
    store, repository, subject = job.store, job.mirror.repository, str(pull.number)
    reading = readings_of(store).latest(subject) if job.settings.model else None
    if not reading or reading.head != pull.head.sha:
        return []
    taught = lessons.propose(store, reading, repository.tree(reading.head), repository.tree(default), pull.number)
    readings_of(store).save(subject, replace(reading, taught=[memory.id for memory in taught]))
    return taught


def conclude_reading(job: Job, pull: Pull, ledger: Ledger, *, teaches: bool) -> None:
    """The pull request is closed. It `teaches` if it was merged into the branch that does."""
    store = job.store
    job.redis.delete(job.keys.question(job.repo.id, pull.number))
    if not (reading := readings_of(store).latest(str(pull.number))):
        return
    if teaches:
        _, teaching = fetch_with_teaching(job, pull=pull.number, commit=pull.head.sha)
        head, default = job.mirror.repository.tree(pull.head.sha), job.mirror.repository.tree(teaching.tip)
        if reading.head == pull.head.sha:
            lessons.confirm(store, reading, head, default, by_writer=job.github.author_can_write(pull))
        for entry in ledger.entries.values():
            if entry.read_from and entry.resolution is Resolution.FIXED:
                lessons.link(store, default, entry.read_from, entry.path, reading.model, pull.number)
    lessons.withdraw(store, reading.taught, pull.number)
    readings_of(store).drop(str(pull.number))
