"""What a change wrote in a file, and the citation of that spot in a later tree."""

from msgspec.structs import replace

from ghapp.learning.evidence import FileEvidence
from ghapp.masking import shape
from ghapp.memory.anchors import cite
from ghapp.memory.model import Citation, Precedent
from ghapp.text.diff import Hunk
from ghapp.text.document import Document, Tree

_LINES = 4
_WIDTH = 160


def precedent_in(hunks: list[Hunk]) -> Precedent:
    """The first thing that the hunks wrote."""
    for hunk in hunks:
        for index, line in enumerate(hunk.added):
            if line.strip():
                return Precedent(
                    hunk.new_start + index, tuple(text[:_WIDTH] for text in hunk.added[index : index + _LINES])
                )
    return Precedent(hunks[0].new_start if hunks else 0)


def cite_precedent(file: FileEvidence, precedent: Precedent, tree: Tree) -> Citation:
    """The line that was written, or the whole file if it is no longer there."""
    document = tree.document(file.path) if precedent.added else None
    line = _line_of(precedent, document) if document else None
    citation = cite(file.path, document, line) if document and line else Citation(file.path)
    return replace(citation, origin=file.id, former_paths=tuple(file.former_paths))


def _line_of(precedent: Precedent, document: Document) -> int | None:
    """By the rarest of the written lines that survive."""
    options = [
        (len(lines), offset, lines)
        for offset, text in enumerate(precedent.added)
        if text.strip() and (lines := document.lines_by_shape.get(shape(text)))
    ]
    if not options:
        return None
    _, offset, lines = min(options)
    nearest = min(lines, key=lambda line: abs(line - offset - precedent.line))
    starts_there = nearest > offset and document.shapes[nearest - offset - 1] == shape(precedent.added[0])
    return nearest - offset if starts_there else nearest
