import os
import signal
import socket
import subprocess
import sys

import pytest
from rq import Worker

from ghapp.cli.main import main
from ghapp.errors import LockstepError
from ghapp.ops.processes import module_command, spawn, terminate
from ghapp.ops.supervisor import Child
from tests.compatibility.freeze import NO_KEY
from tests.ops.unconfigured import setup_link
from tests.support.running import LOCKSTEP, descendants, wait_for


def still_running(pids):
    table = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(map(str, pids))], capture_output=True, text=True)
    return [state for state in table.stdout.split() if not state.startswith("Z")]


def test_dead_children_come_back_and_ctrl_c_stops_them_all(start_service):
    service = start_service()
    assert "/setup" not in service.log
    service.redis.set("memory", "kept")
    for child in ("web", "worker 1", "redis"):
        before = service.pid(child)
        service.kill(child)
        wait_for(lambda child=child, before=before: service.pid(child) != before, f"a new {child}")
    wait_for(lambda: service.http.get("/readyz").status_code == 200, "readiness")
    worker = service.pid("worker 1")
    wait_for(lambda: {each.pid for each in Worker.all(service.redis)} & {*descendants(worker)}, "the worker to sign on")
    assert service.redis.get("memory") == b"kept"

    serve = service._serve.process
    family = descendants(serve.pid)
    serve.send_signal(signal.SIGINT)
    assert serve.wait(30) == 0
    wait_for(lambda: not still_running(family), "every child to end", timeout=10)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a child that its parent died")
def test_killing_serve_leaves_nothing_behind_and_the_next_start_has_a_new_link(start_unconfigured):
    service = start_unconfigured(workers=0)
    first_link = setup_link(service)
    assert service.http.get(first_link).status_code == 200
    family = descendants(service._serve.process.pid)
    service._serve.process.kill()
    wait_for(lambda: not still_running(family), "every child to end", timeout=20)

    service.start()
    assert service.http.get(first_link).status_code == 403
    second = subprocess.run([LOCKSTEP, "serve", "--port", "0"], env=service.environment, capture_output=True, text=True)
    assert (second.returncode, second.stdout) == (2, "")
    assert "Another `lockstep serve` is using" in second.stderr
    assert service.http.get(setup_link(service)).status_code == 200


def test_with_its_own_redis_down_the_server_is_alive_but_not_ready(start_service):
    service = start_service(workers=0, LOCKSTEP_REDIS_URL="unix:///nonexistent/redis.sock")
    assert service.http.get("/healthz").status_code == 200
    ready = service.http.get("/readyz")
    assert (ready.status_code, ready.json()["redis"]) == (503, "unreachable")
    assert not (service.data_dir / "redis").exists()


def test_a_busy_port_is_a_plain_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = subprocess.run([LOCKSTEP, "serve", "--port", str(port)], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert done.stderr == f"lockstep: Port {port} is in use. Stop what holds it, or choose another with --port.\n"


def test_a_worker_without_any_redis_says_what_to_start(capsys, monkeypatch):
    monkeypatch.delenv("LOCKSTEP_REDIS_URL", raising=False)
    monkeypatch.setattr(os, "execv", lambda *_: pytest.fail("the worker was started"))
    assert main(["worker"]) == 2
    assert "No `lockstep serve` is running" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["serve", "worker"])
@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"SSL_CERT_FILE": "absent.pem"}, "SSL_CERT_FILE names: No such file"),
        ({"SSL_CERT_FILE": __file__}, "Point it at a PEM bundle"),
        ({"all_proxy": "socks4://me:hunter2@proxy.invalid"}, "SOCKS is not supported"),
        ({"LOCKSTEP_REDIS_URL": "unix:///nonexistent/redis.sock?hunter2=1"}, "option after its `?`"),
        ({"LOCKSTEP_APP_ID": "1", "LOCKSTEP_WEBHOOK_SECRET": "hunter2", "LOCKSTEP_PRIVATE_KEY": NO_KEY}, "damaged"),
    ],
    ids=["no-bundle", "bad-bundle", "proxy", "redis", "key"],
)
def test_a_setting_that_would_fail_every_job_stops_the_start(command, variables, words, github, capsys, monkeypatch):
    usual = {"LOCKSTEP_GITHUB_URL": github.url, "LOCKSTEP_GITHUB_API_URL": github.api_url}
    for name, value in (usual | {"LOCKSTEP_REDIS_URL": "unix:///nonexistent/redis.sock"} | variables).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("ghapp.cli.serve.configure_logging", lambda _: None)
    for start in ("os.execv", "ghapp.ops.serve.listen"):
        monkeypatch.setattr(start, lambda *_: pytest.fail("it was started"))
    assert main([command]) == 2
    message = capsys.readouterr().err
    assert words in message and "hunter2" not in message and "Traceback" not in message


def test_children_never_run_code_from_the_current_folder(tmp_path):
    (tmp_path / "this.py").write_text("print('impostor')")
    assert "Zen of Python" in subprocess.check_output(module_command("this"), cwd=tmp_path, text=True)


def test_a_child_that_cannot_start_is_tried_less_and_less_often(monkeypatch):
    now, attempts = 100.0, []

    def launch():
        attempts.append(now - 100)
        raise LockstepError("no")

    monkeypatch.setattr("ghapp.ops.supervisor.time.monotonic", lambda: now)
    child = Child("redis", launch)
    while now < 200:
        child.restart_if_dead()
        now += 0.5
    assert attempts == [0, 0.5, 1.5, 3.5, 7.5, 15.5, 31.5, 61.5, 91.5]


def test_a_child_that_ignores_signals_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr("ghapp.ops.processes._LAST_CHANCE_SECONDS", 0.1)
    ready = tmp_path / "ready"
    process = spawn(["sh", "-c", 'trap "" TERM; touch "$0"; exec sleep 60', str(ready)])
    wait_for(ready.exists)
    terminate([process], patience=60, hurry=lambda: True)
    assert process.returncode == -signal.SIGKILL
