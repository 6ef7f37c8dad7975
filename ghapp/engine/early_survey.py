"""Surveys the tree on another core while a long history is first learned."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import msgpack

from ghapp.engine.side_process import SideProcessError, has_another_core, side_process
from ghapp.engine.survey import Find, surveyed
from ghapp.git.repository import Repository
from ghapp.memory.model import Memory
from ghapp.store.memories import MemoryStore

_MIN_CHANGES = 300  # fewer are learned before another Python has started


@contextmanager
def survey_meanwhile(repository: Repository, store: MemoryStore, tip: str) -> Iterator[Find]:
    """Gives the `find` that `survey` takes. It surveys here if the other process was not started, or failed."""
    if store.checkpoint() or not (has_another_core() and repository.find_commit(f"{tip}~{_MIN_CHANGES}")):
        yield surveyed
        return
    request = (os.fsencode(repository.git_dir), os.fsencode(repository.vocabularies.folder or ""), tip)
    with side_process(_survey, msgpack.encode(request)) as receive:

        def find(repository: Repository, commit: str) -> list[Memory]:
            if commit == tip:
                with suppress(SideProcessError):
                    return msgpack.decode(receive(), type=list[Memory])
            return surveyed(repository, commit)

        yield find


def _survey(request: bytes) -> Iterator[bytes]:
    git_dir, cache, commit = msgpack.decode(request, type=tuple[bytes, bytes, str])
    if hasattr(os, "nice"):
        os.nice(3)  # learning takes longer, and ends on one core
    with Repository(Path(os.fsdecode(git_dir)), is_git_dir=True) as repository:
        repository.vocabularies.folder = Path(os.fsdecode(cache)) if cache else None
        yield msgpack.encode(surveyed(repository, commit))
