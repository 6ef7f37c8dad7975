"""Tells which lines of a file only quote code: long strings, and examples in documentation."""

import re

from ghapp.text.document import Document
from ghapp.text.files import MARKDOWN, ending_of

# Every closing mark is optional, so that an unclosed one costs a single pass.
_SHORT = r"""  "(?:\\.|[^"\\\n])*+"?  |  '(?:\\.|[^'\\\n])*+'?  """
_SLASH_COMMENT = r"  //[^\n]*  |  /\*.*?(?:\*/|\Z)  "
_HASH_COMMENT = r"  \#[^\n]*  "
_TRIPLE = r"""  (?P<quotes>"{3}|'{3}) (?:\\.|(?!(?P=quotes)).)*+ (?P=quotes)?  """
_JS_REGEX = r"  (?<=[(=,:]) [ ]? /(?![/*]) (?:\\.|[^/\n])*+ /?  "
_SYNTAXES = (  # endings, long strings, and what may hold their marks without opening one
    ("py pyi bzl bazel star toml ex exs jl", _TRIPLE, f"{_HASH_COMMENT}|{_SHORT}"),
    ("java kt kts scala swift dart groovy gradle cs", _TRIPLE, f"{_SLASH_COMMENT}|{_SHORT}"),
    ("js jsx mjs cjs ts tsx mts cts", r"`(?:\\.|[^`\\])*+`?", f"{_SLASH_COMMENT}|{_JS_REGEX}|{_SHORT}"),
    ("go", r"`[^`]*+`?", f"{_SLASH_COMMENT}|{_SHORT}"),
    ("c cc cpp cxx h hpp mm", r'R"(?P<tag>\w{0,16})\(.*?(?:\)(?P=tag)"|\Z)', f"{_SLASH_COMMENT}|{_SHORT}"),
    (
        "rs",
        r""" \bb?r(?P<tag>\#{0,8})".*?(?:"(?P=tag)|\Z) | "(?:\\.|[^"\\])*+"? """,
        rf"{_SLASH_COMMENT}|'\\?.'",
    ),
    (
        "sh bash zsh rb pl php",
        r""" <<[-~]?['"]?(?P<tag>[A-Z_]{2,30}+).*?(?:\n[ \t]*+(?P=tag)\b|\Z) """,
        f"{_HASH_COMMENT}|{_SHORT}",
    ),
)
_LEXERS = {ending: f"(?xs)(?P<long>{long})|{other}" for endings, long, other in _SYNTAXES for ending in endings.split()}
_FENCE = r"\s*+(?:[-*+] |\d+\. )?(`{3,}+|~{3,}+)([^`]*)$"
_ASCIIDOC_FENCE = r"(-{4,}+|\.{4,}+|`{3}+)(\w*)$"
_COMMENT_START = r"\s*+(?://[/!]?|#+|\*|--)"


def quoted_lines(path: str, document: Document) -> set[int]:
    """The numbers of lines that start inside a string, or belong to a fenced or indented example."""
    ending = ending_of(path)
    if ending in MARKDOWN:
        return _fenced(document.lines, _FENCE) | _indented(document.lines)
    if ending == "adoc":
        return _fenced(document.lines, _ASCIIDOC_FENCE)
    if ending == "rst":
        return _indented(document.lines, depth=1)
    return _in_strings(document, _LEXERS.get(ending)) | _fenced_in_comments(document)


def _in_strings(document: Document, lexer: str | None) -> set[int]:
    inside: set[int] = set()
    line, counted = 1, 0
    for token in re.finditer(lexer, document.content) if lexer else ():
        if breaks := (token["long"] or "").count("\n"):
            line += document.content.count("\n", counted, token.start())
            counted = token.start()
            inside.update(range(line + 1, line + breaks + 1))
    return inside


def _fenced(lines: list[str], fence: str, first: int = 1) -> set[int]:
    inside, opening = set(), ""
    for number, text in enumerate(lines, first):
        found = re.match(fence, text)
        if opening:
            inside.add(number)
            if found and found[1].startswith(opening) and not found[2].strip():
                opening = ""
        elif found:
            opening = found[1]
    return inside


def _fenced_in_comments(document: Document) -> set[int]:
    """A fence reaches no further than its run of comment lines."""
    inside: set[int] = set()
    comment: list[str] = []
    for number, text in enumerate([*document.lines, ""] if "```" in document.content else [], 1):
        if start := re.match(_COMMENT_START, text):
            comment.append(text[start.end() :])
        elif comment:
            inside |= _fenced(comment, r"\s*+(`{3,}+)([^`]*)$", number - len(comment))
            comment = []
    return inside


def _indented(lines: list[str], depth: int = 4) -> set[int]:
    """Indented lines are an example, unless they continue a list or an HTML element."""
    inside, continues = set(), False
    for number, text in enumerate(lines, 1):
        if not text.startswith((" " * depth, "\t")):
            continues = bool(re.match(r" *(?:[-*+] |\d+[.)] |<\w)", text)) if text.strip() else continues
        elif not continues:
            inside.add(number)
    return inside
