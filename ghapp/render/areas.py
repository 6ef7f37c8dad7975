"""Divides a repository into the areas that its memories are about, and counts the ties between them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from ghapp.memory.families import unfolded
from ghapp.memory.model import Memory
from ghapp.text.files import ending_of, folders_of

_MAP_AREAS = 50  # an area has at least one share in so many
_MANY_SIBLINGS = 4
_AREAS_PER_MEMORY = 6
_PLACES_PER_MEMORY, _MEMBERS = 40, 20


class Tie(NamedTuple):
    first: str
    second: str
    memories: int


def ties(memories: Sequence[Memory]) -> list[Tie]:
    """The strongest first. A file that many memories cite is an area of its own."""
    # A family ties only what each of its members does: the packages that share a rule are not tied to each other.
    rules = [
        [_nested(link) for link in unfolded([memory])[:_MEMBERS]] for memory in memories if not memory.cites_examples
    ]
    areas = _without_siblings(_areas([[nested for link in rule for nested in link] for rule in rules]))
    counts: Counter[tuple[str, str]] = Counter()
    for rule in rules:
        linked = (list(dict.fromkeys(_area_of(nested, areas) for nested in link))[:_AREAS_PER_MEMORY] for link in rule)
        counts.update(sorted({pair for touched in linked for pair in combinations(sorted(touched), 2)}))
    return [Tie(first, second, count) for (first, second), count in counts.most_common() if not _holds(first, second)]


def _holds(area: str, other: str) -> bool:
    """Every memory about the inner one is also about the outer one, so such a tie picks out nothing."""
    return area.endswith("/") and other.startswith(area)


def _nested(memory: Memory) -> list[list[str]]:
    paths = dict.fromkeys(citation.path for citation in memory.citations[:_PLACES_PER_MEMORY])
    return [[path, *folders_of(path.rstrip("/"))] for path in paths]


def _areas(cited: Sequence[Sequence[list[str]]]) -> set[str]:
    """`cited` has for each memory its places, each with the folders around it, innermost first."""
    weights: dict[str, float] = defaultdict(float)
    for places in cited:
        for nested in places:
            for area in nested:
                weights[area] += 1 / len(places)
    return {area for area, weight in weights.items() if weight >= len(cited) / _MAP_AREAS}


def _without_siblings(areas: set[str]) -> set[str]:
    """Many files of one sort, such as translations, read better as their folder."""
    sorts = {area: (area.rpartition("/")[0], ending_of(area)) for area in areas if "/" in area and area[-1] != "/"}
    counts = Counter(sorts.values())
    return {area for area in areas if area not in sorts or counts[sorts[area]] < _MANY_SIBLINGS}


def _area_of(nested: list[str], areas: set[str]) -> str:
    return next((area for area in nested if area in areas), nested[-1])
