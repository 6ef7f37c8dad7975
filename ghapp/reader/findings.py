"""Chooses the candidates that a model is asked about, and turns its reading into ordinary findings."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec.structs import replace

from ghapp.config.model import Config
from ghapp.index.generated import is_made_by_a_tool
from ghapp.memory.model import Feedback, Kind, Memory, Origin, Source, digest
from ghapp.reader.reading import Named, Reading, is_near
from ghapp.review.candidate import Location, Problem
from ghapp.review.grounds import cited
from ghapp.review.scorer import level_of, with_feedback
from ghapp.review.verdict import TOO_WEAK, Finding, Level, Rejection, Verdict
from ghapp.text.document import Tree

MAX_SUSPICIONS = 8
_SUSPICIONS_PER_MEMORY = 3
_CERTAIN, _LIKELY = 0.92, 0.7  # a likely place gets a comment only at a high sensitivity


class Store(Protocol):
    def feedback(self, memories: Collection[Memory]) -> Mapping[str, Feedback]: ...

    def forgotten_among(self, memories: Collection[Memory]) -> set[str]: ...


def candidates_of(verdict: Verdict) -> list[Finding]:
    """The surest first."""
    return [*verdict.findings, *(rejection.finding for rejection in verdict.rejected if rejection.is_weak)]


def suspicions_among(candidates: Sequence[Finding]) -> list[list[Finding]]:
    """The further places of one memory share the fate of the last that is asked about."""
    suspicions: list[list[Finding]] = []
    by_memory: defaultdict[tuple[str, Level], list[list[Finding]]] = defaultdict(list)
    for candidate in candidates:
        alike = by_memory[candidate.memory.id, candidate.level]
        if len(alike) == _SUSPICIONS_PER_MEMORY or (alike and len(suspicions) == MAX_SUSPICIONS):
            alike[-1].append(candidate)
        elif len(suspicions) < MAX_SUSPICIONS:
            alike.append([candidate])
            suspicions.append(alike[-1])
    return suspicions


def with_reading(verdict: Verdict, reading: Reading, head: Tree, config: Config, store: Store) -> Verdict:
    def confirmed(finding: Finding, confidence: float, remark: str) -> Finding:
        confidence = with_feedback(confidence, store.feedback([finding.memory])[finding.memory.id])
        if finding.level is Level.HINT and level_of(confidence, config.sensitivity) is Level.COMMENT:
            finding = replace(finding, level=Level.COMMENT, can_fail=not config.fail_check)
        confidence = round(max(finding.confidence, confidence), 3)
        return replace(finding, read_by=reading.model, remark=remark, confidence=confidence)

    findings, rejected, own = [], [one for one in verdict.rejected if not one.is_weak], []
    for number, finding in enumerate(candidates_of(verdict)):
        ruling = reading.rulings.get(finding.key)
        may_be_doubted = ruling and not _is_firm(finding, config)
        if ruling and ruling.verdict == "right":
            findings.append(confirmed(finding, _CERTAIN, ruling.why))
        elif ruling and ruling.verdict == "wrong" and may_be_doubted:
            rejected.append(Rejection(finding, f"The model {reading.model} rejected it. {ruling.why}".strip()))
        elif number >= len(verdict.findings):
            rejected.append(Rejection(finding, TOO_WEAK))
        else:
            findings.append(replace(finding, level=Level.HINT) if may_be_doubted else finding)
    unnamed = dict(enumerate(findings))
    for place in reading.named:
        confidence = _CERTAIN if place.is_certain else _LIKELY
        finding = confirmed(_finding(place, reading.model, head, confidence), confidence, place.why)
        twin = next((number for number, one in unnamed.items() if _is_the_same(one, finding)), None)
        if config.ignores(place.changed.path, place.missed.path):
            rejected.append(Rejection(finding, "The configuration ignores these paths."))
        elif store.forgotten_among(_memories_behind(finding, verdict, head)):
            rejected.append(Rejection(finding, "Its memory was forgotten."))
        elif twin is None:
            own.append(finding)
        else:  # the check's finding keeps its key and memory, and takes the model's line and draft if it has no fix
            checked = confirmed(unnamed.pop(twin), confidence, place.why)
            findings[twin] = checked if checked.edit else replace(checked, missed=place.missed, draft=place.draft)
    findings += _one_comment_for_each_cause(own, findings)
    findings.sort(key=lambda finding: (finding.level is not Level.COMMENT, -finding.confidence, finding.missed))
    notices = (f"The model {reading.model} read only a part. {reading.cut}",) if reading.cut else ()
    return replace(verdict, findings=tuple(findings), rejected=tuple(rejected), model_notices=notices)


def _is_firm(finding: Finding, config: Config) -> bool:
    """A model can neither overrule a person nor clear a failure."""
    memory = finding.memory
    is_written = memory.source.origin is Origin.PERSON or memory.is_marker or memory.is_quoted
    return is_written or memory.kind is Kind.SYNC or (config.fail_check and finding.level is Level.COMMENT)


def _finding(place: Named, model: str, head: Tree, confidence: float) -> Finding:
    changed, missed = place.changed, place.missed
    memory = Memory(
        digest("read", changed.path, missed.path),
        Kind.COMPANION,
        f"{missed.path} follows {changed.path}",
        f"The model {model} found that an edit to {changed.path} calls for one to {missed.path}.",
        (cited(head, changed.path, changed.line), cited(head, missed.path, missed.line)),
        reason=place.why,
        source=Source(agent=model),
    )
    return Finding(
        memory=memory,
        problem=Problem.UNTOUCHED,
        changed=changed,
        missed=missed,
        message=f"{changed.path}:{changed.line} changed, but {missed.path}:{missed.line} did not.",
        key=_key(missed, head),
        signals={"model": confidence},
        generated=is_made_by_a_tool(missed.path, head, missed.line),
        confidence=0,
        draft=place.draft,
    )


def _key(missed: Location, head: Tree) -> str:
    document = head.document(missed.path)
    assert document
    text = document.text(missed.line)
    return digest("read", missed.path, text, str(document.lines[: missed.line].count(document.lines[missed.line - 1])))


def _memories_behind(finding: Finding, verdict: Verdict, head: Tree) -> list[Memory]:
    """Also those that would have said the same, of these two files or of this place."""
    files = tuple(cited(head, place.path, for_the_file=True) for place in (finding.changed, finding.missed))
    silenced = (one.finding.memory for one in verdict.rejected if is_near(one.finding.missed, finding.missed))
    return [finding.memory, replace(finding.memory, id=digest(finding.memory.id), citations=files), *silenced]


def _is_the_same(checked: Finding, read: Finding) -> bool:
    if checked.missed.path != read.missed.path:
        return False
    if checked.problem in (Problem.UNTOUCHED, Problem.MISSING_NAME):  # their lines are guesses
        return checked.changed.path == read.changed.path or is_near(checked.missed, read.missed)
    return checked.missed == read.missed


def _one_comment_for_each_cause(own: list[Finding], checked: list[Finding]) -> Iterator[Finding]:
    """A comment holds the findings that show one memory id. The others stay among its former ids, for `forget`."""
    by_cause = defaultdict(list)
    for finding in own:
        by_cause[finding.changed].append(finding)
    leaders = {finding.changed: finding.memory.id for finding in checked if finding.level is Level.COMMENT}
    for cause, findings in by_cause.items():
        first = findings[0].memory
        leader, *former_ids = dict.fromkeys([leaders.get(cause, first.id), *(one.memory.id for one in findings)])
        citations = (first.citations[0], *(one.memory.citations[1] for one in findings))
        memory = replace(first, id=leader, citations=citations, former_ids=tuple(former_ids))
        yield from (replace(finding, memory=memory) for finding in findings)
