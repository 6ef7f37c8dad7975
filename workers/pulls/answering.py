"""Answers a comment's commands, or a press of the check's button, once."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from ghapp.commands import MAX_COMMANDS, Command, parse_commands
from ghapp.github.conversation import Conversation
from ghapp.github.errors import Refused
from ghapp.github.models import Comment
from ghapp.memory.model import digest
from ghapp.render import answers
from ghapp.render.stamps import Stamp, read_stamps
from ghapp.service import tasks
from ghapp.store.ledgers import Ledger
from workers.job import Job
from workers.pulls.commands import Request, carry_out
from workers.pulls.lag import look_again

log = logging.getLogger(__name__)

# GitHub lets an installation write 500 times an hour. No passer-by gets to use that up.
ANSWERS_PER_HOUR = 20


class _Asked(NamedTuple):
    id: int
    login: str
    commands: Sequence[Command]
    head: str  # the reviewed commit that it is about; empty if that is no longer known
    thread: int | None = None  # the first comment of the thread, if it was said on the diff


def answer_comment(job: Job, number: int, comment: int, in_thread: bool) -> None:
    with job.lock(f"pull:{number}"):
        ledger = job.store.ledger(number)
        if comment in ledger.answered:
            return
        everything = Conversation(job.github, job.repo, number).comments(in_thread)
        if not (said := everything.get(comment)):  # it is not listed yet, or was deleted
            look_again(job)
        elif said.user and not said.user.is_bot and (commands := parse_commands(said.body)):
            thread = (said.in_reply_to_id or said.id) if in_thread else None
            is_late = said.created_at and said.created_at.timestamp() < ledger.head_time
            asked = _Asked(comment, said.user.login, commands, "" if is_late else ledger.head, thread)
            _answer_once(job, number, ledger, asked, everything)


def answer_button(job: Job, number: int, commit: str, sender: str, delivery: str) -> None:
    """Only its delivery tells a second press from the first one sent again."""
    asked = _Asked(int(digest(delivery)[:13], 16), sender, [Command("fix")], commit)
    with job.lock(f"pull:{number}"):
        ledger = job.store.ledger(number)
        if asked.id not in ledger.answered:
            everything = Conversation(job.github, job.repo, number).comments(in_thread=False)
            _answer_once(job, number, ledger, asked, everything)


def _answer_once(job: Job, number: int, ledger: Ledger, asked: _Asked, everything: dict[int, Comment]) -> None:
    """Every command is harmless to repeat. The answer is not, so it carries a stamp that a retry looks for."""
    ours = [each for each in everything.values() if job.is_us(each.user)]
    if not any(answers.is_answer_to(asked.id, each.body) for each in ours):
        can_write = job.github.can_write(asked.login)
        used = 0 if can_write else _answers_this_hour(job, asked)
        if used > ANSWERS_PER_HOUR:
            log.warning("Too many commands from someone without write access", extra={"login": asked.login})
            return
        request = Request(
            job,
            job.github.pull(number),
            ledger,
            asked.id,
            asked.login,
            can_write,
            in_thread=asked.thread is not None,
            topic=_topic(asked, ours),
            shown_head=asked.head,
        )
        replies = [answers.TOO_MANY] if len(asked.commands) > MAX_COMMANDS else carry_out(request, asked.commands)
        if used == ANSWERS_PER_HOUR:
            replies.append(answers.last_answer(ANSWERS_PER_HOUR))
        job.store.save_ledger(number, ledger)
        if request.outdates_review:
            _bring_up_to_date(request)
        _answer(Conversation(job.github, job.repo, number), asked, replies)
    ledger.answered.append(asked.id)
    ledger.fix_attempts.pop(asked.id, None)
    job.store.save_ledger(number, ledger)


def _topic(asked: _Asked, ours: list[Comment]) -> Stamp | None:
    """The memory of the thread, if we began it."""
    return next((stamp for each in ours if each.id == asked.thread for stamp in read_stamps(each.body)), None)


def _answers_this_hour(job: Job, asked: _Asked) -> int:
    key = job.keys.answers(job.repo.id, asked.login, job.clock() // 3600)
    with job.redis.pipeline() as pipeline:
        pipeline.sadd(key, asked.id)
        pipeline.expire(key, 3600)
        pipeline.scard(key)
        *_, count = pipeline.execute()
    return int(count)


def _bring_up_to_date(request: Request) -> None:
    job, pull = request.job, request.pull
    if pull.state == "open":
        job.queue.submit(tasks.review_pull(job.task.installation, job.repo.id, pull.number, rerun=True))
    else:
        job.queue.submit(tasks.Task("close_pull", job.task.installation, job.repo.id, {"number": pull.number}))


def _answer(conversation: Conversation, asked: _Asked, replies: list[str]) -> None:
    if not replies:
        try:
            conversation.react(asked.id, in_thread=asked.thread is not None)
            return
        except Refused:  # GitHub documents reactions in the conversation under a permission that we lack
            replies = [answers.DONE]
    conversation.say(answers.answer_body(asked.id, replies), asked.thread)
