"""What only a user's own clone has: remotes and uncommitted work."""

import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from ghapp.git.command import GitError, run_git
from ghapp.git.objects import MAX_FILE_BYTES
from ghapp.git.repository import Repository


def missing_history(repository: Repository) -> str:
    """What sort of clone cannot be learned, and the cure. Empty for a whole one."""
    if repository.is_shallow:
        return "this is a shallow clone. Run `git fetch --unshallow`, or in GitHub Actions set `fetch-depth: 0`."
    if repository.is_partial:
        filters = repository.run("config", "--get-regexp", r"^remote\..*\.partialclonefilter$", may_find_nothing=True)
        for key, _, omitted in (row.partition(" ") for row in os.fsdecode(filters).splitlines()):
            if not omitted.startswith("blob:limit="):  # large files are not read anyway
                remote = key.removeprefix("remote.").rpartition(".")[0]
                return (
                    f"this is a partial clone ({omitted}). "
                    f"Run `git config --unset {key}` and `git fetch --refetch {remote}`."
                )
    return ""


def require_history(repository: Repository) -> None:
    if reason := missing_history(repository):
        raise GitError(f"history cannot be learned, because {reason}")


def checked_out_commit(repository: Repository) -> str:
    if commit := repository.find_commit("HEAD"):
        return commit
    raise GitError("the current branch has no commits yet. Commit something first, or pass --head REV.")


def merge_under_way(repository: Repository, base: str, head: str) -> str | None:
    """What an unfinished merge brings in, if that is more of the base than the head has."""
    if not (repository.git_dir / "MERGE_HEAD").exists() or not (incoming := repository.find_commit("MERGE_HEAD")):
        return None
    shared = repository.merge_base(base, incoming)
    return incoming if shared and not repository.is_ancestor(shared, head) else None


def root_commit(repository: Repository) -> str:
    """Where HEAD's first parents end. Empty if there is no commit yet, or if one on the way is missing."""
    try:
        return repository.run("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--").decode().strip()
    except GitError:
        return ""


def remote_url(repository: Repository, name: str = "origin") -> str | None:
    url = repository.run("config", "--get", f"remote.{name}.url", may_find_nothing=True)
    return os.fsdecode(url).strip() or None


def write_working_tree(
    repository: Repository, scratch: Path, *, untracked: bool = True, meanwhile: Iterable[None] = ()
) -> str:
    """The working tree as a tree object. Everything new is written to `scratch`."""
    root = repository.work_tree
    assert root
    index = scratch / "index"
    index.unlink(missing_ok=True)
    if (repository.git_dir / "index").exists():
        shutil.copy2(repository.git_dir / "index", index)
    (scratch / "objects/info").mkdir(parents=True, exist_ok=True)
    (scratch / "objects/info/alternates").write_bytes(os.fsencode(repository.common_dir / "objects") + b"\n")
    repository.also_read_objects_from(scratch / "objects")
    env = {"GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(scratch / "objects")}

    def git(*arguments: str, stdin: bytes = b"", meanwhile: Iterable[None] = ()) -> bytes:
        options = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
        return run_git(root, *options, *arguments, stdin=stdin, env=env, user_config=True, meanwhile=meanwhile)

    others = ("--others", "--exclude-standard") if untracked else ()
    listed = git("ls-files", "-z", "--modified", *others, meanwhile=meanwhile).split(b"\0")[:-1]
    # A file that is never read has changed all the same. A blob of so many NULs stands for it, and is not read either.
    readable, standing_in = [], defaultdict(list)
    for path in listed:
        file = root / os.fsdecode(path)
        details = _details(file)
        if not details or stat.S_ISLNK(details.st_mode):
            readable.append(path)
        elif not stat.S_ISREG(details.st_mode):
            if stat.S_ISDIR(details.st_mode) and not (file / ".git").exists():
                readable.append(path)
        elif details.st_size > MAX_FILE_BYTES:
            standing_in[MAX_FILE_BYTES + 1].append(path)
        elif not os.access(file, os.R_OK):
            standing_in[1].append(path)
        else:
            readable.append(path)
    if readable:
        git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=b"\0".join(readable) + b"\0")
    for size, paths in standing_in.items():
        blob = git("hash-object", "-w", "--stdin", stdin=bytes(size)).strip()
        entries = b"".join(b"100644 %s\t%s\0" % (blob, path) for path in paths)
        git("update-index", "--add", "--replace", "-z", "--index-info", stdin=entries)
    return git("write-tree", "--missing-ok").decode().strip()


def _details(path: Path) -> os.stat_result | None:
    try:
        return path.lstat()
    except OSError:
        return None
