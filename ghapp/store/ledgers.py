"""What was reported and said on each pull request. Stored: a field may be added with a default, never renamed."""

from enum import StrEnum

from msgspec import Struct, field

from ghapp.store.tables import Table

KEPT_ANSWERS = 200


class Resolution(StrEnum):
    OPEN = "open"
    FIXED = "mended"  # no longer found, and the missed file was edited
    LAPSED = "lapsed"  # no longer found for another reason, such as a revert


class Dismissal(Struct, frozen=True, omit_defaults=True):
    by: str
    by_writer: bool  # only then does it teach anything, or clear a failing check
    forgot: bool = False


class Entry(Struct, omit_defaults=True):
    """One finding that was sure enough for a comment."""

    memory: str
    path: str
    content: str  # identifies what stood at the path when the finding was last made
    resolution: Resolution = field(default=Resolution.OPEN, name="fate")  # its stored name
    dismissal: Dismissal | None = None
    from_marker: bool = False
    recorded: bool = False  # the store holds feedback on it
    read_from: str = ""  # the changed file, if a model found this place
    check: str = ""  # the check that made it, unless it was stated

    @property
    def awaits_a_writer(self) -> bool:
        """Whether it stands, and was ignored by someone who cannot clear a failing check."""
        return self.resolution is Resolution.OPEN and self.dismissal is not None and not self.dismissal.by_writer


class Ledger(Struct, omit_defaults=True):
    base: str = ""  # the commits of the last review
    head: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)  # by the finding's key
    answered: list[int] = field(default_factory=list)  # ids of comments and of presses of the button, oldest first
    head_time: int = 0  # by GitHub's clock, when the pull request was last updated before that head's first review
    fix_attempts: dict[int, str] = field(default_factory=dict)  # the head that each unanswered request wrote on
    held_out: bool | None = None  # None if the pull request takes no part in the holdout
    partial_head: str = ""  # the last commit that failed the check because work was skipped
    accepted_head: str = ""  # the last such commit that a writer let pass
    sure: list[str] | None = None  # the keys of the checks' comments in the last review; None if 0.2.0 made that
    adopted: dict[str, str] = field(default_factory=dict)  # by a finding's key, the one that 0.2.0 gave it


LEDGERS = Table("ledgers", Ledger)
