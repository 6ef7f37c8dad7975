"""A verdict as a compiler would print it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from ghapp.memory.model import Kind, Memory
from ghapp.render.excerpts import MAX_LINES, Gutter, first_difference
from ghapp.render.findings import headline, missing_names, what_is_wrong
from ghapp.render.json import day
from ghapp.render.markdown import counted
from ghapp.render.style import BLUE, BOLD, CYAN, DIM, GREEN, RED, YELLOW, Style
from ghapp.render.withholding import screened_verdict
from ghapp.review.candidate import Location, Problem
from ghapp.review.passage import Passage
from ghapp.review.verdict import Finding, Level, Verdict
from ghapp.text.document import Tree
from ghapp.text.secrets import WITHHELD, without_credentials

MAX_HINTS = 10
MAX_EVIDENCE = 2

# Under the missed line. The other problems are about one place, and their message says it.
_LABELS = {
    Problem.STALE_VALUE: "should be `{new}`",
    Problem.DIVERGED: "became `{found}`, not `{new}`",
    Problem.MISSING_EDIT: "not edited",
    Problem.UNTOUCHED: "not changed",
    Problem.MISSING_NAME: "{names} belongs near here",
    Problem.STALE_NAME: "renamed to `{new}`",
    Problem.MISSING_FILE: "no file was added",
}


class Terminal:
    """`head` has the lines to quote; `locate` turns a repository's path into one that the user can open."""

    def __init__(self, head: Tree, style: Style, locate: Callable[[str], str] = str) -> None:
        self._head, self._style, self._locate = head, style, locate

    def report(self, verdict: Verdict, *, fix_command: str = "lockstep check --fix") -> Iterator[str]:
        # Counted before screening, since a fix that must not be shown is applied all the same.
        fixable = sum(1 for finding in verdict.comments if finding.edit and not finding.generated)
        advice = f" `{fix_command}` puts {fixable} right." if fixable and fix_command else ""
        verdict = screened_verdict(verdict)
        groups = defaultdict(list)
        for finding in verdict.comments:
            groups[finding.memory.id, finding.changed, finding.problem, finding.old, finding.new].append(finding)
        for group in groups.values():
            yield from self._group(group)
            yield ""
        hints = [finding for finding in verdict.findings if finding.level is Level.HINT]
        asides = list(self._asides(verdict, hints))
        yield from [*asides, ""] if asides else []
        yield from self._related(verdict.related or ())
        yield from self._summary(verdict, len(hints), advice)

    def _group(self, findings: Sequence[Finding]) -> Iterator[str]:
        first, style = findings[0], self._style
        lines = [first.changed.line, *(f.missed.line + (MAX_LINES if f.edit or f.draft else 0) for f in findings)]
        gutter = Gutter(style, len(str(max(lines))))
        yield style(f"error[{first.memory.kind}]", BOLD, RED) + style(f": {headline(findings).rstrip('.')}", BOLD)
        if first.problem in _LABELS:
            was = f"changed from `{first.old}`" if first.old and first.new else "changed here"
            yield from self._excerpt(gutter, first.changed, first.new, "-", was, BLUE)
            for finding in findings:
                yield from self._missed(gutter, finding)
            yield gutter.row()
        else:
            for finding in findings:
                yield from self._excerpt(gutter, finding.missed, "", "^", "here", RED)
                yield gutter.note("problem", what_is_wrong(finding))
        if first.problem is not Problem.UNKNOWN_TARGET:  # a broken marker cannot be waived
            yield from (gutter.note(label, text) for label, text in _grounds(first.memory))

    def _missed(self, gutter: Gutter, finding: Finding) -> Iterator[str]:
        label = _LABELS[finding.problem].format(new=finding.new, found=finding.found, names=missing_names(finding))
        if finding.problem is Problem.STALE_NAME and not finding.new:
            label = "no longer there"
        value = finding.found or finding.old
        yield from self._excerpt(gutter, finding.missed, value, "^", label, RED, finding.expected)
        if finding.remark:
            yield gutter.note(f"{finding.read_by} says", finding.remark)
        if finding.generated:
            how = f"with `{finding.command}`" if finding.command else "rather than editing it"
            yield gutter.note("help", f"this file is generated: regenerate it {how}")
        elif finding.edit:
            yield gutter.note("fix", "")
            yield from gutter.diff(finding.edit)
        elif finding.draft:
            yield gutter.note("draft", "written by the model; `lockstep check --fix --drafts` applies it")
            yield from gutter.diff(finding.draft)
        elif finding.precedent:
            is_copy = finding.problem is Problem.MISSING_EDIT
            yield gutter.note("help", "it needs its own version of this" if is_copy else "a neighbour shows the form")
            yield from gutter.quoted(finding.precedent)

    def _excerpt(
        self, gutter: Gutter, place: Location, value: str, mark: str, label: str, colour: str, fixed: str | None = None
    ) -> Iterator[str]:
        document = self._head.document(place.path)
        if not document or value == WITHHELD or not 0 < place.line <= len(document.lines):
            yield gutter.heading(self._locate(place.path) + (f":{place.line}" if document and place.line else ""))
            yield gutter.row(self._style(label, BOLD, colour))
            return
        text = without_credentials(document.lines[place.line - 1])
        start, end = _span(text, value, fixed)
        yield gutter.heading(f"{self._locate(place.path)}:{place.line}:{start + 1}")
        yield from gutter.marked(place.line, text, start, end, mark, label, colour)

    def _asides(self, verdict: Verdict, hints: Sequence[Finding]) -> Iterator[str]:
        def aside(label: str, colour: str, text: str, memory: Memory | None = None) -> str:
            line = self._style(label, BOLD, colour) + self._style(f": {text}")
            return line + self._style(f" [{memory.short_id}]", DIM) if memory else line

        for hint in hints[:MAX_HINTS]:
            yield aside("hint", YELLOW, hint.sentence, hint.memory)
        if len(hints) > MAX_HINTS:
            yield aside("hint", YELLOW, f"and {len(hints) - MAX_HINTS} more, which --json lists")
        said = {finding.memory.id for finding in verdict.comments}
        notes = [seen.memory for seen in verdict.touched if seen.memory.cites_examples and seen.memory.id not in said]
        for note in notes[:MAX_HINTS]:
            yield aside("note", CYAN, note.fact, note)
        for drifted in verdict.drifted[:MAX_HINTS]:
            one_for_each_value = {seen.value: seen.label for seen in reversed(drifted.spots) if seen.value}
            places = ", ".join(f"{label} says {value}" for value, label in reversed(one_for_each_value.items()))
            yield aside("note", CYAN, f"already out of step before this change: {places}", drifted.memory)
        if left_out := len(notes[MAX_HINTS:]) + len(verdict.drifted[MAX_HINTS:]):
            yield aside("note", CYAN, f"and {left_out} more, which `lockstep memories` lists")
        for remark in verdict.remarks:
            yield aside("note", CYAN, remark)
        for notice in verdict.gaps:
            yield aside("skipped", YELLOW, notice)

    def _related(self, passages: Sequence[Passage]) -> Iterator[str]:
        if not passages:
            return
        yield self._style("Places to look at", BOLD) + " (found by a search, and not checked)"
        for passage in passages:
            place = f"{self._locate(passage.path)}:{passage.line}-{passage.end}"
            yield self._style(f"  {place}", CYAN) + self._style(f": {passage.why}")
        yield ""

    def _summary(self, verdict: Verdict, hints: int, advice: str) -> Iterator[str]:
        also = f" ({counted(hints, 'hint')})" if hints else ""
        partly = self._style("Only partly checked", BOLD, YELLOW)
        if verdict.comments:
            missed = self._style(counted(len(verdict.comments), "missed place"), BOLD, RED) + f"{also}.{advice}"
            yield f"{missed} {partly}." if verdict.gaps else missed
        elif verdict.gaps:
            yield f"{partly}{also}."
        else:
            yield self._style("Nothing found", BOLD, GREEN) + f"{also}."


def _span(text: str, value: str, fixed: str | None) -> tuple[int, int]:
    """Where the value stands (the occurrence that the fix rewrites), or else the whole line."""
    if value and value in text:
        near = max(0, first_difference(text, fixed) - len(value)) if fixed else 0
        start = found if (found := text.find(value, near)) >= 0 else text.index(value)
        return start, start + len(value)
    return (len(text) - len(text.lstrip()), len(text.rstrip())) if text.strip() else (0, 0)


def _grounds(memory: Memory) -> Iterator[tuple[str, str]]:
    if not memory.evidence:
        yield "declared" if memory.kind is Kind.DECLARED else "because", memory.fact
    for change in memory.evidence[:MAX_EVIDENCE]:
        name = f"#{change.pull}" if change.pull else change.commit[:9]
        when = f" on {day(change.time)}" if day(change.time) else ""
        title = change.title.removesuffix(f" (#{change.pull})")
        yield "evidence", f"changed together in {name}{when}" + (f": {title}" if title else "")
    record = memory.record
    if (total := record.held + record.broken) > 1 and memory.evidence:
        yield "record", f"kept in step {record.held} of {total} times"
    if memory.is_marker:
        yield "help", "if this is intended, put NO_IFTTT=reason in a commit message"
    else:
        yield "help", f"see `lockstep why {memory.short_id}`; wrong for good? `lockstep forget {memory.short_id}`"
