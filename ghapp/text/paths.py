"""Paths as files write them: in links, commands and comments."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ghapp.text.document import Document, Tree, indentation
from ghapp.text.files import folders_of

_WORD = re.compile(r"(?:[\w./@+~-]|%[0-9A-F]{2})+")
_URL = re.compile(r"""\b\w++://[^\s"'`<>)\]]+""")
_ON_A_BRANCH = re.compile(
    r"\w+://(?:raw\.)?github\w*\.com/(?P<repository>[\w.-]+/[\w.-]+)(?:/blob|/tree|/raw)?"
    r"/(?:main|master|trunk|develop|HEAD)/(?P<path>[\w./@+~-]*\w)"
)
_MAX_TOCTREE = 300  # lines


class WrittenPath(NamedTuple):
    text: str
    start: int
    repository: str = ""  # OWNER/NAME, if it stands in a link to a branch

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def written_paths(line: str) -> Iterator[WrittenPath]:
    """Every word that could be one."""
    for url in _URL.finditer(line):
        if link := _ON_A_BRANCH.match(line, url.start()):
            yield WrittenPath(link["path"], link.start("path"), link["repository"])
    for word in _WORD.finditer(_URL.sub(lambda url: " " * len(url[0]), line)):
        if text := word[0].rstrip(".@+~-"):
            yield WrittenPath(text, word.start())


def readings(written: str, source: str) -> list[tuple[str, str]]:
    """What a path may mean, each with the folder that it is read from: its file's, then those further out."""
    folders = [""] if written.startswith("/") else [*folders_of(source), ""]
    if written.startswith("../"):
        folders = folders[:1]
    return [(posixpath.normpath(folder + written.lstrip("/")), folder) for folder in folders]


def sphinx_folder(written: WrittenPath, path: str, document: Document, line: int, tree: Tree) -> str | None:
    """The folder that a `:doc:` link or an entry of a `toctree` is read from. None for any other word."""
    text = document.lines[line - 1]
    above = (other for other in reversed(document.lines[max(0, line - _MAX_TOCTREE) : line]) if other.strip())
    opening = next((other for other in above if indentation(other) < indentation(text)), "")
    is_entry = "toctree::" in opening and (text.strip() == written.text or text.endswith(f"<{written.text}>"))
    role, _, title = text[: written.start].rpartition("`")
    is_link = role.endswith(":doc:") and (not title or title.endswith("<"))
    if not (is_entry or is_link):
        return None
    folders = [*folders_of(path), ""]
    roots = (folder for folder in folders if tree.exists(f"{folder}conf.py"))
    return next(roots, None) if written.text.startswith("/") else folders[0]


def rewritten(written: str, folder: str, path: str) -> str:
    """Another path, written in the same manner from the same folder."""
    relative = posixpath.relpath(f"/{path}", f"/{folder}") + "/" * written.endswith("/")
    lead = next((lead for lead in ("./", "/") if written.startswith(lead)), "")
    return relative if relative.startswith("../") else lead + relative
