"""What was out of step when the default branch was last read. It is kept because the web server has no mirror."""

from msgspec import Struct, field
from msgspec.structs import replace

from ghapp.memory.lifecycle import without_bulk
from ghapp.memory.model import Memory
from ghapp.memory.redaction import cites_a_credential, is_redacted, without_secrets
from ghapp.review.verdict import Finding
from ghapp.store.backend import Row
from ghapp.store.memories import MemoryStore
from ghapp.store.tables import FORGOTTEN, META, Table, meta
from ghapp.text.secrets import credential_in

KEPT = 100
_MAX_EDIT_LENGTH = 4000


class Drift(Struct, frozen=True):
    # Empty whenever the branch must be read again. A row of 0.2.0 names it otherwise, and so counts as unread.
    commit: str = field(default="", name="tip")
    findings: tuple[Finding, ...] = ()
    notices: tuple[str, ...] = ()  # what was not checked
    left_out: int = 0
    forgotten: frozenset[str] = frozenset()  # the tombstones that stood before the branch was read
    rules: tuple[Memory, ...] = ()  # the configuration's

    @property
    def count(self) -> int:
        return len(self.findings) + self.left_out


_DRIFT = Table(META, Drift)


def save_drift(store: MemoryStore, drift: Drift) -> None:
    """What seems to hold a credential is only counted. What was erased meanwhile must not be written back."""
    drift = _without_forgotten(store, drift)
    findings = tuple(
        _to_show(finding)
        for finding in drift.findings[:KEPT]
        if _is_plain(finding.memory, finding.message, finding.old, finding.new, finding.found)
    )
    left_out, rules = drift.count - len(findings), tuple(map(without_secrets, drift.rules))
    kept = replace(drift, findings=findings, left_out=left_out, rules=rules)
    store.keep_grounds([finding.memory for finding in findings])
    _DRIFT.put(store.backend, "drift", kept)


def load_drift(store: MemoryStore) -> Drift:
    """Without what was forgotten since. Only reading the branch again can tell what a restored memory finds."""
    drift = _DRIFT.one(store.backend, "drift") or Drift()
    forgotten = frozenset(store.backend.prefixed(FORGOTTEN, ""))
    # A new tombstone may also cover some of those that were only counted.
    is_current = drift.forgotten == forgotten if drift.left_out else drift.forgotten <= forgotten
    return replace(_without_forgotten(store, drift), commit=drift.commit if is_current else "", forgotten=forgotten)


def note_obstacle(store: MemoryStore, sentence: str) -> None:
    """Says why the default branch is not being read. An empty sentence says that it is."""
    store.backend.write([Row(META, "obstacle", sentence.encode(errors="replace") or None)])


def obstacle(store: MemoryStore) -> str:
    return (meta(store.backend, "obstacle") or b"").decode(errors="replace")


def _without_forgotten(store: MemoryStore, drift: Drift) -> Drift:
    gone = store.forgotten_among([each.memory for each in drift.findings])
    return replace(
        drift,
        findings=tuple(finding for finding in drift.findings if finding.memory.id not in gone),
        rules=tuple(store.without_forgotten(drift.rules)),
    )


def _to_show(finding: Finding) -> Finding:
    """Without what only the scorer needs."""
    edit = finding.edit
    lines = "\n".join((*edit.removed, *edit.added)) if edit else ""
    if len(lines) > _MAX_EDIT_LENGTH or credential_in(lines):
        edit = None
    memory = without_secrets(without_bulk(finding.memory))
    return replace(finding, memory=memory, edit=edit, precedent=(), signals={}, doubts=())


def _is_plain(memory: Memory, *texts: str) -> bool:
    return not (cites_a_credential(memory) or any(map(is_redacted, memory.citations)) or any(map(credential_in, texts)))
