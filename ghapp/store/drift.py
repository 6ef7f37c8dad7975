"""What was out of step when the default branch was last read. It is kept because the web server has no mirror."""

from collections import Counter

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from ghapp.memory.lifecycle import without_bulk
from ghapp.memory.model import Citation
from ghapp.memory.verification import Verified
from ghapp.review.verdict import Finding
from ghapp.store.backend import Row
from ghapp.store.memories import MemoryStore
from ghapp.store.tables import META

KEPT = 30  # of each sort
_MAX_PLACES = 12


class Drift(Struct, frozen=True):
    commit: str = ""  # empty until the branch has been read
    values: tuple[Verified, ...] = ()  # linked places that hold different values
    findings: tuple[Finding, ...] = ()  # dead paths, incomplete lists and the like
    left_out: int = 0

    @property
    def count(self) -> int:
        return len(self.values) + len(self.findings) + self.left_out


def save_drift(store: MemoryStore, drift: Drift) -> None:
    values = tuple(map(_small, drift.values[:KEPT]))
    findings = tuple(replace(finding, memory=without_bulk(finding.memory)) for finding in drift.findings[:KEPT])
    kept = Drift(drift.commit, values, findings, drift.count - len(values) - len(findings))
    store.keep_grounds([finding.memory for finding in findings])
    store.backend.write([Row(META, "drift", json.encode(kept))])


def load_drift(store: MemoryStore) -> Drift:
    """Without what was forgotten since."""
    try:
        drift = json.decode(store.backend.get(META, ["drift"]).get("drift", b"{}"), type=Drift)
    except DecodeError:  # another version wrote it, and the next push replaces it
        return Drift()
    gone = store.forgotten_among([*(seen.memory for seen in drift.values), *(each.memory for each in drift.findings)])
    return replace(
        drift,
        values=tuple(seen for seen in drift.values if seen.memory.id not in gone),
        findings=tuple(finding for finding in drift.findings if finding.memory.id not in gone),
    )


def _small(verified: Verified) -> Verified:
    """The rarest values come first, as they are the likely omissions."""
    holders = Counter(seen.value for seen in verified.spots)
    rarest = sorted((seen for seen in verified.spots if seen.value), key=lambda seen: holders[seen.value])
    spots = (replace(seen, citation=Citation(seen.path)) for seen in rarest[:_MAX_PLACES])
    return Verified(without_bulk(verified.memory), tuple(spots))
