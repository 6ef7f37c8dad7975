"""Real git repositories for tests."""

import os
import re
import subprocess
from pathlib import Path


class Repo:
    def __init__(self, path: Path, *, init: bool = True):
        self.path = path
        self.time = 1_700_000_000
        if init:
            path.mkdir(parents=True)
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments, author="Test"):
        env = {
            **{name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            **{f"GIT_{role}_NAME": author for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_DATE": f"{self.time} +0000" for role in ("AUTHOR", "COMMITTER")},
        }
        git = ["git", "-C", self.path, "-c", "maintenance.auto=false"]  # or each commit starts another process
        done = subprocess.run([*git, *arguments], env=env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        """Text or bytes by path; None deletes."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def replace(self, old, new, *names):
        for name in names:
            assert old in self.read(name)
            self.write({name: self.read(name).replace(old, new)})

    def commit(self, files=None, message="Change", author="Test"):
        self.write(files or {})
        self.time += 3600
        self.git("add", "-A")
        said = self.git("-c", "core.abbrev=no", "commit", "--allow-empty", "-m", message, author=author)
        return re.match(r"\[.*? ([0-9a-f]{40,})\]", said)[1]

    def branch(self, name, start="HEAD"):
        self.git("checkout", "-q", "-b", name, start)

    def switch(self, name):
        self.git("checkout", "-q", name)


def clone(repo, name, *options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *options, repo.path.as_uri(), repo.path.parent / name)
    return Repo(repo.path.parent / name, init=False)


def version_files(version):
    """Three places that state one API version."""
    return {
        "src/client/sdk/constants.ts": f'// Client constants\nexport const API_VERSION = "{version}";\n',
        "server/routes/api.go": f'package routes\n\nconst APIVersion = "{version}"\n',
        "docs/api-reference.md": f"# API reference\n\nThe current API version is `{version}`.\n",
    }
