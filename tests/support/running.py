"""`lockstep serve` and `lockstep worker` as real processes, set up for a fake GitHub."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import httpx
from redis import Redis, RedisError

from ghapp.settings import private_redis_url

LOCKSTEP = str(Path(sys.executable).with_name("lockstep"))
PATIENCE_SECONDS = 90

# One atomic look, since a job may enqueue another just before it ends. A job's own status is read because
# for a moment after being taken it is in no queue and no registry.
JOBS = """
local jobs = {}
for _, key in ipairs(redis.call('KEYS', 'rq:job:*')) do
  if redis.call('TYPE', key).ok == 'hash' then
    local job = redis.call('HMGET', key, 'status', 'origin', 'description')
    local due = job[2] and redis.call('ZSCORE', 'rq:scheduled:' .. job[2], string.sub(key, 8))
    table.insert(jobs, {key, job[1] or '', due or '0', job[3] or ''})
  end
end
return jobs
"""
OVER = ("", "finished", "failed", "stopped", "canceled")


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
        self._log_start = self._first_request = 0
        self._known_failures, self._left_over = set(), set()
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
            self._serve.kill()
        elif (pid := self.pid(child)) in descendants(self._serve.process.pid):
            kill_tree(pid)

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

    # Waiting

    def jobs(self):
        """Each RQ job's key, status, due time and description."""
        return [tuple(field.decode() for field in job) for job in self.redis.eval(JOBS, 0)]

    def pending(self, horizon=30):
        """What is still to happen, not counting jobs scheduled more than `horizon` seconds ahead."""
        delivering = not self.github.webhooks.idle
        attempts = len(self.github.webhooks.deliveries)
        try:
            jobs = self.jobs()
        except RedisError as error:
            return [f"Redis: {error}"]
        if delivering or not self.github.webhooks.idle or attempts != len(self.github.webhooks.deliveries):
            return ["webhook deliveries"]
        limit = time.time() + horizon
        return [
            f"{status}: {what}"
            for key, status, due, what in jobs
            if status not in OVER and float(due) <= limit and (key, due) not in self._left_over
        ]

    def settle(self, *, horizon=30, timeout=PATIENCE_SECONDS, allow_failures=False):
        """Wait until every delivery has been answered and every job is over, retries included."""
        wait_for(lambda: not self.pending(horizon), lambda: self.pending(horizon), timeout)
        failed = {(key, what) for key, status, _, what in self.jobs() if status == "failed"} - self._known_failures
        self._known_failures |= failed
        assert allow_failures or not failed, f"Jobs failed: {sorted(what for _, what in failed)}"
        assert not self.github.crashes, "\n".join(self.github.crashes)

    def hurry(self):
        """Make every scheduled job due now, in place of waiting out a back-off."""
        for key in self.redis.scan_iter("rq:scheduled:*"):
            if ids := self.redis.zrange(key, 0, -1):
                self.redis.zadd(key, dict.fromkeys(ids, 1), xx=True)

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
        self.settle(horizon=-3600, allow_failures=True)
        self._left_over = {(key, due) for key, status, due, _ in self.jobs() if status == "scheduled"}
