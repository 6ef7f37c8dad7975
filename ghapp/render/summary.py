"""The check run's summary: the verdict, then what needs attention, and the rest folded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import quote

from ghapp.config.model import CONFIG_PATH
from ghapp.memory.model import Feedback, Memory
from ghapp.memory.ranking import worth
from ghapp.render.findings import by_memory, describe
from ghapp.render.links import Links
from ghapp.render.markdown import clip, code, counted, fence, message, paragraphs, text
from ghapp.render.memory_rows import (
    MEMORY_HEAD,
    note_item,
    out_of_step_row,
    rates,
    stale_row,
    stored_item,
    verified_row,
)
from ghapp.render.sections import MAX_BYTES, Section, fit
from ghapp.review.strength import is_worth_listing
from ghapp.review.verdict import Finding, Level, Verdict

GREEN_BYTES = 7_900
RELATED_BUDGET = 6_000  # characters of passages, among which the summary finds its few
_RELATED = 3
_BEST, _BEST_ON_A_BRANCH = 20, 100
_UNFOLDED_ROWS, _MAX_ROWS = 5, 100
_FINDING_BYTES, _HINT_BYTES = 15_000, 1_500
_GREEN_TABLE_BYTES = 2_200
_ALL_MEMORIES = "`lockstep memories` lists them all."
_ALL_DRIFT = "`lockstep check --all` lists them all."


@dataclass(frozen=True)
class Output:
    title: str  # plain text
    summary: str


@dataclass(frozen=True)
class Extras:
    """What a summary shows besides the verdict."""

    others: Sequence[Memory] = ()  # the repository's best memories, in order; those shown elsewhere are skipped
    total: int = 0  # how many it has in all
    learned: Sequence[Memory] = ()
    ignored: Sequence[Finding] = ()
    feedback: Feedback = field(default_factory=Feedback)
    remarks: Sequence[str] = ()  # plain text
    page_url: str = ""  # of the memory page, if the server knows its address
    still_failing: bool = False  # a finding was ignored by someone who cannot clear a failing check


def pull_request_summary(verdict: Verdict, links: Links, extras: Extras | None = None) -> Output:
    extras, head = extras or Extras(), verdict.head
    ignored = {finding.key for finding in extras.ignored}
    hints = [finding for finding in verdict.findings if finding.level is Level.HINT and finding.key not in ignored]
    notes = [seen for seen in verdict.touched if seen.memory.cites_examples]
    touched = list({_rule(seen.memory): seen for seen in verdict.touched if not seen.memory.cites_examples}.values())
    title, opening = _verdict(verdict, len(touched), len(hints), extras)
    is_green = not (verdict.comments or verdict.gaps or extras.still_failing)
    table = partial(_table, max_bytes=_GREEN_TABLE_BYTES if is_green else MAX_BYTES)
    parts: list[str | Section] = [
        opening,
        _remarks([*verdict.gaps, *verdict.remarks, *extras.remarks]),
        _findings(verdict.comments, links, head),
        Section(
            (note_item(seen, links, head) for seen in notes),
            len(notes),
            "Conventions to keep in mind",
            intro="These notes cite code that this pull request edits. Lockstep checks their citations, "
            "not whether the notes are true or followed.",
        ),
        "---" if verdict.comments or notes else "",
        _findings(hints, links, head, f"{counted(len(hints), 'hint')}, not sure enough for a comment"),
        _related(verdict, extras, links),
        _findings(extras.ignored, links, head, f"{counted(len(extras.ignored), 'place')} ignored in this pull request"),
        table(
            f"{_memories(len(verdict.drifted))} out of step before this pull request",
            (out_of_step_row(seen, links, head) for seen in verdict.drifted),
            len(verdict.drifted),
        ),
        table(
            f"{_memories(len(touched))} that this pull request touches",
            (verified_row(seen, links, head) for seen in sorted(touched, key=lambda seen: -worth(seen.memory))),
            len(touched),
            "A status describes the cited code at the head commit.",
        ),
        Section(
            map(stored_item, extras.learned),
            len(extras.learned),
            f"{_memories(len(extras.learned))} learned from this pull request",
            folded=True,
            intro="Provisional: a merge into the default branch confirms them. Otherwise they expire.",
            max_bytes=_GREEN_TABLE_BYTES,
        ),
        _best(extras, [*(seen.memory for seen in (*verdict.touched, *verdict.drifted)), *extras.learned]),
        _footer(extras, links, head),
    ]
    return Output(title, fit(parts, GREEN_BYTES if is_green else MAX_BYTES))


def branch_summary(branch: str, head: str, stale: Sequence[Finding], links: Links, extras: Extras) -> Output:
    """For the default branch's head: what is out of step today, then the best memories."""
    if count := len(stale):
        title = f"{counted(count, 'place')} out of step"
        opening = (
            f"**Some places on {code(branch)} no longer agree.** If one was missed, bring it up to date. "
            "If they are no longer linked, comment `/lockstep forget ID` on any pull request."
        )
    elif extras.total:
        title, opening = "Nothing found", f"**Nothing was found to be out of step on {code(branch)}.**"
    else:
        title, opening = _NOTHING_LEARNED
    rows = [stale_row(finding, links, head) for finding in stale[:_MAX_ROWS]]
    shown, folded = rows[:_UNFOLDED_ROWS], rows[_UNFOLDED_ROWS:]
    best = list(filter(is_worth_listing, extras.others))[:_BEST_ON_A_BRANCH]
    parts: list[str | Section] = [
        opening,
        _remarks(extras.remarks),
        Section(shown, len(shown), head=MEMORY_HEAD, rest=_ALL_DRIFT),
        Section(
            folded,
            count - len(shown),
            f"{count - len(shown):,} more out of step",
            folded=True,
            head=MEMORY_HEAD,
            rest=_ALL_DRIFT,
            max_bytes=MAX_BYTES // 4,
        ),
        Section(map(stored_item, best), len(best), "What Lockstep knows about this repository"),
        _footer(extras, links, head),
    ]
    return Output(title, fit(parts))


def failure_summary(reason: str) -> Output:
    """`reason` is plain text without secrets."""
    return Output(
        "The review could not be completed",
        paragraphs(
            "**Lockstep could not review this commit.** That says nothing about the change itself.",
            _quoted(reason),
            "Re-run this check, or comment `/lockstep recheck`. If it fails again, the server's log has the details.",
        ),
    )


def config_summary(problem: str, links: Links, base: str) -> Output:
    return Output(
        f"{CONFIG_PATH} is not valid",
        paragraphs(
            f"**Nothing was reviewed, because {links.place(base, CONFIG_PATH)} has a mistake.**",
            _quoted(problem),
            "The file is read from the base branch, so a correction takes effect once it is merged there.",
        ),
    )


def notice_summary(title: str, explanation: str) -> Output:
    return Output(title, message(explanation, 2000))


_NOTHING_LEARNED = (
    "No memories yet",
    "**Lockstep has no memories of this repository yet.** It learns from places that change together on the default "
    "branch, and from `/lockstep remember`.",
)


def _verdict(verdict: Verdict, touched: int, hints: int, extras: Extras) -> tuple[str, str]:
    if missed := len(verdict.comments):
        title = f"{counted(missed, 'place')} out of step" + (" (only partly checked)" if verdict.gaps else "")
        return title, f"### ⚠️ This pull request seems to have missed {counted(missed, 'place')}"
    if extras.still_failing:
        return "Ignored findings need a maintainer", (
            "### ⚠️ The author ignored findings that fail this check\n\n"
            "Someone with write access can clear them with `/lockstep ignore`."
        )
    counts = [counted(hints, "hint") if hints else "", f"{len(extras.ignored):,} ignored" if extras.ignored else ""]
    asides = f" ({', '.join(filter(None, counts))})" if any(counts) else ""
    if verdict.gaps:
        return f"Only partly checked{asides}", (
            "### Only partly checked\n\nSomething was left out, so this pull request may still have missed a place."
        )
    if not (extras.total or verdict.touched or verdict.findings or extras.ignored):
        return _NOTHING_LEARNED
    if asides:
        return f"Nothing found{asides}", "### ✅ Nothing found to fix"
    reach = f"was checked against {_memories(touched)}" if touched else "touches no link that Lockstep knows"
    return "Nothing found", f"### ✅ Nothing found\n\nThis pull request {reach}."


def _remarks(remarks: Sequence[str]) -> Section:
    return Section((f"> {message(remark)}" for remark in remarks), len(remarks), separator="\n>\n")


def _findings(findings: Sequence[Finding], links: Links, head: str, folded_as: str = "") -> Section:
    groups = by_memory(findings)
    items = (
        paragraphs(
            describe(group, links, head, budget=_HINT_BYTES if folded_as else _FINDING_BYTES),
            f"<sub>Memory {code(group[0].memory.short_id)}</sub>",
        )
        for group in groups
    )
    rest = "`lockstep check` lists them all."
    return Section(items, len(groups), folded_as, folded=bool(folded_as), separator="\n\n---\n\n", rest=rest)


def _related(verdict: Verdict, extras: Extras, links: Links) -> Section:
    """The best passage of each of the best files that no finding names."""
    named = {finding.missed.path for finding in (*verdict.findings, *extras.ignored)}
    items: dict[str, str] = {}
    for passage in verdict.related or ():
        if passage.path not in named and len(items) < _RELATED:
            place = links.place(verdict.head, passage.path, passage.line, passage.end)
            items.setdefault(passage.path, f"- {place}: {text(passage.why)}")
    intro = "A search found these. They are not findings, and nothing was checked there."
    return Section(items.values(), len(items), "Places to look at", folded=True, intro=intro)


def _table(title: str, rows: Iterable[str], total: int, intro: str = "", *, max_bytes: int) -> Section:
    return Section(rows, total, title, True, intro, MEMORY_HEAD, rest=_ALL_MEMORIES, max_bytes=max_bytes)


def _best(extras: Extras, shown: Sequence[Memory]) -> Section:
    ids = set(map(_rule, shown))
    best = [memory for memory in extras.others if memory.id not in ids and is_worth_listing(memory)][:_BEST]
    title = f"{'More of what' if shown else 'What'} Lockstep knows about this repository"
    return Section(map(stored_item, best), len(best), title, folded=True)


def _footer(extras: Extras, links: Links, head: str) -> str:
    sentences = [f"Checked at {links.commit(head)}.", rates(extras.feedback), "Commands: `/lockstep help`."]
    if not extras.total:
        everything = ""
    elif extras.page_url:
        everything = f"[Browse {_memories(extras.total)}]({quote(extras.page_url, safe='/:%')})"
    else:
        everything = f"Lockstep has {_memories(extras.total)}. In a clone, try `lockstep browse`."
    return paragraphs(everything, f"<sub>{' '.join(filter(None, sentences))}</sub>")


def _rule(memory: Memory) -> str:
    """One member of a family stands for the others."""
    return memory.family if memory.is_member else memory.id


def _memories(number: int) -> str:
    return counted(number, "memory", "memories")


def _quoted(cause: str) -> str:
    return fence((clip(line, 300) for line in cause.splitlines()[:20]), "text")
