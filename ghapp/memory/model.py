"""What a memory is. These structures are stored: a field may be added with a default, never renamed or removed."""

import hashlib
from enum import StrEnum

from msgspec import Struct

ID_LENGTH = 32
SHORT_ID_LENGTH = 8
TERM_NAMES = ("when", "then", "applies_to", "require", "forbid", "where")
ONE_NAME = "one name"
QUOTED = "guide"  # the category of what is quoted from AGENTS.md, CONTRIBUTING and the like


def digest(*parts: str) -> str:
    """A stable identifier for a sequence of strings."""
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).hexdigest()[:ID_LENGTH]


class Kind(StrEnum):
    """ghapp/links/registry.py names the code of each. The values are stored."""

    VALUE = "value"
    COPY = "mirror"
    COMPANION = "companion"
    DECLARED = "declared"
    RULE = "rule"
    CONVENTION = "convention"
    NOTE = "note"
    LIST = "list"
    REFERENCE = "reference"
    DEFAULT = "default"
    SYNC = "sync"


class Origin(StrEnum):
    """Who vouches for a memory, which decides how long it lives."""

    HISTORY = "history"
    PULL_REQUEST = "pull_request"
    AGENT = "agent"
    PERSON = "person"


class Step(Struct, frozen=True, array_like=True, gc=False):
    """One place taking a new value."""

    change: int  # position in the learned history
    old: str  # empty where the line was born with the value
    new: str
    teaches: bool = True  # False in a sweeping change or a revert


class Landmark(Struct, frozen=True, array_like=True, gc=False):
    """A line that its file has only once, near a cited line that it has many times."""

    shape: str
    offset: int  # in lines from the cited one; negative above it
    between: int  # lookalikes of the cited line between the two


class Citation(Struct, frozen=True, omit_defaults=True, gc=False):
    """A place in the code, anchored by its content. The line number is only a hint."""

    path: str  # ends in "/" for a folder
    line: int = 0  # 0 cites the whole file
    end_line: int = 0  # set for a range
    text: str = ""  # the first cited line, without surrounding white space
    body: tuple[str, ...] = ()  # likewise, the further lines of a range
    before: tuple[str, ...] = ()  # neighbouring lines with their numbers masked, nearest first
    after: tuple[str, ...] = ()
    scope: tuple[str, ...] = ()  # the less indented lines that enclose it, innermost first
    has_lookalikes: bool = False
    landmarks: tuple[Landmark, ...] = ()  # these three tell it from its lookalikes; the nearest landmarks come first
    ordinal: tuple[int, int] = (0, 0)  # how many lookalikes stand above it, and how many below
    outline: int = 0  # a checksum of all the lines that enclose it
    value: str = ""  # the part of `text` that must stay in step
    column: int = 0  # where `value` starts in `text`
    steps: tuple[Step, ...] = ()
    followers: tuple[tuple[str, str], ...] = ()  # other cited files, and how they followed any value of this file
    origin: str = ""  # names the place as first seen, whatever became of it since
    former_paths: tuple[str, ...] = ()
    vouched: str = ""  # a digest of what a note was said about, once those lines have been rewritten

    @property
    def lines(self) -> tuple[str, ...]:
        return (self.text, *self.body)

    @property
    def around_value(self) -> tuple[str, str]:
        """The first cited line before its value, and after it."""
        return self.text[: self.column], self.text[self.column + len(self.value) :]

    @property
    def label(self) -> str:
        if not self.line:
            return self.path
        return f"{self.path}:{self.line}-{self.end_line}" if self.end_line > self.line else f"{self.path}:{self.line}"


class ChangeRef(Struct, frozen=True, omit_defaults=True, gc=False):
    """A change that a memory rests on."""

    commit: str
    time: int = 0
    pull: int = 0
    title: str = ""


class Source(Struct, frozen=True, omit_defaults=True, gc=False):
    origin: Origin = Origin.HISTORY
    agent: str = "review"
    person: str = ""
    pull: int = 0  # the open pull request that a provisional memory came from


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """How often the recent history kept the places together."""

    held: int = 0
    broken: int = 0
    repaired: int = 0  # broken, then put right within a few changes


class Feedback(Struct, frozen=True, omit_defaults=True, gc=False):
    """What people did with a memory's findings. Kept apart from history's figures."""

    acted_on: int = 0
    dismissed: int = 0
    merged_as_is: int = 0
    thumbs_up: int = 0
    thumbs_down: int = 0

    @property
    def findings(self) -> int:
        return self.acted_on + self.dismissed + self.merged_as_is

    @property
    def thumbs(self) -> int:
        return self.thumbs_up + self.thumbs_down

    @property
    def acted_on_rate(self) -> float | None:
        return self.acted_on / self.findings if self.findings else None

    @property
    def positive_rate(self) -> float | None:
        return self.thumbs_up / self.thumbs if self.thumbs else None


class Trigger(Struct, frozen=True, omit_defaults=True, gc=False):
    """A kind of edit that calls for a companion, with what followed it lately."""

    key: str
    outcomes: str  # a letter for each recent occurrence, oldest first
    confidence: float
    sibling: str = ""  # the path of a file that goes with a new one, with {} for the new one's name
    bumps: bool = False  # it was mostly followed in changes that only replaced numbers
    line: str = ""  # the line of the companion whose number is raised: its indentation and its masked text
    tested: bool = False  # it was mostly followed in changes that edited tests too


class Precedent(Struct, frozen=True, omit_defaults=True, gc=False):
    """What was written in a cited file the last time the places changed together."""

    line: int
    added: tuple[str, ...] = ()


class Terms(Struct, frozen=True, omit_defaults=True, gc=False):
    """Which files a memory speaks of, also ones that do not exist yet, and what it asks of them."""

    when: str = ""  # a change to a file that matches this glob calls for one to `then`
    then: str = ""
    applies_to: str = ""  # a glob
    require: str = ""  # these three are RE2 patterns
    forbid: str = ""
    where: str = ""  # picks the lines that `require` and `forbid` judge
    is_inferred: bool = False  # nobody stated `applies_to`

    @property
    def scope(self) -> str:
        return self.when or self.applies_to

    @property
    def has_check(self) -> bool:
        return bool(self.when or self.require or self.forbid)

    @property
    def kind(self) -> Kind:
        if self.when:
            return Kind.RULE
        return Kind.CONVENTION if self.has_check else Kind.NOTE


class Memory(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    kind: Kind
    subject: str
    fact: str
    citations: tuple[Citation, ...]  # for a companion: the trigger's place, then the place that follows
    reason: str = ""
    category: str = "synchronization"
    source: Source = Source()
    evidence: tuple[ChangeRef, ...] = ()  # newest first
    record: Record = Record()
    confidence: float = 0.0  # for places without steps of their own, this is what a finding gets
    created: int = 0  # seconds since the epoch, like the next two
    updated: int = 0
    expires: int = 0  # 0 lives as long as its citations do
    former_ids: tuple[str, ...] = ()  # memories that were joined into this one
    triggers: tuple[Trigger, ...] = ()
    precedents: tuple[Precedent, ...] = ()  # one for each citation, where there are any
    pending: bool = False  # stated on a branch whose lines the default branch does not have yet
    checked: str = ""  # the default branch's commit when a stated memory was last anchored
    terms: Terms = Terms()
    family: str = ""  # the id of the rule that it is a case of: see ghapp.memory.families
    is_member: bool = False  # the rule has other cases too, and is stored as one memory
    members: tuple["Memory", ...] = ()
    further_scopes: tuple[str, ...] = ()  # beside `terms.applies_to`, since a guide may give several globs

    @property
    def is_stated(self) -> bool:
        return self.source.origin in (Origin.PERSON, Origin.AGENT)

    @property
    def is_family(self) -> bool:
        """Also where its members were not kept."""
        return self.id == self.family

    @property
    def is_marker(self) -> bool:
        """Whether a LINT.IfChange marker in the code declares it."""
        return self.kind is Kind.DECLARED and self.source.origin is Origin.HISTORY

    @property
    def is_quoted(self) -> bool:
        """Whether its fact is a passage of one of the repository's guides, which its first citation names."""
        return self.category == QUOTED and self.source.origin is Origin.HISTORY

    @property
    def is_one_name(self) -> bool:
        """Whether it is what a list, its `family`, says of a single name. Forgetting it leaves the list."""
        return self.category == ONE_NAME and self.source.origin is Origin.HISTORY

    @property
    def is_surveyed(self) -> bool:
        """Whether the survey keeps such learned memories, and not the learner of history."""
        return self.kind not in (Kind.VALUE, Kind.DECLARED)

    @property
    def cites_examples(self) -> bool:
        """Whether its citations are only examples of what it says, and are not linked to each other."""
        return self.kind in (Kind.NOTE, Kind.CONVENTION, Kind.RULE)

    @property
    def short_id(self) -> str:
        return self.id[:SHORT_ID_LENGTH]
