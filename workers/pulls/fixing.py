"""Commits a review's exact fixes to the pull request's branch."""

from collections.abc import Iterable

from ghapp.engine.fix import why_unsafe
from ghapp.engine.review import review
from ghapp.git.objects import GitTree
from ghapp.github.branches import BranchClient, Commit, NewContent
from ghapp.github.errors import Refused
from ghapp.github.models import Pull
from ghapp.render import fix_offers
from ghapp.render.fix_offers import Fixes, Obstacle
from ghapp.render.links import Links
from ghapp.render.patches import FixedFile
from ghapp.render.withholding import shows_credential
from ghapp.review.fixes import plan_fixes
from ghapp.review.verdict import Finding
from ghapp.store.ledgers import Resolution
from ghapp.text.editing import edited
from ghapp.text.encoding import encode_path
from workers.job import Job
from workers.pulls.reading import as_last_read
from workers.pulls.request import Request
from workers.pulls.tracking import continued, without_ignored

_WORKFLOWS = ".github/workflows/"
_TRAILER = "Lockstep-Request: {}"  # by this line a retry knows the commit


def exact_fixes(tree: GitTree, findings: Iterable[Finding]) -> Fixes:
    """The files of the reviewed tree, as the findings would have them."""
    judged = [(finding, _why_left_out(finding, tree)) for finding in findings if finding.edit]
    plan = plan_fixes(finding for finding, reason in judged if not reason)
    files, places, skipped = [], 0, [(finding, reason) for finding, reason in judged if reason] + plan.skipped
    for path, edits in sorted(plan.edits.items()):
        in_file = [finding for same in edits.values() for finding in same]
        if (old := tree.read(path)) is None:
            skipped += [(finding, "the file cannot be read") for finding in in_file]
            continue
        try:
            new = edited(old, list(edits))
        except UnicodeError:
            skipped += [(finding, "the new text cannot be written in the file's encoding") for finding in in_file]
            continue
        if new != old:
            files.append(FixedFile(path, old, new))
            places += len(in_file)
    return Fixes(files, places, skipped)


def _why_left_out(finding: Finding, tree: GitTree) -> str:
    return "its lines seem to hold a credential" if shows_credential(finding) else why_unsafe(finding, tree)


def commit_fixes(request: Request) -> str:
    """Returns the answer. A request stays tied to its first head, which only one commit can follow."""
    job, pull, ledger = request.job, request.pull, request.ledger
    links = Links(job.repo_url)
    branch = BranchClient(job.api, (pull.head.repo or job.repo).full_name, pull.head.ref)
    head = ledger.fix_attempts.get(request.id, request.shown_head)
    if request.id in ledger.fix_attempts and (commit := _made_for(request, branch.latest_commits())):
        return fix_offers.committed(commit, links, by_bot=pull.is_by_bot)
    if pull.state != "open":
        return fix_offers.CLOSED
    if ledger.head and head != pull.head.sha:
        return fix_offers.MOVED
    fixes = _requested_fixes(request)
    if not fixes.files:
        return fix_offers.nothing_to_fix(fixes)
    if obstacle := _known_obstacle(job, pull, fixes):
        return fix_offers.not_committed(obstacle, fixes, by_bot=pull.is_by_bot)

    ledger.fix_attempts[request.id] = head
    job.store.save_ledger(pull.number, ledger)
    message = fix_offers.commit_message(fixes, request.login, pull.number, _TRAILER.format(request.id))
    try:
        commit = branch.commit(head, message, [_with_mode(job, head, file) for file in fixes.files])
    except Refused as refusal:
        latest = branch.latest_commits()
        if not (commit := _made_for(request, latest)):  # an earlier attempt may have ended only now
            if latest and latest[0].sha != head:
                return fix_offers.MOVED
            obstacle = _obstacle_behind(refusal, pull, fixes)
            return fix_offers.not_committed(obstacle, fixes, by_bot=pull.is_by_bot, github_said=str(refusal))
    return fix_offers.committed(commit, links, by_bot=pull.is_by_bot, fixes=fixes)


def _requested_fixes(request: Request) -> Fixes:
    """Reviews again, since fixes are not stored, and keeps to the findings that the last review showed."""
    job, pull, ledger, wanted = request.job, request.pull, request.ledger, request.to_fix or ()
    shown = {key for key, one in ledger.entries.items() if one.resolution is Resolution.OPEN and one.memory in wanted}
    if not shown:
        return Fixes([], 0, [])
    repository, head = job.mirror.repository, pull.head.sha
    [base] = job.mirror.fetch(pull.base.ref, pull=pull.number, commit=head)
    verdict = continued(review(repository, job.store, base, head, description=pull.body or ""), ledger)
    verdict = as_last_read(job, pull, verdict)
    findings = (finding for finding in without_ignored(verdict, ledger)[0].comments if finding.key in shown)
    return exact_fixes(
        repository.tree(head), (one.with_draft_as_edit() if one.memory.id in request.named else one for one in findings)
    )


def _made_for(request: Request, commits: list[Commit]) -> str | None:
    trailer = _TRAILER.format(request.id)
    return next((each.sha for each in commits if trailer in each.commit.message.splitlines()), None)


def _with_mode(job: Job, head: str, file: FixedFile) -> NewContent:
    entry = job.mirror.repository.run("ls-tree", head, "--", file.path)
    return NewContent(file.path, entry.split()[0].decode(), file.new)


def _known_obstacle(job: Job, pull: Pull, fixes: Fixes) -> Obstacle | None:
    if not job.settings.fix_commits:
        return Obstacle.OFF
    if not pull.head.repo:
        return Obstacle.NO_FORK
    if pull.is_from_fork and not pull.maintainer_can_modify:
        return Obstacle.CLOSED_FORK
    return Obstacle.FILE_NAME if any(encode_path(file.path) != file.path.encode() for file in fixes.files) else None


def _obstacle_behind(refusal: Refused, pull: Pull, fixes: Fixes) -> Obstacle:
    said = str(refusal).lower()
    if "protected branch" in said or "rule violation" in said:
        return Obstacle.PROTECTED
    is_denied = refusal.status in (403, 404)
    if (is_denied or "workflow" in said) and any(file.path.startswith(_WORKFLOWS) for file in fixes.files):
        return Obstacle.WORKFLOW
    if is_denied:
        return Obstacle.FORK if pull.is_from_fork else Obstacle.PERMISSION
    return Obstacle.OTHER
