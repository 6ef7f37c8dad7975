"""Keeps credentials out of all that is shown. A comment is mailed to watchers, and outlives a rewritten history."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from ghapp.memory.lifecycle import Explanation, State
from ghapp.memory.model import Memory
from ghapp.memory.redaction import is_redacted, unworded
from ghapp.memory.verification import Spot, Verified
from ghapp.review.verdict import Finding, Verdict
from ghapp.text.secrets import WITHHELD, credential_in

WHY_WITHHELD = "The values and lines are withheld, because they seem to hold a credential."

MAX_QUOTED = 8000  # characters; nothing quotes more than this from the start of a block of lines
_SCREENED = MAX_QUOTED + 300  # with the rest of a credential that the cut falls in


def is_sensitive(memory: Memory, values: Iterable[str] = ()) -> bool:
    """A password is known only by the line around it, so each value is tried in each cited line."""
    values = set(filter(None, values))
    lines = {citation.text for citation in memory.citations} | values
    for text, value in {(citation.text, citation.value) for citation in memory.citations if citation.value}:
        lines.update(text.replace(value, other) for other in values)
    was_cleaned = any(is_redacted(citation) for citation in memory.citations)
    return was_cleaned or any(_holds_credential(line[:_SCREENED]) for line in (memory.subject, *lines))


def shows_credential(finding: Finding) -> bool:
    edit = finding.edit or finding.draft
    blocks = ((finding.message,), finding.precedent, *((edit.removed, edit.added) if edit else ()))
    return any(_holds_credential(_start_of(block)) for block in blocks) or is_sensitive(
        finding.memory, (finding.old, finding.new, finding.found)
    )


def withheld(finding: Finding) -> Finding:
    """Only the places are left."""
    changed, missed = finding.changed, finding.missed
    return replace(
        finding,
        memory=unworded(finding.memory),
        message=f"{missed.path}:{missed.line} is out of step with {changed.path}:{changed.line}. {WHY_WITHHELD}",
        old=WITHHELD,
        new=WITHHELD,
        found=WITHHELD,
        edit=None,
        draft=None,
        remark="",
        also=(),
        command="",
        precedent=(),
        doubts=tuple(replace(doubt, reason=doubt.name) for doubt in finding.doubts),
    )


def screened(finding: Finding) -> Finding:
    return withheld(finding) if shows_credential(finding) else finding


def screened_verdict(verdict: Verdict) -> Verdict:
    return replace(
        verdict,
        findings=tuple(map(screened, verdict.findings)),
        touched=tuple(map(screened_verified, verdict.touched)),
        drifted=tuple(map(screened_verified, verdict.drifted)),
    )


def screened_verified(verified: Verified) -> Verified:
    """Values that differ still do."""
    values = list(dict.fromkeys(seen.value for seen in verified.spots if seen.value))
    if not is_sensitive(verified.memory, values):
        return verified
    shown = {value: f"{WITHHELD} {number}" if len(values) > 1 else WITHHELD for number, value in enumerate(values, 1)}
    spots = tuple(replace(seen, value=shown.get(seen.value, "")) for seen in verified.spots)
    return replace(verified, spots=spots)


def screened_memory(memory: Memory, spots: Sequence[Spot] = ()) -> tuple[Memory, Sequence[Spot]]:
    if not is_sensitive(memory, (seen.value for seen in spots)):
        return memory, spots
    return unworded(memory), [replace(seen, value=seen.value and WITHHELD) for seen in spots]


def screened_explanation(explanation: Explanation) -> Explanation:
    memory, spots = screened_memory(explanation.memory, explanation.spots)
    # A correction quotes code, which may hold the credential or have been force-pushed away from a sleeping memory.
    if memory is explanation.memory and explanation.state is not State.SLEEPING:
        revisions = [replace(one, detail=_plain(one.detail), fact=_plain(one.fact)) for one in explanation.revisions]
    else:
        revisions = [replace(one, detail="", fact="") for one in explanation.revisions]
    evidence = tuple(replace(change, title=_plain(change.title)) for change in memory.evidence)
    memory = replace(memory, evidence=evidence, members=tuple(screened_memory(one)[0] for one in memory.members))
    return replace(explanation, memory=memory, spots=tuple(spots), revisions=tuple(revisions))


def _plain(text: str) -> str:
    return WITHHELD if credential_in(text) else text


def _start_of(lines: Iterable[str]) -> str:
    start = ""
    for line in lines:
        if len(start := f"{start}{line}\n") > _SCREENED:
            break
    return start[:_SCREENED]


@lru_cache(4096)
def _holds_credential(text: str) -> bool:
    return bool(credential_in(text))
