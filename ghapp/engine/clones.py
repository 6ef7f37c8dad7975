"""Finds the folder that holds what is stored for a clone. Nothing is ever written into the clone itself."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing
from itertools import count
from pathlib import Path

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from ghapp.errors import LockstepError
from ghapp.folders import data_dir
from ghapp.git.checkout import root_commit
from ghapp.git.repository import Repository
from ghapp.memory.model import Memory, digest
from ghapp.memory.verification import stands_in
from ghapp.saving import write_atomically
from ghapp.store.memories import MemoryStore
from ghapp.store.sqlite import SqliteBackend

_OWNER_FILE, _STORE_FILE = "clone.json", "memories.sqlite"


class _Owner(Struct, frozen=True):
    """Stored. The clone that a folder belongs to."""

    place: bytes  # the path of its git folder
    root: str = ""  # the repository's first commit
    made: int = 0  # when `git init` or `git clone` ran, in nanoseconds. Moving a clone keeps it.
    inode: int = 0


def clone_folder(repository: Repository) -> Path:
    """A moved clone keeps its folder, and another repository at the same path gets a new one."""
    home, here = data_dir() / "local", _owner_at(repository.common_dir)
    first = home / digest(os.fsdecode(here.place))

    def has_its_history(owner: _Owner) -> bool:
        return not owner.root or repository.find_commit(owner.root) is not None

    def is_this_one(owner: _Owner) -> bool:
        """Where every commit was rewritten, only the files on disk can tell."""
        is_same_file = here.made and (owner.made, owner.inode) == (here.made, here.inode)
        return owner.place == here.place and owner.made == here.made and bool(is_same_file or has_its_history(owner))

    def was_moved(owner: _Owner) -> bool:
        if not here.made or owner.made != here.made or not (owner.inode == here.inode or has_its_history(owner)):
            return False
        return _owner_at(Path(os.fsdecode(owner.place))).made != here.made  # otherwise this is a copy

    def was_cloned_again(owner: _Owner) -> bool:
        return owner.place == here.place and has_its_history(owner)

    if (owner := _read(first)) and is_this_one(owner):
        return _claimed(first, owner, here, repository)
    owners = {file.parent: found for file in sorted(home.glob(f"*/{_OWNER_FILE}")) if (found := _read(file.parent))}
    for fits in (is_this_one, was_moved, was_cloned_again):
        for folder, found in owners.items():
            if fits(found):
                return _claimed(folder, found, here, repository)
    if not owner and _may_adopt(first, repository):
        return _claimed(first, None, here, repository)
    others = (home / digest(first.name, str(number)) for number in count())
    return _claimed(next(folder for folder in others if folder not in owners), None, here, repository)


def _owner_at(git_folder: Path) -> _Owner:
    place = git_folder.resolve()
    try:
        details = (place / "description").stat()  # git writes it once, and never again
        made, inode = details.st_mtime_ns, details.st_ino
    except OSError:
        made, inode = 0, 0
    return _Owner(os.fsencode(place), "", made, inode)


def _read(folder: Path) -> _Owner | None:
    try:
        return json.decode((folder / _OWNER_FILE).read_bytes(), type=_Owner)
    except (OSError, DecodeError):
        return None


def _claimed(folder: Path, before: _Owner | None, here: _Owner, repository: Repository) -> Path:
    root = before.root if before and before.root and repository.find_commit(before.root) else root_commit(repository)
    if (owner := replace(here, root=root)) != before:
        try:
            write_atomically(folder / _OWNER_FILE, json.encode(owner))
            if not before:  # a cache, which an earlier version filled without withholding credentials
                (folder / "past.sqlite").unlink(missing_ok=True)
        except OSError as error:
            raise LockstepError(
                f"cannot use the store in {folder}: {error.strerror}. Check its permissions and the free disk space, "
                "or point LOCKSTEP_DATA_DIR at another folder."
            ) from error
    return folder


def take_in_ownerless(repository: Repository, store: MemoryStore, tell: Callable[[str], None]) -> None:
    """Version 0.1.0 knew a store only by its clone's path, so one that was moved is found by what it holds.

    It is copied and not claimed, because it may be another clone's.
    """
    if store.has_sought_ownerless():
        return
    from ghapp.store.archive import dump, restore

    made = _owner_at(repository.common_dir).made
    for file in sorted(data_dir().glob(f"local/*/{_STORE_FILE}")):
        if _read(file.parent) or not os.access(file, os.R_OK) or file.stat().st_mtime_ns < made:
            continue
        try:
            with (
                tempfile.TemporaryDirectory() as folder,  # opening it in place would upgrade it
                closing(SqliteBackend(Path(shutil.copy(file, folder)))) as backend,
            ):
                if _is_of(repository, old := MemoryStore(backend)):
                    restore(store, dump(old))
                    tell(f"Took in the memories that Lockstep 0.1.0 kept for this repository in {file.parent}.")
        except LockstepError as error:
            tell(f"{file} may hold memories of this repository, but was left out: {error}")
    store.save_sought_ownerless()


def _may_adopt(folder: Path, repository: Repository) -> bool:
    """Version 0.1.0 named no owner. The store at a clone's path is that clone's unless it is of another history."""
    if not (folder / _STORE_FILE).exists():
        return True
    with closing(SqliteBackend(folder / _STORE_FILE)) as backend:
        store = MemoryStore(backend)
        return not _known_commits(store) or _is_of(repository, store)


def _known_commits(store: MemoryStore) -> set[str]:
    memories, checkpoint = _all_memories(store), store.checkpoint()
    commits = {memory.checked for memory in memories} | {seen.commit for memory in memories for seen in memory.evidence}
    return (commits | ({checkpoint.start, checkpoint.commit} if checkpoint else set())) - {""}


def _is_of(repository: Repository, store: MemoryStore) -> bool:
    if any(map(repository.find_commit, _known_commits(store))):
        return True
    # All of its history may have been rewritten since. The lines that people cited are then the last sign.
    head = repository.find_commit("HEAD")
    cited = [one for one in _all_memories(store) if one.is_stated and all(place.line for place in one.citations)]
    return bool(head and cited and all(stands_in(memory, repository.tree(head)) for memory in cited))


def _all_memories(store: MemoryStore) -> list[Memory]:
    return [*store.recent(), *store.sleeping(), *(stone.memory for stone in store.forgotten())]
