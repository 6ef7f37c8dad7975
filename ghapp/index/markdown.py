"""The headings and links of a Markdown page, as markdown-it-py reads them, with GitHub's anchors."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import category
from urllib.parse import unquote

from ghapp.text.document import Document, once_per_document

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

    from ghapp.index.html import Html

_MAX_BLOCK_CHARACTERS = 20_000  # reading a longer paragraph can take seconds
_BYTES_PER_LINE = 1500  # of its tokens
_TOKENS_READ = ("inline", "html_block", "fence", "code_block", "heading_open")
_LINK_OPENS, _LINK_ENDS = re.compile(r"""\]\(<?|\]: +<?|=["']"""), ("", ")", ">", '"', "'")
_OWN_ANCHOR = re.compile(r"\{:? ?#([\w.:-]+)[^{}]*\}")  # as site generators let a heading name its anchor


class Heading(NamedTuple):
    line: int
    level: int
    title: str  # as it is shown
    anchor: str


class Link(NamedTuple):
    line: int
    start: int
    text: str  # the destination, as it is written

    @property
    def path(self) -> str:
        """Empty within one page."""
        return self.text.partition("#")[0].partition("?")[0]

    @property
    def anchor(self) -> str:
        return self.text.partition("#")[2]


class Page:
    """Blocks are parsed at once. Their inline content, which takes far longer, is parsed when it is asked for."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._environment: dict[str, Any] = {}
        tokens: list[Token] = []
        source = "\n".join(_without_front_matter(lines)).replace("\r", " ")
        _parser().block.parse(source, _parser(), self._environment, tokens)
        self._tokens = [token for token in tokens if token.type in _TOKENS_READ]  # a table has three for each cell
        self._blocks = [token for token in self._tokens if token.map and token.type in ("inline", "html_block")]
        self._starts = [_lines_of(block).start for block in self._blocks]

    @cached_property
    def code_lines(self) -> set[int]:
        return {line for token in self._tokens if token.type in ("fence", "code_block") for line in _lines_of(token)}

    @cached_property
    def headings(self) -> list[Heading]:
        found, seen = [], Counter[str]()
        for line, level, title in self._titles():
            own = _OWN_ANCHOR.search(title)
            anchor = own[1] if own else anchor_for(title)
            found.append(Heading(line, level, title, f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor))
            seen[anchor] += 1
        return found

    @cached_property
    def anchor_keys(self) -> set[str]:
        """Of everything that a link can lead to."""
        named = [name for block in self._blocks if "<" in block.content for name in _html(block.content).names]
        named += _OWN_ANCHOR.findall("\n".join(self._lines))
        return set(map(anchor_key, [*named, *(heading.anchor for heading in self.headings)]))

    def anchors_on(self, first: int, last: int) -> set[str]:
        """The keys of those that HTML sets in some lines."""
        text = "\n".join(self._lines[max(0, first - 1) : last])
        return set(map(anchor_key, _html(text).names)) if "<" in text else set()

    def links_on(self, line: int) -> list[Link]:
        text = self._lines[line - 1]
        destinations = sorted(filter(None, self._destinations_at(line)), key=len, reverse=True)
        links = []
        for start in (opening.end() for opening in _LINK_OPENS.finditer(text)):
            written = (each for each in destinations if text.startswith(each, start))
            if whole := next((each for each in written if text[start + len(each) :][:1].strip() in _LINK_ENDS), ""):
                links.append(Link(line, start, whole))
        return links

    @cached_property
    def links(self) -> list[Link]:
        may_link = (
            number
            for number, text in enumerate(self._lines, 1)
            if any(sign in text for sign in ("](", "]: ", "href=", "src="))
        )
        return [link for line in may_link for link in self.links_on(line)]

    def _destinations_at(self, line: int) -> set[str]:
        found = set(self._definitions.get(line, ()))
        index = bisect_right(self._starts, line) - 1
        while index >= 0 and line in _lines_of(block := self._blocks[index]):  # a table's row has one for each cell
            if "destinations" not in block.meta:
                block.meta["destinations"] = set(self._destinations_in(block))
            found |= block.meta["destinations"]
            index -= 1
        return found

    @cached_property
    def _definitions(self) -> dict[int, list[str]]:
        references = self._environment.get("references", {})
        return {each["map"][0] + 1: [each["href"]] for label, each in references.items() if not label.startswith("^")}

    def _destinations_in(self, block: "Token") -> Iterator[str]:
        for token in self._inline(block) if block.type == "inline" else [block]:
            if token.type.startswith("html"):
                yield from _html(token.content).destinations
            else:
                yield str(token.attrs.get("href") or token.attrs.get("src") or "")

    def _inline(self, block: "Token") -> list["Token"]:
        tokens: list[Token] = []
        _parser().inline.parse(block.content[:_MAX_BLOCK_CHARACTERS], _parser(), self._environment, tokens)
        return tokens

    def _titles(self) -> Iterator[tuple[int, int, str]]:
        for index, token in enumerate(self._tokens):
            if token.type == "heading_open":
                parts = self._inline(self._tokens[index + 1])
                shown = "".join(part.content for part in parts if part.type in ("text", "text_special", "code_inline"))
                yield _lines_of(token).start, int(token.tag[1]), shown
            elif token.type == "html_block":
                for offset, level, title in _html(token.content).headings:
                    yield _lines_of(token).start + offset, level, title.strip()


@once_per_document
def page_of(document: Document) -> Page:
    document.size += _BYTES_PER_LINE * len(document.lines)
    return Page(document.lines)


def anchor_for(title: str) -> str:
    """GitHub keeps letters with their marks, digits, hyphens and underscores."""
    kept = (letter for letter in title.lower() if letter in " -_" or category(letter)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def anchor_key(anchor: str) -> str:
    """Site generators differ in what they do with signs and spaces, so those are not compared."""
    return anchor_for(unquote(anchor)).replace("-", "").replace("_", "")


def _html(text: str) -> "Html":
    from ghapp.index.html import Html  # its table of entities is slow to import

    return Html(text[:_MAX_BLOCK_CHARACTERS])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # most reviews read no page

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    return parser


def _lines_of(token: "Token") -> range:
    start, end = token.map or (0, 0)
    return range(start + 1, end + 1)


def _without_front_matter(lines: list[str]) -> list[str]:
    if lines[:1] != ["---"] or "---" not in lines[1:]:
        return lines
    length = lines.index("---", 1) + 1
    return [""] * length + lines[length:]
