"""Names the kinds of edit that a companion can be conditioned on. Learning and review use the same names."""

import re
from operator import eq

from ghapp.masking import shape, shapes
from ghapp.memory.outcomes import FOLLOWED, NAMED
from ghapp.text.diff import Hunk
from ghapp.text.files import is_prose
from ghapp.text.lines import is_comment

ANY_EDIT = "any:"
COMMENT_EDIT = "comment:"
REGION = "in:"  # followed by the enclosing function or heading
LINE_EDIT = "edit:"  # followed by how the replaced line starts
NEW_ENTRY = "add:"  # followed by the inserted line up to its name
NEW_FILE = "new:"  # on a folder, followed by the file's extension
NEW_FOLDER = "new:/"  # on the folder around it
RENAME = "rename:"  # learned from new names that two files share; a later rename must reach both
TWIN_EDIT = "twin:"


MAX_HUNKS = 30
_LINES_PER_HUNK = 3
_MAX_CODE_LINES = 40
_NAME = r"[A-Za-z_]\w*(?:-\w+)*"
_ENTRY = re.compile(
    rf"""[^\w"']{{0,8}}(?:({_NAME})(?:\W{{1,4}}({_NAME}))?)?(?:[^"']{{0,40}}["']-*({_NAME}))?""", re.ASCII
)
_USE = re.compile(r"[.=(:]|^(return|if|import|from|use|raise|throw|new|await)\b")
_LEAD = re.compile(r"[^=(:{]{1,50}")
_KEYWORDS = frozenset(
    """
    and assert async await bool break case char class const continue def elif else end enum except export extern false
    fn for from func function import include int interface let local name new nil none not null private pub public raise
    return self static string struct switch the this throw true try type unsigned use val var void while with yield
    """.split()  # noqa: SIM905
)


def hunk_triggers(path: str, hunk: Hunk) -> list[tuple[str, str]]:
    """Trigger keys, each with the name that the edit introduces there, if any."""
    removed, added = _code_lines(path, hunk.removed), _code_lines(path, hunk.added)
    if len(removed) == len(added) and all(map(eq, map(_bare, removed), map(_bare, added))):
        return [(COMMENT_EDIT, "")]
    found = [(ANY_EDIT, "")]
    if lead := _LEAD.match(hunk.section):
        found.append((REGION + shape(lead[0]), ""))
    for line in removed[:2] if added else ():
        if lead := _LEAD.match(line.strip()):
            found.append((LINE_EDIT + shape(lead[0]), ""))
    old_text = "\n".join(removed)
    for line in added[:_LINES_PER_HUNK]:
        found += [entry for entry in _entries(line) if entry[1] not in old_text]
    return found


def _code_lines(path: str, lines: list[str]) -> list[str]:
    prose = is_prose(path)
    return [line for line in lines[:_MAX_CODE_LINES] if (text := line.strip()) and (prose or not is_comment(text))]


def _bare(line: str) -> str:
    """The line without its remark."""
    return line.partition(" // ")[0].rstrip()


def is_bump(hunks: list[Hunk]) -> bool:
    """Whether an edit replaces nothing but numbers, as a release or an upgrade does."""
    same_size = all(len(hunk.removed) == len(hunk.added) <= _MAX_CODE_LINES for hunk in hunks)
    return bool(hunks) and same_size and all(shapes(hunk.removed) == shapes(hunk.added) for hunk in hunks)


def only_moves_lines(path: str, hunks: list[Hunk]) -> bool:
    if any(max(len(hunk.removed), len(hunk.added)) > _MAX_CODE_LINES for hunk in hunks):
        return False
    removed = sorted(_bare(line) for hunk in hunks for line in _code_lines(path, hunk.removed))
    return bool(removed) and removed == sorted(_bare(line) for hunk in hunks for line in _code_lines(path, hunk.added))


def _entries(line: str) -> list[tuple[str, str]]:
    """The line's first two words and its first quoted one, each under the text that leads up to it."""
    text = line.lstrip()
    match = _ENTRY.match(text)
    assert match
    depth = len(line) - len(text)
    return [
        (f"{NEW_ENTRY}{depth}:{text[: match.start(group)]}…{text[match.end(group) : match.end(group) + 1]}", name)
        for group, name in enumerate(match.groups(), 1)
        if name and len(name) > 2 and name.lower() not in _KEYWORDS
    ]


def introduces(line: str, name: str) -> bool:
    """Whether the name stands where a line defines or lists something, not where it uses it."""
    prefix = line.partition(name)[0]
    is_listed = any(name == entry for _, entry in _entries(line)) and not is_comment(line)
    return is_listed and (prefix.rstrip("-").endswith(("'", '"')) or not _USE.search(prefix))


def carries_names(outcomes: str) -> bool:
    """Whether the companion, when it follows, usually gains the trigger's new name."""
    return outcomes.count(NAMED) >= max(2, 3 * outcomes.count(FOLLOWED))


def sibling_pattern(stem: str, other_path: str) -> str | None:
    """`tests/test_{}.py`, for a file that is named after another."""
    return other_path.replace(stem, "{}") if len(stem) > 2 and stem in other_path.rpartition("/")[2] else None


def describe(key: str) -> str:
    """Completes "when …", for the file or folder that the trigger belongs to."""
    kind, _, detail = key.partition(":")
    entry = detail.partition(":")[2]
    return {
        ANY_EDIT: "changes",
        COMMENT_EDIT: "has its comments changed",
        REGION: f"changes in {detail}",
        LINE_EDIT: f"changes at {detail}",
        NEW_ENTRY: f"gains a line like {entry}" if any(map(str.isalpha, entry)) else "gains an entry",
        NEW_FILE: "gains a folder" if key == NEW_FOLDER else f"gains a {detail} file".replace("  ", " "),
    }[f"{kind}:"]
