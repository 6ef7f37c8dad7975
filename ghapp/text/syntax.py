"""Tells a definition from a use, and code from a comment: with a parser where there is one, and else by the line."""

import re
from bisect import bisect_right
from enum import Enum
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from ghapp.text.document import Document
from ghapp.text.files import ending_of, is_prose
from ghapp.text.lines import is_comment
from ghapp.text.values import in_one_literal

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_PARSED_CHARACTERS = 1_000_000
_LANGUAGES = {
    ending: language
    for language, endings in {
        "bash": "sh bash",
        "c": "c h",
        "cpp": "cc cpp cxx hh hpp",
        "csharp": "cs",
        "elixir": "ex exs",
        "go": "go",
        "java": "java",
        "javascript": "js jsx mjs cjs",
        "kotlin": "kt kts",
        "lua": "lua",
        "php": "php",
        "python": "py pyi",
        "ruby": "rb rake gemspec",
        "rust": "rs",
        "scala": "scala",
        "swift": "swift",
        "tsx": "tsx",
        "typescript": "ts mts cts",
    }.items()
    for ending in endings.split()
}
_UNPARSED_CODE = frozenset({"dart", "groovy", "gradle", "m", "mm", "pl", "ps1", "svelte", "tcl", "vue", "zig", "fish"})
_DECLARING = re.compile(
    r"declara|definition|_item$|_spec$|signature|^(singleton_)?method|^class$|^module$|enum_?(variant|member|entry)"
    r"|enumerator|enum_constant|^preproc_(function_)?def|parameter$|const_element"
)
_FUNCTION = re.compile(r"function|^(singleton_)?method$|method_de|constructor_de|func_literal|lambda|closure")
_BODY = re.compile(r"block|body|compound_statement")
_DECLARING_LINE = re.compile(
    r"\s*((final|const|static|late|public|export|var|val|let|def|proc|sub|function|fn|class|type|enum)\s+)+([\w<>?]+\s+)?"
)
_KEY_START, _KEY_END = re.compile(r"""\s*(export )?["'-]{0,2}"""), re.compile(r"""["']?\s*[:?+]?[:=]""")


class Role(Enum):
    DEFINITION = "definition"
    USE = "use"
    STRING = "string"
    COMMENT = "comment"
    PROSE = "prose"


class Usage(NamedTuple):
    role: Role
    is_local: bool = False  # it stands in the body of a function


def is_code(path: str) -> bool:
    return ending_of(path) in _LANGUAGES or ending_of(path) in _UNPARSED_CODE


def usage_at(path: str, document: Document, line: int, start: int, end: int) -> Usage:
    """How the name between two columns of a line is used. Columns count the indentation too."""
    text = document.lines[line - 1]
    if is_prose(path):
        return Usage(Role.PROSE)
    if (language := _LANGUAGES.get(ending_of(path))) and len(document.content) <= _MAX_PARSED_CHARACTERS:
        return _parsed_usage(_descend(_parsed(document, language), (line - 1, start)))
    if is_comment(text.strip()) or re.search(r"\s(#|//)\s", text[:start]):
        return Usage(Role.COMMENT)
    if not is_code(path) and _KEY_START.fullmatch(text[:start]) and _KEY_END.match(text, end):
        return Usage(Role.DEFINITION)
    if in_one_literal(text, start, end):
        return Usage(Role.STRING)
    declares = _DECLARING_LINE.fullmatch(text[:start]) and not re.match(r"\s*\w", text[end:])
    return Usage(Role.DEFINITION if declares else Role.USE)


class _Branch:
    """A node that keeps its children. A huge file's table has thousands, and listing them is slow."""

    def __init__(self, node: "SgNode") -> None:
        self.node = node
        self._children = node.children()
        self._visited: dict[int, _Branch] = {}

    def child_at(self, point: tuple[int, int]) -> "_Branch | None":
        index = bisect_right(self._children, point, key=_start_of) - 1
        if index < 0 or ((end := self._children[index].range().end).line, end.column) <= point:
            return None
        if index not in self._visited:
            self._visited[index] = _Branch(self._children[index])
        return self._visited[index]


def _start_of(node: "SgNode") -> tuple[int, int]:
    start = node.range().start
    return start.line, start.column


@lru_cache(maxsize=32)
def _parsed(document: Document, language: str) -> _Branch:
    from ast_grep_py import SgRoot  # most reviews parse nothing

    return _Branch(SgRoot(document.content, language).root())


def _descend(branch: _Branch | None, point: tuple[int, int]) -> list["SgNode"]:
    """The nodes around a point, outermost first."""
    nodes = []
    while branch:
        nodes.append(branch.node)
        branch = branch.child_at(point)
    return nodes


def _parsed_usage(nodes: list["SgNode"]) -> Usage:
    kinds = [node.kind() for node in nodes]
    is_local = any(_FUNCTION.search(outer) and _BODY.search(inner) for outer, inner in pairwise(kinds))
    if any("comment" in kind for kind in kinds[-3:]):
        return Usage(Role.COMMENT, is_local)
    if strings := [index for index, kind in enumerate(kinds) if "string" in kind or "heredoc" in kind]:
        is_docstring = kinds[strings[0] - 1] == "expression_statement"
        if not kinds[-1].endswith("identifier"):  # else it is interpolated
            return Usage(Role.COMMENT if is_docstring else Role.STRING, is_local)
    return Usage(Role.DEFINITION if len(nodes) > 1 and _is_declared(nodes[-1], nodes[-2]) else Role.USE, is_local)


def _is_declared(name: "SgNode", parent: "SgNode") -> bool:
    kind = parent.kind()
    if "import" in kind or "use_" in kind:
        return False
    if kind in ("parameters", "formal_parameters", "method_parameters"):
        return True
    if not (_DECLARING.search(kind) or kind in ("assignment", "pair", "variable_assignment")):
        return False
    fields = (parent.field(field) for field in ("name", "declarator", "left", "key", "pattern"))
    unnamed = (child for child in parent.children() if child.kind().endswith("identifier"))  # as in Kotlin's grammar
    declared = next(filter(None, fields), None) or next(unnamed, None)
    return declared is not None and declared.range() == name.range()
