"""Finds the lines that lead to a file or folder which the change moved or deleted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote, unquote

from ghapp.index.markdown import page_of
from ghapp.index.mentions import MAX_LINE_LENGTH
from ghapp.index.positions import Position, starts_at_its_file
from ghapp.links.repeats.dead_ends import DeadEnd, Site, dead_end_of
from ghapp.links.repeats.moves import Gone, gone_paths, paths_by_last_name
from ghapp.memory.ids import path_key
from ghapp.memory.model import Kind
from ghapp.review.candidate import Candidate, Check, Doubt, Effect, Location, Problem, Signals, holding
from ghapp.review.comparison import Comparison
from ghapp.review.grounds import cited, grounds
from ghapp.text.diff import Edit
from ghapp.text.document import Document, Tree
from ghapp.text.files import folders_of, is_code, is_markdown, is_sample, split_name
from ghapp.text.globs import any_matches
from ghapp.text.names import is_compound
from ghapp.text.paths import WrittenPath, readings, rewritten, written_paths

_WORD = re.compile(r"[\w-]+")
_UNSAFE_IN_A_LINK = frozenset(" ()<>%#?\"'")
_BUILT = Doubt("built", "The path is ignored by git now, so it is probably built.", Effect.SILENCE)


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
                end = dead_end_of(site, gone, by_last_name, comparison)
                if end and end.new != site.written.text:  # a relative path between files that moved together holds
                    yield _candidate(site, end, comparison)
    yield from _ways_out_of_moved_files(gone, comparison)


def _sites(path: str, document: Document, words: set[str]) -> Iterator[Site]:
    present = words.intersection(_WORD.findall(document.content))
    for line, text in enumerate(document.lines if present else (), 1):
        if len(text) <= MAX_LINE_LENGTH and not present.isdisjoint(_WORD.findall(text)):
            written = (each for each in written_paths(text) if not present.isdisjoint(_WORD.findall(each.text)))
            yield from (Site(path, document, line, each) for each in written if not _is_its_own_label(each, text))


def _is_its_own_label(written: WrittenPath, line: str) -> bool:
    """It is mended with its link."""
    rest = line[written.end :].removeprefix("`")
    return rest.startswith("](") and f"/{rest[2:].partition(')')[0]}".endswith(f"/{written.text}")


def _ways_out_of_moved_files(gone: dict[str, Gone], comparison: Comparison) -> Iterator[Candidate]:
    """A file that moves to another folder breaks its own relative links and imports."""
    for file in comparison.files:
        old, path = file.old_path, file.new_path
        if not (old in gone and path in comparison.searched and old and path) or folders_of(old) == folders_of(path):
            continue
        document = comparison.head.document(path)
        for site, way in _relative_ways(path, document) if document else ():
            (before, _), (now, folder) = (readings(way, each)[0] for each in (old, path))
            if _leads_somewhere(before, path, comparison) and not _leads_somewhere(now, path, comparison):
                new = rewritten(site.written.text, folder, before) if way == unquote(site.written.text) else ""
                yield _candidate(site, DeadEnd(gone[old]._replace(successor=path), new), comparison, is_own_link=True)


def _leads_somewhere(target: str, source: str, comparison: Comparison) -> bool:
    """An import may leave the ending out."""
    namesakes = paths_by_last_name(comparison).get(target.rpartition("/")[2], ()) if is_code(source) else ()
    return target in namesakes or comparison.head.exists(target)


def _relative_ways(path: str, document: Document) -> Iterator[tuple[Site, str]]:
    """Each link or import that starts from its own file, with the path that it stands for."""
    for link in page_of(document).links if is_markdown(path) else ():
        if link.path and not link.path.startswith("/"):
            yield Site(path, document, link.line, WrittenPath(link.path, link.start)), unquote(link.path)
    for line, text in enumerate(document.lines if is_code(path) else (), 1):
        for each in written_paths(text) if len(text) <= MAX_LINE_LENGTH else ():
            if each.text[0] == "." and starts_at_its_file(path, document, line, each.start):
                module = each.text.lstrip(".")
                way = "../" * (len(each.text) - len(module) - 1) + module.replace(".", "/")
                yield Site(path, document, line, each), each.text if "/" in each.text else way


def _candidate(site: Site, end: DeadEnd, comparison: Comparison, *, is_own_link: bool = False) -> Candidate:
    (path, document, number, written), gone = site, end.gone
    line, position = document.lines[number - 1], site.position()
    new = quote(end.new) if position is Position.LINK and not _UNSAFE_IN_A_LINK.isdisjoint(end.new) else end.new
    if new and position is not Position.LINK and written.text.startswith("../") and not new.startswith("../"):
        new = f"./{new}"  # a bare name would mean a package, or a program on the PATH
    what = f"is now `{gone.successor}`" if gone.successor else "no longer exists"
    citations = [cited(comparison.base, gone.path), cited(comparison.head, path, number)]
    named = gone.path if written.text == gone.successor else written.text
    complaint = f"still names {named}, which {what.replace('`', '')}"
    if is_own_link:
        verb = "links to" if position is Position.LINK else "imports"
        complaint = f"{verb} {written.text}, which leads nowhere from there"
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


def _signals(site: Site, end: DeadEnd, position: Position) -> Signals:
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
        start, found, address = before.rpartition(label)
        if found and ")" not in address:
            before = start + label.replace(written.text, unquote(new)) + address
    return before + new + after


def _is_ignored(path: str, tree: Tree) -> bool:
    for folder in (*folders_of(path), ""):
        lines = document.lines if (document := tree.document(f"{folder}.gitignore")) else []
        patterns = tuple(text for line in lines if (text := line.strip()) and not text.startswith("#"))
        if any_matches(patterns, path.removeprefix(folder)) or any_matches(patterns, path.removeprefix(folder) + "/"):
            return True
    return False
