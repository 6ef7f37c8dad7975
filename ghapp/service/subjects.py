"""What a check run is about: `pull:NUMBER`, `queue:COMMIT` or `branch`. Events do not name a fork's pull request."""

from ghapp.service import tasks
from ghapp.service.tasks import Task

BRANCH = "branch"


def subject_of(external_id: str | None) -> str:
    """A run's external id is SUBJECT/DIGEST of what it says, and for a re-run SUBJECT/DIGEST/TIME."""
    return (external_id or "").partition("/")[0]


def pull_number(subject: str) -> int | None:
    kind, _, number = subject.partition(":")
    return int(number) if kind == "pull" and number.isdecimal() else None


def task_to_check(subject: str, commit: str, installation: int, repository: int, *, rerun: bool = False) -> Task | None:
    if number := pull_number(subject):
        return tasks.review_pull(installation, repository, number, rerun=rerun)
    if subject == f"queue:{commit}":
        return tasks.check_merge_group(installation, repository, commit, rerun=rerun)
    return tasks.learn_history(installation, repository, rerun=rerun) if subject == BRANCH else None
