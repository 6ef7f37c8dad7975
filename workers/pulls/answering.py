"""Answers a comment's commands, once."""

import logging

from ghapp.commands import MAX_COMMANDS, parse_commands
from ghapp.github.conversation import Conversation
from ghapp.github.errors import Refused
from ghapp.github.models import Comment
from ghapp.render import answers
from ghapp.render.stamps import Stamp, read_stamps
from ghapp.service import tasks
from workers.job import Job
from workers.pulls.commands import Request, carry_out
from workers.pulls.lag import look_again

log = logging.getLogger(__name__)

# GitHub lets an installation write 500 times an hour. No passer-by gets to use that up.
ANSWERS_PER_HOUR = 20


def answer_comment(job: Job, number: int, comment: int, in_thread: bool) -> None:
    """Every command is harmless to repeat. The answer is not, so it carries a marker that a retry looks for."""
    with job.lock(f"pull:{number}"):
        ledger = job.store.ledger(number)
        if comment in ledger.answered:
            return
        conversation = Conversation(job.github, job.repo, number)
        everything = conversation.comments(in_thread)
        asked = everything.get(comment)
        if not asked:  # not listed yet, or deleted
            look_again(job)
        if not asked or not asked.user or asked.user.is_bot or not (commands := parse_commands(asked.body)):
            return
        ours = [each for each in everything.values() if job.is_us(each.user)]
        if not any(answers.is_answer_to(comment, each.body) for each in ours):
            login = asked.user.login
            can_write = job.github.can_write(login)
            used = 0 if can_write else _answers_this_hour(job, login, comment)
            if used > ANSWERS_PER_HOUR:
                log.warning("Too many commands from someone without write access", extra={"login": login})
                return
            request = Request(job, job.github.pull(number), ledger, login, can_write, in_thread, _topic(asked, ours))
            if len(commands) > MAX_COMMANDS:
                replies = [answers.TOO_MANY]
            else:
                replies = [reply for command in commands if (reply := carry_out(request, command))]
            if used == ANSWERS_PER_HOUR:
                replies.append(answers.last_answer(ANSWERS_PER_HOUR))
            job.store.save_ledger(number, ledger)
            if request.outdates_review:
                _bring_up_to_date(request)
            _answer(conversation, asked, in_thread, replies)
        ledger.answered.append(comment)
        job.store.save_ledger(number, ledger)


def _topic(asked: Comment, ours: list[Comment]) -> Stamp | None:
    """The memory of the thread, if we began it."""
    stamps = (stamp for each in ours if each.id == asked.in_reply_to_id for stamp in read_stamps(each.body))
    return next(stamps, None)


def _answers_this_hour(job: Job, login: str, comment: int) -> int:
    key = job.keys.answers(job.repo.id, login, job.clock() // 3600)
    with job.redis.pipeline() as pipeline:
        pipeline.sadd(key, comment)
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


def _answer(conversation: Conversation, asked: Comment, in_thread: bool, replies: list[str]) -> None:
    if not replies:
        try:
            conversation.react(asked.id, in_thread)
            return
        except Refused:  # GitHub documents reactions in the conversation under a permission that we lack
            replies = [answers.DONE]
    thread = (asked.in_reply_to_id or asked.id) if in_thread else None
    conversation.say(answers.answer_body(asked.id, replies), thread)
