"""Our answers to commands."""

from collections.abc import Sequence

from ghapp.commands import MAX_COMMANDS
from ghapp.memory.adherence import Adherence
from ghapp.memory.model import Memory
from ghapp.render.life import what_is_left, what_it_does
from ghapp.render.markdown import code, counted, message, paragraphs, row, table_head
from ghapp.render.memory_rows import cited_files
from ghapp.render.sections import MAX_BYTES, Section, fit
from ghapp.render.withholding import screened_memory

_WRITERS, _AUTHOR_TOO = "Write access", "Write access, or the author"
HELP = paragraphs(
    "\n".join(
        [
            table_head("Command", "What it does", "Who"),
            row("`/lockstep ignore [ID]`", "Sets a finding aside in this pull request, or all of them.", _AUTHOR_TOO),
            row("`/lockstep fix [ID]`", "Commits the exact fixes, or gives them as a patch.", _AUTHOR_TOO),
            row("`/lockstep forget ID`", "Removes a memory, and keeps it from being learned again.", _WRITERS),
            row("`/lockstep restore ID`", "Undoes `forget`.", _WRITERS),
            row(
                "`/lockstep remember FACT`",
                "Stores a fact. Cite its places as `path:line`, or state a rule with `--when GLOB --then GLOB`.",
                _WRITERS,
            ),
            row("`/lockstep why ID`", "Shows where a memory came from, and its track record.", "Anyone"),
            row("`/lockstep recheck`", "Reviews this pull request again.", _AUTHOR_TOO),
        ]
    ),
    "Put a command at the start of a line. In a reply to a finding, leave the ID out. "
    "The **Lockstep** check lists memories with their IDs.",
)
DONE = "Done."
PARTIAL_ACCEPTED = "What was left unchecked no longer fails the check on this commit."
CLOSED = "This pull request is closed, so there is nothing to review."
TOO_MANY = f"A comment can hold up to {MAX_COMMANDS} commands. None of these was carried out."
FROM_MARKER = (
    "A `LINT.IfChange` marker in the code declares this link. To end it, remove the marker. "
    "To waive it once, add `NO_IFTTT=reason` to the description."
)
NEEDS_CITATIONS = (
    "Nothing was stored: a fact must cite lines of this pull request's head commit, as in "
    "`/lockstep remember src/limits.py:12 and docs/limits.md:30 state the same limit`."
)


def answer_body(comment: int, replies: Sequence[str]) -> str:
    listed = Section(replies, len(replies), separator="\n\n---\n\n", rest="Ask for them in another comment.")
    return paragraphs(_stamp(comment), fit([listed], MAX_BYTES - 100))


def is_answer_to(comment: int, body: str) -> bool:
    return body.startswith(_stamp(comment))


def last_answer(per_hour: int) -> str:
    return (
        f"Without write access you get {per_hour} answers an hour, and this was the last. "
        "Further commands are ignored until the next full hour."
    )


def unknown_command(verb: str) -> str:
    return f"Lockstep has no command {code(verb, 40)}. `/lockstep help` lists them."


def refused(verb: str, reason: str) -> str:
    return f"`/lockstep {verb}` did not work: {message(reason)}"


def needs_writer(verb: str) -> str:
    return f"`/lockstep {verb}` needs write access to this repository. Nothing was changed."


def needs_author_or_writer(verb: str) -> str:
    return f"`/lockstep {verb}` is for this pull request's author and people with write access. Nothing was changed."


def needs_id(verb: str) -> str:
    return f"Which memory? Write `/lockstep {verb} ID`, with an ID from a finding or from the **Lockstep** check."


def nothing_to_ignore(memory_id: str) -> str:
    if memory_id:
        return f"This pull request has no open finding of the memory {code(memory_id)}."
    return "This pull request has no open findings."


def ignored(places: int, by_writer: bool) -> str:
    done = f"Ignoring {counted(places, 'place')} in this pull request."
    if by_writer:
        return done
    return f"{done} Without write access, this changes no memory and does not clear a failing check."


def forgotten(memory: Memory) -> str:
    memory, _ = screened_memory(memory)
    return paragraphs(f"Forgot {code(memory.short_id)}. {what_is_left(memory)}", f"> {message(memory.fact)}")


def remembered(memory: Memory, adherence: Adherence | None = None, similar: Sequence[Memory] = ()) -> str:
    return paragraphs(
        f"Remembered as {code(memory.short_id)}.",
        f"> {message(memory.fact)}",
        f"It cites {cited_files(memory)}.",
        message(what_it_does(memory)),
        message(adherence.summary) if adherence else "",
        *(f"{code(old.short_id)} is similar. If this replaces it, forget it: {message(old.fact)}" for old in similar),
    )


def _stamp(comment: int) -> str:
    return f"<!-- lockstep:v1 answers={comment} -->"
