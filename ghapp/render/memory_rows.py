"""Memories as table rows and list items."""

from collections.abc import Sequence

from ghapp.memory.model import Feedback, Kind, Memory, Origin
from ghapp.memory.verification import Sighting, Status, Verified
from ghapp.render.links import Links
from ghapp.render.markdown import code, row, table_head, text

MEMORY_HEAD = table_head("Memory", "Places", "ID")

_MAX_PLACES = 8
_MAX_SUBJECT = 160
_MAX_FACT = 300


def stored_row(memory: Memory) -> str:
    """A memory that was not verified here, so its lines get no permalinks."""
    return _row(memory, [code(citation.label) for citation in memory.citations[:_MAX_PLACES]])


def verified_row(verified: Verified, links: Links, head: str) -> str:
    return _row(verified.memory, [sighting(seen, links, head) for seen in verified.sightings[:_MAX_PLACES]])


def out_of_step_row(verified: Verified, links: Links, head: str) -> str:
    """Each place with the value that it holds. The rarest values come first, as they are the likely omissions."""
    values = [seen.value for seen in verified.sightings]
    sightings = sorted(verified.sightings, key=lambda seen: (not seen.value, values.count(seen.value)))
    places = [
        f"{_link(seen, links, head)} says {code(seen.value, 80)}" if seen.value else sighting(seen, links, head)
        for seen in sightings[:_MAX_PLACES]
    ]
    return _row(verified.memory, places)


def note_item(verified: Verified, links: Links, head: str) -> str:
    memory = verified.memory
    places = _shortened([sighting(seen, links, head) for seen in verified.sightings[:_MAX_PLACES]], memory)
    return f"- {text(memory.fact)}<br><sub>{code(memory.short_id)}, {origin(memory)} · {' · '.join(places)}</sub>"


def places_of(memory: Memory) -> str:
    return ", ".join(_shortened([code(citation.label) for citation in memory.citations[:_MAX_PLACES]], memory))


def sighting(seen: Sighting, links: Links, head: str) -> str:
    if seen.status is Status.GONE:
        return f"{code(seen.citation.label)} **gone**"
    return f"{_link(seen, links, head)} {'**changed**' if seen.status is Status.CHANGED else seen.status}"


def origin(memory: Memory) -> str:
    source = memory.source
    match source.origin:
        case Origin.HISTORY:
            return "from a marker" if memory.kind is Kind.DECLARED else "from history"
        case Origin.PULL_REQUEST:
            return f"provisional, from pull request {source.pull}"
        case Origin.AGENT:
            return f"stated by the agent {code(source.agent, 60)}"
        case Origin.PERSON:
            return f"stated by {code(source.person, 60) if source.person else 'a person'}"


def rates(feedback: Feedback) -> str:
    """What became of findings in closed pull requests; empty until there is something to count."""
    closed = feedback.acted_on + feedback.dismissed + feedback.merged_as_is
    thumbs = feedback.thumbs_up + feedback.thumbs_down
    parts = []
    if closed:
        parts.append(
            f"Findings acted on: {feedback.acted_on / closed:.0%} ({feedback.acted_on:,} of {closed:,}; "
            f"{feedback.dismissed:,} dismissed, {feedback.merged_as_is:,} merged as they were)."
        )
    if thumbs:
        parts.append(f"Positive feedback: {feedback.thumbs_up / thumbs:.0%} ({feedback.thumbs_up:,} of {thumbs:,}).")
    return " ".join(parts)


def _link(seen: Sighting, links: Links, head: str) -> str:
    return links.place(head, seen.path, seen.line, seen.end_line)


def _row(memory: Memory, places: Sequence[str]) -> str:
    words = text(memory.fact, _MAX_FACT) if memory.kind is Kind.NOTE else text(memory.subject, _MAX_SUBJECT)
    about = f"{words}<br><sub>{memory.kind}, {origin(memory)}</sub>"
    return row(about, "<br>".join(_shortened(places, memory)), code(memory.short_id))


def _shortened(places: Sequence[str], memory: Memory) -> list[str]:
    left_out = len(memory.citations) - len(places)
    return [*places, f"and {left_out:,} more"] if left_out > 0 else list(places)
