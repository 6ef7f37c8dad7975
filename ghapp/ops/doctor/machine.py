"""Checks of git and the disk."""

import os
import re
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from ghapp.credentials import registration_path
from ghapp.errors import LockstepError
from ghapp.git.command import run_git
from ghapp.ops.doctor.result import Result, fail, ok, warn
from ghapp.settings import Settings

_OLDEST_GIT = (2, 32)  # the first to know GIT_CONFIG_GLOBAL
_LOW_DISK_BYTES = 10**9


def check_machine(settings: Settings) -> Iterator[Result]:
    yield _git()
    yield _disk(settings.data_dir)
    key_file = settings.private_key_file
    path = Path(key_file).expanduser() if key_file else registration_path(settings.data_dir)
    # Unlike Path.exists, this never raises; a file that cannot be read is reported with the key.
    if os.access(path, os.R_OK) and path.stat().st_mode & stat.S_IROTH:
        yield warn("key", f"Every user of this machine may read {path}.", "Run `chmod 600` on it.")


def _git() -> Result:
    fix = "Install git {}.{} or newer.".format(*_OLDEST_GIT)
    try:
        version = run_git(Path("/"), "version", timeout=20).decode(errors="replace").strip()
    except LockstepError:
        return fail("git", "git is not on PATH, or does not run.", fix)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        return fail("git", f"{version} is too old.", fix)
    return ok("git", version)


def _disk(folder: Path) -> Result:
    existing = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if not (existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)):
        return fail("data", f"Cannot write to {folder}.", "Run as its owner, or set LOCKSTEP_DATA_DIR.")
    free = shutil.disk_usage(existing).free
    detail = f"{folder}, {free / 10**9:.1f} GB free"
    if free < _LOW_DISK_BYTES:
        return warn("data", detail, "Free some space, or lower LOCKSTEP_MIRROR_BUDGET.")
    return ok("data", detail)
