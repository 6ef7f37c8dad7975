"""Checks citations against the code at hand."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from msgspec import Struct

from ghapp.masking import shape
from ghapp.memory.adherence import Adherence, adherence_to
from ghapp.memory.anchors import locate
from ghapp.memory.model import Citation, Kind, Memory, digest
from ghapp.text.document import Document, Tree
from ghapp.text.values import MAX_LINE_LENGTH, follow_value


class Status(StrEnum):
    INTACT = "intact"
    MOVED = "moved"
    CHANGED = "changed"
    GONE = "gone"


class Spot(Struct, frozen=True, gc=False):
    """Where a citation is in one tree, and what stands there."""

    citation: Citation
    status: Status
    path: str
    line: int = 0  # 0 for a whole file, and for a citation that is gone
    end_line: int = 0
    value: str = ""
    column: int = 0

    @property
    def label(self) -> str:
        return Citation(self.path, self.line, self.end_line).label

    def lines_in(self, tree: Tree) -> list[str]:
        """Empty for a whole file, and for a citation that is gone."""
        document = tree.document(self.path) if self.line else None
        return document.lines[self.line - 1 : self.end_line or self.line] if document else []


class Verified(Struct, frozen=True, gc=False):
    memory: Memory
    spots: tuple[Spot, ...]  # one for each citation
    may_differ: bool = False  # the default branch has lived with these values, and nothing says that it is wrong
    adherence: Adherence | None = None  # how much of the tree follows a convention

    @property
    def out_of_step(self) -> bool:
        """Whether places that should hold one value hold several."""
        values = {seen.value for seen in self.spots if seen.value}
        return self.memory.kind in (Kind.VALUE, Kind.DECLARED) and len(values) > 1 and not self.may_differ


def verify(memory: Memory, tree: Tree, renamed: Mapping[str, str] | None = None) -> Verified:
    spots = tuple(find_spot(citation, tree, renamed) for citation in memory.citations)
    adherence = adherence_to(memory.terms, tree) if memory.kind is Kind.CONVENTION else None
    return Verified(memory, spots, adherence=adherence)


def find_spot(citation: Citation, tree: Tree, renamed: Mapping[str, str] | None = None) -> Spot:
    """Find a citation under its path, a path it was `renamed` to, or one it had before."""
    paths = [citation.path, *citation.former_paths]
    if renamed:
        paths = [renamed.get(path, path) for path in paths]
    for path in paths:
        if not citation.line:
            if tree.exists(path):
                return Spot(citation, Status.INTACT if path == citation.path else Status.MOVED, path)
        elif (document := tree.document(path)) and (line := locate(citation, document)):
            return spot_at(citation, path, document, line)
    return Spot(citation, Status.GONE, paths[0])


def spot_at(citation: Citation, path: str, document: Document, line: int) -> Spot:
    """Compare a citation with the line that is known to be its counterpart."""
    cited = citation.lines
    found = tuple(document.text(number)[:MAX_LINE_LENGTH] for number in range(line, line + len(cited)))
    followed = citation.value and follow_value(citation.text, found[0], citation.column, citation.value)
    column, value = followed or (0, "")
    if found != cited or (citation.vouched and citation.vouched != wording_key(found)):
        status = Status.CHANGED
    else:
        status = Status.INTACT if (path, line) == (citation.path, citation.line) else Status.MOVED
    end_line = min(line + len(citation.body), len(document.lines)) if citation.body else 0
    return Spot(citation, status, path, line, end_line, value, column)


def wording_key(lines: Sequence[str]) -> str:
    """Names lines whatever their numbers and spacing."""
    return digest("".join("".join(map(shape, lines)).split()))


def stands_in(memory: Memory, tree: Tree) -> bool:
    """Whether the tree has every cited line just as it was cited."""
    return all(find_spot(citation, tree).status in (Status.INTACT, Status.MOVED) for citation in memory.citations)
