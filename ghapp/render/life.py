"""What `remember` and `forget` print."""

from collections.abc import Callable, Iterator

from ghapp.memory.lifecycle import Tombstone
from ghapp.memory.model import SHORT_ID_LENGTH, Citation, Memory
from ghapp.memory.terms import in_words
from ghapp.render.style import BOLD, DIM, YELLOW, Style
from ghapp.stated.merging import Result

_RESULTS = {"stored": "Remembered", "refreshed": "Refreshed", "corrected": "Corrected", "known": "Already known as"}


def remembered_lines(memory: Memory, result: Result, style: Style, locate: Callable[[str], str]) -> Iterator[str]:
    yield f"{_RESULTS[result]} {style(memory.short_id, YELLOW)}: {style(memory.subject, BOLD)}"
    for citation in memory.citations:
        label = Citation(locate(citation.path), citation.line, citation.end_line).label
        yield f"  {style(label)}  {style(citation.text[:100], DIM)}".rstrip()
    if memory.terms.has_check:
        yield style(f"Reviews check this: {in_words(memory.terms)}")
    elif memory.cites_examples:
        yield "It is a note: reviews show it when its lines change, and agents can recall it."
        if memory.terms.scope:
            yield style(f"It also applies to {memory.terms.scope}.")
    else:
        yield "A change to one of these places but not the others will be reported."


def what_is_left(forgotten: Memory) -> str:
    if forgotten.is_member or forgotten.is_one_name:
        return f"Its rule stays in use. To end that too, forget `{forgotten.family[:SHORT_ID_LENGTH]}`."
    return "It will not be learned again."


def forgotten_line(tombstone: Tombstone, style: Style) -> str:
    memory = tombstone.memory
    subject = style(memory.subject.rstrip("."), BOLD)
    return f"Forgot {style(memory.short_id, YELLOW)}: {subject}. {what_is_left(memory)}"
