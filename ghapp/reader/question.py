"""Words the one question about a change, within a fixed size, and notes what it showed.

Each line of a file stands behind a number or a sign, so that none can pass for a part of the question.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import accumulate, islice
from textwrap import shorten
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ghapp.history.record import changes_to
from ghapp.memory.model import Origin, digest
from ghapp.memory.verification import Status, Verified
from ghapp.reader.screen import Screen
from ghapp.review.candidate import Candidate, Location
from ghapp.review.comparison import Comparison
from ghapp.review.passage import Passage
from ghapp.text.diff import FileChange
from ghapp.text.files import has_generated_name, is_test

INSTRUCTIONS = files("ghapp.reader").joinpath("instructions.txt").read_text("utf-8")
MAX_ANSWER_TOKENS = 6000  # a reasoning model's thoughts count too
_DIFF_CHARACTERS = 12_000
_PASSAGE_CHARACTERS = 26_000  # the search is asked for less, but counts neither numbers nor long lines
_NOTE_CHARACTERS = 2400
_LINE_CHARACTERS = 500
_LATEST_EDITS, _TITLE_CHARACTERS = 3, 50
_MAX_FILES = 40
_CONTEXT_LINES = 3
_GLIMPSE_LINES = 12  # of a file that was deleted, or that a tool writes
_DOUBTS = {Status.CHANGED: " (rewritten since)", Status.GONE: " (no longer there)"}
# These could start a row, or act on a terminal.
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160), 0x2028, 0x2029], "\ufffd")


class _Row(NamedTuple):
    text: str
    place: Location | None = None  # the line of the head that it shows


class Question(Struct, frozen=True):
    text: str
    shown: frozenset[Location]
    suspicions: dict[str, list[str]]  # the keys of the candidates that each stands for
    notes: dict[str, str]  # the ids of the memories that the model may correct or retire
    cut: str = ""  # what did not fit, as a sentence for the verdict


def tokens_in(text: str) -> int:
    """An estimate, for where no server has counted. Real questions had 3.5 characters to a token of o200k_base."""
    return len(text.encode(errors="replace")) * 2 // 7


def worded(**sections: str) -> str:
    return _ended("\n\n".join(f"# {name}\n{body}" for name, body in sections.items() if body))


def _ended(text: str) -> str:
    """A server may cut a long question short, so the answer has to repeat the first word and the last."""
    text = text.translate(_CONTROLS).encode(errors="replace").decode()
    return f"{text}\n\nThe last word is {digest(text)[:6]}"


def build_question(
    change: Comparison,
    screen: Screen,
    title: str,
    passages: Sequence[Passage],
    suspicions: Sequence[Sequence[Candidate]] = (),
    notes: Sequence[Verified] = (),
) -> Question | None:
    """None if nothing of the change may be sent. Each suspicion is a candidate, with others that share its fate."""
    diff, cut = _diff(change, screen)
    if not diff:
        return None
    related = list(_passages(change, screen, passages, diff))
    related = related[: _fitting([row.text for row in related], _PASSAGE_CHARACTERS)]
    asked = {f"S{number}": alike for number, alike in enumerate(suspicions, 1)}
    sentences = [_note(note, screen) for note in notes]
    noted = {f"N{number}": note for number, note in enumerate(notes[: _fitting(sentences, _NOTE_CHARACTERS)], 1)}
    text = worded(
        Title=_one_line(title, screen),
        Diff=screen.text("\n".join(row.text for row in diff)),
        Passages=screen.text("\n".join(row.text for row in related)),
        Suspicions="\n".join(f"{name}, at {_suspicion(alike, screen)}" for name, alike in asked.items()),
        Notes="\n".join(f"{name}: {sentence}" for name, sentence in zip(noted, sentences, strict=False)),
    )
    keys = {name: [candidate.key for candidate in alike] for name, alike in asked.items()}
    doubted = {name: note.memory.id for name, note in noted.items() if _may_be_corrected(note, change)}
    return Question(text, frozenset(row.place for row in (*diff, *related) if row.place), keys, doubted, cut)


def with_passages(
    question: Question, change: Comparison, screen: Screen, passages: Sequence[Passage]
) -> Question | None:
    rows = list(_passages(change, screen, passages, []))
    rows = rows[: _fitting([row.text for row in rows], _DIFF_CHARACTERS)]
    shown = question.shown.union(row.place for row in rows if row.place)
    if shown == question.shown:
        return None
    start, further = question.text.rpartition("\n\n")[0], screen.text("\n".join(row.text for row in rows))
    return replace(question, text=_ended(f"{start}\n\n# Further passages\n{further}"), shown=shown)


def _diff(change: Comparison, screen: Screen) -> tuple[list[_Row], str]:
    """Short files are shown whole, and the others share what room is left."""
    allowed = [file for file in change.files if screen.allows(file.path)]
    allowed.sort(key=lambda file: (has_generated_name(file.path), is_test(file.path)))
    by_file = {file: _diff_rows(change, screen, file) for file in allowed[:_MAX_FILES]}
    room, partial = _DIFF_CHARACTERS, len(allowed) - len(by_file)
    for done, rows in enumerate(sorted(by_file.values(), key=lambda rows: sum(len(row.text) for row in rows))):
        count = _fitting([row.text for row in rows], room // (len(by_file) - done))
        room -= sum(len(row.text) for row in rows[:count])
        if count < len(rows):
            rows[count:] = [_Row("(the rest of this file's diff is left out)")]
            partial += 1
    diff = [row for file, rows in by_file.items() for row in (_Row(f"## {file.path}{_fate(file)}"), *rows)]
    cut = f"The change was cut to fit: {partial} of its {len(allowed)} files are not shown whole."
    return ([*diff, _Row(cut)], cut) if partial else (diff, "")


def _diff_rows(change: Comparison, screen: Screen, file: FileChange) -> list[_Row]:
    old = screen.lines(change.base, file.old_path or "")
    spans, removed = [], {}
    for hunk in file.hunks:
        end = hunk.new_start + len(hunk.added) + _CONTEXT_LINES
        spans.append((range(max(1, hunk.new_start - _CONTEXT_LINES), end), hunk.section))
        removed[hunk.new_start] = old[hunk.old_start - 1 : hunk.old_start - 1 + len(hunk.removed)]
    most = _GLIMPSE_LINES if not file.new_path or has_generated_name(file.path) else _DIFF_CHARACTERS
    rows = list(islice(_rows(change, screen, file.path, spans, removed), most + 1))
    return [*rows[:most], _Row("(and more)")] if len(rows) > most else rows


def _passages(change: Comparison, screen: Screen, passages: Sequence[Passage], diff: list[_Row]) -> Iterator[_Row]:
    by_path, in_diff = defaultdict(list), {row.place for row in diff}
    for one in passages:
        if screen.allows(one.path) and not in_diff >= {Location(one.path, n) for n in range(one.line, one.end + 1)}:
            by_path[one.path].append(one)
    said = screen.text("\n".join(row.text for row in diff))  # the search also takes names from files that are barred
    if names := sorted({name for one in passages for name in (*one.present, *one.absent) if name in said}):
        yield _Row(f"Of the new names {_shortened(', '.join(names))}, a file has only those in its heading.")
    for path, in_file in by_path.items():
        has = "".join(f"; has {name}" for name in names if name in in_file[0].present)
        yield _Row(f"## {path} ({len(screen.lines(change.head, path))} lines){has}")
        yield from _upkeep(change, screen, path)
        yield from _rows(change, screen, path, [(range(one.line, one.end + 1), one.heading) for one in in_file], {})


def _upkeep(change: Comparison, screen: Screen, path: str) -> Iterator[_Row]:
    """Titles show whether authors edit a file as they go, or leave it to a release or a bot."""
    latest = (change.past()[index] for index in changes_to(change, path)[:_LATEST_EDITS])
    # Whole words only, since a credential that was cut would no longer be known as one.
    short = (shorten(each.title, _TITLE_CHARACTERS, placeholder="…", break_on_hyphens=False) for each in latest)
    if titles := _one_line("; ".join(short), screen):
        yield _Row(f"Last edited for: {titles}")


def _rows(
    change: Comparison, screen: Screen, path: str, spans: list[tuple[range, str]], removed: Mapping[int, list[str]]
) -> Iterator[_Row]:
    """Each span comes with its heading. `removed` has the lines that stood above a line of the head."""
    lines, file, done = screen.lines(change.head, path), change.by_new_path.get(path), 0
    for span, heading in sorted(spans, key=lambda each: each[0].start):
        if span.start > done + 1:  # a heading is given only if it has passed the screen with the file's lines
            is_safe = heading and any(heading in line for line in lines)
            yield _Row(f"… under: {_one_line(heading, screen)}" if is_safe else "…")
        for number in range(max(span.start, done + 1), span.stop):
            yield from (_Row(f"-|{_shortened(text)}") for text in removed.get(number, ()))
            if number <= len(lines):
                sign = "+" if file and number in file.written_lines else ""
                yield _Row(f"{number}{sign}|{_shortened(lines[number - 1])}", Location(path, number))
        done = max(done, span.stop - 1)


def _fate(file: FileChange) -> str:
    if not (file.old_path and file.new_path):
        return " (new)" if file.new_path else " (deleted)"
    return f" (was {file.old_path})" if file.old_path != file.new_path else ""


def _suspicion(alike: Sequence[Candidate], screen: Screen) -> str:
    first = alike[0]
    claim = f"{_one_line(first.message, screen)} Grounds: {_one_line(first.memory.fact, screen)}"
    more = f" The same goes for {len(alike) - 1} more places." if len(alike) > 1 else ""
    return f"{first.missed.path}:{first.missed.line}: {claim}{more}"


def _note(note: Verified, screen: Screen) -> str:
    memory = note.memory
    if memory.source.origin is Origin.AGENT:
        author = "from a branch that is not merged" if memory.pending or memory.source.pull else "by an agent"
    else:
        is_written = memory.source.origin is Origin.PERSON or memory.is_quoted or memory.is_marker
        author = "by a maintainer" if is_written else "from history"
    scope = f" For {memory.terms.scope}." if memory.terms.scope else ""
    places = ", ".join(spot.label + _DOUBTS.get(spot.status, "") for spot in note.spots[:4])
    return f"({author}) {_one_line(memory.fact + scope, screen)} Cites {_one_line(places, screen)}"


def _may_be_corrected(note: Verified, change: Comparison) -> bool:
    """What an agent said, of a place that is no longer as it was cited."""
    edited = {file.old_path for file in change.files}
    return note.memory.source.origin is Origin.AGENT and any(
        spot.status in _DOUBTS or (not spot.line and spot.path in edited) for spot in note.spots
    )


def _fitting(texts: Sequence[str], room: int) -> int:
    """How many of the first ones fit."""
    return bisect_right(list(accumulate(map(len, texts))), room)


def _one_line(text: str, screen: Screen) -> str:
    return _shortened(" ".join(screen.text(text).split()))


def _shortened(text: str) -> str:
    return f"{text[:_LINE_CHARACTERS]}…" if len(text) > _LINE_CHARACTERS else text
