"""Citations are anchored by content: making one, and finding its line again in another version of the file."""

from ghapp.masking import shape
from ghapp.memory.lookalikes import landmarks_of, ordinal_of, outlines, votes
from ghapp.memory.model import Citation
from ghapp.text.document import Document, indentation
from ghapp.text.values import MAX_LINE_LENGTH, follow_value

CONTEXT_LINES = 3
SCOPE_DEPTH = 2
SCOPE_REACH = 200
MAX_CANDIDATES = 200
MIN_CONTEXT_MATCH = 0.3
MIN_SCORE = 0.85
SAME_TEXT = 0.2


def cite(path: str, document: Document, line: int, end_line: int = 0, *, value: str = "", column: int = 0) -> Citation:
    """Anchor a line, or a range of lines, that the document has."""
    last = max(line, end_line)
    ordinal = ordinal_of(document, line)
    return Citation(
        path=path,
        line=line,
        end_line=last if last > line else 0,
        text=document.text(line)[:MAX_LINE_LENGTH],
        body=tuple(document.text(number)[:MAX_LINE_LENGTH] for number in range(line + 1, last + 1)),
        before=_neighbours(document, line, -1, CONTEXT_LINES),
        after=_neighbours(document, line, 1, CONTEXT_LINES),
        scope=_scope(document, line),
        has_lookalikes=any(ordinal),
        landmarks=landmarks_of(document, line) if any(ordinal) else (),
        ordinal=ordinal,
        outline=outlines(document)[line - 1] if any(ordinal) else 0,
        value=value,
        column=column,
    )


def locate(citation: Citation, document: Document) -> int | None:
    """The line that the citation means, or None if the document has nothing that can be told to be it."""
    if _is_in_place(citation, document):
        return citation.line
    candidates = document.lines_by_shape.get(shape(citation.text), [])
    if len(candidates) == 1 and not citation.has_lookalikes:
        return candidates[0]
    if candidates:
        return _best_by_context(citation, document, candidates, lenient=not citation.has_lookalikes)
    return _best_by_context(citation, document, _same_but_for_value(citation, document), lenient=False)


def _is_in_place(citation: Citation, document: Document) -> bool:
    line = citation.line
    if not 0 < line <= len(document.lines) or shape(document.text(line)[:MAX_LINE_LENGTH]) != shape(citation.text):
        return False
    return (
        _neighbours(document, line, -1, CONTEXT_LINES) == citation.before
        and _neighbours(document, line, 1, CONTEXT_LINES) == citation.after
        and _scope(document, line) == citation.scope
        and all(shape(document.text(line + mark.offset)) == mark.shape for mark in citation.landmarks)
        and (bool(citation.landmarks) or not citation.outline or outlines(document)[line - 1] == citation.outline)
    )


def _same_but_for_value(citation: Citation, document: Document) -> list[int]:
    """Lines that differ from the cited one in a string or a name rather than in numbers."""
    if not citation.value:
        return []
    prefix, suffix = citation.around_value
    start, end = prefix[: (len(prefix) + 1) // 2], suffix[len(suffix) - len(suffix) // 2 :]
    texts = ((number, line.strip()) for number, line in enumerate(document.lines, 1))
    return [
        number
        for number, text in texts
        if text.startswith(start)
        and text.endswith(end)
        and follow_value(citation.text, text, citation.column, citation.value)
    ]


def _best_by_context(citation: Citation, document: Document, candidates: list[int], *, lenient: bool) -> int | None:
    if not candidates:
        return None
    if len(candidates) == 1 and not citation.has_lookalikes and _same_frame(citation, document.text(candidates[0])):
        return candidates[0]
    nearest = sorted(candidates, key=lambda line: abs(line - citation.line))[:MAX_CANDIDATES]
    position = votes(citation, document, candidates)
    favoured = sorted(position, key=lambda line: (-position[line], abs(line - citation.line)))[:MAX_CANDIDATES]
    # The line above often names an entry. If it is gone, a line that says something else is probably another entry.
    is_nameless = any(mark.offset == -1 and mark.shape not in document.lines_by_shape for mark in citation.landmarks)
    scored = []
    for line in {*nearest, *favoured}:
        context, is_same = _context_match(citation, document, line), document.text(line) == citation.text
        score = round(context + position.get(line, 0) + SAME_TEXT * is_same, 6)
        needed = MIN_CONTEXT_MATCH * (2 if is_nameless and not is_same else 1)
        if context >= needed or (lenient and context > 0) or (is_same and score >= MIN_SCORE):
            scored.append((score, -abs(line - citation.line), line))
    return max(scored)[2] if scored else None


def _same_frame(citation: Citation, text: str) -> bool:
    prefix, suffix = citation.around_value
    return len(prefix + suffix) > 3 and text.startswith(prefix) and text.endswith(suffix)


def _context_match(citation: Citation, document: Document, line: int) -> float:
    """The share of the cited context found around a line. Near lines count most; those that repeat count little."""
    found = total = 0.0
    for weight, wanted, actual in (
        (2.0, citation.before, _neighbours(document, line, -1, CONTEXT_LINES + 2)),
        (1.0, citation.after, _neighbours(document, line, 1, CONTEXT_LINES + 2)),
        (2.0, citation.scope, _scope(document, line)),
    ):
        for distance, masked in enumerate(wanted):
            worth = weight / (1 + distance) / len(document.lines_by_shape.get(masked, (0,)))
            total += worth
            if masked in actual:
                found += worth / (1 + abs(actual.index(masked) - distance) / 2)
    return found / total if total else 1.0


def _neighbours(document: Document, line: int, direction: int, count: int) -> tuple[str, ...]:
    found: list[str] = []
    for number in range(line + direction, line + direction * 4 * count, direction):
        if text := document.text(number):
            found.append(shape(text)[:MAX_LINE_LENGTH])
            if len(found) == count:
                break
    return tuple(found)


def _scope(document: Document, line: int) -> tuple[str, ...]:
    found: list[str] = []
    depth = indentation(document.lines[line - 1])
    for index in range(line - 2, max(-1, line - SCOPE_REACH), -1):
        if not depth or len(found) == SCOPE_DEPTH:
            break
        above = document.lines[index]
        if indentation(above) < depth and any(map(str.isalnum, above)):
            depth = indentation(above)
            found.append(shape(above)[:MAX_LINE_LENGTH])
    return tuple(found)
