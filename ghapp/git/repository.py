"""One git repository, read-only: revisions, trees and diffs."""

import os
import subprocess
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from types import TracebackType
from typing import IO, Self

from ghapp.git.command import GitError, run_git, start_git
from ghapp.git.objects import MAX_FILE_BYTES, GitTree, Objects
from ghapp.git.past import Past
from ghapp.git.patch import read_files
from ghapp.git.vocabularies import BlobVocabularies
from ghapp.memory.changes import PastChange
from ghapp.text.diff import FileChange
from ghapp.text.encoding import decode_path, decode_text

DIFF_OPTIONS = ("-r", "-z", "--raw", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
MAX_RENAMES = 400  # git compares at most so many removed files with as many added ones
PATCH_OPTIONS = ("-p", "-U0", "-M", f"-l{MAX_RENAMES}")
_READING_OPTIONS = (
    *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}"),
    *("-c", f"core.attributesFile={os.devnull}"),
    *("-c", "core.deltaBaseCacheLimit=64m"),
)
# A clone's own configuration could otherwise change what `git log` prints, or make it fail.
_LOG = (
    *("log", "--no-show-signature", "--no-follow", "--encoding=UTF-8", "--first-parent", "--diff-merges=first-parent"),
    *("--root", "-z", "--no-renames"),
)


class Repository:
    """Use it in a `with` block, from one thread at a time: it keeps git processes open."""

    def __init__(self, path: Path, *, is_git_dir: bool = False) -> None:
        try:
            found = run_git(
                path,
                *("rev-parse", "--path-format=absolute", "--absolute-git-dir", "--git-common-dir"),
                *("--is-shallow-repository", "--is-inside-work-tree", "--show-cdup"),
                env={"GIT_DIR": "."} if is_git_dir else None,
                user_config=not is_git_dir,
            )
        except GitError as error:
            if "not a git repository" in error.detail or "cannot change to" in error.detail:
                raise GitError(f"{path} is not a git repository. Run this in a clone, or pass --repo PATH.") from None
            raise GitError(f"git cannot open {path}: {error.detail or error}", error.detail) from None
        git_dir, common_dir, shallow, inside, *up = os.fsdecode(found).split("\n")
        self.git_dir = Path(git_dir)
        self.common_dir = Path(common_dir)
        self.is_shallow = shallow == "true"
        self.work_tree = (path.resolve() / up[0]).resolve() if inside == "true" else None
        self.is_partial = any((self.common_dir / "objects/pack").glob("*.promisor"))
        # Reading sees no checkout and no index, so their attributes cannot change what a diff says.
        self._env = {"GIT_DIR": git_dir, "GIT_WORK_TREE": git_dir, "GIT_INDEX_FILE": f"{git_dir}/no-index"}
        self.objects = Objects(lambda arguments: self.start(arguments, stderr=subprocess.DEVNULL), self.is_partial)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.objects.close()
        for cached in ("vocabularies", "_past"):  # now, since only a search for cycles would free them with the rest
            vars(self).pop(cached, None)

    @cached_property
    def _past(self) -> Past:
        return Past(partial(self.run, *_LOG, "--name-status", "--find-renames=100%"))

    @cached_property
    def vocabularies(self) -> BlobVocabularies:
        return BlobVocabularies(self.objects)

    def run(self, *arguments: str | bytes, stdin: bytes = b"", may_find_nothing: bool = False) -> bytes:
        """For this package's own use."""
        return run_git(
            self.git_dir, *_READING_OPTIONS, *arguments, stdin=stdin, env=self._env, may_find_nothing=may_find_nothing
        )

    def start(self, arguments: Sequence[str], **streams: IO[bytes] | int) -> "subprocess.Popen[bytes]":
        return start_git(self.git_dir, [*_READING_OPTIONS, *arguments], env=self._env, user_config=False, **streams)

    def also_read_objects_from(self, folder: Path) -> None:
        escaped = str(folder).replace("\\", "\\\\").replace('"', '\\"')
        self._env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = f'"{escaped}"'  # unquoted, a colon would split it
        self.objects.close()

    def find_commit(self, revision: str) -> str | None:
        if "\n" in revision or "\0" in revision or not revision.isprintable():
            return None
        try:
            return self.objects.resolve(f"{revision}^{{commit}}")
        except GitError:  # some spellings, such as @{upstream} without one, end cat-file
            return None

    def commit(self, revision: str) -> str:
        if commit := self.find_commit(revision):
            return commit
        raise GitError(f"unknown revision {revision!r}. Check its spelling, or run `git fetch`.")

    def merge_base(self, first: str, second: str) -> str | None:
        if first == second or first == self.find_commit(f"{second}^"):
            return first
        return self.run("merge-base", first, second, may_find_nothing=True).decode().strip() or None

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        """False also where the ancestor is not in this repository."""
        return self.find_commit(ancestor) is not None and self.merge_base(ancestor, descendant) == ancestor

    def tree(self, object_id: str) -> GitTree:
        return GitTree(self.objects, object_id)

    def empty_tree(self) -> str:
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def diff(self, old: str, new: str) -> list[FileChange]:
        """The files that differ between two commits or trees. A file whose blob is missing has no hunks."""
        return read_files(self.printed_diff(old, new), self.objects)

    def printed_diff(self, old: str, new: str) -> bytes:
        try:
            return self.run("diff-tree", *DIFF_OPTIONS, *PATCH_OPTIONS, old, new)
        except GitError as error:
            if not _lacks_a_blob(error):
                raise
        return self.run("diff-tree", *DIFF_OPTIONS, "-M100%", old, new)

    def lazy_diff(self, old: str, new: str) -> list[FileChange]:
        """For a long stretch of history, of which few files' lines will be read."""
        try:
            return read_files(self.run("diff-tree", *DIFF_OPTIONS, "-M", f"-l{MAX_RENAMES}", old, new), self.objects)
        except GitError:
            return read_files(self.run("diff-tree", *DIFF_OPTIONS, "-M100%", old, new), self.objects)

    def past(self, commit: str) -> list[PastChange]:
        """The last few thousand first-parent changes, from the commit back."""
        # A shallow clone's oldest commit will get a parent when the clone is deepened.
        try:
            return self._past.up_to(commit, None if self.is_shallow else self.vocabularies.folder)
        except GitError as error:
            if not _lacks_a_blob(error):
                raise
        # A clone without old trees cannot name the changed files. Its review says that it is partial.
        return Past(partial(self.run, *_LOG, "--no-patch")).up_to(commit, None)

    def changed_paths(self, old: str, new: str) -> set[str]:
        return listed_paths(self.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new))

    def renames(self, old: str, new: str) -> dict[str, str]:
        """New paths by old ones."""
        moved = (file for file in self.lazy_diff(old, new) if file.old_path != file.new_path)
        return {file.old_path: file.new_path for file in moved if file.old_path and file.new_path}

    def messages(self, base: str, head: str) -> list[str]:
        """The commit messages that the head has and the base lacks."""
        output = self.run("rev-list", "--max-count=1000", "--format=%x00%B%x00", f"{base}..{head}")
        return [decode_text(message) for message in output.split(b"\0")[1::2]]

    def paths_containing(self, text: str, object_id: str) -> list[str]:
        try:
            output = self.run("grep", "-l", "-z", "-I", "-F", "-e", text, object_id, may_find_nothing=True)
        except GitError as error:
            if not _lacks_a_blob(error):
                raise
            blobs = self.objects.files(object_id)  # one missing blob makes git give up on all
            return [path for path, blob in blobs.items() if text.encode() in (self.objects.read(blob) or b"")]
        return [decode_path(name[len(object_id) + 1 :]) for name in output.split(b"\0") if name]


def listed_paths(output: bytes) -> set[str]:
    return set(decode_path(output).split("\0")) - {""}


def _lacks_a_blob(error: GitError) -> bool:
    return "unable to read" in error.detail or "promisor" in error.detail
