"""Whether two lines that hold one value are about the same thing, judged by the names on and around them."""

import re
from collections.abc import Iterable
from enum import Enum
from functools import lru_cache

from msgspec import Struct

from ghapp.memory.model import Citation
from ghapp.memory.values import shape

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_NAMING_LINE = re.compile(r"""(?i)^\W*(name|repo|repository|image|artifactId|id|package|module)\b|^\[|[{:]$""")
_GENERIC = frozenset(
    """
    version versions ver tag rev ref release releases current latest value default string str int number num const
    let var val static final public private export define pub readonly self this the and for with from use uses using
    is are of to in on or at as by it be we you https http www com org io github name true false null none new return
    src lib main docs doc index init readme md txt yml yaml json toml xml js ts py rb rs package packages project
    indirect mod frozen optional artifact id group repo repository image module arg env
    """.split()  # noqa: SIM905
)
_PACKAGE_FOLDERS = frozenset({"packages", "charts", "crates", "apps", "libs", "modules", "plugins", "services", "gems"})
_MANIFESTS = frozenset(
    {"package.json", "Cargo.toml", "Chart.yaml", "pyproject.toml", "setup.py", "setup.cfg", "pom.xml", "pubspec.yaml"}
)
_PINS = frozenset({"go.mod", "go.sum", "requirements.txt", "Gemfile", "Gemfile.lock", "composer.json"})


class Kinship(Enum):
    SAME = "same"  # the same names
    CONTAINED = "contained"  # one line's names are all on the other
    OVERLAPPING = "overlapping"
    UNNAMED = "unnamed"  # one line names nothing, like `VERSION = "1.2.3"`
    DIFFERENT = "different"  # both name something, and nothing in common
    RIVAL = "rival"  # the own versions of two packages of one repository


class Subject(Struct, frozen=True, gc=False):
    """What a line's value belongs to."""

    path: str
    names: frozenset[str]
    is_own: bool  # the line itself names nothing, so the names are its surroundings'


@lru_cache(maxsize=8192)
def words_in(text: str) -> frozenset[str]:
    words = (word.lower() for word in _WORD.findall(shape(text)))
    return frozenset(word for word in words if len(word) > 1 and word not in _GENERIC)


def line_names(text: str, column: int, value: str) -> frozenset[str]:
    return words_in(f"{text[max(0, column - 120) : column]} {text[column + len(value) : column + len(value) + 120]}")


def subject(path: str, names: frozenset[str], context: Iterable[str]) -> Subject:
    """`context` is read only if the line names nothing: the lines above it, nearest first."""
    if names:
        return Subject(path, names, is_own=False)
    naming = (words_in(line) for line in context if _NAMING_LINE.search(line))
    return Subject(path, next(filter(None, naming), frozenset()), is_own=True)


def subject_of(citation: Citation) -> Subject:
    return subject(citation.path, line_names(citation.text, citation.column, citation.value), citation.before)


def kinship(first: Subject, second: Subject) -> Kinship:
    if (first.is_own or second.is_own) and _in_sibling_packages(first.path, second.path):
        own, other = (first, second) if first.is_own else (second, first)
        name = own.names or words_in(own.path.rpartition("/")[0]) - words_in(other.path)
        if not name or not name <= other.names:
            return Kinship.RIVAL
    if not (first.names and second.names):
        return Kinship.UNNAMED
    if first.names == second.names:
        return Kinship.SAME
    if first.names <= second.names or second.names <= first.names:
        return Kinship.CONTAINED
    if first.names & second.names:
        return Kinship.OVERLAPPING
    if first.path != second.path and (first.names & words_in(second.path) or second.names & words_in(first.path)):
        return Kinship.UNNAMED
    return Kinship.DIFFERENT


def are_separate_builds(first: Subject, second: Subject) -> bool:
    """Whether the lines pin a dependency in two projects of one repository, which may each take their time."""
    (folder, _, name), (other_folder, _, other_name) = (each.path.rpartition("/") for each in (first, second))
    same_tool = name.partition(".")[0] == other_name.partition(".")[0] and name in _MANIFESTS | _PINS
    return same_tool and folder != other_folder and not (first.is_own or second.is_own)


def likeness(first: Subject, second: Subject) -> float:
    """From 0 to 1. Where a line names nothing, its path stands in."""
    one, other = (each.names or words_in(each.path) for each in (first, second))
    return len(one & other) / len(one | other) if one and other else 0.1


@lru_cache(maxsize=8192)
def _in_sibling_packages(first: str, second: str) -> bool:
    *first_folders, first_name = first.split("/")
    *second_folders, second_name = second.split("/")
    for depth, (one, other) in enumerate(zip(first_folders, second_folders, strict=False)):
        if one != other:
            in_package_folder = depth > 0 and first_folders[depth - 1] in _PACKAGE_FOLDERS
            return in_package_folder or (first_name == second_name and first_name in _MANIFESTS)
    return False
