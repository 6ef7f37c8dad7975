"""The code that citations are checked against. A web process has no mirror, so it asks for the few files it needs."""

import base64
from collections.abc import Mapping
from functools import cache, cached_property
from urllib.parse import quote

from msgspec import Struct

from ghapp.errors import LockstepError
from ghapp.git.objects import MAX_FILE_BYTES
from ghapp.github.api import Api, decode
from ghapp.github.errors import Refused
from ghapp.text.document import Document
from ghapp.text.encoding import decode_lines, encode_path

MAX_PATHS = 200


class _Content(Struct, frozen=True):
    type: str = "file"
    name: str = ""
    path: str = ""
    sha: str = ""
    size: int = 0
    encoding: str = ""
    content: str = ""
    mode: str = ""
    tree: list["_Content"] = []


class DefaultBranch:
    """Its tip, read with the caller's token: an error that quotes a line tells them nothing they could not see."""

    def __init__(self, api: Api, full_name: str, branch: str = "") -> None:
        """`branch` names the one that teaches, where that is not the default."""
        self._start = {"sha": branch} if branch else {}
        self._api, self._path = api, f"/repos/{full_name}"
        self._entries: dict[str, _Content | list[_Content] | None] = {}
        self._document = cache(self._read)

    @cached_property
    def object_id(self) -> str:
        try:
            return self._api.get(f"{self._path}/commits", list[_Content], per_page=1, **self._start)[0].sha
        except Refused as error:
            if error.status != 409:  # no commits yet
                raise
            return ""

    def exists(self, path: str) -> bool:
        return self._entry(path) is not None

    def names_in(self, folder: str) -> list[str]:
        entry = self._entry(folder)
        return [child.name for child in entry] if isinstance(entry, list) else []

    def document(self, path: str) -> Document | None:
        return self._document(path)

    def paths(self) -> list[str]:
        return self._files

    @cached_property
    def _files(self) -> list[str]:
        """GitHub lists 100,000 at most, which is enough for a sample."""
        if not self.object_id:
            return []
        listing = self._api.get(f"{self._path}/git/trees/{self.object_id}", _Content, recursive=1)
        return [entry.path for entry in listing.tree if entry.mode.startswith("100")]

    def _read(self, path: str) -> Document | None:
        entry = self._entry(path)
        # For a link, GitHub answers with the file that it leads to.
        if not isinstance(entry, _Content) or (entry.type, entry.path) != ("file", path) or entry.size > MAX_FILE_BYTES:
            return None
        if entry.encoding != "base64":  # above 1 MB
            entry = self._api.get(f"{self._path}/git/blobs/{entry.sha}", _Content)
        return _document(base64.b64decode(entry.content))

    def _entry(self, path: str) -> _Content | list[_Content] | None:
        path = path.strip("/")
        if path not in self._entries:
            if len(self._entries) >= MAX_PATHS:
                raise LockstepError(f"one request may cite {MAX_PATHS} paths. Split it, or use `lockstep import`.")
            self._entries[path] = self._fetch(path)
        return self._entries[path]

    def _fetch(self, path: str) -> _Content | list[_Content] | None:
        if {".", ".."} & set(path.split("/")) or len(quoted := quote(encode_path(path))) > 4000 or not self.object_id:
            return None
        try:
            response = self._api.request("GET", f"{self._path}/contents/{quoted}", query={"ref": self.object_id})
        except Refused as error:
            if error.status not in (400, 404, 422):
                raise
            return None
        is_folder = response.text.lstrip().startswith("[")
        return decode(response, list[_Content]) if is_folder else decode(response, _Content)


class SentFiles:
    """The caller's own version of some files, over the default branch. A path that ends in a slash is a folder."""

    def __init__(self, files: Mapping[str, str], beneath: DefaultBranch) -> None:
        self._files, self._beneath = files, beneath
        self._documents = {path: _document(text.encode()) for path, text in files.items() if not path.endswith("/")}

    @property
    def object_id(self) -> str:
        return self._beneath.object_id

    def exists(self, path: str) -> bool:
        return path in self._files or self._is_folder(path) or self._beneath.exists(path)

    def names_in(self, folder: str) -> list[str]:
        if folder in self._documents:
            return []
        return self._beneath.names_in(folder) or (["."] if self._is_folder(folder) else [])

    def document(self, path: str) -> Document | None:
        return self._documents[path] if path in self._documents else self._beneath.document(path)

    def paths(self) -> list[str]:
        return sorted({*self._documents, *self._beneath.paths()})

    def _is_folder(self, path: str) -> bool:
        return any(sent.startswith(path.rstrip("/") + "/") for sent in self._files)


def _document(raw: bytes) -> Document | None:
    lines = decode_lines(raw) if len(raw) <= MAX_FILE_BYTES else None
    return None if lines is None else Document(lines)
