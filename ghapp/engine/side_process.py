"""Runs a generator in another Python, on another core.

It is a plain subprocess, since `multiprocessing` would import the caller's main module again on Windows and macOS.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from io import BytesIO
from queue import Queue
from tempfile import TemporaryFile
from typing import IO

_MESSAGES_AHEAD = 12
_SIGN = b"\0lockstep"  # tells a message from whatever a start-up hook prints
_LENGTH_BYTES = 8
_START = f"from {__name__} import serve; serve()"

Job = Callable[[bytes], Iterator[bytes]]


class SideProcessError(Exception):
    """It did not start, or ended early. The caller does the work itself, and so meets any real fault first-hand."""


def has_another_core() -> bool:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores > 1 and bool(sys.executable)


@contextmanager
def side_process(job: Job, request: bytes) -> Iterator[Callable[[], bytes]]:
    """Start the job, and give a function that waits for its next message. The process ends with the block."""
    # -P keeps the current folder, which may be anybody's code, out of the search for modules.
    command = [sys.executable, "-P", "-c", _START, job.__module__, job.__name__]
    env = {name: value for name, value in os.environ.items() if not name.startswith("LOCKSTEP_")}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    with TemporaryFile() as question:
        question.write(request)
        question.seek(0)
        try:
            process = subprocess.Popen(
                command, env=env, stdin=question, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        except OSError:
            process = None
    if not process:
        yield lambda: _receive(BytesIO())
        return
    with process:
        try:
            assert process.stdout
            yield partial(_receive, process.stdout)
        finally:
            process.kill()


def _receive(stream: IO[bytes]) -> bytes:
    if stream.read(len(_SIGN)) != _SIGN:
        raise SideProcessError
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    message = stream.read(length)
    if not message or len(message) < length:
        raise SideProcessError
    return message


def serve() -> None:
    """The other end. A thread does the writing, so that the job can work ahead of a pipe's small buffer."""
    gc.disable()  # the jobs make millions of lists and no cycles
    job: Job = getattr(import_module(sys.argv[1]), sys.argv[2])
    outbox: Queue[bytes] = Queue(_MESSAGES_AHEAD)
    threading.Thread(target=_send, args=(outbox,), daemon=True).start()
    for message in job(sys.stdin.buffer.read()):
        outbox.put(message)
    outbox.join()
    os._exit(0)  # freeing everything would take a while


def _send(outbox: Queue[bytes]) -> None:
    try:
        # Under PYTHONUNBUFFERED, `sys.stdout` would drop the rest of a write that a signal cuts short.
        with os.fdopen(sys.stdout.fileno(), "wb") as pipe:
            while True:
                message = outbox.get()
                pipe.writelines([_SIGN, len(message).to_bytes(_LENGTH_BYTES), message])
                pipe.flush()
                outbox.task_done()
    finally:
        os._exit(1)  # the reader has gone
