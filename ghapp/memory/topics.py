"""Whether two lines that hold one value are about the same thing, judged by the names on and around them."""

import re
from collections.abc import Iterable
from enum import Enum

from msgspec import Struct

from ghapp.memory.model import Citation
from ghapp.text.files import in_sibling_packages, is_lock, is_manifest
from ghapp.text.names import words_in

_NAMING_LINE = re.compile(r"""(?i)^\W*(name|repo|repository|image|artifactId|id|package|module)\b|^\[|[{:]$""")


class Relation(Enum):
    SAME = "same"  # the same names
    CONTAINED = "contained"  # one line's names are all on the other
    OVERLAPPING = "overlapping"
    UNNAMED = "unnamed"  # one line names nothing, like `VERSION = "1.2.3"`
    DIFFERENT = "different"  # both name something, and nothing in common
    RIVAL = "rival"  # the own versions of two packages of one repository


class Topic(Struct, frozen=True, gc=False):
    """What a line's value belongs to."""

    path: str
    names: frozenset[str]
    is_own: bool  # the line itself names nothing, so the names are its surroundings'


def line_names(text: str, column: int, value: str) -> frozenset[str]:
    return words_in(f"{text[max(0, column - 120) : column]} {text[column + len(value) : column + len(value) + 120]}")


def topic(path: str, names: frozenset[str], context: Iterable[str]) -> Topic:
    """`context` is read only if the line names nothing: the lines above it, nearest first."""
    if names:
        return Topic(path, names, is_own=False)
    naming = (words_in(line) for line in context if _NAMING_LINE.search(line))
    return Topic(path, next(filter(None, naming), frozenset()), is_own=True)


def topic_of(citation: Citation) -> Topic:
    return topic(citation.path, line_names(citation.text, citation.column, citation.value), citation.before)


def relation_of(first: Topic, second: Topic) -> Relation:
    if (first.is_own or second.is_own) and in_sibling_packages(first.path, second.path):
        own, other = (first, second) if first.is_own else (second, first)
        name = own.names or words_in(own.path.rpartition("/")[0]) - words_in(other.path)
        if not name or not name <= other.names:
            return Relation.RIVAL
    if not (first.names and second.names):
        return Relation.UNNAMED
    if first.names == second.names:
        return Relation.SAME
    if first.names <= second.names or second.names <= first.names:
        return Relation.CONTAINED
    if first.names & second.names:
        return Relation.OVERLAPPING
    if first.path != second.path and (first.names & words_in(second.path) or second.names & words_in(first.path)):
        return Relation.UNNAMED
    return Relation.DIFFERENT


def are_separate_builds(first: Topic, second: Topic) -> bool:
    """Whether the lines pin a dependency in two projects of one repository, which may each take their time."""
    (folder, _, name), (other_folder, _, other_name) = (each.path.rpartition("/") for each in (first, second))
    same_tool = name.partition(".")[0] == other_name.partition(".")[0] and (is_manifest(name) or is_lock(name))
    return same_tool and folder != other_folder and not (first.is_own or second.is_own)


def likeness(first: Topic, second: Topic) -> float:
    """From 0 to 1. Where a line names nothing, its path stands in."""
    one, other = (each.names or words_in(each.path) for each in (first, second))
    return len(one & other) / len(one | other) if one and other else 0.1
