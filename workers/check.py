"""The Lockstep check run of one subject: a pull request, the default branch or a merge group.

Most runs are created already completed, in one request, so a crash cannot leave them open. One is opened early only
when its task must wait, and that task is owed until it has completed the run.

Runs belong to a commit, and GitHub goes by the newest. So while one pull request fails on a commit, every other subject
on that commit shares the failure, and is checked again once it is over.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec import Struct, json

from ghapp.errors import LockstepError
from ghapp.github.errors import Refused
from ghapp.github.models import CheckRun
from ghapp.logs import redact
from ghapp.memory.model import digest
from ghapp.render.summary import Output, failure_summary, notice_summary
from ghapp.service import tasks
from ghapp.service.subjects import pull_number, subject_of, task_to_check
from workers.job import Job, LeaseLost
from workers.runtime import retries

_STATE_SECONDS = 14 * 86400  # after which GitHub itself marks an open run as stale
_SHARED = "shared-"  # starts the digest in the external id of a run that fails only for another pull request
_WAITING = notice_summary(
    "Reading the repository's history", "The review follows once Lockstep has fetched and learned this repository."
)
_CANCELLED = notice_summary(
    "Not needed any more", "A newer commit has replaced this one, or the pull request was closed."
)


class _LastWrite(Struct):
    commit: str
    external_id: str
    confirmed: bool = False
    passed: bool = False


class Check:
    """Use it under a lock on the subject."""

    def __init__(self, job: Job, subject: str, commit: str, *, rerun: bool = False) -> None:
        self._job, self._subject, self._commit = job, subject, commit
        self._request = f"/{job.lease.asked_at:.3f}" if rerun else ""
        self._key = job.keys.check(job.task.repository, subject)
        stored = job.redis.get(self._key)
        self._last = json.decode(stored, type=_LastWrite) if stored else None
        if self._last and self._last.commit != commit:
            self.withdraw()

    def complete(
        self,
        conclusion: str,
        output: Output,
        annotations: Sequence[Mapping[str, object]] = (),
        *,
        text: str = "",
        buttons: Sequence[Mapping[str, str]] = (),
    ) -> None:
        """`text` is shown below the summary."""
        with self._runs_held(self._commit) as runs:
            title, mark = output.title, ""
            if conclusion != "failure" and (other := self._other_failing_pull(runs)):
                conclusion, mark = "failure", _SHARED
                title = f"Fails for pull request {other}, which has the same commit. Here: {title}"
            shown = {"title": title, "summary": output.summary, "annotations": annotations}
            fields = {"conclusion": conclusion, "output": shown | ({"text": text} if text else {})}
            self._write(runs, {**fields, "actions": buttons} if buttons else fields, mark)
            if conclusion != "failure":
                self._check_again([run for run in _newest_by_subject(runs).values() if _is_shared(run)])

    def withdraw(self) -> None:
        """Close whatever is still open, without a verdict, and hold up nobody else."""
        if self._last and not (self._last.confirmed and self._last.passed):
            with self._runs_held(self._last.commit) as runs:
                for run in self._unfinished(runs):
                    self._job.github.update_check_run(run.id, {"conclusion": "cancelled", "output": vars(_CANCELLED)})
                if any(run.failed for run in runs):
                    self._check_again(list(_newest_by_subject(runs).values()))
        self._job.redis.delete(self._key)
        self._last = None

    @contextmanager
    def reporting_trouble(self) -> Iterator[None]:
        """Whatever goes wrong inside, the run says so rather than staying away."""
        lease = self._job.lease
        try:
            if lease.crashes >= retries.ATTEMPTS:
                raise retries.KeepsCrashing
            yield
        except LeaseLost:
            raise
        except Exception as error:
            if later := retries.postponement(error, lease):
                if later.lane is tasks.Lane.SLOW:
                    with self._runs_held(self._commit) as runs:
                        self._write(runs, {"status": "in_progress", "output": vars(_WAITING)})
            elif lease.attempt >= retries.ATTEMPTS or isinstance(error, retries.KeepsCrashing):
                self.complete("neutral", failure_summary(self._reason(error)))
            raise

    def _write(self, runs: list[CheckRun], fields: Mapping[str, object], mark: str = "") -> None:
        external_id = f"{self._subject}/{mark}{digest(json.encode(fields).decode())[:12]}{self._request}"
        conclusion, github = fields.get("conclusion"), self._job.github
        own = _newest_by_subject(runs).get(self._subject)
        # After a 502 or a crash, only GitHub knows what the last write did.
        last_id = self._last.external_id if self._last and self._last.confirmed else own and own.external_id
        is_overruled = bool(conclusion and runs and runs[0] != own and runs[0].failed != (conclusion == "failure"))
        if (last_id or "").startswith(external_id):
            external_id = last_id or external_id
            unfinished, is_due = [], is_overruled
        else:
            unfinished = self._unfinished(runs)
            is_due = is_overruled or not unfinished
        self._remember(_LastWrite(self._commit, external_id))
        for run in unfinished:
            github.update_check_run(run.id, {"external_id": external_id, **fields})
        if is_due:
            github.create_check_run(self._commit, external_id, fields)
        self._remember(_LastWrite(self._commit, external_id, True, passed=conclusion not in (None, "failure")))

    @contextmanager
    def _runs_held(self, commit: str) -> Iterator[list[CheckRun]]:
        """Every subject's runs on the commit, newest first. Nobody else writes one meanwhile."""
        with self._job.lock(f"checks:{commit}", patience=5):
            try:
                runs = list(self._job.github.check_runs(commit))
            except Refused as error:
                if error.status not in (404, 422):  # which mean that the commit is gone
                    raise
                runs = []
            yield runs

    def _unfinished(self, runs: list[CheckRun]) -> list[CheckRun]:
        return [run for run in runs if run.status != "completed" and subject_of(run.external_id) == self._subject]

    def _other_failing_pull(self, runs: list[CheckRun]) -> int | None:
        for subject, run in _newest_by_subject([run for run in runs if run.status == "completed"]).items():
            if subject != self._subject and run.failed and not _is_shared(run) and (number := pull_number(subject)):
                pull = self._job.github.pull(number)
                if (pull.state, pull.head.sha) == ("open", self._commit):
                    return number
        return None

    def _check_again(self, runs: list[CheckRun]) -> None:
        where = self._job.task.installation, self._job.repo.id
        for run in runs:
            subject = subject_of(run.external_id)
            if subject != self._subject and (task := task_to_check(subject, run.head_sha, *where)):
                self._job.queue.submit(task)

    def _remember(self, write: _LastWrite) -> None:
        self._last = write
        self._job.redis.set(self._key, json.encode(write), ex=_STATE_SECONDS)

    def _reason(self, error: Exception) -> str:
        if not isinstance(error, LockstepError):
            return f"An internal error occurred ({type(error).__name__})."
        return redact(str(error)).replace(str(self._job.settings.data_dir), "LOCKSTEP_DATA_DIR")


def _newest_by_subject(runs: list[CheckRun]) -> dict[str, CheckRun]:
    return {subject_of(run.external_id): run for run in reversed(runs)}


def _is_shared(run: CheckRun) -> bool:
    return f"/{_SHARED}" in (run.external_id or "")
