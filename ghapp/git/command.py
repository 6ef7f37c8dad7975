"""Runs git: argument lists, a scrubbed environment, no hooks, and a time limit."""

import os
import select
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from ghapp.errors import LockstepError

TIMEOUT_SECONDS = 300

_SAFE_OPTIONS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", "-c", "gc.auto=0")
_KEPT_VARIABLES = {"GIT_EXEC_PATH", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH"}
_FIXED_VARIABLES = {
    "LC_ALL": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # older git ignores the line above; a mirror's fetch names its protocols
}
_NO_USER_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}


class GitError(LockstepError):
    """Git failed or ran out of time. `detail` is what it printed."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class _Process(subprocess.Popen[bytes]):
    def wait(self, timeout: float | None = None) -> int:
        """Given a timeout, Popen naps between looks, for about as long as a short git takes. Linux can wake us."""
        if sys.platform == "linux" and timeout and self.returncode is None and hasattr(os, "pidfd_open"):
            with suppress(OSError), os.fdopen(os.pidfd_open(self.pid), "rb", buffering=0) as ending:
                poller = select.poll()
                poller.register(ending, select.POLLIN)
                if not poller.poll(max(timeout, 0) * 1000):
                    raise subprocess.TimeoutExpired(self.args, timeout)
        return super().wait(timeout)


def start_git(
    folder: Path,
    arguments: Sequence[str | bytes],
    *,
    env: Mapping[str, str] | None = None,
    user_config: bool = False,
    stdin: IO[bytes] | int = subprocess.PIPE,
    stdout: IO[bytes] | int = subprocess.PIPE,
    stderr: IO[bytes] | int = subprocess.PIPE,
) -> "subprocess.Popen[bytes]":
    """Start git in a folder. Only commands that look at the user's own checkout ask for `user_config`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "LOCKSTEP_"))
        or name in _KEPT_VARIABLES
        or (user_config and name.startswith("GIT_CONFIG"))
    }
    variables = {**inherited, **_FIXED_VARIABLES, **({} if user_config else _NO_USER_CONFIG), **(env or {})}
    command = ["git", "-C", str(folder), *_SAFE_OPTIONS, *arguments]
    try:
        return _Process(command, env=variables, stdin=stdin, stdout=stdout, stderr=stderr)
    except FileNotFoundError:
        raise GitError("git is not on PATH. Install git 2.32 or later.") from None


def run_git(
    folder: Path,
    *arguments: str | bytes,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    user_config: bool = False,
    timeout: float = TIMEOUT_SECONDS,
    may_find_nothing: bool = False,
    meanwhile: Iterable[None] = (),
) -> bytes:
    """Git's output. With `may_find_nothing`, exit status 1 is an empty answer rather than an error.

    The steps of `meanwhile` are taken for as long as git is at work.
    """
    with start_git(folder, arguments, env=env, user_config=user_config) as process:
        try:
            for _ in meanwhile:
                if process.poll() is not None:
                    break
            output, errors = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise timed_out(timeout) from None
        finally:
            process.kill()
    if process.returncode and not (may_find_nothing and process.returncode == 1 and not errors):
        raise failed(errors)
    return output


def timed_out(seconds: float) -> GitError:
    return GitError(
        f"git did not finish within {seconds:g} seconds. Check the machine's load and disk, then try again."
    )


def failed(errors: bytes) -> GitError:
    detail = errors.decode(errors="replace").strip()
    last_line = detail.rpartition("\n")[2].removeprefix("fatal: ")
    if any(
        sign in detail.lower() for sign in ("unable to read", "could not read", "bad object", "bad tree", "corrupt")
    ):
        return GitError(
            f"an object is missing from the repository ({last_line}). Run `git fsck`, then fetch or clone it again.",
            detail,
        )
    return GitError(f"git failed: {last_line or 'it was stopped'}", detail)
