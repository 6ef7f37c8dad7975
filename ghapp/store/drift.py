"""What was out of step when the default branch was last read. It is kept because the web server has no mirror."""

from collections import Counter

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from ghapp.memory.lifecycle import without_bulk
from ghapp.memory.model import Citation, Memory
from ghapp.memory.redaction import cites_a_credential, is_redacted, without_secrets
from ghapp.memory.verification import Verified
from ghapp.review.verdict import Finding
from ghapp.store.backend import Row
from ghapp.store.memories import MemoryStore
from ghapp.store.tables import META
from ghapp.text.secrets import credential_in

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
    """What seems to hold a credential is only counted."""
    values = tuple(
        _small(seen) for seen in drift.values[:KEPT] if _is_plain(seen.memory, *(spot.value for spot in seen.spots))
    )
    findings = tuple(
        replace(finding, memory=without_secrets(without_bulk(finding.memory)), edit=None, precedent=())
        for finding in drift.findings[:KEPT]
        if _is_plain(finding.memory, finding.message, finding.old, finding.new, finding.found)
    )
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


def _is_plain(memory: Memory, *texts: str) -> bool:
    return not (cites_a_credential(memory) or any(map(is_redacted, memory.citations)) or any(map(credential_in, texts)))


def _small(verified: Verified) -> Verified:
    """The rarest values come first, as they are the likely omissions."""
    holders = Counter(seen.value for seen in verified.spots)
    rarest = sorted((seen for seen in verified.spots if seen.value), key=lambda seen: holders[seen.value])
    spots = (replace(seen, citation=Citation(seen.path)) for seen in rarest[:_MAX_PLACES])
    return Verified(without_bulk(verified.memory), tuple(spots))
