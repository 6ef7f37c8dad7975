"""The hidden lines by which we know our own comments again. Their format is stored on GitHub for ever."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ghapp.memory.model import digest
from ghapp.review.verdict import Finding

_MAX_PLACES = 100
_STAMP = re.compile(r"<!-- lockstep:v1 memory=(\w+) places=([0-9a-f,]*) state=(open|fixed|ignored) -->\r?(?:\n|\Z)")


class State(StrEnum):
    OPEN = "open"
    FIXED = "fixed"
    IGNORED = "ignored"


def fingerprint(key: str) -> str:
    return digest(key)[:12]


@dataclass(frozen=True)
class Stamp:
    """The memory that a comment is about, and the missed places that it has named."""

    memory: str
    places: frozenset[str]
    state: State = State.OPEN

    @classmethod
    def of(cls, findings: Sequence[Finding], earlier: "Stamp | None" = None) -> "Stamp":
        places = dict.fromkeys(
            [*(fingerprint(each.key) for each in findings), *sorted(earlier.places if earlier else ())]
        )
        return cls(findings[0].memory.id, frozenset(list(places)[:_MAX_PLACES]))

    def covers(self, finding: Finding) -> bool:
        return self.memory in (finding.memory.id, *finding.memory.former_ids) or fingerprint(finding.key) in self.places

    def __str__(self) -> str:
        return f"<!-- lockstep:v1 memory={self.memory} places={','.join(sorted(self.places))} state={self.state} -->"


def split_stamps(body: str) -> tuple[list[Stamp], str]:
    """The stamps and what follows them. Only leading lines count: further down, a body quotes the repository."""
    stamps, position = [], 0
    while match := _STAMP.match(body, position):
        stamps.append(Stamp(match[1], frozenset(filter(None, match[2].split(","))), State(match[3])))
        position = match.end()
    return stamps, body[position:].strip()


def read_stamps(body: str) -> list[Stamp]:
    return split_stamps(body)[0]


def stamped(stamps: Sequence[Stamp], body: str) -> str:
    return "\n".join([*map(str, stamps), "", body]) if stamps else body
