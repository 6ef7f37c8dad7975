"""The web server, its workers and, if needed, Redis, as one command."""

import logging
import secrets
import shutil
import tempfile
from contextlib import ExitStack

from ghapp.errors import LockstepError
from ghapp.network import listen
from ghapp.ops.preflight import check_settings
from ghapp.ops.private_redis import PrivateRedis
from ghapp.ops.processes import Process, module_command, spawn, terminate
from ghapp.ops.supervisor import Child, StopSignals, supervise
from ghapp.settings import Settings

log = logging.getLogger(__name__)

SETUP_TOKEN_VARIABLE = "_LOCKSTEP_SETUP_TOKEN"
_JOB_PATIENCE_SECONDS = 20


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    setup_token = "" if settings.credentials() else secrets.token_urlsafe(24)
    prepare_machine(settings)
    with ExitStack() as stack:
        # We hold the socket, so deliveries wait in its backlog while the web server restarts.
        listener = stack.enter_context(listen(host, port))
        storage = []
        if settings.private_redis:
            redis = PrivateRedis(settings.data_dir)
            stack.callback(redis.stop)
            storage.append(Child("redis", redis.start))
            storage[0].start()

        def start_web() -> Process:
            command = module_command("ghapp.web", str(listener.fileno()))
            return spawn(command, pass_fds=[listener.fileno()], variables={SETUP_TOKEN_VARIABLE: setup_token})

        clients = [Child("web", start_web)]
        clients += [Child(f"worker {n + 1}", lambda: spawn(module_command("workers"))) for n in range(workers)]
        signals = StopSignals()
        try:
            for child in clients:
                child.start()
            print(_greeting(settings, _address(host, listener.getsockname()[1]), setup_token), flush=True)
            supervise(storage + clients, signals)
        finally:
            log.info("Stopping. Running jobs get %d s to finish; signal again to stop now.", _JOB_PATIENCE_SECONDS)
            running = [child.process for child in clients if child.process]
            terminate(running, _JOB_PATIENCE_SECONDS, hurry=lambda: signals.count > 1)


def prepare_machine(settings: Settings) -> None:
    """Fails now on what would otherwise fail in the first job, or after GitHub has handed over the key."""
    check_settings(settings)
    if not shutil.which("git"):
        raise LockstepError("git is not on PATH. Install it.")
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=settings.data_dir).close()
    except OSError as error:
        raise LockstepError(
            f"Cannot write to {settings.data_dir}: {error.strerror}. Set LOCKSTEP_DATA_DIR to a writable folder."
        ) from None


def _address(host: str, port: int) -> str:
    if host in ("", "0.0.0.0", "::"):
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _greeting(settings: Settings, address: str, setup_token: str) -> str:
    text = f"\nLockstep is listening on {address}. Its data is in {settings.data_dir}.\n"
    if not setup_token:
        return text + "GitHub delivers to /webhook. `lockstep doctor` checks the whole set-up.\n"
    return text + (
        f"It has no GitHub App yet. Open this one-time link to register one on {settings.github_url}:\n\n"
        f"    {address}/setup?token={setup_token}\n\n"
        "Already have one? Set LOCKSTEP_APP_ID, LOCKSTEP_WEBHOOK_SECRET and LOCKSTEP_PRIVATE_KEY_FILE, and restart.\n"
        "To try Lockstep without GitHub, run `lockstep check` in any clone.\n"
    )
