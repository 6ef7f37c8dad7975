"""Reads `/lockstep` commands from a comment."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt

MAX_COMMANDS = 10  # in one comment

_COMMAND = re.compile(r" {0,3}/lockstep(?:\s+(\S+)(.*))?\s*", re.IGNORECASE)
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")
_HTML_OPENING = re.compile(r"<!--|<(pre|code|blockquote)(?=[\s>])", re.IGNORECASE)
_CODE_SPAN = re.compile(r"`[^`]*`")


@dataclass(frozen=True)
class Command:
    verb: str  # in lower case; not necessarily one that we know
    argument: str = ""


def mentions_lockstep(body: str) -> bool:
    """Whether a comment is worth a job."""
    return "/lockstep" in body.lower() and bool(parse_commands(body))


def parse_commands(body: str) -> list[Command]:
    """A command starts a line. One that is quoted, in code or in an HTML comment is only being talked about."""
    commands: list[Command] = []
    closing: re.Pattern[str] | None = None  # what ends the HTML that we are in
    continued = False  # whether the line belongs to the fact of a `remember` above it
    for line in _lines_outside_fences(body.removeprefix("\ufeff")):
        if closing:
            closing = None if closing.search(line) else closing
        elif match := _COMMAND.fullmatch(line):
            verb = (match[1] or "help").lower().rstrip(".,:!")
            commands.append(Command(verb, (match[2] or "").strip()))
            continued = verb == "remember"
        elif closing := _html_left_open_by(line):
            continued = False
        elif continued := continued and bool(line.strip()) and not line.lstrip().startswith(">"):
            commands[-1] = Command("remember", f"{commands[-1].argument} {line.strip()}".strip())
    return list(dict.fromkeys(commands))


def _lines_outside_fences(body: str) -> list[str]:
    """A fenced block's lines come out blank."""
    fences = (token.map for token in _BLOCKS.parse(body) if token.type == "fence" and token.map)
    fenced = {number for first, end in fences for number in range(first, end)}
    return ["" if number in fenced else line for number, line in enumerate(re.split(r"\r\n?|\n", body))]


def _html_left_open_by(line: str) -> re.Pattern[str] | None:
    prose = _CODE_SPAN.sub("", line).lower()
    last_openings = {f"</{tag[1]}>" if tag[1] else "-->": tag.end() for tag in _HTML_OPENING.finditer(prose)}
    for end, position in last_openings.items():
        if prose.find(end, position) < 0:
            return re.compile(end, re.IGNORECASE)
    return None
