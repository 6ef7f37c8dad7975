"""Finds each kind's code. It is loaded on first use, since listing and recalling need little of it."""

from collections.abc import Iterable
from importlib import import_module
from typing import Protocol, cast

from ghapp.memory.model import Kind, Memory
from ghapp.review.candidate import Candidate
from ghapp.review.comparison import Comparison

# These read the tree, and make their memories on the spot.
CHECKS = {
    Kind.LIST: ("covers.lists", "covers.contents", "covers.locks"),
    Kind.REFERENCE: ("repeats.paths", "repeats.names", "repeats.sections", "repeats.quotes"),
    Kind.DEFAULT: ("repeats.defaults",),
    Kind.COPY: ("repeats.copies",),
    Kind.COMPANION: ("follows.companions",),
}
# These are given the memories of their kind, even if there are none. A note is shown, and never judged.
_FINDERS = {
    Kind.VALUE: "repeats.values",
    Kind.DECLARED: "follows.declared",
    Kind.RULE: "follows.rules",
    Kind.SYNC: "follows.sync",
    Kind.CONVENTION: "covers.conventions",
}


class Finder(Protocol):
    def find(self, memories: list[Memory], comparison: Comparison) -> Iterable[Candidate]: ...


class TreeCheck(Protocol):
    def find(self, comparison: Comparison) -> Iterable[Candidate]: ...


def finder(kind: Kind) -> Finder:
    return cast(Finder, import_module(f"ghapp.links.{_FINDERS[kind]}"))


def checks(kind: Kind) -> list[TreeCheck]:
    return [cast(TreeCheck, import_module(f"ghapp.links.{name}")) for name in CHECKS[kind]]
