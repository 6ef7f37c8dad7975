"""The wheel works where neither the checkout nor a development package can be imported."""

import importlib.metadata
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fake_github import replace
from tests.ops.unconfigured import PUBLIC_ADDRESS, form_of, setup_link, visit_github
from tests.support.repos import version_files

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def link_locked_packages(site):
    """Borrows the runtime dependencies from this environment, so that the test needs no network."""
    locked = set(re.findall(r"^([\w.-]+)==", (ROOT / "requirements.lock").read_text(), re.MULTILINE))
    for package in importlib.metadata.distributions():
        if re.sub(r"[-_.]+", "-", package.name).lower() in locked:
            for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
                if not (site / name).exists():
                    (site / name).symlink_to(package.locate_file(name))


@pytest.fixture
def installed(tmp_path, monkeypatch):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path / "dist", cwd=ROOT)
    [wheel] = (tmp_path / "dist").iterdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "venv", "--without-pip", "installed")
    python = tmp_path / "installed/bin/python"
    [site] = tmp_path.glob("installed/lib/*/site-packages")
    link_locked_packages(site)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--disable-pip-version-check", wheel)
    assert Path(run(python, "-c", "import ghapp; print(ghapp.__file__)").strip()).is_relative_to(site)
    monkeypatch.setattr("tests.support.running.LOCKSTEP", str(python.with_name("lockstep")))
    return python.with_name("lockstep")


def test_check_and_serve_work_from_the_wheel(installed, versioned, github, start_unconfigured):
    versioned.replace("v2.1.4", "v2.2.0", "src/client/sdk/constants.ts")
    check = subprocess.run([installed, "check", "--json"], cwd=versioned.path, capture_output=True, text=True)
    assert check.returncode == 1, check.stderr
    missed = {finding["missed"]["path"] for finding in json.loads(check.stdout)["findings"]}
    assert missed == {"server/routes/api.go", "docs/api-reference.md"}

    service = start_unconfigured()
    github.webhooks.tunnels[PUBLIC_ADDRESS] = service.url
    action, fields = form_of(service.http.get(setup_link(service)))
    confirmation = service.http.post(action, data=fields | {"address": PUBLIC_ADDRESS}, follow_redirects=True)
    assert service.http.get(visit_github(confirmation)).status_code == 200

    repo = service.repo(version_files("v2.1.3"), version_files("v2.1.4"))
    pull = repo.open_pull({"src/client/sdk/constants.ts": replace("v2.1.4", "v2.2.0")})
    service.settle()
    [comment] = pull.review_comments
    assert "server/routes/api.go" in comment.body
