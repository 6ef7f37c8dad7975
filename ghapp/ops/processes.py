"""Starting and stopping child processes."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

Process = subprocess.Popen[bytes]
_PR_SET_PDEATHSIG = 1
_REPEAT_SIGNAL_SECONDS = 1.5  # RQ ignores a second signal that follows within a second
_LAST_CHANCE_SECONDS = 3


def module_command(module: str, *arguments: str) -> list[str]:
    """-P keeps a `workers` or `ghapp` folder in the current directory from being run in place of ours."""
    return [sys.executable, "-P", "-m", module, *arguments]


def spawn(
    command: Sequence[str], *, pass_fds: Sequence[int] = (), variables: Mapping[str, str] | None = None
) -> Process:
    """The child gets its own session, so Ctrl-C reaches only the parent, which stops its children in order."""
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        env={**os.environ, **(variables or {})},
        start_new_session=True,
        pass_fds=pass_fds,
        preexec_fn=ending_with_parent(signal.SIGTERM),
    )


def terminate(processes: Sequence[Process], patience: float, hurry: Callable[[], bool] = lambda: False) -> None:
    """Sends SIGTERM; again after `patience` seconds, or once `hurry` says so; at last SIGKILL.

    RQ finishes its job after the first signal and abandons it after the second. Killing a worker outright
    would leave the job's own process running.
    """

    def running() -> bool:
        return any(process.poll() is None for process in processes)

    for process in processes:
        process.terminate()
    _wait_while(running, _REPEAT_SIGNAL_SECONDS)
    _wait_while(lambda: running() and not hurry(), patience)
    for process in processes:
        process.terminate()
    _wait_while(running, _LAST_CHANCE_SECONDS)
    for process in processes:
        process.kill()
        process.wait()


def _wait_while(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while condition() and time.monotonic() < deadline:
        time.sleep(0.02)


def ending_with_parent(sent: signal.Signals) -> Callable[[], object]:
    """What a child calls so that, on Linux, even `kill -9` of its parent leaves it holding no port, data or job."""
    if sys.platform != "linux":
        return lambda: None
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(sent))
