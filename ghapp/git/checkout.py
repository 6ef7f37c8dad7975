"""What only a user's own clone has: a default branch to guess, remotes, and uncommitted work."""

import os
import shutil
import stat
from pathlib import Path
from typing import NamedTuple

from ghapp.git.command import GitError, run_git
from ghapp.git.objects import MAX_FILE_BYTES
from ghapp.git.repository import Repository

_USUAL_NAMES = ("main", "master", "trunk", "develop")


class _Ref(NamedTuple):
    name: str
    tip: str
    target: str  # of a symbolic one
    mark: str  # "*" if HEAD names it


def require_history(repository: Repository) -> None:
    if repository.is_shallow:
        raise GitError(
            "this is a shallow clone, and Lockstep learns from history. Run `git fetch --unshallow`, "
            "or in GitHub Actions set `fetch-depth: 0`."
        )
    if repository.is_partial:
        filters = repository.run("config", "--get-regexp", r"^remote\..*\.partialclonefilter$", may_find_nothing=True)
        for key, _, omitted in (row.partition(" ") for row in os.fsdecode(filters).splitlines()):
            if not omitted.startswith("blob:limit="):  # large files are not read anyway
                remote = key.removeprefix("remote.").rpartition(".")[0]
                raise GitError(
                    f"this is a partial clone ({omitted}), and Lockstep learns from the files' history. "
                    f"Run `git config --unset {key}` and `git fetch --refetch {remote}`."
                )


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


def default_branch_tip(repository: Repository) -> str:
    """The default branch's newest commit, from the local branch or the remote's, whichever is ahead."""
    fields = "--format=%(refname)%00%(objectname)%00%(symref)%00%(HEAD)"
    listing = repository.run("for-each-ref", fields, "refs/heads", "refs/remotes")
    refs = [_Ref(*row.split("\0")) for row in os.fsdecode(listing).split("\n")[:-1]]
    tips = {ref.name: ref.tip for ref in refs}
    for name in _candidate_names(repository, refs):
        local, remote = (tips.get(f"refs/{place}/{name}", "") for place in ("heads", "remotes/origin"))
        if local and remote and local != remote:
            return local if repository.is_ancestor(remote, local) else remote
        if local or remote:
            return local or remote
    if tip := repository.find_commit("HEAD"):
        return tip
    raise GitError("this repository has no commits yet, so there is nothing to learn from. Commit something first.")


def _candidate_names(repository: Repository, refs: list[_Ref]) -> list[str]:
    names = [ref.target.removeprefix("refs/remotes/origin/") for ref in refs if ref.name == "refs/remotes/origin/HEAD"]
    if not repository.work_tree:
        names += [ref.name.removeprefix("refs/heads/") for ref in refs if ref.mark == "*"]
    return [*names, *_USUAL_NAMES]


def remote_url(repository: Repository, name: str = "origin") -> str | None:
    url = repository.run("config", "--get", f"remote.{name}.url", may_find_nothing=True)
    return os.fsdecode(url).strip() or None


def write_working_tree(repository: Repository, scratch: Path) -> str:
    """The working tree, untracked files included, as a tree object. Everything new is written to `scratch`."""
    root = repository.work_tree
    assert root
    index = scratch / "index"
    index.unlink(missing_ok=True)
    if (repository.git_dir / "index").exists():
        shutil.copy2(repository.git_dir / "index", index)
    (scratch / "objects/info").mkdir(parents=True, exist_ok=True)
    (scratch / "objects/info/alternates").write_bytes(os.fsencode(repository.common_dir / "objects") + b"\n")
    env = {"GIT_INDEX_FILE": str(index), "GIT_OBJECT_DIRECTORY": str(scratch / "objects")}

    def git(*arguments: str, stdin: bytes = b"") -> bytes:
        options = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
        return run_git(root, *options, *arguments, stdin=stdin, env=env, user_config=True)

    listed = git("ls-files", "-z", "--modified", "--others", "--exclude-standard").split(b"\0")[:-1]
    if paths := [path for path in dict.fromkeys(listed) if _is_worth_reading(root / os.fsdecode(path))]:
        git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=b"\0".join(paths) + b"\0")
    tree = git("write-tree", "--missing-ok").decode().strip()
    repository.also_read_objects_from(scratch / "objects")
    return tree


def _is_worth_reading(path: Path) -> bool:
    """A deleted file, a link or a readable file of a size we review; not a nested repository."""
    try:
        details = path.lstat()
    except OSError:
        return True
    if stat.S_ISDIR(details.st_mode):
        return not (path / ".git").exists()
    is_readable_file = stat.S_ISREG(details.st_mode) and os.access(path, os.R_OK)
    return stat.S_ISLNK(details.st_mode) or (is_readable_file and details.st_size <= MAX_FILE_BYTES)
