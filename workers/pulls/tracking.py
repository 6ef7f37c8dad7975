"""Follows a pull request's findings from one review to the next."""

from msgspec.structs import replace

from ghapp.git.objects import GitTree
from ghapp.memory.model import digest
from ghapp.render.stamps import Stamp, fingerprint
from ghapp.review.candidate import Check
from ghapp.review.verdict import Finding, Level, Verdict
from ghapp.store.ledgers import Entry, Ledger, Resolution

KEPT_ENTRIES = 2000  # beyond these, only the ones that still tell something are kept


def continued(verdict: Verdict, ledger: Ledger) -> Verdict:
    """The checks' verdict, as the sequel of their last one. The ledger learns what the next one needs."""
    if ledger.sure is None:
        ledger.sure = [key for key, entry in ledger.entries.items() if entry.resolution is Resolution.OPEN]
        ledger.adopted = _adoptions(verdict, ledger, ledger.sure)

    def under_its_first_key(finding: Finding) -> Finding:
        return replace(finding, key=ledger.adopted.get(finding.key, finding.key))

    findings, rejected = list(map(under_its_first_key, verdict.findings)), []
    # A comment must not come and go because a score moves a little. Only a veto or the end of its candidate ends it.
    stays = set(ledger.sure) - {finding.key for finding in findings if finding.level is Level.COMMENT}
    for rejection in verdict.rejected:
        finding = under_its_first_key(rejection.finding)
        if rejection.is_weak and finding.key in stays and all(other.key != finding.key for other in findings):
            findings.append(finding)
        else:
            rejected.append(rejection)
    findings = [replace(one, level=Level.COMMENT) if one.key in stays and not one.doubts else one for one in findings]
    findings.sort(key=lambda finding: finding.level is not Level.COMMENT)
    verdict = replace(verdict, findings=tuple(findings), rejected=tuple(rejected))
    ledger.sure = [finding.key for finding in verdict.comments]
    return verdict


def _adoptions(verdict: Verdict, ledger: Ledger, standing: list[str]) -> dict[str, str]:
    """Some findings have another key than in 0.2.0. What was said of the same missed file stands for them."""
    findings = [*verdict.findings, *(rejection.finding for rejection in verdict.rejected if rejection.is_weak)]
    found = {finding.key for finding in findings}
    orphans = {ledger.entries[key].path: key for key in standing if key not in found}
    return {
        finding.key: orphans[finding.missed.path]
        for finding in findings
        if finding.key not in ledger.entries and finding.missed.path in orphans
    }


def note_findings(ledger: Ledger, verdict: Verdict, head: GitTree) -> None:
    """Enter the new findings, and decide what became of those that are gone."""
    ledger.base = verdict.base
    for finding in verdict.findings:
        memory, entry = finding.memory, ledger.entries.get(finding.key)
        if entry or finding.level is Level.COMMENT:
            path = finding.missed.path
            ledger.entries[finding.key] = Entry(
                memory.id,
                path,
                _content(head, path),
                dismissal=entry.dismissal if entry else None,
                from_marker=memory.is_marker,
                recorded=bool(entry and entry.recorded),
                read_from=finding.changed.path if finding.is_models_own else "",
                check="" if finding.check is Check.STATED else finding.check,
            )
    note_absences(ledger, verdict, head)
    if len(ledger.entries) > KEPT_ENTRIES:
        ledger.entries = {
            key: entry
            for key, entry in ledger.entries.items()
            if entry.resolution is not Resolution.LAPSED or entry.dismissal or entry.recorded
        }


def note_absences(ledger: Ledger, verdict: Verdict, head: GitTree) -> None:
    found = {finding.key for finding in verdict.findings}
    for key, entry in ledger.entries.items():
        if key not in found and entry.resolution is Resolution.OPEN:
            # A partial review may not have looked for it.
            is_fixed = not verdict.notices and _content(head, entry.path) != entry.content
            entry.resolution = Resolution.FIXED if is_fixed else Resolution.LAPSED


def without_ignored(verdict: Verdict, ledger: Ledger) -> tuple[Verdict, list[Finding]]:
    """The verdict without what people have ignored, and those findings."""
    keys = {key for key, entry in ledger.entries.items() if entry.dismissal}
    standing = tuple(finding for finding in verdict.findings if finding.key not in keys)
    return replace(verdict, findings=standing), [finding for finding in verdict.findings if finding.key in keys]


def entries_of(ledger: Ledger, stamp: Stamp) -> dict[str, Entry]:
    """The findings that one of our comments is about."""
    return {
        key: entry
        for key, entry in ledger.entries.items()
        if entry.memory == stamp.memory or fingerprint(key) in stamp.places
    }


def _content(tree: GitTree, path: str) -> str:
    return tree.blob(path) or digest(*tree.names_in(path))
