"""Cuts a guide into passages that can be read alone: a paragraph with the list or command that it introduces."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import msgpack

from ghapp.links.guides.files import Guide, guide_at
from ghapp.memory.model import digest
from ghapp.review.comparison import Keeper
from ghapp.review.merit import chance, of_passage
from ghapp.text.document import Document, Tree
from ghapp.text.paths import readings, written_paths
from ghapp.text.secrets import credential_in

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

MAX_LENGTH = 900  # a longer list is taken item by item
_MAX_QUOTED_LENGTH = 1200
_VERSION = "3"  # raise it when the passages of a text or their merits change, since they are cached
_AROUND_A_PATH = "\0"  # which the parser never leaves in a text
_MAX_COMMAND_LINES = 3
_SHELLS = ("", "sh", "bash", "shell", "console")
_BOXES = ("[ ] ", "[x] ", "[X] ")
_RST_LINK = r":(?:doc|ref):`([^`<]+)[^`]*`|`([^`<]+)[^`]*`__?"
_INTRODUCING = (":", "e.g.", "below.", "steps.")
_LISTS = ("bullet_list", "ordered_list")
_CODE = ("fence", "code_block")


class Passage(NamedTuple):
    guide: Guide
    headings: tuple[str, ...]  # the outermost first
    text: str  # one line, in which only code is marked up
    line: int
    end_line: int
    is_checklist: bool
    merit: float = 0  # the chance that it states a rule for contributors


def passages_of(guides: Mapping[str, Document], tree: Tree, kept: Keeper) -> list[Passage]:
    """Without those that seem to hold a credential. Parsing is slow, and most reviews have the guides of the last."""
    key = digest(_VERSION, *(part for path, document in guides.items() for part in (path, document.content)))
    parsed = kept("guides", key, lambda: msgpack.encode([each for pair in guides.items() for each in _parsed(*pair)]))
    passages = msgpack.decode(parsed, type=list[Passage])
    return [each._replace(text=_quoted(each.text, each.guide.path, tree)) for each in passages]


def _parsed(path: str, document: Document) -> list[Passage]:
    from markdown_it import MarkdownIt  # slow to import
    from markdown_it.tree import SyntaxTreeNode

    guide = guide_at(path, document)
    source = "\n".join(_as_markdown(guide, document)).replace("\r", " ")  # for git, a lone CR ends no line
    blocks = SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(source)).children
    found = (each for each in _Reader(guide).passages(blocks) if each.text)
    return [_weighed(each) for each in found if not credential_in(" ".join((*each.headings, each.text)))]


def _weighed(passage: Passage) -> Passage:
    features = of_passage(passage.text.replace(_AROUND_A_PATH, "`"), passage.headings, passage.guide.path)
    return passage._replace(merit=chance("passage", features))


def _quoted(text: str, source: str, tree: Tree) -> str:
    """A link to a file of this repository is followed by its path."""
    text, *rest = text.split(_AROUND_A_PATH)
    for written, following in zip(rest[::2], rest[1::2], strict=True):
        if path := next((path for path, _ in readings(written, source) if tree.exists(path)), ""):
            word = text.rpartition(" ")[2]
            is_named = word.strip("`/").endswith(posixpath.basename(path))
            text = f"{text.removesuffix(word)}`{path}`" if is_named else f"{text} (`{path}`)"
        text += following
    return text if len(text) <= _MAX_QUOTED_LENGTH else text[:_MAX_QUOTED_LENGTH].rpartition(" ")[0] + " …"


def _as_markdown(guide: Guide, document: Document) -> Iterator[str]:
    """Line for line. reStructuredText and AsciiDoc differ mostly in their headings and directives."""
    is_other_markup = guide.path.lower().endswith((".rst", ".adoc"))
    for number, line in enumerate(document.lines, 1):
        if number < guide.start:
            yield ""
        elif guide.is_template:
            yield line.replace("<!---", "").replace("<!--", "").replace("-->", "")
        elif not is_other_markup:
            yield line
        elif line.startswith(("= ", "== ", "=== ", "==== ")):
            yield "# " + line.lstrip("= ")
        elif line.startswith("#. "):
            yield "1" + line[1:]
        elif line.lstrip().startswith((".. ", "[source")):
            yield ""
        elif len(line) > 3 and len(set(line.rstrip())) == 1:
            yield "```" if guide.path.lower().endswith(".adoc") else "===" * bool(document.text(number - 1))
        else:
            yield re.sub(_RST_LINK, lambda link: link[1] or link[2], line)


def _without_introduction(text: str) -> str:
    """A last sentence that introduces what is not quoted says nothing by itself."""
    return "".join(text.rpartition(". ")[:2]).rstrip() if text.endswith(_INTRODUCING) else text


class _Reader:
    def __init__(self, guide: Guide) -> None:
        self._guide = guide
        self._headings: dict[str, str] = {}  # by tag

    def passages(self, blocks: Sequence["SyntaxTreeNode"]) -> Iterator[Passage]:
        run: list[SyntaxTreeNode] = []
        for block in blocks:
            if run and not self._continues(run[-1], block):
                yield from self._of_run(run)
                run = []
            if block.type == "heading":
                outer = {tag: title for tag, title in self._headings.items() if tag < block.tag}
                self._headings = outer | {block.tag: "".join(self._text(block).split(_AROUND_A_PATH)[::2])}
            else:
                run.append(block)
        yield from self._of_run(run)

    def _continues(self, last: "SyntaxTreeNode", block: "SyntaxTreeNode") -> bool:
        if last.type == "paragraph":
            return block.type in _CODE or (block.type in _LISTS and not self._text(last).endswith((".", "!")))
        return last.type in _CODE and block.type == "paragraph" and self._text(block)[:1].islower()

    def _of_run(self, run: list["SyntaxTreeNode"]) -> Iterator[Passage]:
        if not run or run[0].type in _CODE:
            return
        whole, last = self._passage(run), run[-1]
        is_introduced = len(run) > 1 or whole.is_checklist or last.type == "ordered_list"
        if last.type == "table":
            yield from (self._passage([row]) for body in last.children[1:] for row in body.children)
        elif last.type in _LISTS and not (is_introduced and len(whole.text) <= MAX_LENGTH):
            yield from self._in_parts(run[:-1], last.children, whole.is_checklist)
        else:
            yield whole._replace(text=_without_introduction(whole.text))

    def _in_parts(
        self, lead: list["SyntaxTreeNode"], items: list["SyntaxTreeNode"], is_checklist: bool
    ) -> Iterator[Passage]:
        """Each item stands alone, under the words that introduce the list. A checklist stays together."""
        if is_checklist:
            yield self._passage(items)
            return
        opening = self._passage(lead).text.rpartition(". ")[2] if lead else ""
        for item in items:
            passage = self._passage([item])
            if passage.text:
                yield passage._replace(text=f"{opening} {passage.text}".strip())

    def _passage(self, blocks: Sequence["SyntaxTreeNode"]) -> Passage:
        first, last = blocks[0].map, blocks[-1].map
        assert first
        assert last
        items = (node for block in blocks for node in block.walk() if node.type == "inline")
        is_checklist = sum(node.content.startswith(_BOXES) for node in items) > 1
        text = self._joined(blocks).removesuffix(";")
        return Passage(self._guide, tuple(self._headings.values()), text, first[0] + 1, last[1], is_checklist)

    def _joined(self, blocks: Sequence["SyntaxTreeNode"]) -> str:
        text = ""
        for block in blocks:
            words = self._text(block)
            text = f"{text} {words}" if words or block.type not in _CODE else _without_introduction(text)
        return " ".join(text.split())

    def _text(self, node: "SyntaxTreeNode") -> str:
        match node.type:
            case "text":
                return node.content[4:] if node.content.startswith(_BOXES) else node.content
            case "code_inline":
                return f"`{node.content}`"
            case "softbreak" | "hardbreak":
                return " "
            case "link":
                return self._link(node)
            case "fence" | "code_block":
                lines = [line.strip() for line in node.content.splitlines() if line.strip()]
                is_command = node.info.strip() in _SHELLS and not any(line.startswith("#") for line in lines)
                fits = len(lines) <= (_MAX_COMMAND_LINES if is_command else 1)
                return ", ".join(f"`{line}`" for line in lines) if fits else ""
            case "list_item":
                text = _without_introduction(self._joined(node.children))
                return text if text.endswith((".", ":", ";", ",", "!", "?")) or not text else f"{text};"
            case "bullet_list" | "ordered_list" if node.level:  # else it would run into the outer list
                text = self._joined(node.children).removesuffix(";")
                return text and f"[{text}]"
            case "bullet_list" | "ordered_list" | "blockquote":
                return self._joined(node.children)
            case "tr":
                return ": ".join(filter(None, map(self._text, node.children)))
            case "image":
                return ""
        return "".join(map(self._text, node.children))

    def _link(self, link: "SyntaxTreeNode") -> str:
        """Its words, and what may be the path of a whole file."""
        words, address = "".join(map(self._text, link.children)), str(link.attrs["href"])
        written = next(written_paths(address), None)
        return _AROUND_A_PATH.join((words, written.text, "")) if written and "#" not in address else words
