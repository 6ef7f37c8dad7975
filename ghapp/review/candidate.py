"""What a check finds, before the scorer has weighed it."""

from enum import Enum, StrEnum

from msgspec import Struct

from ghapp.memory.model import Memory
from ghapp.text.diff import Edit

Signals = dict[str, float]


class Check(StrEnum):
    """What found a candidate. Each has its own weights, and its own feedback. The values are stored."""

    STATED = "stated"  # somebody wrote the link down, so its strength is given and not fitted
    ITEM = "item"
    CONTENTS = "contents"
    LOCK = "lock"
    VALUE = "value"
    DEFAULT = "default"
    NAME = "name"
    PATH = "path"
    SECTION = "section"
    DEAD_LINK = "dead_link"
    QUOTE = "quote"
    COPY = "copy"
    COMPANION = "companion"
    RAISED = "raised"


class Problem(StrEnum):
    STALE_VALUE = "stale_value"  # the missed line still says `old`; the changed one says `new`
    DIVERGED = "diverged"  # both left `old`: the changed line for `new`, the missed one for `found`
    MISSING_EDIT = "missing_edit"  # a twin lacks `edit`
    UNTOUCHED = "untouched"  # a companion or a declared target did not change
    MISSING_NAME = "missing_name"  # the name `new` does not appear in the missed file
    STALE_NAME = "stale_name"  # `old` was renamed to `new`, but not on the missed line
    MISSING_FILE = "missing_file"  # a file should have been added at, or in, the missed path
    BROKEN_CONVENTION = "broken_convention"  # the missed place is the changed one, and `message` says what is wrong
    UNKNOWN_TARGET = "unknown_target"  # a marker names a place that does not exist, or is malformed
    DEAD_LINK = "dead_link"  # the change wrote a link to a file or a section that does not exist


class Location(Struct, frozen=True, order=True, gc=False):
    """A line at the head, counted from 1."""

    path: str
    line: int


class Effect(Enum):
    """What a doubt does to a candidate. The scorer has the figures."""

    HINT = "at most a hint"
    SILENCE = "not reported"


class Doubt(Struct, frozen=True, gc=False):
    """A veto. Whatever only makes a candidate less likely is a signal."""

    name: str
    reason: str
    effect: Effect = Effect.HINT


def holding(doubts: dict[Doubt, object]) -> tuple[Doubt, ...]:
    """Those whose condition is true."""
    return tuple(doubt for doubt, holds in doubts.items() if holds)


class Candidate(Struct, frozen=True, gc=False, kw_only=True):
    """One place that may have been missed."""

    check: Check = Check.STATED
    memory: Memory  # its grounds: a stored memory, or one made on the spot
    problem: Problem
    changed: Location  # for lines that were only removed, the line that follows them
    missed: Location
    message: str  # one sentence of plain text that names both places; it quotes repository content
    key: str  # names the missed place across pushes, moves and rewording, so that nothing is said twice
    signals: Signals = {}  # the evidence, by names that the scorer knows
    is_proved: bool = False  # a parser has shown that the place is broken, whatever the project's habits
    doubts: tuple[Doubt, ...] = ()
    old: str = ""
    new: str = ""
    found: str = ""
    also: tuple[str, ...] = ()  # further names that the place lacks
    cause: str = ""  # the forgotten thing, where several memories may point at it. It gets one comment.
    edit: Edit | None = None  # a proposal. In a verdict it has passed the gate, and is the exact fix.
    generated: bool = False  # the missed file should be regenerated rather than edited
    command: str = ""  # what regenerates it, as its header says
    precedent: tuple[str, ...] = ()  # the lines that a copy got, or a neighbour in a list
    vagueness: int = 0  # 0 names the very line, 1 what the file lacks, 2 only the file

    @property
    def expected(self) -> str | None:
        """The missed line as it should read, where the fix is that one line."""
        edit = self.edit
        return edit.added[0] if edit and len(edit.removed) == len(edit.added) == 1 else None
