"""Reads blobs and trees through long-lived `git cat-file` processes."""

import contextlib
import math
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable

from ghapp.git.cache import Cache
from ghapp.git.command import TIMEOUT_SECONDS, GitError, failed, timed_out
from ghapp.text.document import Document
from ghapp.text.encoding import decode_lines, decode_path

MAX_FILE_BYTES = 2 * 1024 * 1024
_DOCUMENT_BYTES, _TREE_BYTES = 64 * 1024 * 1024, 24 * 1024 * 1024  # that are kept
_BYTES_PER_ENTRY = 300  # of a tree

Starter = Callable[[list[str]], "subprocess.Popen[bytes]"]


class _CatFile:
    def __init__(self, start: Starter, mode: str) -> None:
        self._start, self._mode = start, mode
        self._process: subprocess.Popen[bytes] | None = None
        self._is_over = threading.Event()
        self._deadline = math.inf  # of the read that is under way

    def ask(self, name: str) -> tuple[str, int] | None:
        """The object's id and size, or None if it is missing."""
        if not self._process:
            self._process, self._is_over = self._start(["cat-file", self._mode]), threading.Event()
            threading.Thread(target=self._watch, args=(self._process, self._is_over), daemon=True).start()
        assert self._process.stdin
        with contextlib.suppress(OSError):  # a broken pipe, and reading tells why it ended
            os.write(self._process.stdin.fileno(), name.encode() + b"\n")
        fields = self.take().split()
        return (fields[0].decode(), int(fields[2])) if len(fields) == 3 and fields[2].isdigit() else None

    def take(self, size: int | None = None) -> bytes:
        """That many bytes, or else a line. A newline follows either."""
        assert self._process and self._process.stdout
        deadline = self._deadline = time.monotonic() + TIMEOUT_SECONDS
        taken = b"" if size is None else self._process.stdout.read(size)
        line = self._process.stdout.readline()
        self._deadline = math.inf
        if not line.endswith(b"\n"):
            self.close()
            raise timed_out(TIMEOUT_SECONDS) if time.monotonic() > deadline else failed(b"unable to read an object")
        return line if size is None else taken

    def _watch(self, process: "subprocess.Popen[bytes]", is_over: threading.Event) -> None:
        """Ends a git that stays silent for too long. On Windows, a read from a pipe can have no time limit."""
        while not is_over.wait(TIMEOUT_SECONDS / 10):
            if time.monotonic() > self._deadline:
                process.kill()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            self._is_over.set()
            with process:
                process.kill()


class Objects:
    def __init__(self, start: Starter, is_partial: bool = False) -> None:
        self._is_partial = is_partial
        self._contents = _CatFile(start, "--batch")
        self._sizes = _CatFile(start, "--batch-check")
        self.document = Cache(self.read_document, lambda document: document.size if document else 0, _DOCUMENT_BYTES)
        self.folder = Cache(self._folder, lambda entries: _BYTES_PER_ENTRY * len(entries), _TREE_BYTES)
        self.files = Cache(self._files, lambda entries: _BYTES_PER_ENTRY * len(entries), _TREE_BYTES)
        self._start = start

    def close(self) -> None:
        self._contents.close()
        self._sizes.close()
        for cache in (self.document, self.folder, self.files):
            cache.clear()

    def resolve(self, name: str) -> str | None:
        found = self._sizes.ask(name)
        return found[0] if found else None

    def size(self, object_id: str) -> int | None:
        try:
            found = self._sizes.ask(object_id)
        except GitError as error:
            if self._is_partial and error.detail:  # there, a blob that was never fetched ends cat-file
                return None
            raise
        return found[1] if found else None

    def read(self, object_id: str) -> bytes | None:
        """A blob's bytes; None if it is missing or larger than MAX_FILE_BYTES."""
        if self._is_partial and self.size(object_id) is None:
            return None
        found = self._contents.ask(object_id)
        if found and found[1] > MAX_FILE_BYTES:
            self._contents.close()  # rare, and cheaper than asking for every blob's size first
            return None
        return self._contents.take(found[1]) if found else None

    def read_document(self, blob: str) -> Document | None:
        raw = self.read(blob)
        lines = None if raw is None else decode_lines(raw)
        return None if lines is None else Document(lines)

    def unfetched(self, tree: str) -> set[str]:
        """The blobs below a tree that a partial clone lacks so far."""
        if not self._is_partial:
            return set()
        only = f"{tree}^{{tree}}"  # given a commit, git would walk all of its history
        listing = "".join(self._rows("rev-list", "--objects", "--no-object-names", "--missing=print", only))
        return {row[1:] for row in listing.split() if row.startswith("?")}

    def _files(self, tree: str) -> dict[str, str]:
        """The blob of each regular file below a tree, by path. Git only has to say how it differs from the last one."""
        if not (last := self.files.latest()):
            start = len("100644 blob ")
            end = start + len(tree)
            rows = self._rows("ls-tree", "-r", "-z", "--full-tree", tree)
            return {row[end + 1 :]: row[start:end] for row in rows if row.startswith("100")}
        earlier, rows = self.files(last), self._rows("diff-tree", "-r", "-z", "--no-renames", last, tree)
        blobs = earlier.copy()
        for heading, path in zip(rows[::2], rows[1::2], strict=False):
            _, mode, _, blob, _ = heading.split()
            if mode.startswith("100"):
                blobs[path] = blob
            else:
                blobs.pop(path, None)
        return blobs if blobs.keys() <= earlier.keys() else dict(sorted(blobs.items()))

    def _rows(self, *arguments: str) -> list[str]:
        with self._start(list(arguments)) as process:
            listing, _ = process.communicate(timeout=TIMEOUT_SECONDS)
        if process.returncode:
            raise failed(b"unable to read a tree")
        return decode_path(listing).split("\0")

    def _folder(self, tree: str) -> dict[str, tuple[bytes, bytes]]:
        """Mode and raw object id by name."""
        if not (found := self._contents.ask(f"{tree}^{{tree}}")):
            raise GitError(
                f"the tree {tree} is missing from the repository. Run `git fsck`, then fetch or clone again."
            )
        entries = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2), self._contents.take(found[1]))
        return {decode_path(name): (mode, object_id) for mode, name, object_id in entries}


class GitTree:
    """The files of one commit or tree."""

    def __init__(self, objects: Objects, object_id: str) -> None:
        self._objects = objects
        self.object_id = object_id
        self._entries: dict[str, tuple[bytes, bytes] | None] = {}

    def document(self, path: str) -> Document | None:
        blob = self.blob(path)
        return self._objects.document(blob) if blob else None

    def read(self, path: str) -> bytes | None:
        blob = self.blob(path)
        return self._objects.read(blob) if blob else None

    def blob(self, path: str) -> str | None:
        """The object id of a regular file."""
        entry = self._entry(path)
        return entry[1].hex() if entry and entry[0].startswith(b"100") else None

    def exists(self, path: str) -> bool:
        return self._entry(path) is not None

    def names_in(self, folder: str) -> list[str]:
        entry = self._entry(folder)
        return list(self._objects.folder(entry[1].hex())) if entry and entry[0] == b"40000" else []

    def paths(self) -> dict[str, str]:
        """Every regular file, with its blob."""
        return self._objects.files(self.object_id)

    def _entry(self, path: str) -> tuple[bytes, bytes] | None:
        if path not in self._entries:
            entry: tuple[bytes, bytes] | None = (b"40000", bytes.fromhex(self.object_id))
            for name in filter(None, path.split("/")):
                entry = self._objects.folder(entry[1].hex()).get(name) if entry and entry[0] == b"40000" else None
            self._entries[path] = entry
        return self._entries[path]
