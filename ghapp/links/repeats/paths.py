"""Finds the lines that lead to a file or folder which the change moved or deleted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from posixpath import normpath
from typing import NamedTuple
from urllib.parse import quote, unquote

from ghapp.index.markdown import page_of
from ghapp.index.mentions import MAX_LINE_LENGTH, mentions
from ghapp.index.positions import Position, position_at
from ghapp.index.syntax import Role, usage_at
from ghapp.links.repeats.moves import Gone, gone_paths, paths_by_last_name
from ghapp.memory.ids import path_key
from ghapp.memory.model import Kind
from ghapp.review.candidate import Candidate, Check, Doubt, Effect, Location, Problem, Signals, holding
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.review.grounds import cited, grounds
from ghapp.text.diff import Edit
from ghapp.text.document import Document, Tree
from ghapp.text.files import folders_of, is_code, is_markdown, is_sample, split_name
from ghapp.text.globs import any_matches
from ghapp.text.names import is_compound
from ghapp.text.paths import WrittenPath, readings, rewritten, sphinx_folder, written_paths

_WORD = re.compile(r"[\w-]+")
_HOSTED = re.compile(r"github\.com/([\w-]+/[\w-]+)")
_UNSAFE_IN_A_LINK = frozenset(" ()<>%#?\"'")
_BUILT = Doubt("built", "The path is ignored by git now, so it is probably built.", Effect.SILENCE)


class _DeadEnd(NamedTuple):
    gone: Gone
    new: str = ""  # what to write instead
    resolves: bool = True  # it led there from its file's folder or one further out; else only its end fits


class _Site(NamedTuple):
    path: str
    document: Document
    line: int
    written: WrittenPath


def find(comparison: Comparison) -> Iterator[Candidate]:
    gone = gone_paths(comparison)
    by_last_name = defaultdict(list)
    for old in gone:
        by_last_name[old.rpartition("/")[2]].append(old)
    words = {max(_WORD.findall(split_name(old)[0] or old) or [""], key=len) for old in by_last_name} - {""}
    for path in sorted({path for word in words for path in comparison.files_with(word)}):
        document = comparison.head.document(path)
        if document and comparison.is_kept_up(path) and not path.endswith(".gitignore"):
            for site in _sites(path, document, words):
                end = _dead_import(site, gone, by_last_name, comparison)
                end = end or _dead_end(site, gone, by_last_name, comparison)
                if end and _is_compiled(site, end.gone, comparison.head):
                    continue
                if end and end.new != site.written.text:  # a relative path between files that moved together holds
                    yield _candidate(site, end, comparison)
    yield from _links_of_moved_pages(gone, comparison)


def _sites(path: str, document: Document, words: set[str]) -> Iterator[_Site]:
    present = words.intersection(_WORD.findall(document.content))
    for line, text in enumerate(document.lines if present else (), 1):
        if len(text) <= MAX_LINE_LENGTH and not present.isdisjoint(_WORD.findall(text)):
            written = (each for each in written_paths(text) if not present.isdisjoint(_WORD.findall(each.text)))
            yield from (_Site(path, document, line, each) for each in written)


def _dead_import(
    site: _Site, gone: dict[str, Gone], by_last_name: dict[str, list[str]], comparison: Comparison
) -> _DeadEnd | None:
    """A module that is named with dots, from the root of its package or from its importer's folder."""
    path, document, line, (text, start, _) = site
    if "/" in text or not is_code(path) or text.rpartition(".")[2] not in by_last_name:
        return None
    dots, module = len(text) - len(text.lstrip(".")), text.lstrip(".").replace(".", "/")
    if dots:
        folder = [*folders_of(path), ""][dots - 1 :][:1]
        meant = [old for old in (start + module for start in folder) if old in gone]
    else:
        meant = [old for old in by_last_name.get(module.rpartition("/")[2], ()) if _ends_with(old, module)]
    if len(meant) != 1 or not (dots or "/" in module or meant[0] == module):
        return None
    if (not dots and _fitting(module, comparison)) or usage_at(path, document, line, start).role is not Role.IMPORT:
        return None
    old, root = gone[meant[0]], meant[0].removesuffix(module)
    if (old.is_stem and not is_code(old.cause.path)) or _is_declared(comparison, text):
        return None
    is_named_in_code = not document.text(line).startswith("from ") and document.content.count(text) > 1
    if not old.successor or not old.successor.startswith(root) or is_named_in_code:
        return _DeadEnd(old)
    return _DeadEnd(old, "." * dots + old.successor.removeprefix(root).replace("/", "."))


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


def _is_compiled(site: _Site, gone: Gone, tree: Tree) -> bool:
    """Code imports TypeScript under the name that it has once it is compiled."""
    stem = gone.path.removesuffix("x").removesuffix("js")
    is_typescript = stem != gone.path and any(tree.exists(stem + ending) for ending in ("ts", "tsx"))
    return is_typescript and position_at(site.path, site.document, site.line, site.written.start) is Position.IMPORT


def _dead_end(
    site: _Site, gone: dict[str, Gone], by_last_name: dict[str, list[str]], comparison: Comparison
) -> _DeadEnd | None:
    path, document, line, written = site
    text, head = unquote(written.text), comparison.head
    page_folder = sphinx_folder(written, path, document, line, head) if path.endswith(".rst") else None
    if page_folder is not None:
        old = gone.get(normpath(page_folder + text.lstrip("/")))
        return old and _DeadEnd(old, old.successor and rewritten(text, page_folder, old.successor))
    if written.repository:
        return _DeadEnd(gone[text], gone[text].successor) if text in gone and _is_ours(comparison, written) else None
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
                return _DeadEnd(old)  # that it starts from a folder in between is a guess
            start = path[: path.rfind("/") + 1] if is_from_its_folder else folder
            return _DeadEnd(old, old.successor and rewritten(text, start, old.successor))
    # A path may start further in than the root does, or further out, as a module's or a container's does.
    end = text.strip("./")
    alike = by_last_name.get(end.rpartition("/")[2], ())
    meant = [old for old in alike if _ends_with(old, end) or ("/" in old and _ends_with(end, old))]
    if len(meant) != 1:
        return None
    others = _fitting(end, comparison)
    is_run_from_there = text.startswith("./") and others == [gone[meant[0]].successor]
    return _DeadEnd(gone[meant[0]], resolves=False) if not others or is_run_from_there else None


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


def _links_of_moved_pages(gone: dict[str, Gone], comparison: Comparison) -> Iterator[Candidate]:
    """A page that moves to another folder breaks its own relative links."""
    for file in comparison.files:
        old, path = file.old_path, file.new_path
        if not (old in gone and path in comparison.searched and old and path and is_markdown(path)):
            continue
        document = comparison.head.document(path) if folders_of(old) != folders_of(path) else None
        for link in page_of(document).links if document else ():
            if document and link.path and not link.path.startswith("/"):
                (before, _), (now, folder) = (readings(unquote(link.path), each)[0] for each in (old, path))
                if comparison.head.exists(before) and not comparison.head.exists(now):
                    site = _Site(path, document, link.line, WrittenPath(link.path, link.start))
                    end = _DeadEnd(gone[old]._replace(successor=path), rewritten(link.path, folder, before))
                    yield _candidate(site, end, comparison, is_own_link=True)


def _candidate(site: _Site, end: _DeadEnd, comparison: Comparison, *, is_own_link: bool = False) -> Candidate:
    (path, document, number, written), gone = site, end.gone
    line, position = document.lines[number - 1], position_at(path, document, number, written.start)
    new = quote(end.new) if position is Position.LINK and not _UNSAFE_IN_A_LINK.isdisjoint(end.new) else end.new
    what = f"is now `{gone.successor}`" if gone.successor else "no longer exists"
    citations = [cited(comparison.base, gone.path), cited(comparison.head, path, number)]
    complaint = f"still names {written.text}, which {what.replace('`', '')}"
    if is_own_link:
        complaint = f"links to {written.text}, which leads nowhere from there"
    return Candidate(
        check=Check.PATH,
        memory=grounds(Kind.REFERENCE, [gone.path], f"References to {gone.path}", f"`{gone.path}` {what}.", citations),
        problem=Problem.STALE_NAME,
        changed=gone.cause,
        missed=Location(path, number),
        message=f"{path}:{number} {complaint}.",
        key=path_key(path, line),
        signals=_signals(site, end, position),
        is_proved=end.resolves and position in (Position.LINK, Position.IMPORT),
        doubts=holding({_BUILT: _is_ignored(gone.path, comparison.head)}),
        old=written.text,
        new=new,
        found=written.text,
        edit=Edit(number, (line,), (_with_path(line, written, new),)) if new else None,
    )


def _signals(site: _Site, end: _DeadEnd, position: Position) -> Signals:
    text, name = site.written.text, end.gone.path.rpartition("/")[2]
    return {
        "resolves": end.resolves,
        "moved": bool(end.gone.successor),
        "link": position is Position.LINK,
        "as_import": position is Position.IMPORT,
        "repository_path": position is Position.PATH,
        "bare": "/" not in text.strip("/") and position not in (Position.LINK, Position.IMPORT),
        "absolute": text.startswith("/") and position is Position.OTHER,
        "without_ending": (end.gone.is_stem or "." not in name) and position is not Position.IMPORT,
        "own_name": is_compound(split_name(name)[0]),
        "was_sample": is_sample(end.gone.path),
    }


def _with_path(line: str, written: WrittenPath, new: str) -> str:
    """A link often shows the path that it leads to, and then both change."""
    before, after = line[: written.start], line[written.end :]
    for label in (f"[{written.text}](", f"[`{written.text}`]("):
        if before.endswith(label):
            before = before.removesuffix(label) + label.replace(written.text, unquote(new))
    return before + new + after


def _is_ignored(path: str, tree: Tree) -> bool:
    for folder in (*folders_of(path), ""):
        lines = document.lines if (document := tree.document(f"{folder}.gitignore")) else []
        patterns = tuple(text for line in lines if (text := line.strip()) and not text.startswith("#"))
        if any_matches(patterns, path.removeprefix(folder)) or any_matches(patterns, path.removeprefix(folder) + "/"):
            return True
    return False
