"""Check runs that GitHub asks for: by the re-run button, or for a merge queue."""

import logging

from ghapp.render.summary import notice_summary
from ghapp.service.subjects import subject_of, task_to_check
from workers.check import Check
from workers.job import Job

log = logging.getLogger(__name__)

_QUEUED = notice_summary("Nothing to add", "Lockstep reviews each pull request before it enters the merge queue.")


def check_merge_group(job: Job, commit: str, rerun: bool) -> None:
    with job.lock(f"queue:{commit}"):
        Check(job, f"queue:{commit}", commit, rerun=rerun).complete("success", _QUEUED)


def rerun_checks(job: Job, commit: str, sender: str) -> None:
    """The event does not name a fork's pull request, but our runs on the commit do."""
    if not job.github.can_write(sender):
        log.info("Ignored a re-run by someone without write access")
        return
    for subject in {subject_of(run.external_id) for run in job.github.check_runs(commit)}:
        if task := task_to_check(subject, commit, job.task.installation, job.repo.id, rerun=True):
            job.queue.submit(task)
