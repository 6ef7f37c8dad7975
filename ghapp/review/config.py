"""What a repository can set in .github/lockstep.yml."""

from dataclasses import dataclass
from enum import StrEnum

from ghapp.memory.model import Kind

CONFIG_PATH = ".github/lockstep.yml"


class Mode(StrEnum):
    COMMENT = "comment"
    SUMMARY = "summary"
    OFF = "off"


class Sensitivity(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"


@dataclass(frozen=True)
class Config:
    mode: Mode | None = None  # None leaves it to the operator
    ignore_paths: tuple[str, ...] = ()
    ignore_pairs: tuple[tuple[str, str], ...] = ()
    kinds: frozenset[Kind] = frozenset(Kind)
    sensitivity: Sensitivity = Sensitivity.NORMAL
    max_comments: int = 5
    comment_on_drafts: bool = False
    comment_on_bots: bool = False
    fail_check: bool = False

    def ignores(self, changed_path: str, missed_path: str) -> bool:
        """Whether findings between these two files are switched off."""
        return bool({changed_path, missed_path} & set(self.ignore_paths))
