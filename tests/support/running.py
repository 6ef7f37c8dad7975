"""`lockstep serve` and `lockstep worker` as real processes, set up for a fake GitHub."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import httpx
from redis import Redis, RedisError

from ghapp.service.queue import DUE
from ghapp.settings import private_redis_socket, private_redis_url

LOCKSTEP = str(Path(sys.executable).with_name("lockstep"))
PATIENCE_SECONDS = 90

# One atomic look, since a task may submit another just before it ends.
TASKS = """
local tasks, due = {}, redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')
for i = 1, #due, 2 do
  local task = redis.call('HMGET', 'lockstep:task:' .. due[i], 'task', 'owner', 'ticket')
  table.insert(tasks, {due[i], task[2] and 'running' or task[3] and 'queued' or 'waiting', due[i + 1], task[1] or ''})
end
return tasks
"""
HURRY = """
for _, id in ipairs(redis.call('ZRANGE', KEYS[1], 0, -1)) do
  local task = redis.call('HMGET', 'lockstep:task:' .. id, 'owner', 'ticket')
  if not task[1] and not task[2] then redis.call('ZADD', KEYS[1], 0, id) end
end
"""


class Owed(NamedTuple):
    id: str
    state: str  # "queued", "running", or "waiting" until it is due
    due: float
    task: str


def wait_for(condition, what="the condition", timeout=PATIENCE_SECONDS):
    """Return the condition's first true value."""
    deadline, pause = time.monotonic() + timeout, 0.01
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {timeout} s for {what() if callable(what) else what}"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.1)
    return result


def descendants(pid):
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    pairs = [tuple(map(int, line.split())) for line in table.splitlines()]
    family = [pid]
    for member in family:
        family += [child for child, parent in pairs if parent == member]
    return family[1:]


def kill_tree(pid):
    """`kill -9` of a process and all that it started, as when its machine fails."""
    for member in [pid, *descendants(pid)]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)


class Command:
    """One long-running `lockstep` command, which can be started again."""

    def __init__(self, arguments, environment, log_file):
        self.arguments, self.environment, self.log_file = arguments, environment, log_file
        self.data_dir = Path(environment["LOCKSTEP_DATA_DIR"])
        self.process = None

    def start(self):
        with self.log_file.open("ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen([LOCKSTEP, *self.arguments], env=self.environment, **streams)
        return self

    def kill(self):
        if self.process.poll() is None:
            kill_tree(self.process.pid)
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(40)
        except subprocess.TimeoutExpired:
            self.kill()
            raise


class Service:
    """Keyword arguments are further environment variables; None removes one."""

    def __init__(self, github, folder, workers=1, **variables):
        self.github, self.folder = github, folder
        folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = folder / "data"
        (folder / "key.pem").write_text(github.app.private_key)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("LOCKSTEP_", "GIT_"))}
        environment = inherited | {
            "LOCKSTEP_DATA_DIR": self.data_dir,
            "LOCKSTEP_APP_ID": github.app.id,
            "LOCKSTEP_WEBHOOK_SECRET": github.app.webhook_secret,
            "LOCKSTEP_PRIVATE_KEY_FILE": folder / "key.pem",
            "LOCKSTEP_GITHUB_URL": github.url,
            "LOCKSTEP_GITHUB_API_URL": github.api_url,
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
            **variables,
        }
        self.environment = {name: str(value) for name, value in environment.items() if value is not None}
        self.redis_url = self.environment.get("LOCKSTEP_REDIS_URL") or private_redis_url(self.data_dir)
        self.redis = Redis.from_url(self.redis_url, socket_timeout=30)
        self.http = httpx.Client(timeout=30, trust_env=False)
        self.url = None
        self.workers = []
        self._log_file = folder / "service.log"
        self._log_file.touch()
        self._log_start = self._settled_at = self._first_request = 0
        self._left_over = set()
        self._serve = Command(["serve", "--workers", str(workers), "--port", "0"], self.environment, self._log_file)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()

    # Processes

    def start(self):
        """Returns once the web server answers. After `stop` or `kill`, the data and the port are the same."""
        offset = self._log_file.stat().st_size
        process = self._serve.start().process

        def address():
            output = self._read_log(offset)
            assert process.poll() is None, f"lockstep serve ended:\n{output}"
            return re.search(r"listening on (http://127\.0\.0\.1:(\d+))", output)

        self.url, self._serve.arguments[-1] = wait_for(address, "lockstep serve to listen").groups()
        self.http.base_url = self.url
        self.http.get("/healthz", timeout=PATIENCE_SECONDS).raise_for_status()
        self.github.app.webhook_url = f"{self.url}/webhook"
        return self

    def stop(self):
        self._serve.stop()

    def kill(self, child=None):
        """`kill -9` everything under `serve`, or one child that it will restart: "web", "redis" or "worker 1"."""
        if child is None:
            return self._serve.kill()
        alive = self._serve.process.poll() is None and (pid := self.pid(child)) in descendants(self._serve.process.pid)
        if alive:
            kill_tree(pid)
        return alive

    def pid(self, child):
        starts = [record for record in self.records(0) if record.get("child") == child and "pid" in record]
        return starts[-1]["pid"]

    def add_worker(self, **variables):
        """A `lockstep worker` on a data folder of its own, sharing only Redis."""
        folder = self.folder / f"worker-{len(self.workers) + 1}"
        own = {"LOCKSTEP_DATA_DIR": str(folder), "LOCKSTEP_REDIS_URL": self.redis_url, **variables}
        self.workers.append(Command(["worker"], self.environment | own, self._log_file).start())
        return self.workers[-1]

    def close(self):
        for command in (*self.workers, self._serve):
            if command.process:
                command.kill()
        self.http.close()
        self.redis.close()
        # A data folder with a long path has its socket elsewhere, and a killed `serve` cannot remove that.
        if not (socket := private_redis_socket(self.data_dir)).is_relative_to(self.data_dir.resolve()):
            shutil.rmtree(socket.parent, ignore_errors=True)

    # Waiting

    def tasks(self):
        rows = self.redis.eval(TASKS, 1, DUE)
        return [Owed(id.decode(), state.decode(), float(due), task.decode()) for id, state, due, task in rows]

    def queued(self):
        with contextlib.suppress(RedisError):
            return sum(each.state == "queued" for each in self.tasks())
        return 0

    def pending(self, horizon=30):
        """What is still to happen, not counting retries that are more than `horizon` seconds away."""
        webhooks = self.github.webhooks
        delivering, attempts = not webhooks.idle, len(webhooks.deliveries)
        try:
            tasks = self.tasks()
        except RedisError as error:
            return [f"Redis: {error}"]
        if delivering or not webhooks.idle or attempts != len(webhooks.deliveries):
            return ["webhook deliveries"]
        limit = time.time() + horizon
        return [
            each for each in tasks if each.state != "waiting" or (each.due <= limit and each not in self._left_over)
        ]

    def settle(self, *, horizon=30, timeout=PATIENCE_SECONDS, allow_failures=False):
        """Wait until every delivery has been answered and every task is over, retries included."""
        wait_for(lambda: not self.pending(horizon), lambda: self.pending(horizon), timeout)
        start, self._settled_at = self._settled_at, self._log_file.stat().st_size
        failures = [line for line in self._read_log(start).splitlines() if '"Gave up' in line]
        assert allow_failures or not failures, "\n".join(failures)
        assert not self.github.crashes, "\n".join(self.github.crashes)

    def hurry(self):
        """Make every waiting task due now, in place of sitting out a back-off."""
        self.redis.eval(HURRY, 1, DUE)

    # Short cuts

    def repo(self, *commits, **options):
        """A new repository with a commit for each dictionary of files, installed and learned."""
        repo = self.github.create_repo(**options)
        for files in commits:
            repo.commit(files)
        repo.install()
        self.settle()
        return repo

    def api(self, method, path, user=None, **options):
        """Call the service with a GitHub token of `user`."""
        headers = {"Authorization": f"Bearer {self.github.user_token(user)}"} if user else {}
        return self.http.request(method, path, headers=headers | options.pop("headers", {}), **options)

    # What happened

    def _read_log(self, offset):
        with self._log_file.open("rb") as log:
            log.seek(offset)
            return log.read().decode(errors="replace")

    @property
    def log(self):
        """What all the processes printed; on the shared service, since this test began."""
        return self._read_log(self._log_start)

    def records(self, offset=None):
        records = []
        for line in self._read_log(self._log_start if offset is None else offset).splitlines():
            with contextlib.suppress(ValueError):
                records += [json.loads(line)] if line.startswith("{") else []
        return records

    def traffic(self):
        requests = self.github.requests[self._first_request :]
        answers = Counter(f"{each.event} {each.status_code}" for each in self.github.webhooks.undelivered())
        lines = [f"{request.status} {request.method} {request.path}" for request in requests[-80:]]
        return "\n".join([*lines, *(f"{count} not delivered: {what}" for what, count in answers.items())])

    # Sharing among tests

    def begin_test(self):
        self._log_start = self._log_file.stat().st_size
        self._first_request = len(self.github.requests)

    def end_test(self):
        """Leave nothing behind that the next test would wait for."""
        self.github.faults.clear()
        self.settle(horizon=0, allow_failures=True)
        self._left_over = {each for each in self.tasks() if each.state == "waiting"}
