"""Follows a pull request's findings from one review to the next."""

from ghapp.git.objects import GitTree
from ghapp.memory.model import digest
from ghapp.render.stamps import Stamp, fingerprint
from ghapp.review.verdict import Level, Verdict
from ghapp.store.ledgers import Entry, Fate, Ledger

MAX_ENTRIES = 2000


def note_findings(ledger: Ledger, verdict: Verdict, head: GitTree) -> None:
    """Enter the new findings, and decide what became of those that are gone."""
    ledger.base, ledger.head = verdict.base, verdict.head
    for finding in verdict.findings:
        memory, entry = finding.memory, ledger.entries.get(finding.key)
        if entry or (finding.level is Level.COMMENT and len(ledger.entries) < MAX_ENTRIES):
            path = finding.missed.path
            ledger.entries[finding.key] = Entry(
                memory.id,
                path,
                _content(head, path),
                dismissal=entry.dismissal if entry else None,
                from_marker=memory.is_marker,
                recorded=bool(entry and entry.recorded),
            )
    note_absences(ledger, verdict, head)


def note_absences(ledger: Ledger, verdict: Verdict, head: GitTree) -> None:
    found = {finding.key for finding in verdict.findings}
    for key, entry in ledger.entries.items():
        if key not in found and entry.fate is Fate.OPEN:
            # A partial review may not have looked for it.
            is_mended = not verdict.notices and _content(head, entry.path) != entry.content
            entry.fate = Fate.MENDED if is_mended else Fate.LAPSED


def entries_of(ledger: Ledger, stamp: Stamp) -> dict[str, Entry]:
    """The findings that one of our comments is about."""
    return {
        key: entry
        for key, entry in ledger.entries.items()
        if entry.memory == stamp.memory or fingerprint(key) in stamp.places
    }


def _content(tree: GitTree, path: str) -> str:
    return tree.blob(path) or digest(*tree.names_in(path))
