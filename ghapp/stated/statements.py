"""Checks what a person or an agent states against the code, and makes a memory of it."""

import textwrap
from collections.abc import Sequence
from difflib import get_close_matches

from msgspec import Struct
from msgspec.structs import replace

from ghapp.errors import LockstepError
from ghapp.memory.adherence import MAX_FILES
from ghapp.memory.anchors import cite
from ghapp.memory.identity import places_of
from ghapp.memory.ids import stated_id, terms_key, text_key
from ghapp.memory.lifecycle import LIFETIME_SECONDS
from ghapp.memory.model import Citation, Kind, Memory, Origin, Source, Terms
from ghapp.memory.redaction import without_secret_neighbours
from ghapp.memory.terms import checked_terms, in_words, is_text, subject_for
from ghapp.stated.citations import parse_citation, parse_citations
from ghapp.stated.contradictions import contradiction
from ghapp.stated.scopes import examples_of, inferred_scope
from ghapp.stated.shared_value import confidence_in, with_shared_value
from ghapp.text.document import Tree
from ghapp.text.secrets import credential_in

MAX_LENGTHS = {"subject": 200, "fact": 2000, "reason": 2000, "category": 60}
MAX_CITED_LINES = 200
DECLARED_CONFIDENCE = 0.95
_DERIVED_SUBJECT_LENGTH = 60
_CR_ADVICE = " As in git, a CR alone ends no line: save the file with LF or CRLF, or cite it without a line number."


class Statement(Struct, frozen=True):
    subject: str  # if empty, the start of the fact
    fact: str
    citations: Sequence[str] | str
    reason: str = ""
    category: str = ""
    terms: Terms = Terms()


def memory_from(statement: Statement, source: Source, tree: Tree, now: int, most_files: int = MAX_FILES) -> Memory:
    """`most_files` is how many may be read to verify a convention."""
    subject, fact, reason, category = (_checked_text(name, getattr(statement, name)) for name in MAX_LENGTHS)
    terms = checked_terms(statement.terms)
    if not (fact or terms.has_check):
        raise LockstepError("the fact is empty. Say in a sentence what holds for the cited lines.")
    citations = _anchored(statement.citations, tree)
    if not (citations or terms.scope):
        raise LockstepError(
            "a memory needs a citation. Name the lines that show the fact, as path:line, or give it a scope."
        )
    is_person = source.origin is Origin.PERSON
    kind, confidence = terms.kind, 0.0
    if terms == Terms():
        kind, confidence, citations = _as_link(citations, f"{subject} {fact}", tree, is_person)
    if kind in (Kind.NOTE, Kind.CONVENTION) and not terms.scope and (scope := inferred_scope(citations, tree)):
        terms = replace(terms, applies_to=scope, is_inferred=True)
    if kind is Kind.CONVENTION and not terms.scope:
        raise LockstepError("the citations do not show which files this check is for. Give `applies_to`, as a glob.")
    if terms.scope:
        examples = examples_of(terms, tree, most_files)
        citations = citations or examples
    if not fact:
        subject, fact = subject or subject_for(terms), in_words(terms)
    if clash := contradiction(fact, citations):
        raise LockstepError(
            f"the fact says {clash.stated}, but {clash.citation.label} says {clash.found}. "
            "Correct the fact, leave the value out of it, or cite the line that holds it."
        )
    memory = Memory(
        id="",
        kind=kind,
        subject=" ".join(subject.split()) or _subject_from(fact),
        fact=fact,
        citations=citations,
        reason=reason,
        category=category or ("convention" if kind in (Kind.NOTE, Kind.CONVENTION) else "synchronization"),
        source=source,
        confidence=confidence,
        created=now,
        updated=now,
        expires=0 if is_person else now + LIFETIME_SECONDS,
        terms=terms,
    )
    if terms.has_check:
        return replace(memory, id=stated_id(terms_key(terms)))
    names = [text_key(fact)] if kind is Kind.NOTE else sorted(place[0] for place in places_of(memory))
    return replace(memory, id=stated_id(*names))


def _as_link(
    citations: tuple[Citation, ...], words: str, tree: Tree, is_person: bool
) -> tuple[Kind, float, tuple[Citation, ...]]:
    """Lines that share a value are linked by it, and any places that a person names together are. Else it is a note."""
    kind, confidence = Kind.NOTE, 0.0
    if pointed := with_shared_value(citations, words, is_vouched_for=is_person):
        # A person's range stands as a whole: any edit inside it counts.
        if not (is_person and any(citation.end_line for citation in citations)):
            citations = tuple(_anchor(Citation(c.path, c.line), tree, c.value, c.column) for c in pointed)
        kind, confidence = Kind.VALUE, confidence_in(pointed)
    if is_person and len(citations) > 1:
        kind, confidence = Kind.DECLARED, DECLARED_CONFIDENCE
    return kind, confidence, citations


def _subject_from(fact: str) -> str:
    shortened = textwrap.shorten(fact, _DERIVED_SUBJECT_LENGTH, placeholder="…")
    return shortened if shortened != "…" else fact[:_DERIVED_SUBJECT_LENGTH]


def _checked_text(name: str, text: str) -> str:
    if len(text) > MAX_LENGTHS[name]:
        raise LockstepError(f"the {name} has {len(text)} characters, and the limit is {MAX_LENGTHS[name]}. Shorten it.")
    if not is_text(text):
        raise LockstepError(f"the {name} holds bytes that are not text. Write it in UTF-8.")
    if kind := credential_in(text):
        raise LockstepError(f"the {name} seems to hold {kind}. Memories are shown to every reader: leave it out.")
    return text.strip()


def _anchored(written: Sequence[str] | str, tree: Tree) -> tuple[Citation, ...]:
    items = [written] if isinstance(written, str) else written
    if not is_text("".join(items)):
        raise LockstepError("a citation holds bytes that are not text. Write it in UTF-8.")
    whole = [item for item in items if "," in item and _names_a_file(item, tree)]
    parsed = [*parse_citations([item for item in items if item not in whole]), *map(parse_citation, whole)]
    citations = tuple(dict.fromkeys(_anchor(citation, tree) for citation in parsed))
    for citation in citations:
        if kind := credential_in("\n".join(citation.lines)):
            raise LockstepError(
                f"{citation.label} seems to hold {kind}, and cited lines are stored. Cite another line, or the file."
            )
    return citations


def _names_a_file(item: str, tree: Tree) -> bool:
    path, _, lines = item.rpartition(":")
    return tree.document(path if lines.replace("-", "").isdigit() else item) is not None


def _anchor(written: Citation, tree: Tree, value: str = "", column: int = 0) -> Citation:
    path = written.path if tree.exists(written.path) else written.path.replace("\\", "/")
    if not tree.exists(path):
        raise LockstepError(f"cannot cite {written.label}: {_why_missing(path, tree)}")
    path = path.rstrip("/")
    is_folder = bool(tree.names_in(path))
    if not written.line:
        return Citation(f"{path}/" if is_folder else path)
    document = tree.document(path)
    if not document:
        what = "a folder" if is_folder else "not a text file, or too large to read"
        raise LockstepError(f"cannot cite {written.label}: it is {what}. Cite it without a line number.")
    last = written.end_line or written.line
    if last > len(document.lines):
        advice = _CR_ADVICE if any("\r" in line for line in document.lines) else ""
        raise LockstepError(f"cannot cite {written.label}: the file ends at line {len(document.lines)}.{advice}")
    if last - written.line >= MAX_CITED_LINES:
        raise LockstepError(f"cannot cite {written.label}: a range has at most {MAX_CITED_LINES} lines. Cite the file.")
    filled = [line for line in range(written.line, last + 1) if document.text(line)]
    if not filled:
        raise LockstepError(f"cannot cite {written.label}: it is blank. Check the line number; the first line is 1.")
    return without_secret_neighbours(cite(path, document, filled[0], filled[-1], value=value, column=column))


def _why_missing(path: str, tree: Tree) -> str:
    folder = ""
    for name in path.rstrip("/").split("/"):
        if not tree.exists(folder + name):
            names = {entry.lower(): entry for entry in tree.names_in(folder.rstrip("/"))}
            if close := get_close_matches(name.lower(), names, 1, 0.75):
                return f"there is no {folder}{name}. Did you mean {folder}{names[close[0]]}?"
            break
        folder += f"{name}/"
    return "there is no such file. Write path:line, with the path from the repository's root."
