"""Whether a written path or import led to something that is gone, and what to write instead."""

import re
from collections import Counter
from posixpath import dirname, normpath
from typing import NamedTuple
from urllib.parse import unquote

from ghapp.index.mentions import mentions
from ghapp.index.positions import Position, position_at
from ghapp.index.syntax import Role, usage_at
from ghapp.links.repeats.moves import Gone, paths_by_last_name
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.text.document import Document, Tree, once_per_document
from ghapp.text.files import folders_of, is_code, is_manual, tags_of
from ghapp.text.paths import WrittenPath, readings, rewritten, sphinx_folder, written_paths

_HOSTED = re.compile(r"github\.com/([\w-]+/[\w-]+)")


class DeadEnd(NamedTuple):
    gone: Gone
    new: str = ""  # what to write instead
    resolves: bool = True  # it led there from its file's folder or one further out; else only its end fits


class Site(NamedTuple):
    path: str
    document: Document
    line: int
    written: WrittenPath

    def position(self) -> Position:
        return position_at(self.path, self.document, self.line, self.written.start)


def dead_end_of(
    site: Site, gone: dict[str, Gone], by_last_name: dict[str, list[str]], comparison: Comparison
) -> DeadEnd | None:
    end = _dead_import(site, gone, by_last_name, comparison) or _dead_path(site, gone, by_last_name, comparison)
    if not end or _is_a_namesake(site, end.gone, comparison):
        return None
    position = site.position()
    if position is Position.IMPORT and _is_compiled(end.gone, comparison.head):
        return None
    if position is Position.OTHER and _is_a_copy(site, end.gone):
        return None
    return DeadEnd(end.gone, resolves=False) if _may_start_elsewhere(site, position, end.gone, comparison) else end


def _is_a_namesake(site: Site, gone: Gone, comparison: Comparison) -> bool:
    """What a file imported itself is something else, as when `redis.py` wraps the package of that name."""
    path, text = comparison.old_path(gone.cause.path), site.written.text
    document = comparison.base.document(path) if (gone.is_stem or path == gone.path) and text[0] != "." else None
    return document is not None and Position.IMPORT in _positions_of(document, path, text)


def _is_a_copy(site: Site, gone: Gone) -> bool:
    """A file that is copied into an image by name keeps that name there, wherever it came from."""
    if "dockerfile" not in tags_of(site.path) or not _ends_with(gone.successor, gone.path.rpartition("/")[2]):
        return False
    sources = gone.path, gone.successor, site.written.text
    return any(Position.PATH in _positions_of(site.document, site.path, each) for each in sources)


@once_per_document
def _positions_of(document: Document, path: str, text: str) -> set[Position]:
    return {
        position_at(path, document, line, each.start)
        for line, content in enumerate(document.lines, 1)
        for each in (written_paths(content) if text in content else ())
        if each.text.removeprefix("./") == text
    }


def _may_start_elsewhere(site: Site, position: Position, gone: Gone, comparison: Comparison) -> bool:
    """From a search path, a site's root or a working folder, it may lead to a namesake or to the moved file."""
    path, document, line, (text, start, _) = site
    end = text.strip("./")
    if position is Position.IMPORT:
        is_a_package = "/" in text and "." not in text.rpartition("/")[2]
        return text[0] != "." and (is_a_package or document.lines[line - 1][:start].endswith("<"))
    if position is Position.PATH and is_manual(path) and set(_fitting(end, comparison)) - {gone.successor}:
        return True
    if not _ends_with(gone.successor, end) or not (deeper := gone.successor.removesuffix(end).strip("/")):
        return False
    if position is Position.LINK:
        return text[0] == "/" and not path.endswith(".rst")
    return _names_folder(document, deeper)


@once_per_document
def _names_folder(document: Document, folder: str) -> bool:
    written = (each for line in document.lines if folder in line for each in written_paths(line))
    return any(each.text.strip("./") == folder for each in written)


def _dead_import(
    site: Site, gone: dict[str, Gone], by_last_name: dict[str, list[str]], comparison: Comparison
) -> DeadEnd | None:
    """A module that is named with dots, from the root of its package or from its importer's folder."""
    path, document, line, (text, _, _) = site
    if "/" in text or not is_code(path) or text.rpartition(".")[2] not in by_last_name:
        return None
    text = (package := _package_before(site)) + text
    dots, module = len(text) - len(text.lstrip(".")), text.lstrip(".").replace(".", "/")
    if dots:
        folder = [*folders_of(comparison.old_path(path)), ""][dots - 1 :][:1]
        meant = [old for old in (start + module for start in folder) if old in gone]
    else:
        meant = [old for old in by_last_name.get(module.rpartition("/")[2], ()) if _ends_with(old, module)]
    if len(meant) != 1 or not (dots or "/" in module or meant[0] == module):
        return None
    if (not dots and _fitting(module, comparison)) or site.position() is not Position.IMPORT:
        return None
    old, root = gone[meant[0]], meant[0].removesuffix(module)
    if (old.is_stem and not is_code(old.cause.path)) or _is_declared(comparison, text):
        return None
    if not dots and root and comparison.base.exists(f"{root}__init__.py"):
        return None  # a full name starts above its packages, so this one is another project's
    if package:  # its package may hand on something else by that name
        own = comparison.head.document(f"{dirname(old.path)}/__init__.py")
        return None if own and (mentions(own, site.written.text) or "import *" in own.content) else DeadEnd(old)
    is_named_in_code = not document.text(line).startswith("from ") and document.content.count(text) > 1
    if dots:  # the importer may have moved too
        root = ([*folders_of(path), ""][dots - 1 :] or ["/"])[0]
    if not old.successor or not old.successor.startswith(root) or is_named_in_code:
        return DeadEnd(old)
    return DeadEnd(old, "." * dots + old.successor.removeprefix(root).replace("/", "."))


def _package_before(site: Site) -> str:
    """The `a.b.` of `from a.b import c`, where `c` may be a module."""
    words = site.document.lines[site.line - 1][: site.written.start].split()
    is_listed = words[:1] == ["from"] and "import" in words[2:3] and words[-1] != "as"
    return words[1] + "." * (not words[1].endswith(".")) if is_listed else ""


@once_per_review
def _is_declared(comparison: Comparison, name: str) -> bool:
    """Where files name their own package, as in Java, a class keeps its name whichever file it lies in."""
    package, _, last = name.rpartition(".")
    for path in comparison.files_with(last):
        document = comparison.head.document(path)
        if document and any(f"\npackage {package}{end}" in f"\n{document.content}" for end in ";\n"):
            usages = (usage_at(path, document, each.line, each.start) for each in mentions(document, last))
            if any(usage.role is Role.DEFINITION for usage in usages):
                return True
    return False


def _is_compiled(gone: Gone, tree: Tree) -> bool:
    """Code imports TypeScript under the name that it has once it is compiled."""
    stem = gone.path.removesuffix("x").removesuffix("js")
    return stem != gone.path and any(tree.exists(stem + ending) for ending in ("ts", "tsx"))


def _dead_path(
    site: Site, gone: dict[str, Gone], by_last_name: dict[str, list[str]], comparison: Comparison
) -> DeadEnd | None:
    path, document, line, written = site
    text, head = unquote(written.text), comparison.head
    page_folder = sphinx_folder(written, path, document, line, head) if path.endswith(".rst") else None
    if page_folder is not None:
        old = gone.get(normpath(page_folder + text.lstrip("/")))
        return old and DeadEnd(old, old.successor and rewritten(text, page_folder, old.successor))
    if written.repository:
        return DeadEnd(gone[text], gone[text].successor) if text in gone and _is_ours(comparison, written) else None
    if "/" not in text and "." not in text:
        return None
    if text.rstrip("/").rpartition("/")[2] not in by_last_name:
        return None
    if any(head.exists(target + ending) for target, _ in readings(text, path) for ending in ("", ".md")):
        return None
    was_at = comparison.old_path(path)
    for target, folder in readings(text, was_at):
        if old := gone.get(target):
            is_from_its_folder = folder == was_at[: was_at.rfind("/") + 1]
            if folder and not is_from_its_folder:
                return DeadEnd(old)  # that it starts from a folder in between is a guess
            start = path[: path.rfind("/") + 1] if is_from_its_folder else folder
            return DeadEnd(old, old.successor and rewritten(text, start, old.successor))
    # A path may start further in than the root does, or further out, as a module's or a container's does.
    end = text.removeprefix("@/").removeprefix("~/").strip("./") if is_code(path) else text.strip("./")
    alike = by_last_name.get(end.rpartition("/")[2], ())
    meant = [old for old in alike if _ends_with(old, end) or ("/" in old and _ends_with(end, old))]
    if len(meant) != 1:
        return None
    others = _fitting(end, comparison)
    is_run_from_there = text.startswith("./") and others == [gone[meant[0]].successor]
    return DeadEnd(gone[meant[0]], resolves=False) if not others or is_run_from_there else None


def _ends_with(path: str, end: str) -> bool:
    return f"/{path}".endswith(f"/{end}")


def _fitting(end: str, comparison: Comparison) -> list[str]:
    return [path for path in paths_by_last_name(comparison).get(end.rpartition("/")[2], ()) if _ends_with(path, end)]


def _is_ours(comparison: Comparison, written: WrittenPath) -> bool:
    return written.repository.lower() == _own_name(comparison)


@once_per_review
def _own_name(comparison: Comparison) -> str:
    """A clone does not know its name on GitHub, but its top folder's files say it more often than any other."""
    documents = filter(None, map(comparison.base.document, comparison.base.names_in("")))
    named = Counter(name.lower() for each in documents for name in _HOSTED.findall(each.content[:20_000]))
    return max(named, key=named.__getitem__, default="")
