"""What people did on a branch and in its pull requests, read from git alone."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ghapp.git.repository import Repository, listed_paths
from ghapp.text.encoding import decode_text

_PULL_HEADS = "refs/pull/*/head"
FETCH_PULLS = f"git fetch origin '+{_PULL_HEADS}:{_PULL_HEADS}'"


class Authored(NamedTuple):
    parents: list[str]
    time: int  # the author's, which a rebase keeps
    author: str
    subject: str


def pull_heads(repository: Repository) -> dict[int, str]:
    """The last commit of each pull request, by its number. A plain clone has none."""
    listing = decode_text(repository.run("for-each-ref", "--format=%(objectname) %(refname)", _PULL_HEADS))
    return {int(number): head for head, number in re.findall(r"(?m)^(\w+) refs/pull/([0-9]{1,9})/head$", listing)}


def commits_with_pulls(repository: Repository, tip: str) -> dict[str, Authored]:
    """Every commit that leads to the tip or to a pull request's head."""
    listing = repository.run("rev-list", "--format=%x00%H%x00%P%x00%at%x00%an%x00%s%x00", tip, f"--glob={_PULL_HEADS}")
    values = iter(decode_text(listing).split("\0"))
    return {
        commit: Authored(parents.split(), int(time or 0), author, subject)
        for _, commit, parents, time, author, subject in zip(*[values] * 6, strict=False)
    }


def paths_edited_by(repository: Repository, commits: Iterable[str]) -> set[str]:
    options = ("--stdin", "--no-commit-id", "-r", "-z", "--name-only", "--no-renames")
    return listed_paths(repository.run("diff-tree", *options, stdin="".join(f"{each}\n" for each in commits).encode()))


def patch_of(repository: Repository, old: str, new: str, path: str) -> str:
    """For one file or folder, without context."""
    options = ("-r", "-p", "-U0", "-M", "--no-ext-diff", "--no-textconv")
    return decode_text(repository.run("diff-tree", *options, old, new, "--", path or "."))
