"""A clone's branches as its colleagues know them, and which of them is the default."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from ghapp.git.command import GitError
from ghapp.git.repository import Repository

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_LOCAL, _ORIGIN, _UPSTREAM = "refs/heads/", "refs/remotes/origin/", "refs/remotes/upstream/"


class _Ref(NamedTuple):
    name: str
    tip: str
    target: str  # of a symbolic one
    mark: str  # "*" if HEAD names it
    tracked: str
    time: str


class Branches:
    """Where the default branch has a remote, only what was pushed counts. The rest is a change to review."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        fields = "--format=%(refname)%00%(objectname)%00%(symref)%00%(HEAD)%00%(upstream)%00%(committerdate:unix)"
        listing = repository.run("for-each-ref", fields, "refs/heads", "refs/remotes")
        refs = (_Ref(*row.split("\0")) for row in os.fsdecode(listing).split("\n")[:-1])
        self._refs = {ref.name: ref for ref in refs}
        known = (name for name in self._default_names() if self._pushed(name) or _LOCAL + name in self._refs)
        self.default = next(known, "")

    def tip(self, name: str) -> str | None:
        """A fork's own copy can lag behind the project's, so the remote that is furthest ahead is taken."""
        if not self._pushed(self.default) and (local := self._refs.get(_LOCAL + name)):
            return local.tip
        newest = None
        for tip in self._pushed(name):
            if not newest or self._repository.is_ancestor(newest, tip):
                newest = tip
        return newest

    def default_tip(self) -> str:
        if tip := self.tip(self.default) or self._repository.find_commit("HEAD"):
            return tip
        raise GitError("this repository has no commits yet, so there is nothing to learn from. Commit something first.")

    def _pushed(self, name: str) -> list[str]:
        tracked = local.tracked if (local := self._refs.get(_LOCAL + name)) else ""
        is_remote = tracked.startswith("refs/remotes/") and tracked.endswith(f"/{name}")
        places = (tracked if is_remote else "", _ORIGIN + name, _UPSTREAM + name)
        return list(dict.fromkeys(self._refs[place].tip for place in places if place in self._refs))

    def _default_names(self) -> list[str]:
        names = [head.target.removeprefix(_ORIGIN)] if (head := self._refs.get(f"{_ORIGIN}HEAD")) else []
        if not self._repository.work_tree:
            names += [ref.name.removeprefix(_LOCAL) for ref in self._refs.values() if ref.mark == "*"]
        if names:
            return [*names, *_USUAL_NAMES]
        # actions/checkout sets no origin/HEAD, and a remote often keeps a `main` or a `master` that it has given up.
        remote = [self._refs[_ORIGIN + name] for name in _USUAL_NAMES if _ORIGIN + name in self._refs]
        remote.sort(key=lambda ref: -int(ref.time or 0))
        return [*_named_by_actions(), *(ref.name.removeprefix(_ORIGIN) for ref in remote), *_USUAL_NAMES]


def _named_by_actions() -> list[str]:
    try:
        return [str(json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["repository"]["default_branch"])]
    except (KeyError, OSError, TypeError, ValueError):  # not in a workflow, or an event that names none
        return []
