"""Which of a repository's branches teaches. Learning chooses, and other tasks follow its last choice."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from ghapp.config.model import ConfigError
from ghapp.engine.teaching import INTEGRATION_BRANCHES, teaching_branch
from ghapp.git.mirror import MissingBranch
from workers.job import Job

_CHOICE_SECONDS = 7 * 86400


class Teaching(NamedTuple):
    branch: str
    tip: str
    problem: str = ""  # why the default branch stands in for the one that `learn_from` names


def choose_teaching(job: Job) -> Teaching:
    mirror, default, key = job.mirror, job.repo.default_branch, job.keys.teaching(job.repo.id)
    [default_tip] = mirror.fetch(default)
    existing = cache(lambda: mirror.branches_among(INTEGRATION_BRANCHES))

    def tip_of(name: str) -> str | None:
        if name not in INTEGRATION_BRANCHES or name in existing():
            with suppress(MissingBranch):
                return mirror.fetch(name)[0]
        return None

    try:
        branch, tip = teaching_branch(mirror.repository, default, default_tip, tip_of)
    except ConfigError as error:
        job.redis.delete(key)
        return Teaching(default, default_tip, str(error))
    job.redis.set(key, "" if branch == default else branch, ex=_CHOICE_SECONDS)
    return Teaching(branch, tip)


def teaching_name(job: Job) -> str:
    return _last_choice(job) or choose_teaching(job).branch


def fetch_with_teaching(job: Job, *branches: str, pull: int = 0, commit: str = "") -> tuple[list[str], Teaching]:
    """As `Mirror.fetch`. The teaching branch mostly comes along in the same request."""
    if branch := _last_choice(job):
        with suppress(MissingBranch):
            *tips, tip = job.mirror.fetch(*branches, branch, pull=pull, commit=commit)
            return tips, Teaching(branch, tip)
    return job.mirror.fetch(*branches, pull=pull, commit=commit), choose_teaching(job)


def _last_choice(job: Job) -> str | None:
    chosen = job.redis.get(job.keys.teaching(job.repo.id))
    return (chosen.decode() or job.repo.default_branch) if isinstance(chosen, bytes) else None
