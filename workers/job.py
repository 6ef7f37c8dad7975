"""What a handler works with. Everything is made on first use, and closed when the job ends."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from redis import Redis

from ghapp.credentials import Credentials
from ghapp.git.mirror import FETCH_TIMEOUT_SECONDS, Mirror, Mirrors
from ghapp.github.app import App
from ghapp.github.errors import NotInstalled
from ghapp.github.models import Account, Repo
from ghapp.github.repository import RepositoryClient
from ghapp.service import metrics
from ghapp.service.installation_api import InstallationApi
from ghapp.service.keys import HostKeys
from ghapp.service.queue import Lease, TaskQueue
from ghapp.service.repositories import Repositories
from ghapp.service.tasks import Lane
from ghapp.service.timing import scaled
from ghapp.settings import Settings
from ghapp.store.memories import MemoryStore

QUICK_FETCH_SECONDS = 5
_SLUG_SECONDS = 3600


class Postpone(Exception):
    """Raise it to have the task run again later, perhaps in another lane. It does not count as a failure."""

    def __init__(self, seconds: float = 0, lane: Lane | None = None) -> None:
        self.seconds, self.lane = seconds, lane


class LeaseLost(Exception):
    """This worker was taken for dead, and another has its task."""


class Job(ExitStack):
    def __init__(self, lease: Lease, settings: Settings, credentials: Credentials, redis: Redis) -> None:
        super().__init__()
        self.lease, self.task = lease, lease.task
        self.settings, self.redis = settings, redis
        self.keys = HostKeys(settings.github_url)
        self.queue = TaskQueue(redis)
        self.repositories = Repositories(redis, settings.github_url)
        self._credentials = credentials

    @cached_property
    def app(self) -> App:
        return self.enter_context(App(self.settings.github_api_url, self._credentials))

    @cached_property
    def api(self) -> InstallationApi:
        task = self.task
        api = InstallationApi(
            self.settings, self._credentials, self.redis, task.installation, task.repository, self._confirm_lease
        )
        self.callback(self._count_calls, api)
        return self.enter_context(api)

    @cached_property
    def repo(self) -> Repo:
        """The repository as it is now. Events may be old, so only its id is taken from them."""
        if not (repo := self._listed_repo()):
            self.api.forget_token()  # it may date from before the repository was removed and added again
            repo = self._listed_repo()
        if repo is None or not self.settings.allows(repo.owner):
            raise NotInstalled("Lockstep is no longer installed there, or the account is not allowed.")
        self.repositories.keep(repo.id, self.task.installation)
        return repo

    @cached_property
    def github(self) -> RepositoryClient:
        return RepositoryClient(self.api, self.repo)

    @cached_property
    def store(self) -> MemoryStore:
        return self.repositories.store(self.repo.id)

    @cached_property
    def mirror(self) -> Mirror:
        """In the quick lane, a fetch that takes long moves the task to the slow one."""
        timeout = QUICK_FETCH_SECONDS if self.lease.lane is Lane.QUICK else FETCH_TIMEOUT_SECONDS
        mirrors = Mirrors(self.settings.data_dir, self.settings.github_url)
        return self.enter_context(mirrors.open(self.repo.id, self.repo.full_name, self.api.token, timeout))

    @property
    def repo_url(self) -> str:
        return f"{self.settings.github_url}/{self.repo.full_name}"

    def is_us(self, account: Account | None) -> bool:
        """Anyone can copy our hidden markers, so they count only in what the App itself wrote."""
        return account is not None and account.is_bot and account.login == f"{self._slug}[bot]"

    @contextmanager
    def lock(self, name: str, patience: float = 0.2) -> Iterator[None]:
        """Excludes this repository's other jobs, on every machine. If it stays busy, the task is postponed."""
        key, deadline = self.keys.lock(self.task.repository, name), time.monotonic() + patience
        while not self.queue.lock(self.lease, key):
            if time.monotonic() > deadline:
                raise Postpone(min(max(0.2, self.lease.waited / 4), scaled(30)))
            time.sleep(0.02)
        try:
            yield
        finally:
            self.queue.unlock(self.lease, key)

    @cached_property
    def _slug(self) -> str:
        key = self.keys.slug(self._credentials.app_id)
        if isinstance(known := self.redis.get(key), bytes):
            return known.decode()
        slug = self.app.info().slug
        self.redis.set(key, slug, ex=_SLUG_SECONDS)
        return slug

    def _listed_repo(self) -> Repo | None:
        return next((repo for repo in self.api.repositories() if repo.id == self.task.repository), None)

    def _confirm_lease(self) -> None:
        if not self.queue.renew(self.lease):
            raise LeaseLost

    def _count_calls(self, api: InstallationApi) -> None:
        metrics.API_CALLS.add(self.redis, amount=api.calls)
        if api.remaining is not None:
            metrics.API_BUDGET.set(self.redis, str(self.task.installation), value=api.remaining)
