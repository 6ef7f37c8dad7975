"""Tells a formatter's edit from one that changes what a text says."""

import re
from collections.abc import Iterable

from ghapp.text.diff import Hunk
from ghapp.text.values import MAX_LINE_LENGTH

_LAYOUT = b" \t\r\f,;'\""
_STRING = rf"""(?<![\w\\])([rbfuRBFU]{{0,2}})(["'])((?:\\.|(?!\2)[^\\]){{0,{MAX_LINE_LENGTH}}}+)\2"""
_TOKEN = re.compile(rf"{_STRING}|(\w+|[^\s;])")
_NESTED_BY_INDENTATION = (".py", ".pyi", ".yml", ".yaml")


def is_formatting(hunk: Hunk) -> bool:
    """Whether the hunk changes nothing but white space, line breaks, quote style, semicolons and trailing commas."""
    removed, added = "".join(hunk.removed), "".join(hunk.added)
    if not (removed and added):
        return not (removed.strip() or added.strip())
    # The first comparison is quick, and rules out nearly every hunk of a history.
    return _squeezed(removed) == _squeezed(added) and wording(hunk.removed) == wording(hunk.added)


def _squeezed(text: str) -> bytes:
    return text.encode(errors="replace").translate(None, _LAYOUT)


def wording(lines: Iterable[str]) -> list[str]:
    """The words, signs and strings, without what a formatter may change. Inside a string, everything counts."""
    texts = [text for line in lines if (text := line.strip())]
    # On one line, the comma of `(1,)` makes a tuple.
    closed = (
        text.removesuffix(",") if following.startswith(")") else text
        for text, following in zip(texts, [*texts[1:], ")"], strict=False)
    )
    tokens = [
        other.replace("'", '"') or f'{prefix}"{content}"'
        for prefix, _, content, other in _TOKEN.findall(" ".join(closed))
    ]
    return [
        token
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
        if token != "," or following not in ("]", "}")
    ]


def nesting(path: str, lines: Iterable[str]) -> list[int]:
    """How deep each statement stands, in a language where indentation says so. Its width does not matter."""
    if not path.endswith(_NESTED_BY_INDENTATION):
        return []
    depths: list[int] = []
    margins: list[int] = []
    open_brackets = 0
    for line in lines:
        text = line.lstrip()
        if not text or text.startswith("#"):
            continue
        if open_brackets <= 0:
            margin = len(line) - len(line.lstrip(" \t-"))  # a YAML list may stand at its key's margin, or further in
            margins = [*(outer for outer in margins if outer < margin), margin]
            depths.append(len(margins))
        signs = wording([text])
        open_brackets += sum(sign in "([{" for sign in signs) - sum(sign in ")]}" for sign in signs)
    return depths
