"""Answers a comment's commands, or a press of the check's button, once."""

import logging
from collections.abc import Sequence

from ghapp import clock
from ghapp.commands import MAX_COMMANDS, Command, parse_commands
from ghapp.github.errors import Refused
from ghapp.github.models import Comment
from ghapp.memory.model import digest
from ghapp.render import answers
from ghapp.render.stamps import read_stamps
from ghapp.service import tasks
from workers.job import Job
from workers.pulls.commands import carry_out
from workers.pulls.lag import look_again
from workers.pulls.request import Request

log = logging.getLogger(__name__)

# GitHub lets an installation write 500 times an hour. No passer-by gets to use that up.
ANSWERS_PER_HOUR = 20


def answer_comment(job: Job, number: int, comment: int, in_thread: bool) -> None:
    with job.lock(f"pull:{number}"):
        ledger = job.store.ledger(number)
        if comment in ledger.answered:
            return
        everything = list(job.github.comments(number, in_thread))
        if not (said := next((each for each in everything if each.id == comment), None)):  # not listed yet, or deleted
            look_again(job)
        elif said.user and not said.user.is_bot and (commands := parse_commands(said.body)):
            thread = (said.in_reply_to_id or said.id) if in_thread else None
            is_late = said.created_at and said.created_at.timestamp() < ledger.head_time
            request = Request(job, number, ledger, comment, said.user.login, "" if is_late else ledger.head, thread)
            _answer_once(request, commands, everything)


def answer_button(job: Job, number: int, commit: str, sender: str, delivery: str) -> None:
    """Only its delivery tells a second press from the first one sent again."""
    with job.lock(f"pull:{number}"):
        request = Request(job, number, job.store.ledger(number), int(digest(delivery)[:13], 16), sender, commit)
        if request.id not in request.ledger.answered:
            _answer_once(request, [Command("fix")], list(job.github.comments(number, in_thread=False)))


def _answer_once(request: Request, commands: Sequence[Command], everything: list[Comment]) -> None:
    """Every command is harmless to repeat. The answer is not, so it carries a stamp that a retry looks for."""
    job, ledger = request.job, request.ledger
    ours = [each for each in everything if job.is_us(each.user)]
    if not any(answers.is_answer_to(request.id, each.body) for each in ours):
        used = 0 if request.can_write else _answers_this_hour(job, request)
        if used > ANSWERS_PER_HOUR:
            log.warning("Too many commands from someone without write access", extra={"login": request.login})
            return
        stamps = (stamp for each in ours if each.id == request.thread for stamp in read_stamps(each.body))
        request.topic = next(stamps, None)
        replies = [answers.TOO_MANY] if len(commands) > MAX_COMMANDS else carry_out(request, commands)
        if used == ANSWERS_PER_HOUR:
            replies.append(answers.last_answer(ANSWERS_PER_HOUR))
        job.store.save_ledger(request.number, ledger)
        if request.outdates_review:
            where = job.task.installation, job.repo.id, request.number
            is_open = request.pull.state == "open"
            job.queue.submit(tasks.review_pull(*where, rerun=True) if is_open else tasks.close_pull(*where))
        _answer(job, request, replies)
    ledger.answered.append(request.id)
    ledger.fix_attempts.pop(request.id, None)
    job.store.save_ledger(request.number, ledger)


def _answers_this_hour(job: Job, request: Request) -> int:
    key = job.keys.answers(job.repo.id, request.login, clock.now() // 3600)
    with job.redis.pipeline() as pipeline:
        pipeline.sadd(key, request.id)
        pipeline.expire(key, 3600)
        pipeline.scard(key)
        *_, count = pipeline.execute()
    return int(count)


def _answer(job: Job, request: Request, replies: list[str]) -> None:
    if not replies:
        try:
            job.github.react(request.id, in_thread=request.thread is not None)
            return
        except Refused:  # GitHub documents reactions in the conversation under a permission that we lack
            replies = [answers.DONE]
    job.github.say(request.number, answers.answer_body(request.id, replies), request.thread)
