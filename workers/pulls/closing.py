"""When a pull request closes, records what became of its findings."""

from collections import Counter
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from ghapp.config.model import ConfigError
from ghapp.engine.provisional import confirm_pull
from ghapp.engine.review import review
from ghapp.github.models import Pull
from ghapp.memory.model import Feedback
from ghapp.render.stamps import read_stamps
from ghapp.review.holdout import Merged
from ghapp.service import metrics, tasks
from ghapp.store.ledgers import Entry, Ledger, Resolution
from workers.check import Check
from workers.job import Job
from workers.pulls.lag import announced_pull
from workers.pulls.reading import as_last_read, conclude_reading
from workers.pulls.tracking import continued, entries_of, note_absences
from workers.teaching import teaching_name


def close_pull(job: Job, number: int) -> None:
    """Safe to repeat: a pull request's feedback replaces what it gave before."""
    with job.lock(f"pull:{number}"), announced_pull(job, number) as pull:
        if pull.state != "closed":
            return
        store = job.store
        Check(job, f"pull:{number}", pull.head.sha).withdraw()
        if teaches := pull.merged and pull.base.ref == teaching_name(job):
            confirm_pull(store, number)
            if pull.base.ref != job.repo.default_branch:  # the webhook cannot know every branch that teaches
                job.queue.submit(tasks.learn_history(job.task.installation, job.repo.id))
        ledger = store.ledger(number)
        if ledger.entries and ledger.head != pull.head.sha:
            _catch_up(job, pull, ledger)
            store.save_ledger(number, ledger)  # a second attempt would no longer have the model's reading
        conclude_reading(job, pull, ledger, teaches=teaches)
        if not ledger.entries:
            return
        if pull.merged and ledger.held_out is not None:
            _save_in_holdout(job, number, ledger)
        if not ledger.held_out:  # what nobody was shown, nobody has judged
            _save_feedback(job, pull, ledger)
        store.save_ledger(number, ledger)


def _save_feedback(job: Job, pull: Pull, ledger: Ledger) -> None:
    # Otherwise anyone could raise a memory's confidence, by breaking and mending it in pull requests of their own.
    vouched_for = pull.merged or job.github.author_can_write(pull)
    thumbs = _writers_thumbs(job, pull, ledger)
    for key, entry in ledger.entries.items():
        outcome = _outcome(entry, pull.merged, vouched_for)
        outcome = replace(outcome, thumbs_up=thumbs[key, "+1"], thumbs_down=thumbs[key, "-1"])
        if outcome != Feedback() or entry.recorded:
            job.store.save_feedback(pull.number, key, entry.memory, outcome, entry.check)
            entry.recorded = True
    metrics.publish_feedback(job.redis, job.repo.id, job.store.totals())


def _save_in_holdout(job: Job, number: int, ledger: Ledger) -> None:
    """Ignored and lapsed findings count as not fixed. Leaving them out would favour the group that can dismiss them."""
    fixed = sum(entry.resolution is Resolution.FIXED for entry in ledger.entries.values())
    job.store.save_holdout(number, Merged(bool(ledger.held_out), len(ledger.entries), fixed))
    if trial := job.store.holdout():
        metrics.publish_holdout(job.redis, job.repo.id, trial)


def _outcome(entry: Entry, merged: bool, vouched_for: bool) -> Feedback:
    if entry.resolution is Resolution.FIXED and vouched_for:
        return Feedback(acted_on=1)
    if entry.dismissal and entry.dismissal.by_writer:
        return Feedback(dismissed=1)
    return Feedback(merged_as_is=int(merged and entry.resolution is Resolution.OPEN))


def _catch_up(job: Job, pull: Pull, ledger: Ledger) -> None:
    """The last push was never reviewed, as when a fix is merged at once."""
    job.mirror.fetch(pull=pull.number, commit=pull.head.sha)
    repository = job.mirror.repository
    base = repository.find_commit(ledger.base) or repository.find_commit(pull.base.sha)
    if base and repository.merge_base(base, pull.head.sha):
        with suppress(ConfigError):  # with no review, the findings stay as they were last seen
            verdict = continued(review(repository, job.store, base, pull.head.sha, description=pull.body or ""), ledger)
            note_absences(ledger, as_last_read(job, pull, verdict), repository.tree(pull.head.sha))


def _writers_thumbs(job: Job, pull: Pull, ledger: Ledger) -> Counter[tuple[str, str]]:
    """Counts by finding and reaction. A comment's thumbs go to its first finding, so that each counts once."""
    can_write = cache(job.github.can_write)
    thumbs: Counter[tuple[str, str]] = Counter()
    for comment in job.github.comments(pull.number, in_thread=True):
        stamps = read_stamps(comment.body) if job.is_us(comment.user) else []
        if stamps and (key := min(entries_of(ledger, stamps[0]), default=None)):
            for reaction in job.github.reactions(comment.id):
                user = reaction.user
                if reaction.content in ("+1", "-1") and user and not user.is_bot and can_write(user.login):
                    thumbs[key, reaction.content] += 1
    return thumbs
