"""The process: start-up, exit statuses, signals and the terminal."""

import errno
import fcntl
import json
import os
import pty
import signal
import struct
import subprocess
import sys
import termios
from importlib.metadata import version

import pytest

from ghapp.cli import learn
from ghapp.cli.main import COMMANDS, main

LOCKSTEP = [sys.executable, "-m", "ghapp"]


def test_version():
    done = subprocess.run([*LOCKSTEP, "--version"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"lockstep {version('lockstep-ghapp')}\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(lockstep, command):
    outcome = lockstep(command, "--help", at=None)
    assert outcome.status == 0
    assert outcome.out.startswith(f"usage: lockstep {command}")


@pytest.mark.parametrize(
    "arguments", [(), ("chekc",), ("check", "--jso"), ("learn", "--max-changes", "-1"), ("backtest", "--changes", "x")]
)
def test_wrong_usage(lockstep, arguments):
    outcome = lockstep(*arguments, at=None)
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("usage: lockstep")


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (KeyError("x"), "this is a bug in Lockstep"),
        (OSError(errno.ENOSPC, "No space left on device", "/data/x"), "cannot use /data/x: No space left on device"),
    ],
)
def test_unexpected_errors_are_never_mistaken_for_findings(monkeypatch, capsys, error, message):
    def fail(arguments):
        raise error

    monkeypatch.setattr(learn, "run", fail)
    assert main(["learn"]) == 2
    assert message in capsys.readouterr().err


def test_warm_check_loads_nothing_heavy(incomplete, lockstep):
    lockstep("learn")
    script = "import sys; from ghapp.cli.main import main; print(main(['check']), *sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], cwd=incomplete.path, capture_output=True, text=True)
    status, *modules = done.stderr.split()
    assert status == "1"
    heavy = {"fastapi", "rq", "githubkit", "pydantic", "yaml", "redis", "httpx", "mcp", "tqdm", "asyncio"}
    assert not heavy.intersection(modules)


def test_closed_pipe_is_quiet(incomplete):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*LOCKSTEP, "check"], cwd=incomplete.path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("script", "status"), [('"$@" >&-', 1), ('"$@" --batch <&-', 0), ('rmdir "$PWD"; "$@"', 1)])
def test_closed_streams_and_a_removed_folder(incomplete, tmp_path, script, status):
    (tmp_path / "here").mkdir()
    command = ["sh", "-c", script, "sh", *LOCKSTEP, "check", "--repo", incomplete.path]
    done = subprocess.run(command, cwd=tmp_path / "here", capture_output=True)
    assert (done.returncode, done.stderr) == (status, b"")


def test_batch_answers_before_input_ends_and_ctrl_c_is_quiet(incomplete):
    incomplete.commit()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*LOCKSTEP, "check", "--batch"],
        cwd=incomplete.path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background test run ignores it
        **pipes,
    ) as process:
        process.stdin.write(b'{"base": "main", "head": "topic"}\n')
        process.stdin.flush()
        assert len(json.loads(process.stdout.readline())["findings"]) == 2
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


def test_output_survives_an_ascii_locale(incomplete):
    incomplete.replace("// Client", "// Kunde\n// Client", "src/client/sdk/constants.ts")
    incomplete.replace("package routes", "package routes // é", "server/routes/api.go")
    incomplete.git("mv", "docs/api-reference.md", "docs/référence.md")
    env = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*LOCKSTEP, "check"], cwd=incomplete.path, env=env, capture_output=True)
    assert done.returncode == 1
    assert rb"docs/r\xe9f\xe9rence.md:3" in done.stdout


def on_a_terminal(repo, *arguments, **env):
    controller, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    script = "from ghapp.cli import common, main; common._SECONDS_BEFORE_BAR = 0; main.main()"
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    shown = b""
    with subprocess.Popen(
        [sys.executable, "-c", script, *arguments], cwd=repo.path, env=env, stdout=terminal, stderr=terminal
    ):
        os.close(terminal)
        try:
            while more := os.read(controller, 4096):
                shown += more
        except OSError:  # Linux ends a terminal with EIO
            pass
    os.close(controller)
    return shown.decode()


def test_a_terminal_gets_a_progress_bar_and_colour(incomplete):
    cold = on_a_terminal(incomplete, "check")
    assert "Learning:" in cold
    assert "\x1b[1;31merror[value]" in cold

    warm = on_a_terminal(incomplete, "check", NO_COLOR="1")
    assert warm.startswith("error[value]")
    assert "\x1b" not in warm
