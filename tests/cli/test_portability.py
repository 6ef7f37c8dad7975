"""Nothing here has run on Windows. These tests take away what Python lacks there."""

import subprocess
import sys

import pytest

from ghapp.git import objects
from ghapp.git.command import GitError

WITHOUT_POSIX = """
import os, select, subprocess, tempfile
for module, names in ((select, "poll epoll"), (os, "O_NOFOLLOW pidfd_open fork getuid killpg")):
    for name in names.split():
        vars(module).pop(name, None)
from ghapp.agents.notebook.notebook import Notebook
from ghapp.agents.notebook.paths import parse_path
from ghapp.cli.main import main
from ghapp.folders import data_dir
notebook, note = Notebook(data_dir(), "chat", None), parse_path("/memories/plan.md")
notebook.create(note, "A plan.")
assert "A plan." in notebook.view(note)
print([main(command.split()) for command in ("check", "check --fix", "memories", "export")])
"""


def test_the_local_commands_need_no_posix_call(incomplete):
    done = subprocess.run([sys.executable, "-c", WITHOUT_POSIX], cwd=incomplete.path, capture_output=True, text=True)
    assert done.stdout.endswith("[1, 0, 0, 0]\n"), done.stderr


def test_a_git_that_stays_silent_is_ended(monkeypatch):
    monkeypatch.setattr(objects, "TIMEOUT_SECONDS", 0.05)
    silent = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    reader = objects.Objects(lambda _: subprocess.Popen(silent, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    with pytest.raises(GitError, match="did not finish"):
        reader.resolve("HEAD")
