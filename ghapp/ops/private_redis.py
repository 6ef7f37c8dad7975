"""A Redis for one data folder: no network port, and every write on disk before it is acknowledged."""

import os
import shutil
import stat
import sysconfig
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.exceptions import BusyLoadingError
from redis.retry import Retry

from ghapp.errors import LockstepError
from ghapp.ops.processes import Process, spawn, terminate
from ghapp.settings import private_redis_socket, private_redis_url

_PATIENCE_SECONDS = 30


def find_server() -> str:
    # script/bootstrap links a server from conda-forge into the virtual environment, which may not be active.
    path = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    if program := shutil.which("redis-server", path=path) or shutil.which("valkey-server", path=path):
        return program
    raise LockstepError(
        "Neither redis-server nor valkey-server is on PATH. Install one (apt-get install redis-server, "
        "dnf install valkey or brew install valkey), or set LOCKSTEP_REDIS_URL to a running server."
    )


class PrivateRedis:
    def __init__(self, data_dir: Path) -> None:
        self.url = private_redis_url(data_dir)
        self.process: Process | None = None
        self._folder = data_dir.resolve() / "redis"
        self._socket = private_redis_socket(data_dir)
        self._log = self._folder / "redis.log"
        self._lock = FileLock(self._folder / "lock", thread_local=False)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> Process:
        """Returns once the server answers. Call it again after the server has died."""
        program = find_server()
        for folder in (self._folder, self._socket.parent):
            _make_private(folder)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise LockstepError(
                f"Another `lockstep serve` is using {self._folder.parent}. "
                "Stop it, set another LOCKSTEP_DATA_DIR, or add capacity to it with `lockstep worker`."
            ) from None
        try:
            self._stop_orphan()
            options = {
                "port": 0,
                "unixsocket": self._socket,
                "unixsocketperm": 600,
                "dir": self._folder,
                "appendonly": "yes",
                "appendfsync": "always",
                "save": "",
                "logfile": self._log,
                "loglevel": "warning",
            }
            command = [program, *(word for name in options for word in (f"--{name}", str(options[name])))]
            self.process = spawn(command, variables={"LC_ALL": "C"})  # it exits on a locale that is not installed
            self._wait_until_ready(self.process)
        except BaseException:
            self.stop()
            raise
        return self.process

    def stop(self) -> None:
        if self.process:
            terminate([self.process], _PATIENCE_SECONDS)
            self.process = None
            if self._socket.parent != self._folder:
                with suppress(OSError):
                    self._socket.parent.rmdir()
        self._lock.release(force=True)

    def _client(self) -> Redis:
        return Redis(unix_socket_path=str(self._socket), socket_timeout=5, retry=Retry(NoBackoff(), 0))

    def _stop_orphan(self) -> None:
        """A server may have outlived a killed `serve`, and two must never append to one file."""
        with self._client() as client, suppress(RedisError):
            client.shutdown()

    def _wait_until_ready(self, process: Process) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with self._client() as client:
            while process.poll() is None and time.monotonic() < deadline:
                try:
                    client.ping()
                except BusyLoadingError:
                    deadline = time.monotonic() + _PATIENCE_SECONDS
                except RedisError:
                    pass
                else:
                    return
                time.sleep(0.02)
        lines = self._log.read_text(errors="replace").splitlines() if self._log.exists() else []
        raise LockstepError("\n".join([f"The private Redis did not start. The end of {self._log}:", *lines[-3:]]))


def _make_private(folder: Path) -> None:
    """Reaching the socket is all the authentication there is."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.lstat()
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid():
            raise LockstepError(f"{folder} must be a folder of your own, not a link. Run Lockstep as its owner.")
        folder.chmod(0o700)
    except OSError as error:
        raise LockstepError(
            f"Cannot use {folder}: {error.strerror}. Set LOCKSTEP_DATA_DIR to a writable folder."
        ) from None
