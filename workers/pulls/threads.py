"""Resolves and reopens the threads that our comments began, if the operator has opted in."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from ghapp.github.conversation import Conversation
from ghapp.github.errors import Refused
from ghapp.github.models import Pull
from ghapp.render.stamps import read_stamps
from ghapp.store.ledgers import Ledger, Resolution
from workers.job import Job

log = logging.getLogger(__name__)


def resolve_threads(job: Job, pull: Pull, ledger: Ledger, comments: Collection[int]) -> None:
    if not (job.settings.resolve_threads and comments):
        return
    conversation = Conversation(job.github, job.repo, pull.number)
    # Where open threads block a merge, an author without write access must not get past them by ignoring.
    held = {
        entry.memory
        for entry in ledger.entries.values()
        if entry.resolution is Resolution.OPEN and entry.dismissal and not entry.dismissal.by_writer
    }
    with _if_permitted():
        for thread in conversation.threads(resolved=False):
            if thread.first_comment in comments and not any(m.memory in held for m in read_stamps(thread.body)):
                conversation.resolve(thread)


def reopen_threads(job: Job, pull: Pull, comments: Collection[int]) -> None:
    """A finding that is back must not stay hidden in a resolved thread."""
    if job.settings.resolve_threads and comments:
        conversation = Conversation(job.github, job.repo, pull.number)
        with _if_permitted():
            for thread in conversation.threads(resolved=True):
                if thread.first_comment in comments:
                    conversation.reopen(thread)


@contextmanager
def _if_permitted() -> Iterator[None]:
    try:
        yield
    except Refused as error:
        log.warning("Cannot resolve threads, which needs the permission contents:write", extra={"reason": str(error)})
