"""Surveys a tree in a second process. That takes about as long as a first learning, and needs nothing from it."""

import gc
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import msgpack

from ghapp.engine.comparing import compare
from ghapp.git.repository import Repository
from ghapp.links.survey import Surveyed, surveyed

Survey = Callable[[Repository, str], list[Surveyed]]


def survey_here(repository: Repository, commit: str) -> list[Surveyed]:
    return list(surveyed(compare(repository, commit, commit, ())))


@contextmanager
def early_survey(repository: Repository, tip: str) -> Iterator[Survey]:
    """If the process fails, the survey is made here, where its error can be reported."""
    # Without -P, Python would import from the current folder, which is somebody's repository.
    command = [sys.executable, "-P", "-m", __name__, str(repository.git_dir), str(repository.vocabularies.folder), tip]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as other:

        def finish(repository: Repository, commit: str) -> list[Surveyed]:
            output, _ = other.communicate()
            if other.returncode or commit != tip:
                return survey_here(repository, commit)
            return msgpack.decode(output, type=list[Surveyed])

        try:
            yield finish
        finally:
            other.kill()


if __name__ == "__main__":
    gc.disable()  # it makes few cycles
    with Repository(Path(sys.argv[1]), is_git_dir=True) as opened, os.fdopen(sys.stdout.fileno(), "wb") as pipe:
        opened.vocabularies.folder = Path(sys.argv[2])
        pipe.write(msgpack.encode(survey_here(opened, sys.argv[3])))
