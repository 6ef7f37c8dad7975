"""Where the conversation meets a review. The caller holds the pull request's lock."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from ghapp.engine.config import read_config
from ghapp.engine.provisional import learn_from_pull
from ghapp.engine.recall import record_use
from ghapp.github.conversation import Conversation
from ghapp.github.errors import Refused
from ghapp.github.models import Pull
from ghapp.memory.model import Memory
from ghapp.render.comments import fixed_body, forgotten_body, ignored_body, lapsed_body
from ghapp.render.links import Links
from ghapp.render.stamps import Stamp, read_stamps
from ghapp.render.summary import LISTED_MEMORIES, Extras
from ghapp.review.verdict import Level, Verdict
from ghapp.store.ledgers import Fate, load_ledger, save_ledger
from workers.job import Job
from workers.pulls.fates import entries_of, note_findings

log = logging.getLogger(__name__)


def author_can_write(job: Job, pull: Pull) -> bool:
    return pull.user is not None and not pull.user.is_bot and job.github.can_write(pull.user.login)


def prepare_review(job: Job, pull: Pull, base_tip: str) -> list[Memory]:
    """Store what a writer's open pull request teaches, as provisional memories."""
    if pull.state != "open" or not author_can_write(job, pull):
        return []
    return learn_from_pull(job.mirror.repository, job.store, base_tip, pull.head.sha, pull.number, pull.title)


def follow_review(job: Job, pull: Pull, verdict: Verdict, learned: Sequence[Memory]) -> tuple[Verdict, Extras]:
    """The verdict without what people have ignored, and the rest of what the summary shows."""
    store = job.store
    ledger = load_ledger(store.backend, pull.number)
    note_findings(ledger, verdict, job.mirror.repository.tree(verdict.head))
    save_ledger(store.backend, pull.number, ledger)
    record_use(store, verdict)

    dismissals = {key: entry.dismissal for key, entry in ledger.entries.items() if entry.dismissal}
    ignored = [finding for finding in verdict.findings if finding.key in dismissals]
    uncleared = any(each.level is Level.COMMENT and not dismissals[each.key].by_writer for each in ignored)
    extras = Extras(
        others=store.recent(LISTED_MEMORIES),
        total=store.count(),
        learned=learned,
        ignored=ignored,
        feedback=store.totals(),
        still_failing=uncleared and read_config(job.mirror.repository.tree(verdict.base)).fail_check,
    )
    return replace(verdict, findings=tuple(each for each in verdict.findings if each.key not in dismissals)), extras


def closing_body(job: Job, pull: Pull, stamps: Sequence[Stamp], old_body: str) -> str:
    """Our comment, saying why its findings are no longer reported."""
    links = Links(job.repo_url)
    ledger = load_ledger(job.store.backend, pull.number)
    entries = [entry for stamp in stamps for entry in entries_of(ledger, stamp).values()]
    for entry in entries:
        if entry.dismissal and entry.fate is not Fate.MENDED:
            return (forgotten_body if entry.dismissal.forgot else ignored_body)(old_body, entry.dismissal.by)
    fates = {entry.fate for entry in entries}
    return (fixed_body if Fate.MENDED in fates and Fate.OPEN not in fates else lapsed_body)(
        old_body, links, pull.head.sha
    )


def resolve_threads(job: Job, pull: Pull, comments: Collection[int]) -> None:
    """Resolve the threads that these comments of ours began, if the operator has opted in."""
    if not (job.settings.resolve_threads and comments):
        return
    conversation = Conversation(job.github, job.repo, pull.number)
    entries = load_ledger(job.store.backend, pull.number).entries.values()
    # Where open threads block a merge, an author without write access must not get past them by ignoring.
    held = {e.memory for e in entries if e.fate is Fate.OPEN and e.dismissal and not e.dismissal.by_writer}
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
