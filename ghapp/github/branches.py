"""Adds one commit to a branch, on top of a given commit or not at all. GitHub signs it as the App's."""

import base64
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from msgspec import Struct

from ghapp.github.api import PAGE_SIZE, Api, decode
from ghapp.github.errors import Refused

_PLAIN_FILE = "100644"
_COMMIT = "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }"


class NewContent(NamedTuple):
    path: str
    mode: str
    content: bytes


class _Object(Struct):
    sha: str


class _Details(Struct):
    message: str
    tree: _Object


class Commit(Struct):
    sha: str
    commit: _Details


class BranchClient:
    def __init__(self, api: Api, full_name: str, branch: str) -> None:
        self._api, self._full_name, self._branch = api, full_name, branch
        self._path = f"/repos/{full_name}"

    def latest_commits(self) -> list[Commit]:
        """Newest first. Empty if the branch is gone, or out of our reach."""
        try:
            query = {"sha": f"refs/heads/{self._branch}", "per_page": str(PAGE_SIZE)}
            return self._api.get(f"{self._path}/commits", list[Commit], **query)
        except Refused:
            return []

    def commit(self, parent: str, message: str, files: Sequence[NewContent]) -> str:
        """The mutation compares the branch with `parent` as it writes, but knows nothing of file modes."""
        if any(file.mode != _PLAIN_FILE for file in files):
            return self._commit_with_modes(parent, message, files)
        headline, _, body = message.partition("\n\n")
        change = {
            "branch": {"repositoryNameWithOwner": self._full_name, "branchName": self._branch},
            "expectedHeadOid": parent,
            "message": {"headline": headline, "body": body},
            "fileChanges": {"additions": [{"path": file.path, "contents": _base64(file)} for file in files]},
        }
        return str(self._api.graphql(_COMMIT, input=change)["createCommitOnBranch"]["commit"]["oid"])

    def _commit_with_modes(self, parent: str, message: str, files: Sequence[NewContent]) -> str:
        entries = []
        for file in files:
            blob = self._create("blobs", content=_base64(file), encoding="base64")
            entries.append({"path": file.path, "mode": file.mode, "type": "blob", "sha": blob})
        base = self._api.get(f"{self._path}/git/commits/{parent}", _Details).tree.sha
        tree = self._create("trees", base_tree=base, tree=entries)
        commit = self._create("commits", message=message, tree=tree, parents=[parent])
        # Without force GitHub refuses a branch that has gained commits, but not one that was wound back.
        if [tip.sha for tip in self.latest_commits()[:1]] != [parent]:
            raise Refused("The branch has moved, or cannot be read.", 409)
        self._api.request(
            "PATCH", f"{self._path}/git/refs/heads/{quote(self._branch)}", {"sha": commit, "force": False}
        )
        return commit

    def _create(self, kind: str, **fields: object) -> str:
        return decode(self._api.request("POST", f"{self._path}/git/{kind}", fields), _Object).sha


def _base64(file: NewContent) -> str:
    return base64.b64encode(file.content).decode()
