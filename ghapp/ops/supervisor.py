"""Keeps child processes running until a signal says to stop."""

import logging
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ghapp.errors import LockstepError
from ghapp.ops.processes import Process

log = logging.getLogger(__name__)

_FIRST_DELAY_SECONDS = 0.5
_LONGEST_DELAY_SECONDS = 30
_STEADY_SECONDS = 5


@dataclass
class Child:
    name: str
    launch: Callable[[], Process]
    process: Process | None = None
    _started_at: float = 0
    _due_at: float = 0
    _delay: float = 0

    def start(self) -> None:
        self._started_at = time.monotonic()
        self.process = self.launch()
        log.info("Started %s", self.name, extra={"child": self.name, "pid": self.process.pid})

    def restart_if_dead(self) -> None:
        if self.process and (status := self.process.poll()) is not None:
            self._postpone(f"ended with status {status}")
        if self.process is None and time.monotonic() >= self._due_at:
            try:
                self.start()
            except (LockstepError, OSError) as error:
                self._postpone(f"could not start ({error})")

    def _postpone(self, what_happened: str) -> None:
        """A child that keeps dying at once is tried less and less often."""
        now = time.monotonic()
        steady = now - self._started_at > _STEADY_SECONDS
        self._delay = 0 if steady else min(max(self._delay * 2, _FIRST_DELAY_SECONDS), _LONGEST_DELAY_SECONDS)
        self.process, self._due_at = None, now + self._delay
        log.error("%s %s; restarting in %g s", self.name, what_happened, self._delay, extra={"child": self.name})


class StopSignals:
    """Counts the signals that ask us to stop. The second one means "now"."""

    def __init__(self) -> None:
        self.count = 0
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._receive)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # ignored under nohup
            signal.signal(signal.SIGHUP, self._receive)

    def _receive(self, *_: object) -> None:
        self.count += 1


def supervise(children: Sequence[Child], signals: StopSignals) -> None:
    while not signals.count:
        for child in children:
            child.restart_if_dead()
        time.sleep(0.1)
