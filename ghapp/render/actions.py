"""A verdict as GitHub Actions workflow commands, which the runner shows as annotations."""

from collections.abc import Iterator

from ghapp.render.annotations import annotated_place, annotation_lines
from ghapp.render.markdown import clip, code, counted, message, row, table_head
from ghapp.render.printable import printable, printable_lines
from ghapp.render.sections import Section, fit
from ghapp.render.withholding import MAX_QUOTED, screened
from ghapp.review.verdict import Finding, Level, Verdict

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_MESSAGE, **str.maketrans({":": "%3A", ",": "%2C"})}


def workflow_commands(verdict: Verdict) -> Iterator[str]:
    for finding in map(screened, verdict.findings):
        place = annotated_place(finding)
        yield _command(
            _severity(finding),
            clip("\n".join(annotation_lines(finding)), MAX_QUOTED),
            file=place.path,
            line=str(max(1, place.line)),
            title=f"Lockstep: {finding.memory.subject}",
        )
    for notice in verdict.gaps:
        yield _command("warning", notice, title="Lockstep: only partly checked")
    for remark in verdict.remarks:
        yield _command("notice", remark, title="Lockstep")


def step_summary(verdict: Verdict) -> str:
    """GitHub shows only ten annotations of a severity for a step, so the job's page lists everything."""
    count, findings = len(verdict.comments), verdict.findings
    headline = f"{counted(count, 'place')} out of step" if count else "nothing found"
    rows = (
        row(code(f"{one.missed.path}:{one.missed.line}"), one.level, message(one.sentence))
        for one in map(screened, findings)
    )
    parts: list[str | Section] = [
        f"### Lockstep: {headline}" + (" in the part that was checked" if verdict.gaps else ""),
        *map(message, (*verdict.gaps, *verdict.remarks)),
        Section(rows, len(findings), head=table_head("Place", "Level", "Finding"), rest="The log has them all."),
    ]
    return fit(parts) + "\n"


def _severity(finding: Finding) -> str:
    if finding.level is Level.HINT:
        return "notice"
    return "error" if finding.can_fail else "warning"


def _command(name: str, said: str, **properties: str) -> str:
    listed = ",".join(f"{key}={printable(value.translate(_IN_PROPERTY))}" for key, value in properties.items())
    return f"::{name} {listed}::{printable_lines(said).translate(_IN_MESSAGE)}"
