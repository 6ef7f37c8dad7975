"""The service on machines that are set up differently from this one."""

import os
import shutil
import subprocess
import sys

import pytest

from ghapp.git.mirror import Mirrors

# Stands in for macOS, which is asked whenever the environment names no proxy.
PROXY_PROBE = """
import os, urllib.request as urllib
parent = os.getpid()
def ask_the_system():
    assert os.getpid() == parent, "asked after a fork"
    return SYSTEM
urllib.getproxies = lambda: urllib.getproxies_environment() or ask_the_system()
from ghapp.github.api import Api
from workers.runtime.process import fork, settle_proxies
def job():
    with Api("http://127.0.0.1", "token"):
        print(urllib.getproxies().get("https"), flush=True)
settle_proxies()
fork(job).join()
"""


@pytest.mark.parametrize("proxy", [None, "http://127.0.0.1:3128"])
def test_a_job_never_asks_the_system_for_proxies(proxy):
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    probe = PROXY_PROBE.replace("SYSTEM", repr({"https": proxy} if proxy else {}))
    done = subprocess.run([sys.executable, "-c", probe], env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{proxy}\n", "")


@pytest.mark.parametrize(
    "defaults",
    [
        'set -- -c safe.bareRepository=explicit "$@"',
        'export GIT_DEFAULT_HASH="${GIT_DEFAULT_HASH:-sha256}"',
        'export GIT_DEFAULT_REF_FORMAT="${GIT_DEFAULT_REF_FORMAT:-reftable}"',  # which git knows from 2.45 on
    ],
)
def test_mirrors_work_under_the_defaults_of_git_3(versioned, tmp_path, monkeypatch, defaults):
    versioned.git("clone", "--quiet", "--bare", ".", tmp_path / "acme/widgets.git")
    tip = versioned.git("rev-parse", "HEAD")
    git = tmp_path / "bin/git"
    git.parent.mkdir()
    git.write_text(f'#!/bin/sh\n{defaults}\nexec "{shutil.which("git")}" "$@"\n')
    git.chmod(0o755)
    monkeypatch.setenv("PATH", f"{git.parent}{os.pathsep}{os.environ['PATH']}")

    mirrors = Mirrors(tmp_path / "data", tmp_path.as_uri())
    with mirrors.open(1, "acme/widgets", lambda: "token") as mirror:
        assert mirror.fetch("main") == [tip]
        assert len(mirror.repository.diff(f"{tip}^", tip)) == 3
        mirror.tidy()
    assert any(mirrors.root.glob("1/git/refs/lockstep/*"))
