"""Memories as a section for an AGENTS.md."""

from collections.abc import Sequence

from ghapp.memory.verification import Verified
from ghapp.render.markdown import code, counted, message, paragraphs, text
from ghapp.stated.statements import MAX_LENGTHS

MAX_MEMORIES = 100  # an agent reads the whole file in every conversation
_MAX_PLACES = 20


def agents_section(memories: Sequence[Verified], total: int) -> str:
    links = [_item(verified) for verified in memories if not verified.memory.cites_examples]
    notes = [_item(verified) for verified in memories if verified.memory.cites_examples]
    left_out = counted(total - len(memories), "other memory", "other memories")
    return paragraphs(
        "## Repository memory",
        "Written by `lockstep export --format markdown`. Line numbers drift, so read the cited code before relying "
        "on an entry. Run `lockstep check` before you commit.",
        paragraphs("### Places that change together", "\n".join(links)) if links else "",
        paragraphs("### Conventions", "\n".join(notes)) if notes else "",
        f"Left out: {left_out}, lower in rank or not borne out by the checkout." if total > len(memories) else "",
    )


def _item(verified: Verified) -> str:
    memory, limit = verified.memory, MAX_LENGTHS["fact"]
    places = ", ".join(code(seen.label) for seen in verified.spots[:_MAX_PLACES])
    more = len(verified.spots) - _MAX_PLACES
    is_repeated = " ".join(memory.fact.split()).startswith(memory.subject.removesuffix("…")) and " " in memory.subject
    is_repeated |= not memory.is_stated  # a learned memory's subject only shortens its fact
    subject = "" if is_repeated else f"{text(memory.subject)}: "
    lines = [
        f"- {subject}{message(memory.fact, limit)}",
        f"  - See {places}" + f" and {more} more" * (more > 0),
    ]
    return "\n".join([*lines, f"  - Why: {text(memory.reason, limit)}"] if memory.reason else lines)
