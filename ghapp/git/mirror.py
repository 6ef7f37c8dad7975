"""A worker's bare copies of repositories. They are a cache: any of them may be deleted at any time it is not in use.

Each repository has a folder, named by its id, that holds the mirror and the evidence learned from it. Locks are
`flock`s, which end with their process, however it ends.
"""

import base64
import fcntl
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

from ghapp.git.command import TIMEOUT_SECONDS, GitError, run_git
from ghapp.git.objects import Objects
from ghapp.git.repository import Repository
from ghapp.memory.model import digest

LAYOUT = "v1"
FETCH_TIMEOUT_SECONDS = 3600
_STALL_SECONDS = 60
_SIGNS_OF_DAMAGE = (
    *("corrupt", "bad object", "bad tree", "bad config", "not a git repository", "unable to read", "could not read"),
    *("did not send all necessary objects", "unresolved delta", "missing from the repository", "is empty"),
    *("could not parse commit", "not a valid commit", "packed-refs", "broken ref", "does not match index", ".pack"),
    *("inflate", "mismatched algorithms"),
)
# Whatever git says after these follows from them.
_SIGNS_OF_NETWORK_TROUBLE = ("rpc failed", "unable to access", "could not read username")


class FetchError(GitError):
    """GitHub could not be reached, or did not have what was asked for. It may later."""


class MissingBranch(FetchError):
    """The repository is empty, or the branch was deleted."""


class TooSlow(FetchError):
    """The fetch needs more time than the caller allowed."""


def shows_damage(error: BaseException) -> bool:
    """Whether git's complaint is about our copy, so that a fresh one would help."""
    if not isinstance(error, GitError) or isinstance(error, FetchError):
        return False
    said = "\n".join(
        line for line in (error.detail or str(error)).lower().splitlines() if not line.startswith("remote:")
    )
    said = re.sub(r"https?://\S+|refs/heads/\S+", "", said)  # a repository or branch may be called anything
    return any(map(said.__contains__, _SIGNS_OF_DAMAGE)) and not any(map(said.__contains__, _SIGNS_OF_NETWORK_TROUBLE))


class _CompleteObjects(Objects):
    """A user's clone may lack blobs, and reviews step over them. In a mirror that would hide damage, and findings."""

    def size(self, object_id: str) -> int:
        if (size := super().size(object_id)) is None:
            raise GitError(f"the object {object_id} is missing from the repository.")
        return size


class Mirror:
    """Made by `Mirrors.open`. Reading needs no lock, because fetching only adds objects."""

    def __init__(self, folder: Path, url: str, token: Callable[[], str], timeout: float) -> None:
        self.evidence = folder / "evidence"
        self._folder, self._git_dir = folder, folder / "git"
        self._url, self._token, self._timeout = url, token, timeout
        if not self._git_dir.exists():
            with self._writing():
                self._create()
        self._git("rev-parse")  # fails in git's own words, by which damage is known
        self.repository = Repository(self._git_dir, is_git_dir=True)
        self.repository.objects = _CompleteObjects(partial(self.repository.start, stderr=subprocess.DEVNULL))
        self.repository.vocabularies.folder = self.evidence

    def fetch(self, *branches: str, pull: int = 0, commit: str = "") -> list[str]:
        """Return the branches' tips as they are now. Also make sure of a commit, such as the head of `pull`."""
        # Hashed names cannot collide as `fix` and `fix/typo` do, or `Main` and `main` on some disks.
        local = {branch: f"refs/lockstep/{digest(branch)}" for branch in branches}
        refspecs = [f"+refs/heads/{branch}:{ref}" for branch, ref in local.items()]
        if pull:  # as a pattern, it is no error while the ref does not exist yet
            refspecs.append(f"+refs/pull/{pull}/head*:refs/lockstep/pull*")
        with self._writing():
            if refspecs:
                self._fetch(refspecs)
            if commit and not self.repository.find_commit(commit):
                self._fetch([commit])
            tips = [self.repository.find_commit(local[branch]) or "" for branch in branches]
        if not all(tips) or (commit and not self.repository.find_commit(commit)):
            raise GitError("a commit that was just fetched is missing from the repository.")
        return tips

    def branches_among(self, names: Collection[str]) -> set[str]:
        """Those that GitHub has."""
        listed = self._ask_github("ls-remote", "--heads", self._url, *names).decode(errors="replace").split()
        return {name for name in names if f"refs/heads/{name}" in listed}

    def tidy(self) -> None:
        """Repack once fetches have left many small files, and drop what nothing has reached for two weeks."""
        options = ("-c", "gc.auto=2000", "-c", "gc.autoDetach=false", "-c", "gc.packRefs=false")
        self._git(*options, "gc", "--auto", "--quiet", timeout=FETCH_TIMEOUT_SECONDS)

    def _git(self, *arguments: str, env: Mapping[str, str] | None = None, timeout: float = TIMEOUT_SECONDS) -> bytes:
        """Git is told the folder, since `safe.bareRepository` may forbid it to find a bare one."""
        return run_git(self._folder, f"--git-dir={self._git_dir.name}", *arguments, env=env, timeout=timeout)

    def _create(self) -> None:
        if not self._git_dir.exists():
            unfinished = self._folder / "git.new"
            shutil.rmtree(unfinished, ignore_errors=True)
            # Git 3 has other defaults. GitHub serves SHA-1, and we look at the refs and their locks as files.
            formats = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}
            run_git(self._folder, "init", "--quiet", "--bare", "--template=", unfinished.name, env=formats)
            unfinished.rename(self._git_dir)

    def _fetch(self, refspecs: list[str]) -> None:
        for leftover in (*self._git_dir.glob("refs/lockstep/*.lock"), *self._git_dir.glob("objects/pack/tmp_pack_*")):
            if leftover.suffix == ".lock" or leftover.stat().st_mtime < time.time() - _STALL_SECONDS:
                leftover.unlink(missing_ok=True)  # from a git that was killed
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
        try:
            self._ask_github("fetch", *options, self._url, *refspecs)
        finally:
            self.repository.objects.close()  # a running cat-file would not see the new refs

    def _ask_github(self, *arguments: str) -> bytes:
        started = time.monotonic()
        try:
            return self._git(*arguments, env=self._variables(), timeout=self._timeout)
        except GitError as error:
            if time.monotonic() - started >= self._timeout:
                raise TooSlow(f"fetching the repository took more than {self._timeout:g} seconds.") from None
            if shows_damage(error):
                raise
            kind = MissingBranch if "couldn't find remote ref" in error.detail else FetchError
            raise kind(f"cannot fetch from GitHub: {error}", error.detail) from None

    def _variables(self) -> dict[str, str]:
        """The token travels in git's environment, and so appears neither in a process list nor on disk."""
        secret = base64.b64encode(f"x-access-token:{self._token()}".encode()).decode()
        config = {
            "http.extraHeader": f"Authorization: Basic {secret}",
            "http.followRedirects": "false",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": str(_STALL_SECONDS),
            "protocol.version": "2",
        }
        variables = {"GIT_ALLOW_PROTOCOL": urlsplit(self._url).scheme, "GIT_CONFIG_COUNT": str(len(config))}
        for number, (key, value) in enumerate(config.items()):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return variables

    @contextmanager
    def _writing(self) -> Iterator[None]:
        # Until there is a ref, whoever has the lock is making the first fetch, which is not worth waiting long for.
        patience = self._timeout if any(self._git_dir.glob("refs/lockstep/*")) else self._timeout / 5
        with _flock(self._folder / "fetch.lock", fcntl.LOCK_EX, patience) as held:
            if not held:
                raise TooSlow("another job is still fetching the repository.")
            yield


class Mirrors:
    """All of one GitHub's mirrors in one data folder."""

    def __init__(self, data_dir: Path, github_url: str) -> None:
        self._github_url = github_url
        self.root = data_dir / "mirrors" / LAYOUT / quote(urlsplit(github_url).netloc, safe="")

    @contextmanager
    def open(
        self, repository: int, full_name: str, token: Callable[[], str], timeout: float = FETCH_TIMEOUT_SECONDS
    ) -> Iterator[Mirror]:
        """While this lasts, the mirror is not deleted. `timeout` applies to each fetch."""
        folder = self.root / str(repository)
        self.root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with ExitStack() as stack:
            if (folder / "damaged").exists() and not self.remove(repository):
                raise FetchError("the repository's mirror is damaged, and is rebuilt once no job uses it.")
            if not stack.enter_context(_flock(self._lock(repository), fcntl.LOCK_SH, timeout)):
                raise TooSlow("the repository's mirror is still being deleted.")
            folder.mkdir(exist_ok=True)
            try:
                mirror = Mirror(folder, f"{self._github_url}/{full_name}.git", token, timeout)
                with mirror.repository:
                    yield mirror
            except GitError as error:
                if shows_damage(error):
                    (folder / "damaged").touch()
                raise
            finally:
                with suppress(OSError):  # its time also says when the mirror was last used
                    (folder / "size").write_text(str(_disk_usage(folder)))

    def ids(self) -> list[int]:
        return [int(path.name) for path in self.root.glob("*") if path.name.isdecimal()]

    def remove(self, repository: int) -> bool:
        """False if the mirror is in use."""
        with _flock(self._lock(repository), fcntl.LOCK_EX, 0) as held:
            if held:
                folder, doomed = self.root / str(repository), self.root / f"{repository}.deleted"
                shutil.rmtree(doomed, ignore_errors=True)
                with suppress(FileNotFoundError):
                    folder.rename(doomed)  # so that half a mirror is never taken for a whole one
                shutil.rmtree(doomed, ignore_errors=True)
            return held

    def evict(self, budget: int) -> Collection[int]:
        """Delete the least recently used mirrors until the rest fit. The latest stays, even if it alone does not."""
        for unfinished in self.root.glob("*.deleted"):
            shutil.rmtree(unfinished, ignore_errors=True)
        usage = sorted((*self._usage(repository), repository) for repository in self.ids())
        total, evicted = sum(size for _, size, _ in usage), []
        for _, size, repository in usage[:-1]:
            if total > budget and self.remove(repository):
                total -= size
                evicted.append(repository)
        return evicted

    def _usage(self, repository: int) -> tuple[float, int]:
        size_file = self.root / str(repository) / "size"
        try:
            return size_file.stat().st_mtime, int(size_file.read_text())
        except (OSError, ValueError):
            return 0, _disk_usage(size_file.parent)

    def _lock(self, repository: int) -> Path:
        return self.root / f"{repository}.lock"


def _disk_usage(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).lstat().st_blocks * 512
    return total


@contextmanager
def _flock(path: Path, mode: int, patience: float) -> Iterator[bool]:
    """Says whether the lock was had in time."""
    deadline = time.monotonic() + patience
    with path.open("a") as file:
        while not (held := _try_flock(file.fileno(), mode)) and time.monotonic() < deadline:
            time.sleep(0.01)
        yield held


def _try_flock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
