"""What `remember` and `forget` print."""

from collections.abc import Callable, Iterator

from ghapp.memory.lifecycle import Tombstone
from ghapp.memory.model import SHORT_ID_LENGTH, Citation, Memory
from ghapp.memory.terms import in_words
from ghapp.render.style import BOLD, DIM, YELLOW, Style
from ghapp.stated.merging import Result
from ghapp.text.phrases import quoted

_RESULTS = {"stored": "Remembered", "refreshed": "Refreshed", "corrected": "Corrected", "known": "Already known as"}


def remembered_lines(memory: Memory, result: Result, style: Style, locate: Callable[[str], str]) -> Iterator[str]:
    yield f"{_RESULTS[result]} {style(memory.short_id, YELLOW)}: {style(memory.subject, BOLD)}"
    for citation in memory.citations:
        label = Citation(locate(citation.path), citation.line, citation.end_line).label
        yield f"  {style(label)}  {style(citation.text[:100], DIM)}".rstrip()
    yield style(what_it_does(memory))


def what_it_does(memory: Memory) -> str:
    terms = memory.terms
    if terms.has_check:
        return f"Reviews check this: {in_words(terms)}"
    if not memory.cites_examples:
        return "A change to one of these places but not the others will be reported."
    files = "new files" if terms.is_inferred else "files"
    scope = f" It also applies to {files} in {quoted(terms.scope)}." if terms.scope else ""
    return f"It is a note: reviews show it when its lines change, and agents can recall it.{scope}"


def what_is_left(forgotten: Memory) -> str:
    if forgotten.is_member or forgotten.is_one_name:
        return f"Its rule stays in use. To end that too, forget `{forgotten.family[:SHORT_ID_LENGTH]}`."
    return "It will not be learned again."


def forgotten_line(tombstone: Tombstone, style: Style) -> str:
    memory = tombstone.memory
    subject = style(memory.subject.rstrip("."), BOLD)
    return f"Forgot {style(memory.short_id, YELLOW)}: {subject}. {what_is_left(memory)}"
