"""Finds the links to a section that the change took away, and the new links that lead nowhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from urllib.parse import unquote

from ghapp.index.markdown import Heading, Link, anchor_for, anchor_key, page_of
from ghapp.links.repeats.moves import stem_of
from ghapp.memory.ids import dead_link_key, path_key
from ghapp.memory.model import Kind
from ghapp.review.candidate import Candidate, Check, Location, Problem
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.review.grounds import cited, grounds
from ghapp.text.diff import Edit, FileChange
from ghapp.text.document import Document, Tree, once_per_document
from ghapp.text.files import is_changelog, is_markdown, is_test
from ghapp.text.paths import readings

_PAGE_ENDINGS = ("", ".md", ".mdx", "/index.md", "/README.md")
_ALIKE = 0.75
_MAX_GUESSES = 20  # for one page, since each compares a link with every heading or file; the rest get no guess
_RELATIVE = re.compile(r"(?!/|www\.)[\w./% -]*")
_BUILT_IN = re.compile(r"top|readme|L\d+(-L\d+)?")
_INCLUDE = re.compile(r"(?m)^[ \t]*(\{\{ ?#include|\{%-? include|--8<--|::: \w+\.)")


def find(comparison: Comparison) -> Iterator[Candidate]:
    for file in comparison.files:
        if file.new_path in comparison.searched and is_markdown(file.path) and not is_test(file.path):
            before = comparison.base.document(file.old_path) if file.old_path else None
            if file.hunks and (document := comparison.head.document(file.path)):
                yield from _to_lost_sections(file, before, document, comparison) if before else ()
                yield from _new_dead_links(file, before, document, comparison)


def _target(link: Link, source: str, tree: Tree) -> str | None:
    """The file or folder that a link leads to. A site may leave the ending out, or serve each page as a folder."""
    if not link.path:
        return source
    written = unquote(link.path).removesuffix(".html").removesuffix("/") or "."
    starts = (source, source.rpartition(".")[0] + "/")
    paths = [path + ending for start in starts for path, _ in readings(written, start) for ending in _PAGE_ENDINGS]
    paths.append(readings(link.path, source)[0][0])
    found = [path for path in paths if tree.exists(path) or path == "."]
    if not found:  # a page in another format
        folder, slash, name = readings(written, source)[0][0].rpartition("/")
        found = [folder + slash + other for other in tree.names_in(folder) if stem_of(other) == name]
    return next(filter(is_markdown, found), found[0] if found else None)


def _works(link: Link, source: str, tree: Tree) -> bool:
    target = _target(link, source, tree)
    if not (target and link.anchor and is_markdown(target)):
        return target is not None
    page = tree.document(target)
    return page is not None and (_BUILT_IN.fullmatch(link.anchor) is not None or _may_have(page, link.anchor))


def _may_have(page: Document, anchor: str) -> bool:
    return anchor_key(anchor) in page_of(page).anchor_keys or _includes_others(page)


@once_per_document
def _includes_others(page: Document) -> bool:
    """Such a page has sections that we cannot see."""
    return _INCLUDE.search(page.content) is not None


@once_per_review
def _links_by_anchor(comparison: Comparison, path: str) -> dict[str, list[Link]]:
    """They outlast the parsed page, since a site's translations do not all fit in the cache of documents."""
    page, found = comparison.head.document(path), defaultdict(list)
    for link in page_of(page).links if page else ():
        if link.anchor and _RELATIVE.fullmatch(link.path):
            found[anchor_key(link.anchor)].append(link)
    return found


def _to_lost_sections(
    file: FileChange, before: Document, document: Document, comparison: Comparison
) -> Iterator[Candidate]:
    removed = (line.lstrip("> ") for hunk in file.hunks for line in hunk.removed)
    may_be_heading = any(line.startswith(("#", "<h", "==", "--")) for line in removed)
    may_be_heading &= not is_changelog(file.path)  # its top section is renamed at each release, and comes back
    for heading in page_of(before).headings if may_be_heading else ():
        if not heading.anchor or file.surviving_line(heading.line) or _may_have(document, heading.anchor):
            continue
        for path in comparison.files_with(heading.anchor) if heading.anchor.isascii() else comparison.searched:
            page = comparison.head.document(path) if is_markdown(path) and not is_changelog(path) else None
            if page and f"#{heading.anchor[:3]}" in unquote(page.content).lower():
                for link in _links_by_anchor(comparison, path).get(anchor_key(heading.anchor), ()):
                    if _target(link, path, comparison.head) == file.path:
                        new = _successor(file, heading, document) if link.anchor == heading.anchor else None
                        yield _lost_section(file, heading, new, path, link, comparison)


def _successor(file: FileChange, heading: Heading, document: Document) -> Heading | None:
    """The new heading, where only that line was replaced. Sites differ on any but a plain anchor."""
    hunk = file.hunk_at(heading.line)
    new = _plain_headings(document).get(hunk.new_start)
    body = next((line for line in range(hunk.new_start + 1, len(document.lines) + 1) if document.text(line)), 0)
    is_renamed = len(hunk.removed) == len(hunk.added) == 1 and body not in file.written_lines
    is_taken = new and f"{new.anchor}-1" in _anchors(document)
    return new if new and is_renamed and not is_taken and "--" not in f"-{new.anchor}-" else None


@once_per_document
def _anchors(document: Document) -> set[str]:
    return {each.anchor for each in page_of(document).headings}


@once_per_document
def _plain_headings(document: Document) -> dict[int, Heading]:
    return {each.line: each for each in page_of(document).headings if each.anchor == anchor_for(each.title)}


def _relinked(line: str, link: Link, old: Heading, new: Heading, source: Document) -> str:
    """An entry in a table of contents shows the section's title too."""
    end = link.start + len(link.text)
    line = line[: end - len(link.anchor)] + new.anchor + line[end:]
    title = source.text(new.line).lstrip("# ")
    title = title if new.title.endswith("#") else title.rstrip("# ")
    if line.lstrip("-*+0123456789. ").startswith(f"[{old.title}](#") and set(title).isdisjoint("[]<{"):
        return line.replace(f"[{old.title}]", f"[{title}]", 1)
    return line


def _lost_section(
    file: FileChange, heading: Heading, new: Heading | None, path: str, link: Link, comparison: Comparison
) -> Candidate:
    page, source = comparison.head.document(path), comparison.head.document(file.path)
    assert page and source
    line = page.lines[link.line - 1]
    fact = f"`{file.path}` no longer has the section `#{link.anchor}`."
    citations = [cited(comparison.base, file.old_path or "", heading.line), cited(comparison.head, path, link.line)]
    return Candidate(
        check=Check.SECTION,
        memory=grounds(Kind.REFERENCE, [file.path, heading.anchor], f"Links to #{link.anchor}", fact, citations),
        problem=Problem.STALE_NAME,
        changed=Location(file.path, max(1, file.nearest_line(heading.line))),
        missed=Location(path, link.line),
        message=f"{path}:{link.line} still links to #{link.anchor}, a section that {file.path} no longer has.",
        key=path_key(path, line),
        is_proved=True,
        old=f"#{link.anchor}",
        new=f"#{new.anchor}" if new else "",
        found=f"#{link.anchor}",
        edit=Edit(link.line, (line,), (_relinked(line, link, heading, new, source),)) if new else None,
    )


def _new_dead_links(
    file: FileChange, before: Document | None, document: Document, comparison: Comparison
) -> Iterator[Candidate]:
    """A link that the page had before is none of this change's doing, even on a line that it rewrote."""
    path, head = file.path, comparison.head
    added = [line for hunk in file.hunks for line, text in enumerate(hunk.added, hunk.new_start) if _may_link(text)]
    written = (link for line in added for link in page_of(document).links_on(line) if _RELATIVE.fullmatch(link.path))
    dead = [link for link in written if not _works(link, path, head) and not _works(link, path, comparison.tip)]
    old = {link.text for link in page_of(before).links} if dead and before else set()
    if not (dead := [link for link in dead if link.text not in old]):
        return
    others = {link for link in page_of(document).links if _RELATIVE.fullmatch(link.path)}.difference(dead)
    to_sections = Counter(_works(link, path, head) for link in others if link.anchor)
    to_files = Counter(_target(link, path, head) is not None for link in others if link.path)
    fact = f"The links in `{path}` lead to files and sections that exist."
    memory = grounds(Kind.REFERENCE, [path, "links"], f"Links in {path}", fact, [cited(head, path)])
    for number, link in enumerate(dead):
        target, place = _target(link, path, head), Location(path, link.line)
        alike, what = (to_sections, f"{target} has no such section") if target else (to_files, "there is no such file")
        meant = _probably_meant(link, path, target, head) if number < _MAX_GUESSES else ""
        message = f"{path}:{link.line} links to {link.text}, but {what}."
        yield Candidate(
            check=Check.DEAD_LINK,
            memory=memory,
            problem=Problem.DEAD_LINK,
            changed=place,
            missed=place,
            message=f"{message} Did you mean {meant}?" if meant else message,
            key=dead_link_key(path, link.text),
            is_proved=True,
            signals={
                "others_work": alike[True] / (alike.total() + 1),
                "near_miss": bool(meant),
                "many_dead": len(dead) > _MAX_GUESSES // 4,
            },
        )


def _may_link(line: str) -> bool:
    """Most links leave the repository, and then the page need not be parsed."""
    return sum(line.count(sign) - line.count(f"{sign}http") for sign in ("](", "]: ", 'href="', 'src="')) > 0


def _probably_meant(link: Link, source: str, target: str | None, tree: Tree) -> str:
    if target and (page := tree.document(target)):
        written, others = f"#{link.anchor}", [f"#{heading.anchor}" for heading in page_of(page).headings]
    else:
        folder, _, written = readings(link.path, source)[0][0].rpartition("/")
        others = tree.names_in(folder)
    return next(iter(get_close_matches(written, others, 1, _ALIKE)), "")
