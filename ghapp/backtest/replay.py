"""Walks through history knowing only the past, with a store of its own."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from ghapp.engine.learn import Progress, learn
from ghapp.git.history import Commit
from ghapp.git.repository import Repository
from ghapp.store.memories import MemoryStore
from ghapp.store.sqlite import SqliteBackend


def replay(
    repository: Repository, commits: Sequence[Commit], progress: Progress | None = None
) -> Iterator[tuple[Commit, MemoryStore]]:
    """Each commit, with a store that has learned up to its parent and no further.

    The commits are first parents of one branch, oldest first, without the root; there may be gaps.
    It learns exactly as the service does. `progress` follows the learning before the first commit.
    """
    with tempfile.TemporaryDirectory(prefix="lockstep-") as evidence, closing(SqliteBackend(None)) as backend:
        store = MemoryStore(backend)
        for commit in commits:
            learn(repository, store, Path(evidence), commit.parent, None, progress, rewind=True)
            progress = None
            yield commit, store
