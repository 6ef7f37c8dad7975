"""Conventions that a file's siblings show. They are read from the tree when asked for, so history teaches none."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ghapp.links.covers.traits import Sort, Trait, traits_of
from ghapp.links.follows.ties import UNPROVEN
from ghapp.memory.adherence import judged_document, sample
from ghapp.memory.anchors import cite
from ghapp.memory.ids import convention_key, habit_id
from ghapp.memory.model import Kind, Memory, Terms
from ghapp.memory.redaction import without_secret_neighbours
from ghapp.memory.siblings import sibling_globs, siblings_of
from ghapp.review.candidate import Candidate, Location, Problem
from ghapp.review.comparison import Comparison
from ghapp.text.document import Document, Tree
from ghapp.text.files import is_code
from ghapp.text.globs import matches
from ghapp.text.patterns import pattern
from ghapp.text.secrets import credential_in
from ghapp.text.vocabulary import is_searched

MAX_NEW_FILES = 200
_SURVEYED_FILES = 60
MIN_SIBLINGS = 4
_MANY_SIBLINGS = 8
_MAX_READ = 40
_CITED = 3
_FOLDERS_OWN = ("__init__", "__main__", "conftest", "mod", "lib", "index", "main", "doc", "package-info", "module-info")


class Habit(NamedTuple):
    """A trait that all the siblings have."""

    trait: Trait
    glob: str
    siblings: dict[str, Document]  # those that were read
    among: int

    @property
    def is_of_namesakes(self) -> bool:
        """Files of one name in parallel folders play one part."""
        return "*" not in self.glob.rpartition("/")[2]

    @property
    def is_beyond_chance(self) -> bool:
        return self.is_of_namesakes or len(self.siblings) >= _MANY_SIBLINGS

    @property
    def figures(self) -> str:
        read = len(self.siblings)
        return f"All {read} files" if read >= self.among else f"All {read} files sampled from the {self.among:,}"

    def is_stated_in(self, memories: Iterable[Memory], path: str) -> bool:
        """Whether one of the memories asks this of the path already, so that it is not said twice."""
        example, name = next(iter(self.siblings.values())), self.trait.name
        line = example.lines[traits_of(example)[self.trait] - 1]
        return any(
            pattern(terms.require).is_in(line) or (name and name in terms.require)
            for terms in (memory.terms for memory in memories)
            if terms.applies_to and terms.require and matches(terms.applies_to, path)
        )

    def memory(self) -> Memory:
        terms = Terms(applies_to=self.glob, require=self.trait.require)
        examples = list(self.siblings.items())[:_CITED]
        citations = (cite(path, document, traits_of(document)[self.trait]) for path, document in examples)
        return Memory(
            id=habit_id(terms),
            kind=Kind.CONVENTION,
            subject=f"{self.trait.name or 'Licence header'} in {self.glob}",
            fact=f"Files in `{self.glob}` {self.trait.sort} {self.trait.thing}.",
            citations=tuple(map(without_secret_neighbours, citations)),
            reason=f"{self.figures} there do.",
            category="convention",
            confidence=round(1 - 1 / (len(self.siblings) + 2), 3),  # Laplace's rule of succession
            terms=terms,
        )


def departures(stated: Sequence[Memory], comparison: Comparison) -> Iterator[Candidate]:
    """New files often depart from a habit on purpose, so these are only hints."""
    added = [file.path for file in comparison.files if not file.old_path and is_own_source(file.path)]
    if len(added) > MAX_NEW_FILES:
        comparison.notices.append(f"Only {MAX_NEW_FILES} of the new source files were compared with their siblings.")
    for path in added[:MAX_NEW_FILES]:
        if not (document := judged_document(path, comparison.head)):
            continue
        for habit in habits_around(path, comparison.base, document):
            trait, is_formality = habit.trait, habit.trait.sort in (Sort.HEADER, Sort.DIRECTIVE)
            is_lacking = not pattern(trait.require).is_in(document.content) and not habit.is_stated_in(stated, path)
            if is_lacking and (habit.is_beyond_chance or is_formality):
                memory, siblings = habit.memory(), f"{habit.figures} in `{habit.glob}` {trait.sort} it."
                yield Candidate(
                    memory=memory,
                    problem=Problem.BROKEN_CONVENTION,
                    signals={"strength": memory.confidence},
                    doubts=(UNPROVEN,),
                    changed=Location(path, 1),
                    missed=Location(path, 1),
                    message=f"{path}:1 is in a new file that lacks {trait.thing}. {siblings}",
                    key=convention_key(memory.id, path),
                )


def surveyed(comparison: Comparison, paths: list[str]) -> Iterator[Memory]:
    """That files import the same thing is a rule only if they play one part, and few others import it."""
    for habit in (habit for path in paths[:_SURVEYED_FILES] for habit in habits_around(path, comparison.head)):
        is_telling = habit.is_of_namesakes and len(comparison.files_with(habit.trait.name)) <= 2 * habit.among
        if is_telling if habit.trait.sort is Sort.IMPORT else habit.is_beyond_chance:
            yield habit.memory()


def habits_around(path: str, tree: Tree, document: Document | None = None) -> Iterator[Habit]:
    """What the siblings of a path share, but for what the given document does too. The path need not exist."""
    if not is_own_source(path):
        return
    known = set(traits_of(document)) if document else set()
    for glob in sibling_globs(path):
        paths = siblings_of(path, glob, tree)
        if "*" in glob.rpartition("/")[2]:
            paths = [] if _is_folders_own(path) else [other for other in paths if not _is_folders_own(other)]
        for habit in _shared(glob, paths, tree, known) if len(paths) >= MIN_SIBLINGS else ():
            known.add(habit.trait)
            yield habit


def is_own_source(path: str) -> bool:
    return is_code(path) and is_searched(path)


def _is_folders_own(path: str) -> bool:
    """A file that stands for its folder is not of one sort with the others in it."""
    return path.rpartition("/")[2].rpartition(".")[0] in _FOLDERS_OWN


def _shared(glob: str, paths: Sequence[str], tree: Tree, known: set[Trait]) -> list[Habit]:
    siblings: dict[str, Document] = {}
    shared: list[Trait] = []
    for path in sample(paths, _MAX_READ):
        if document := judged_document(path, tree):
            traits = traits_of(document)
            shared = [trait for trait in (shared or traits) if trait in traits and trait not in known]
            if not shared:
                return []  # which is the usual end, after a file or two
            siblings[path] = document
    among = len(paths) if len(paths) > _MAX_READ else len(siblings)
    first = next(iter(siblings.values()), None)
    if not first or len(siblings) < MIN_SIBLINGS:
        return []
    safe = (trait for trait in shared if not any(credential_in(d.text(traits_of(d)[trait])) for d in siblings.values()))
    return [Habit(trait, glob, siblings, among) for trait in safe]
