"""The words for a broken memory, shared by comments and the check summary."""

from collections.abc import Iterable, Iterator, Sequence

from ghapp.memory.model import Kind, Memory, Origin
from ghapp.render.links import Links
from ghapp.render.markdown import clip, code, counted, fence, message, paragraphs, text
from ghapp.render.sections import Section, fit
from ghapp.render.withholding import WHY_WITHHELD, shows_credential, withheld
from ghapp.review.candidate import Problem
from ghapp.review.verdict import Finding
from ghapp.text.diff import Edit
from ghapp.text.phrases import listed

Group = Sequence[Finding]  # the findings of one memory

THIS_LINE = "this line"
_MAX_EVIDENCE = 3
_MAX_PLACES = 20
_MAX_DIFF_LINES = 20
_MAX_DIFF_WIDTH = 1000
_MAX_DIFF_CHARACTERS = 2500
_MAX_NAMES = 6
_MAX_VALUE = 80
_GROUP_BYTES = 40_000


def by_memory(findings: Iterable[Finding]) -> list[tuple[Finding, ...]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.memory.id, []).append(finding)
    return [tuple(group) for group in groups.values()]


def describe(
    group: Group,
    links: Links,
    head: str,
    *,
    on_changed_line: bool = False,
    suggested: Finding | None = None,
    budget: int = _GROUP_BYTES,
) -> str:
    """What is out of step, why we think so, and the fix for each place. `suggested` is the place commented on."""
    is_withheld = any(map(shows_credential, group[: _MAX_PLACES + 1]))
    if is_withheld:
        group, suggested = tuple(map(withheld, group)), None
    changed = group[0].changed
    source = THIS_LINE if on_changed_line else links.place(head, changed.path, changed.line)
    parts: list[str | Section] = [f"**{headline(group)}** {_grounds(group, links, source)}".strip()]
    if suggested and suggested.edit:
        parts.append(
            paragraphs(f"Here, at {_place(suggested, group, links, head)}", fence(suggested.edit.added, "suggestion"))
        )
    others = [finding for finding in group if finding is not suggested]
    places = (
        paragraphs(_place(finding, group, links, head), _remark(finding), _remedy(finding))
        for finding in others[:_MAX_PLACES]
    )
    parts.append(Section(places, len(others), separator="\n\n", rest="`lockstep check` lists them all."))
    return fit([*parts, WHY_WITHHELD if is_withheld else ""], budget)


def headline(group: Group) -> str:
    first, one = group[0], len(group) == 1
    places, old, new = counted(len(group), "other place"), _value(first.old), _value(first.new)
    if not _alike(group):
        return f"{places} are out of step."
    match first.problem:
        case Problem.STALE_VALUE:
            return f"{places} still {'says' if one else 'say'} {old}."
        case Problem.DIVERGED:
            return f"{places} went to a different value than {new}."
        case Problem.MISSING_EDIT:
            copies = len({finding.missed.path for finding in group})
            edits = "this edit" if copies == len(group) else counted(len(group), "edit")
            return f"{counted(copies, 'copy', 'copies')} of this code {'lacks' if copies == 1 else 'lack'} {edits}."
        case Problem.UNTOUCHED if all(finding.generated for finding in group):
            return f"{counted(len(group), 'generated file')} {'was' if one else 'were'} not regenerated."
        case Problem.UNTOUCHED:
            return f"{counted(len(group), 'linked place')} did not change."
        case Problem.MISSING_NAME:
            return f"{missing_names(first)} {'are' if first.also else 'is'} missing from {places}."
        case Problem.STALE_NAME:
            return f"{places} still {'uses' if one else 'use'} the old name {old}."
        case Problem.MISSING_FILE:
            return f"{counted(len(group), 'file')} {'seems' if one else 'seem'} to be missing."
        case Problem.UNKNOWN_TARGET:
            return "A marker cannot be followed."
        case Problem.DEAD_LINK:
            return f"{counted(len(group), 'link')} {'leads' if one else 'lead'} nowhere."
        case Problem.BROKEN_CONVENTION:
            return f"{counted(len(group), 'place')} {'departs' if one else 'depart'} from a convention."


def _alike(group: Group) -> bool:
    return len({(finding.problem, finding.old, finding.new) for finding in group}) == 1 or all(
        finding.problem is Problem.UNKNOWN_TARGET for finding in group
    )


def _value(value: str) -> str:
    return code(value, _MAX_VALUE)


def missing_names(finding: Finding) -> str:
    return listed(map(_value, (finding.new, *finding.also)), quote=False, rest="more", most=_MAX_NAMES)


def what_is_wrong(finding: Finding) -> str:
    """For a finding about one place, its message without that place."""
    return finding.message.removeprefix(f"{finding.missed.path}:{finding.missed.line}").lstrip(": ")


def _grounds(group: Group, links: Links, source: str) -> str:
    memory = group[0].memory
    it, them = ("It", "it") if len(group) == 1 else ("They", "them")
    if group[0].problem in (Problem.UNKNOWN_TARGET, Problem.DEAD_LINK):
        return ""
    if group[0].is_models_own:
        return f"A model found {them} by reading the change at {source}."
    fact = message(memory.fact)
    if memory.kind is Kind.RULE or memory.is_quoted:
        return f"A {'guide' if memory.is_quoted else 'rule'} of this repository applies to {source}: “{fact}”"
    if memory.terms.scope or memory.kind is Kind.LIST:
        return fact
    if memory.is_marker:
        return f"A `LINT.ThenChange` marker links {them} to {source}."
    if memory.source.origin is Origin.PERSON:
        who = code(memory.source.person) if memory.source.person else "A maintainer"
        return f"{who} linked {them} to {source}: “{fact}”"
    if memory.source.origin is Origin.AGENT and not memory.evidence:
        return f"The agent {code(memory.source.agent)} links {them} to {source}."
    changes = evidence(memory, links) if memory.evidence else ""
    if memory.kind is not Kind.VALUE:
        return f"{fact} See {source}" + (f", and before it {changes}." if changes else ".")
    return f"{it} changed together with {source} in {changes}." if changes else f"A memory links {them} to {source}."


def evidence(memory: Memory, links: Links) -> str:
    shown = list(dict.fromkeys(links.change(change) for change in memory.evidence))[:_MAX_EVIDENCE]
    earlier = max(memory.record.held, len(memory.evidence)) - len(shown)
    return listed([*shown, counted(earlier, "other change")] if earlier > 0 else shown, quote=False)


def _place(finding: Finding, group: Group, links: Links, head: str) -> str:
    missed = finding.missed
    link = links.place(head, missed.path, missed.line)
    match finding.problem:
        case Problem.UNKNOWN_TARGET:
            return text(finding.message)
        case Problem.BROKEN_CONVENTION:
            return f"{link} {message(what_is_wrong(finding))}"
        case Problem.DEAD_LINK:
            return f"{link} {text(what_is_wrong(finding))}"
        case Problem.MISSING_FILE if missed.path.endswith("/"):
            return f"{links.place(head, missed.path)} has no new file."
        case Problem.MISSING_FILE:
            return f"{code(missed.path)} was not added."
        case Problem.DIVERGED:
            return f"{link} says {_value(finding.found)}."
        case _ if _alike(group):
            return link
        case Problem.STALE_VALUE | Problem.STALE_NAME:
            return f"{link} still says {_value(finding.old)}."
        case Problem.MISSING_NAME:
            return f"{link} lacks {missing_names(finding)}."
        case Problem.MISSING_EDIT:
            return f"{link} lacks this edit."
        case Problem.UNTOUCHED:
            return f"{link} did not change."


def _remark(finding: Finding) -> str:
    return f"> {code(finding.read_by)} says: {message(finding.remark)}" if finding.remark else ""


def _remedy(finding: Finding) -> str:
    if finding.generated:
        return f"Run {code(finding.command) if finding.command else 'its generator'} rather than editing it by hand."
    if finding.edit:
        return paragraphs("" if finding.edit.removed else "Add above that line:", _diff(finding.edit))
    if finding.draft:
        how = f"`/lockstep fix {finding.memory.short_id}` or `lockstep check --fix --drafts`"
        where = "" if finding.draft.removed else f" It goes above line {finding.draft.line}."
        return paragraphs(
            f"**Draft**, written by the model.{where} Read it, then apply it with {how}.", _diff(finding.draft)
        )
    if finding.precedent and finding.problem is Problem.MISSING_EDIT:
        return paragraphs("It needs its own version of this:", _diff(Edit(0, (), finding.precedent)))
    if finding.precedent:
        return paragraphs("A neighbour shows the form:", fence([clip(finding.precedent[0], _MAX_DIFF_WIDTH)]))
    return ""


def _diff(edit: Edit) -> str:
    return fence([*_side("-", edit.removed), *_side("+", edit.added)], "diff")


def _side(sign: str, lines: Sequence[str]) -> Iterator[str]:
    characters = 0
    for index, line in enumerate(lines):
        if index == _MAX_DIFF_LINES or characters > _MAX_DIFF_CHARACTERS:
            yield f" … {counted(len(lines) - index, 'more line')}"
            return
        characters += len(line.encode("utf-8", "replace"))
        yield sign + clip(line, _MAX_DIFF_WIDTH)
