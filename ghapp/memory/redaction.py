"""Takes out of a memory what must not be kept: credentials, code that the repository has lost, or all of its text."""

from collections.abc import Callable, Iterable

from msgspec import json
from msgspec.structs import replace

from ghapp.memory.ids import place_keys
from ghapp.memory.model import Citation, Memory, Terms
from ghapp.text.secrets import WITHHELD, credential_in, credentials_in, may_hold_credential, without_credentials

ERASED = "[erased]"
_UNWORDED = "A possible credential in"
_STAND_IN = "withheld"
_MIN_TELLING_LENGTH = 4  # a shorter value stands in any sentence by chance


def without_secrets(memory: Memory) -> Memory:
    """A value that is a credential gets a stand-in, so its places are still found and compared."""
    if memory.members:  # each was cleaned before the family was made of it
        return replace(without_secrets(replace(memory, members=())), members=memory.members)
    if not may_hold_credential(json.encode(memory).decode()):
        return memory
    stand_ins = _stand_ins(memory.citations)

    blocks = [cited.lines for cited in memory.citations] + [old.added for old in memory.precedents]
    found = {text[start:end] for text in map("\n".join, blocks) for start, end, _ in credentials_in(text)}
    known = sorted(
        (value for value in {*found, *stand_ins} if len(value) >= _MIN_TELLING_LENGTH), key=len, reverse=True
    )

    def cleaned(text: str) -> str:
        """One place may show it without the words that give it away."""
        text = without_credentials(text)
        for value in known:
            text = text.replace(value, WITHHELD)
        return text

    kept = replace(
        memory,
        subject=cleaned(memory.subject),
        fact=cleaned(memory.fact),
        reason=cleaned(memory.reason),
        citations=tuple(_citation_without(citation, stand_ins, cleaned) for citation in memory.citations),
        evidence=tuple(replace(change, title=cleaned(change.title)) for change in memory.evidence),
        precedents=tuple(replace(old, added=()) if found else old for old in memory.precedents),
    )
    if not memory.is_stated:
        return unworded(kept) if cites_a_credential(memory) else kept
    if memory.cites_examples:  # it could never be verified by lines that are withheld, and the file is example enough
        examples = (Citation(c.path) if WITHHELD in "".join(c.lines) else c for c in kept.citations)
        return replace(kept, citations=tuple(dict.fromkeys(examples)))
    return kept


def cites_a_credential(memory: Memory) -> bool:
    return any(credential_in(citation.text) for citation in memory.citations) or bool(_stand_ins(memory.citations))


def is_redacted(citation: Citation) -> bool:
    return WITHHELD in citation.text or (citation.value.startswith(_STAND_IN) and citation.value[-1].isdigit())


def unworded(memory: Memory) -> Memory:
    """A learned memory's sentences are made of pieces of its lines."""
    subject = f"{_UNWORDED} {memory.citations[0].path}" if memory.citations else WITHHELD
    return replace(memory, subject=subject, fact=f"{subject}.", reason="")


def is_unworded(memory: Memory) -> bool:
    """Such a memory still finds a missed place, but tells a reader nothing."""
    return not memory.is_stated and memory.fact.startswith(_UNWORDED)


def without_secret_neighbours(citation: Citation) -> Citation:
    """The lines around a citation are stored too, and nobody chose them."""
    before, after, scope = (
        tuple("" if _was_secret(line) else line for line in lines)
        for lines in (citation.before, citation.after, citation.scope)
    )
    landmarks = tuple(mark for mark in citation.landmarks if not _was_secret(mark.shape))
    return replace(citation, before=before, after=after, scope=scope, landmarks=landmarks)


def without_code(memory: Memory) -> Memory:
    """What a person or an agent said stays. History's words are made of the code."""
    if not memory.is_stated:
        return erased(memory)
    return replace(memory, citations=tuple(map(_bare, memory.citations)))


def erased(memory: Memory) -> Memory:
    """Only the ids, the author, the dates and the places are left."""
    return replace(
        memory,
        subject=ERASED,
        fact=ERASED,
        reason="",
        category="",
        citations=tuple(map(_bare, memory.citations)),
        evidence=tuple(replace(change, title="") for change in memory.evidence),
        triggers=(),
        precedents=(),
        terms=Terms(),
        members=(),
    )


def has_its_text(memory: Memory) -> bool:
    return memory.fact != ERASED and all(citation.text != ERASED for citation in memory.citations)


def _bare(citation: Citation) -> Citation:
    text = ERASED if citation.line else ""
    origin = citation.origin or place_keys(citation)[0]
    return Citation(
        citation.path, citation.line, citation.end_line, text, origin=origin, former_paths=citation.former_paths
    )


def _stand_ins(citations: Iterable[Citation]) -> dict[str, str]:
    """A password is known only by the line around it, so one line that gives it away counts for all."""
    valued = [citation for citation in citations if citation.value]
    steps = (value for citation in valued for step in citation.steps for value in (step.old, step.new))
    values = dict.fromkeys(filter(None, (*steps, *(citation.value for citation in valued))))
    lines = {citation.around_value for citation in valued if may_hold_credential(citation.text)}
    is_secret = any(
        found.start < len(start + value) and len(start) < found.end
        for start, end in (("", ""), *lines)
        for value in values
        for found in credentials_in(start + value + end)
    )
    return {value: f"{_STAND_IN}{number}" for number, value in enumerate(values, 1)} if is_secret else {}


def _citation_without(citation: Citation, stand_ins: dict[str, str], cleaned: Callable[[str], str]) -> Citation:
    text, start, end = citation.text, citation.column, citation.column + len(citation.value)
    value = stand_ins.get(citation.value, citation.value)
    if value:
        for found in credentials_in(text):
            if found.start < end and start < found.end:
                start, end = min(start, found.start), max(end, found.end)
                value = stand_ins.get(citation.value, WITHHELD)
        before = cleaned(text[:start])
        text, start = before + value + cleaned(text[end:]), len(before)
    body = cleaned("\n".join(("", *citation.body))).split("\n")[1:]
    kept = replace(
        without_secret_neighbours(citation),
        text=text if value else cleaned(text),
        body=(*body, *[WITHHELD] * (len(citation.body) - len(body))),
        value=value,
        column=start,
        steps=tuple(
            replace(step, old=stand_ins.get(step.old, step.old), new=stand_ins.get(step.new, step.new))
            for step in citation.steps
        ),
    )
    # Tombstones and feedback know the place by a key made of its text.
    return kept if kept == citation else replace(kept, origin=citation.origin or place_keys(citation)[0])


def _was_secret(masked: str) -> bool:
    """Masking has left one 0 of each number, which can make a credential too short to be known."""
    return bool(credential_in(masked) or credential_in(masked.replace("0", "0000")))
