"""The Lockstep check run of one subject: a pull request, the default branch or a merge group.

Most runs are created already completed, in one request, so a crash cannot leave them open. One is opened early only
when its task must wait, and that task is owed until it has completed the run.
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
from ghapp.service.tasks import Lane
from workers.job import Job, LeaseLost
from workers.runtime import retries

_STATE_SECONDS = 14 * 86400  # after which GitHub itself marks an open run as stale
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
    completed: bool = False


def subject_of(run: CheckRun) -> str:
    """An external id is SUBJECT/DIGEST of what the run says, and for a re-run SUBJECT/DIGEST/TIME."""
    return (run.external_id or "").partition("/")[0]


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

    def complete(self, conclusion: str, output: Output, annotations: Sequence[Mapping[str, object]] = ()) -> None:
        fields = {"title": output.title, "summary": output.summary, "annotations": annotations}
        self._write({"conclusion": conclusion, "output": fields})

    def withdraw(self) -> None:
        """Close whatever is still open, without a verdict."""
        if self._last and not (self._last.confirmed and self._last.completed):
            for run in self._runs(self._last.commit):
                if run.status != "completed":
                    self._job.github.update_check_run(run.id, {"conclusion": "cancelled", "output": vars(_CANCELLED)})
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
                if later.lane is Lane.SLOW:
                    self._write({"status": "in_progress", "output": vars(_WAITING)})
            elif lease.attempt >= retries.ATTEMPTS or isinstance(error, retries.KeepsCrashing):
                self.complete("neutral", failure_summary(self._reason(error)))
            raise

    def _write(self, fields: Mapping[str, object]) -> None:
        external_id = f"{self._subject}/{digest(json.encode(fields).decode())[:12]}{self._request}"
        last, github = self._last, self._job.github
        if last and last.confirmed and last.external_id.startswith(external_id):
            return
        # After a 502 or a crash, only GitHub knows what the last write did.
        runs = self._runs(self._commit) if last and not (last.confirmed and last.completed) else []
        self._remember(_LastWrite(self._commit, external_id))
        if not runs or not (runs[0].external_id or "").startswith(external_id):
            open_runs = [run for run in runs if run.status != "completed"]
            for run in open_runs:
                github.update_check_run(run.id, {"external_id": external_id, **fields})
            if not open_runs:
                github.create_check_run(self._commit, external_id, fields)
        self._remember(_LastWrite(self._commit, external_id, confirmed=True, completed="conclusion" in fields))

    def _runs(self, commit: str) -> list[CheckRun]:
        try:
            return [run for run in self._job.github.check_runs(commit) if subject_of(run) == self._subject]
        except Refused as error:
            if error.status in (404, 422):  # the commit is gone
                return []
            raise

    def _remember(self, write: _LastWrite) -> None:
        self._last = write
        self._job.redis.set(self._key, json.encode(write), ex=_STATE_SECONDS)

    def _reason(self, error: Exception) -> str:
        if not isinstance(error, LockstepError):
            return f"An internal error occurred ({type(error).__name__})."
        return redact(str(error)).replace(str(self._job.settings.data_dir), "LOCKSTEP_DATA_DIR")
