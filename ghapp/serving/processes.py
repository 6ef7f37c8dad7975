"""Starting and stopping child processes."""

import ctypes
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from time import monotonic

Process = subprocess.Popen[bytes]
_PR_SET_PDEATHSIG = 1


def spawn(command: Sequence[str], *, pass_fds: Sequence[int] = ()) -> Process:
    """The child gets its own session, so Ctrl-C reaches only the parent, which stops its children in order."""
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, start_new_session=True, pass_fds=pass_fds, preexec_fn=_end_with_parent()
    )


def terminate(processes: Iterable[Process], patience: float, hurry: Callable[[], bool] = lambda: False) -> None:
    """Asks all to stop, and kills those still running after `patience` seconds or once `hurry` says so."""
    processes = list(processes)
    for process in processes:
        process.terminate()
    deadline = monotonic() + patience
    for process in processes:
        while process.poll() is None:
            try:
                process.wait(0.1)
            except subprocess.TimeoutExpired:
                if monotonic() > deadline or hurry():
                    process.kill()


def _end_with_parent() -> Callable[[], object] | None:
    """On Linux even `kill -9` of the parent leaves no child holding the port or the data."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))
