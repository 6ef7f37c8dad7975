"""Writes text that is not ours into GitHub-flavoured Markdown, so that it stays text."""

import re
import unicodedata
from collections.abc import Iterable

MAX_TEXT = 600
MAX_CODE = 300

# Control, format (the bidirectional overrides are among them), separator, private-use and surrogate characters.
_HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Zl", "Zp", "Co", "Cs"})
_HARMLESS = frozenset("\t\u200c\u200d")  # the joiners are part of Persian, Indic scripts and emoji
_PUNCTUATION = re.compile(r"[\\`*_\[\]<>&~#!]")
_QUOTED = re.compile(r"""(?<!\S)([("'“]*)`([^`]+)`((?:'s)?[.,;:!?)"'”]*)(?!\S)""")
_BLOCK_START = re.compile(r"^(\d*)([-+=.):])")
# GitHub finds these in the rendered page, where a backslash no longer protects them. It skips code.
_ACTIVE = re.compile(
    r"""
      @ | \$ | // | ^/ | www\. | mailto: | xmpp:  # mentions, mathematics, links, slash commands
    | \#\d | [a-z]-\d                             # #12, GH-12 and a repository's own autolinks
    | [0-9a-f]{7}                                 # commits
    | :[\w+-]+:                                   # emoji
    """,
    re.IGNORECASE | re.VERBOSE,
)


def visible(value: str) -> str:
    """Spell out the characters that would hide, reorder or break what is around them."""
    if value.isprintable():
        return value
    return "".join(
        f"<U+{ord(char):04X}>" if unicodedata.category(char) in _HIDDEN_CATEGORIES and char not in _HARMLESS else char
        for char in value
    )


def clip(value: str, limit: int) -> str:
    return value if len(value) <= limit else value[: limit - 1] + "…"


def text(value: str, limit: int = MAX_TEXT) -> str:
    """Prose on one line. Words that GitHub or another bot would act on are set as code."""
    words = visible(" ".join(clip(value, limit).split())).split()
    line = " ".join(map(_word, words))
    return _BLOCK_START.sub(r"\1\\\2", line)


def message(value: str, limit: int = MAX_TEXT) -> str:
    """Like `text`, for our own messages, which put commands between backticks."""
    pieces = _QUOTED.split(clip(value, limit))
    written = [text(pieces[0], limit)]
    for opening, quoted, closing, rest in zip(pieces[1::4], pieces[2::4], pieces[3::4], pieces[4::4], strict=True):
        written += [opening + code(quoted) + closing, text(rest, limit)]
    return " ".join(filter(None, written))


def code(value: str, limit: int = MAX_CODE) -> str:
    """A code span."""
    return _span(visible(clip(value, limit)) or " ")


def fence(lines: Iterable[str], language: str = "") -> str:
    """A code block that none of its lines can close."""
    content = "\n".join(visible(line) for line in lines)
    ticks = _longer_ticks(content, 3)
    return f"{ticks}{language}\n{content}\n{ticks}" if content else f"{ticks}{language}\n{ticks}"


def row(*cells: str) -> str:
    """A table row of cells that are already Markdown. A pipe ends a cell even inside a code span."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table_head(*titles: str) -> str:
    return row(*titles) + "\n" + row(*(":--" for _ in titles))


def details(label: str, body: str) -> str:
    """Folded Markdown. The label is HTML, and must be our own words."""
    return f"<details><summary>{label}</summary>\n\n{body}\n\n</details>"


def paragraphs(*blocks: str) -> str:
    return "\n\n".join(block for block in blocks if block)


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def _word(word: str) -> str:
    if not _ACTIVE.search(word):
        return _escaped(word)
    opening, core = word[: len(word) - len(word.lstrip("(\"'"))], word.lstrip("(\"'").rstrip(".,;?)\"'")
    return opening + _span(core) + word[len(opening) + len(core) :]


def _escaped(word: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", word).replace("|", "&#124;")


def _span(content: str) -> str:
    ticks = _longer_ticks(content, 1)
    # Markdown takes one space off each end, unless there is nothing but spaces.
    padding = " " if content.strip() and (content[0] in "` " or content[-1] in "` ") else ""
    return f"{ticks}{padding}{content}{padding}{ticks}"


def _longer_ticks(content: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", content))])
