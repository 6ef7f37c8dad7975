"""Memories as table rows and list items."""

import re
from collections import Counter
from collections.abc import Sequence

from ghapp.memory.model import Feedback, Memory, Origin
from ghapp.memory.verification import Spot, Status, Verified
from ghapp.render.links import Links
from ghapp.render.markdown import clip, code, counted, message, row, table_head
from ghapp.render.withholding import screened, screened_memory
from ghapp.review.verdict import Finding

MEMORY_HEAD = table_head("Memory", "Places", "ID")

_MAX_PLACES = 8
_MAX_LINKS = 4
_MAX_LINES = 4
_MAX_FACT = 220


def brief(fact: str, limit: int) -> str:
    """Cut after a sentence if that keeps enough, and never inside a backtick span."""
    if len(fact) <= limit:
        return fact
    start = fact[: limit - 1]
    outside = re.sub(r"`[^`]*(`|$)", lambda span: "x" * len(span[0]), start)
    if (end := outside.rfind(". ")) > limit / 4:
        return start[: end + 1]
    return start[:end] + " …" if (end := outside.rfind(" ")) > limit / 4 else clip(fact, limit)


def stored_item(memory: Memory) -> str:
    """A memory that was not verified here, so it gets no permalinks. Its files are named if its fact names none."""
    memory, _ = screened_memory(memory)
    is_placed = any(
        name and name in memory.fact
        for folder, _, file in (cited.path.rpartition("/") for cited in memory.citations[:_MAX_PLACES])
        for name in (file, folder and f"{folder}/")
    )
    places = [] if is_placed else _shortened(_by_file(memory), "file", 2)
    return f"- {message(brief(memory.fact, _MAX_FACT))} <sub>{' · '.join([*places, code(memory.short_id)])}</sub>"


def verified_row(verified: Verified, links: Links, head: str) -> str:
    memory, _ = screened_memory(verified.memory, verified.spots)
    return _row(memory, _spot_labels(verified, links, head))


def out_of_step_row(verified: Verified, links: Links, head: str) -> str:
    """Each place with the value that it holds. The rarest values come first, as they are the likely omissions."""
    memory, spots = screened_memory(verified.memory, verified.spots)
    holders = Counter(seen.value for seen in spots)
    places = [
        f"{_link(seen, links, head)} says {code(seen.value, 80)}" if seen.value else _spot_label(seen, links, head)
        for seen in sorted(spots, key=lambda seen: (not seen.value, holders[seen.value]))
    ]
    return _row(memory, _shortened(places))


def stale_row(finding: Finding, links: Links, head: str) -> str:
    """Something on the default branch that is out of step, such as a dead path or an incomplete list."""
    finding = screened(finding)
    place = links.place(head, finding.missed.path, finding.missed.line)
    return row(message(brief(finding.message, 2 * _MAX_FACT)), place, code(finding.memory.short_id))


def note_item(verified: Verified, links: Links, head: str) -> str:
    memory, places = verified.memory, " · ".join(_spot_labels(verified, links, head))
    return f"- {message(memory.fact)}<br><sub>{code(memory.short_id)} · {message(origin(memory))} · {places}</sub>"


def cited_files(memory: Memory) -> str:
    return "; ".join(_shortened(_by_file(memory), "file"))


def _spot_label(seen: Spot, links: Links, head: str) -> str:
    if seen.status is Status.GONE:
        return f"{code(seen.citation.label)} **gone**"
    return f"{_link(seen, links, head)} {'**changed**' if seen.status is Status.CHANGED else seen.status}"


def origin(memory: Memory) -> str:
    """Plain text."""
    source = memory.source
    match source.origin:
        case Origin.HISTORY if memory.is_quoted:
            return f"Quoted from {memory.citations[0].path}"
        case Origin.HISTORY if memory.is_marker:
            return "Declared by a marker"
        case Origin.HISTORY:
            return "Learned from history" if memory.evidence else "Learned from the files"
        case Origin.PULL_REQUEST:
            return f"Provisional, from pull request {source.pull}"
        case Origin.AGENT:
            return f"Stored by the agent {source.agent}" + (f" for {source.person}" if source.person else "")
        case Origin.PERSON:
            return f"Stated by {source.person or 'a person'}"


def rates(feedback: Feedback) -> str:
    """What became of findings in closed pull requests; empty until there is something to count."""
    closed, thumbs = feedback.findings, feedback.thumbs
    parts = []
    if closed:
        parts.append(
            f"Findings acted on: {feedback.acted_on / closed:.0%} ({feedback.acted_on:,} of {closed:,}; "
            f"{feedback.dismissed:,} dismissed, {feedback.merged_as_is:,} merged as they were)."
        )
    if thumbs:
        parts.append(f"Positive feedback: {feedback.thumbs_up / thumbs:.0%} ({feedback.thumbs_up:,} of {thumbs:,}).")
    return " ".join(parts)


def _link(seen: Spot, links: Links, head: str) -> str:
    return links.place(head, seen.path, seen.line, seen.end_line)


def _row(memory: Memory, places: Sequence[str]) -> str:
    about = f"{message(brief(memory.fact, _MAX_FACT))}<br><sub>{memory.kind} · {message(origin(memory))}</sub>"
    return row(about, "<br>".join(places), code(memory.short_id))


def _spot_labels(verified: Verified, links: Links, head: str) -> list[str]:
    """What the change did comes first, so that it is never among the places left out."""
    ordered = sorted(verified.spots, key=lambda seen: seen.status in (Status.INTACT, Status.MOVED))
    return _shortened([_spot_label(seen, links, head) for seen in ordered], limit=_MAX_LINKS)


def _by_file(memory: Memory) -> list[str]:
    """One label for each file, such as `app.py:3, 17, 40-44`."""
    lines: dict[str, list[str]] = {}
    for citation in memory.citations:
        lines.setdefault(citation.path, []).append(citation.label[len(citation.path) + 1 :])
    labels = []
    for path, cited in lines.items():
        numbers = list(dict.fromkeys(filter(None, cited)))
        listed = ", ".join([*numbers[:_MAX_LINES], "…"] if len(numbers) > _MAX_LINES else numbers)
        labels.append(code(f"{path}:{listed}" if listed else path))
    return labels


def _shortened(items: Sequence[str], noun: str = "place", limit: int = _MAX_PLACES) -> list[str]:
    shown = list(dict.fromkeys(items))
    left_out = len(shown) - limit
    return [*shown[:limit], f"and {counted(left_out, f'more {noun}')}"] if left_out > 0 else shown
