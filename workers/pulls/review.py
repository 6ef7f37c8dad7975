"""Reviews a pull request at its newest head."""

from msgspec.structs import replace

from ghapp.config.model import Config, ConfigError, Mode
from ghapp.engine.config import read_config
from ghapp.engine.overview import best_memories
from ghapp.engine.provisional import learn_from_pull
from ghapp.engine.recall import note_use
from ghapp.engine.review import review
from ghapp.github.errors import Refused
from ghapp.github.models import Pull
from ghapp.render import fix_offers
from ghapp.render.annotations import MAX_ANNOTATIONS, annotations
from ghapp.render.holdout import HELD_OUT
from ghapp.render.links import Links
from ghapp.render.summary import RELATED_BUDGET, Extras, notice_summary, pull_request_summary
from ghapp.review.holdout import is_held_out
from ghapp.review.verdict import Level, Verdict
from ghapp.service import metrics
from ghapp.service.events import FIX_BUTTON
from ghapp.service.tasks import Lane
from ghapp.store.ledgers import Ledger
from workers.check import Check
from workers.configuration import config_to_follow
from workers.history import learn_before_review
from workers.job import Job, Postpone
from workers.pulls.comments import Comments
from workers.pulls.fixing import exact_fixes
from workers.pulls.lag import announced_pull
from workers.pulls.reading import propose_facts, read_by_model
from workers.pulls.tracking import continued, note_findings, without_ignored
from workers.teaching import fetch_with_teaching

MAX_FILES = 3000  # as many as GitHub lists

_TOO_LARGE = (
    f"This pull request changes more than {MAX_FILES:,} files. Running lockstep check in a clone has no such limit."
)
_STILL_LEARNING = (
    "Lockstep was still learning the latest history, so this review lacks what that teaches. "
    "It reviews again by itself when learning ends."
)
_NOT_ACCEPTED = (
    "With fail_check, what was not checked fails the check. "
    "Someone with write access can accept that for this commit with `/lockstep ignore`."
)
_HELD_OUT = notice_summary("Held out", HELD_OUT)
_UNRELATED = notice_summary("Nothing to compare", "This pull request has no history in common with its base branch.")


def review_pull(job: Job, number: int, rerun: bool) -> None:
    with job.lock(f"pull:{number}"), announced_pull(job, number) as pull:
        check = Check(job, f"pull:{number}", pull.head.sha, rerun=rerun)
        if pull.state != "open":
            check.withdraw()
            return
        with check.reporting_trouble():
            if pull.changed_files > MAX_FILES:
                _decline(job, pull, check)
            else:
                _review(job, pull, check)


def _decline(job: Job, pull: Pull, check: Check) -> None:
    """Only the base is read, for its configuration."""
    base = job.mirror.repository.find_commit(pull.base.sha) or job.mirror.fetch(pull.base.ref)[0]
    if not (config := config_to_follow(job, base, check)):
        return
    if _fails_as_partial(job, pull, _ledger_at_head(job, pull), config):
        check.complete("failure", notice_summary("Too large to review", f"{_TOO_LARGE} {_NOT_ACCEPTED}"))
    else:
        check.complete("neutral", notice_summary("Too large to review", _TOO_LARGE))


def _review(job: Job, pull: Pull, check: Check) -> None:
    repository, store, head = job.mirror.repository, job.store, pull.head.sha
    [base], teaching = fetch_with_teaching(job, pull.base.ref, pull=pull.number, commit=head)
    if not (config := config_to_follow(job, base, check)):
        return
    if not repository.merge_base(base, head):
        check.complete("neutral", _UNRELATED)
        return

    is_up_to_date = learn_before_review(job, teaching.tip, pull.number)
    if job.lease.lane is Lane.SLOW and job.github.pull(pull.number).head.sha != head:
        raise Postpone  # there was a push during the long wait
    learned = []
    if by_writer := job.github.author_can_write(pull):
        learned = learn_from_pull(repository, store, base, head, pull.number, pull.title)
    verdict = review(repository, store, base, head, config, description=pull.body or "", related=RELATED_BUDGET)
    gaps = [*store.damage(), teaching.problem, "" if is_up_to_date else _STILL_LEARNING]
    verdict = replace(verdict, notices=(*verdict.notices, *filter(None, gaps)))
    note_use(store, verdict)
    ledger = _ledger_at_head(job, pull)
    verdict = continued(verdict, ledger)
    verdict = read_by_model(job, pull, verdict, config, teaching, by_writer=by_writer)
    if by_writer:
        learned += propose_facts(job, pull, teaching.tip)

    _assign_to_holdout(job, pull, ledger, config)
    note_findings(ledger, verdict, repository.tree(head))
    store.save_ledger(pull.number, ledger)
    if ledger.held_out:
        check.complete("neutral", _HELD_OUT)
        return
    verdict, ignored = without_ignored(verdict, ledger)

    remarks = _proposed_config_problem(job, head)
    if fails_as_partial := bool(verdict.notices) and _fails_as_partial(job, pull, ledger, config):
        remarks.append(_NOT_ACCEPTED)
    if len(verdict.comments) > MAX_ANNOTATIONS:
        remarks.append(f"Only the first {MAX_ANNOTATIONS} places are annotated.")
    comments = Comments(job, pull, verdict, ledger)
    comments.update()
    if verdict.comments:
        remarks += _post_comments(comments, pull, config)

    failing = [finding for finding in ignored if finding.level is Level.COMMENT and finding.can_fail]
    extras = Extras(
        others=best_memories(store),
        total=store.count(),
        learned=learned,
        ignored=ignored,
        feedback=store.totals(),
        remarks=remarks,
        page_url=job.settings.sign_in().page_url(job.repo.full_name),
        still_failing=config.fail_check and any(ledger.entries[finding.key].awaits_a_writer for finding in failing),
    )
    summary = pull_request_summary(verdict, Links(job.repo_url), extras)
    fixes, can_commit = exact_fixes(repository.tree(head), verdict.comments), job.settings.fix_commits
    check.complete(
        "failure" if fails_as_partial else _conclusion(verdict, config, extras.still_failing),
        summary,
        annotations(verdict.findings),
        text=fix_offers.offer(fixes, can_commit=can_commit, by_bot=pull.is_by_bot),
        buttons=[fix_offers.button(FIX_BUTTON)] if can_commit and fixes.files else [],
    )
    for finding in verdict.findings:
        metrics.FINDINGS.add(job.redis, finding.memory.kind, finding.level)


def _ledger_at_head(job: Job, pull: Pull) -> Ledger:
    ledger = job.store.ledger(pull.number)
    if ledger.head != pull.head.sha:
        ledger.head, ledger.head_time = pull.head.sha, pull.version.time
    return ledger


def _fails_as_partial(job: Job, pull: Pull, ledger: Ledger, config: Config) -> bool:
    """A required check lets a neutral result pass, so skipping work would be a way around every rule."""
    if not config.fail_check or ledger.accepted_head == ledger.head:
        return False
    ledger.partial_head = ledger.head
    job.store.save_ledger(pull.number, ledger)
    return True


def _assign_to_holdout(job: Job, pull: Pull, ledger: Ledger, config: Config) -> None:
    """From its first finding on, a pull request keeps its group for as long as the holdout lasts."""
    if not config.holdout or (pull.is_by_bot and not config.comment_on_bots):
        ledger.held_out = None
    elif not ledger.entries:
        ledger.held_out = is_held_out(job.repo.id, pull.number, config.holdout)


def _post_comments(comments: Comments, pull: Pull, config: Config) -> list[str]:
    """Returns the reason, for the summary, if there are to be none."""
    if config.mode is Mode.SUMMARY:
        return []
    if pull.draft and not config.comment_on_drafts:
        return ["Comments are held back while this pull request is a draft."]
    if pull.is_by_bot and not config.comment_on_bots:
        return ["Pull requests by bots get no comments."]
    try:
        comments.post_new(config.max_comments)
    except Refused as error:
        if error.status != 422:  # such as a locked conversation, which should not cost the check run its findings
            raise
        return [f"The comments could not be posted. {error}"]
    return []


def _proposed_config_problem(job: Job, head: str) -> list[str]:
    try:
        read_config(job.mirror.repository.tree(head))
    except ConfigError as error:
        return [f"The configuration on this branch has a mistake that would stop reviews once merged. {error}"]
    return []


def _conclusion(verdict: Verdict, config: Config, still_failing: bool) -> str:
    if config.fail_check and (still_failing or any(finding.can_fail for finding in verdict.comments)):
        return "failure"
    return "neutral" if verdict.comments or verdict.gaps else "success"
