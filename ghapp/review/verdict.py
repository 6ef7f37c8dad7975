"""The result of a review. Comments, the check run, the terminal and agents all render this."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from ghapp.memory.verification import Verified
from ghapp.review.candidate import Candidate
from ghapp.review.passage import Passage
from ghapp.text.diff import Edit

WORKING_TREE = "working tree"
TOO_WEAK = "The evidence is too weak for a hint."


class Level(StrEnum):
    COMMENT = "comment"
    HINT = "hint"


class Finding(Candidate, frozen=True, gc=False, kw_only=True):
    """A candidate with its score."""

    confidence: float
    level: Level = Level.HINT
    read_by: str = ""  # the model that found or confirmed it
    remark: str = ""  # that model's sentence about it; plain text
    draft: Edit | None = None  # an edit that the model wrote, which is made only on request
    can_fail: bool = True  # False under `fail_check` where only the model makes it a comment

    @property
    def is_models_own(self) -> bool:
        return "model" in self.signals

    @property
    def sentence(self) -> str:
        return f"{self.message} The model {self.read_by} says: {self.remark}" if self.remark else self.message

    def with_draft_as_edit(self) -> "Finding":
        return replace(self, edit=self.edit or self.draft)


class Rejection(Struct, frozen=True, gc=False):
    finding: Finding
    reason: str

    @property
    def is_weak(self) -> bool:
        """Whether nothing but its score stands against it, so that a reader may yet confirm it."""
        return self.reason == TOO_WEAK


class Verdict(Struct, frozen=True):
    base: str
    head: str  # a commit, or "working tree"
    merge_base: str
    findings: tuple[Finding, ...] = ()  # comments before hints, the surest first
    touched: tuple[Verified, ...] = ()  # memories, notes too, whose places the change edits, as seen at the head
    drifted: tuple[Verified, ...] = ()  # those among them that were out of step before this change
    notices: tuple[
        str, ...
    ] = ()  # work that was skipped, and why; plain text. Under `fail_check` any fails the App's check
    remarks: tuple[str, ...] = ()  # other things that the author should know; plain text
    rejected: tuple[Rejection, ...] = ()  # candidates that are not reported
    model_notices: tuple[str, ...] = ()  # what a configured model did not read, and why; these never fail a check
    related: tuple[Passage, ...] | None = None  # places to look at, best first; None if nobody asked for them

    @property
    def gaps(self) -> tuple[str, ...]:
        """Every reason why the review is partial."""
        return (*self.notices, *self.model_notices)

    @property
    def comments(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level is Level.COMMENT]
