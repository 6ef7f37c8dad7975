"""The result of a review. Comments, the check run, the terminal and agents all render this."""

from enum import StrEnum

from msgspec import Struct

from ghapp.memory.model import Memory
from ghapp.memory.verification import Verified


class Level(StrEnum):
    COMMENT = "comment"
    HINT = "hint"


class Problem(StrEnum):
    STALE_VALUE = "stale_value"  # the missed line still says `old`; the changed one says `new`
    DIVERGED = "diverged"  # both left `old`: the changed line for `new`, the missed one for `found`
    MISSING_EDIT = "missing_edit"  # a twin lacks `edit`
    UNTOUCHED = "untouched"  # a companion or a declared target did not change
    MISSING_NAME = "missing_name"  # the name `new` does not appear in the missed file
    STALE_NAME = "stale_name"  # `old` was renamed to `new`, but not on the missed line
    MISSING_FILE = "missing_file"  # a file should have been added at, or in, the missed path
    UNKNOWN_TARGET = "unknown_target"  # a marker names a place that does not exist, or is malformed


class Location(Struct, frozen=True, order=True, gc=False):
    """A line at the head, counted from 1."""

    path: str
    line: int


class Edit(Struct, frozen=True, gc=False):
    """Whole lines of the missed file, from `line` on, and what should stand there. No line ends."""

    line: int
    removed: tuple[str, ...]  # none: insert above `line`
    added: tuple[str, ...]


class Finding(Struct, frozen=True, gc=False):
    """One missed place."""

    memory: Memory
    problem: Problem
    confidence: float
    changed: Location  # for lines that were only removed, the line that follows them
    missed: Location
    message: str  # one sentence of plain text that names both places; it quotes repository content
    key: str  # names the missed place across pushes, moves and rewording, so that nothing is said twice
    level: Level = Level.HINT
    old: str = ""
    new: str = ""
    found: str = ""
    edit: Edit | None = None  # the exact fix; never set for a generated file
    generated: bool = False  # the missed file should be regenerated rather than edited
    precedent: tuple[str, ...] = ()  # what was written in the missed file last time

    @property
    def expected(self) -> str | None:
        """The missed line as it should read, where the fix is that one line."""
        edit = self.edit
        return edit.added[0] if edit and len(edit.removed) == len(edit.added) == 1 else None


class Verdict(Struct, frozen=True):
    base: str
    head: str  # a commit, or "working tree"
    merge_base: str
    findings: tuple[Finding, ...] = ()  # comments before hints, the surest first
    touched: tuple[Verified, ...] = ()  # memories, notes too, whose places the change edits, as seen at the head
    drifted: tuple[Verified, ...] = ()  # those among them that were out of step before this change
    notices: tuple[str, ...] = ()  # what was left out of the review, and why; plain text

    @property
    def comments(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level is Level.COMMENT]
