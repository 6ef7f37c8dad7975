"""Applies a convention's check: to a line, to a file, and to all the files in its scope."""

from collections.abc import Sequence

from msgspec import Struct

from ghapp.memory.model import Citation, Terms
from ghapp.memory.terms import files_matching
from ghapp.text.document import Document, Tree
from ghapp.text.files import is_generated
from ghapp.text.patterns import pattern
from ghapp.text.phrases import listed

MAX_FILES = 500  # read for one convention; a larger scope is sampled
FOLLOWED_SHARE = 0.75  # below it, the code contradicts a convention
_NAMED_EXCEPTIONS = 5


class Usage(Struct, frozen=True, gc=False):
    """One file under a check, which counts the file as a whole, or else each line that `where` picks."""

    path: str
    held: int
    faults: tuple[int, ...]  # line numbers; 0 for the whole file


class Adherence(Struct, frozen=True, gc=False):
    usages: tuple[Usage, ...]
    unit: str = "file"
    sampled_from: int = 0  # the files in scope, if only some were read

    @property
    def held(self) -> int:
        return sum(usage.held for usage in self.usages)

    @property
    def total(self) -> int:
        return self.held + sum(len(usage.faults) for usage in self.usages)

    @property
    def share(self) -> float:
        return self.held / (self.total or 1)

    @property
    def is_followed(self) -> bool:
        return self.share >= FOLLOWED_SHARE

    @property
    def figures(self) -> str:
        sample = f", in a sample of its {self.sampled_from:,} files" if self.sampled_from else ""
        unit = self.unit if self.total == 1 else f"{self.unit}s"
        return f"holds in {self.held:,} of {self.total:,} {unit}{sample}"

    @property
    def summary(self) -> str:
        """The figures and the exceptions, as a sentence."""
        places = [Citation(usage.path, line).label for usage in self.usages for line in usage.faults]
        if not places:
            return f"It {self.figures}."
        return f"It {self.figures}. Exceptions: {listed(places, quote=False, rest='more', most=_NAMED_EXCEPTIONS)}."


def adherence_to(terms: Terms, tree: Tree, most_files: int = MAX_FILES) -> Adherence:
    return adherence_among(files_matching(terms.applies_to, tree), terms, tree, most_files)


def adherence_among(paths: Sequence[str], terms: Terms, tree: Tree, most_files: int = MAX_FILES) -> Adherence:
    read = sample(paths, most_files)
    usages = (_usage(terms, path, document) for path in read if (document := judged_document(path, tree)))
    return Adherence(
        tuple(usage for usage in usages if usage.held or usage.faults),
        "line" if terms.where else "file",
        len(paths) if len(read) < len(paths) else 0,
    )


def sample(paths: Sequence[str], most: int) -> Sequence[str]:
    """Evenly spread, so that every part of a scope has its say."""
    return paths if len(paths) <= most else [paths[index * len(paths) // most] for index in range(most)]


def judged_document(path: str, tree: Tree) -> Document | None:
    """No convention speaks of a file that is empty, generated or not text."""
    document = tree.document(path)
    return document if document and document.content.strip() and not is_generated(path, document) else None


def lacks_what_is_required(terms: Terms, document: Document) -> bool:
    return bool(terms.require) and not terms.where and not pattern(terms.require).is_in(document.content)


def fault_in(terms: Terms, line: str) -> str:
    """What is wrong with one line, as the rest of a sentence."""
    if terms.where and not pattern(terms.where).is_in(line):
        return ""
    if terms.forbid and pattern(terms.forbid).is_in(line):
        return f"matches `{terms.forbid}`, which is forbidden."
    if terms.where and terms.require and not pattern(terms.require).is_in(line):
        return f"matches `{terms.where}`, but not `{terms.require}`."
    return ""


def _usage(terms: Terms, path: str, document: Document) -> Usage:
    sign = terms.where or terms.forbid
    lines = list(enumerate(document.lines, 1)) if sign and pattern(sign).is_in(document.content) else []
    if terms.where:
        picked = [(number, text) for number, text in lines if pattern(sign).is_in(text)]
        faults = tuple(number for number, text in picked if fault_in(terms, text))
        return Usage(path, len(picked) - len(faults), faults)
    first = next((number for number, text in lines if fault_in(terms, text)), 0)
    return Usage(path, 0, (first,)) if first or lacks_what_is_required(terms, document) else Usage(path, 1, ())
