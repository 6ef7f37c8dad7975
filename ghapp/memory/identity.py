"""When two citations mean one place, and two memories one thing."""

from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from ghapp.memory.ids import place_keys
from ghapp.memory.model import Citation, Kind, Memory, Origin, Record
from ghapp.text.globs import matches
from ghapp.text.patterns import pattern

PlaceKeys = tuple[str, ...]  # every name that one cited place goes by


def place_of(citation: Citation) -> PlaceKeys:
    """Its keys, and those it would have if a lookalike appeared or if its value had not been picked out."""
    variants = [citation]
    if citation.value:
        variants.append(replace(citation, value="", column=0))
    if citation.line and not citation.has_lookalikes:
        variants += [replace(variant, has_lookalikes=True) for variant in variants]
    return tuple(dict.fromkeys(key for variant in variants for key in place_keys(variant)))


def places_of(memory: Memory) -> tuple[PlaceKeys, ...]:
    return tuple(map(place_of, memory.citations))


def cited_paths(memories: Iterable[Memory]) -> set[str]:
    return {path for memory in memories for cited in memory.citations for path in (cited.path, *cited.former_paths)}


def all_names(places: Iterable[PlaceKeys]) -> set[str]:
    return {name for place in places for name in place}


def count_named(places: Iterable[PlaceKeys], names: set[str]) -> int:
    return sum(not names.isdisjoint(place) for place in places)


def share_a_link(first: Sequence[PlaceKeys], second: Sequence[PlaceKeys]) -> bool:
    """Whether both tie the same two places together. One place in common proves nothing."""
    needed = min(2, max(len(first), len(second)))
    return min(count_named(first, all_names(second)), count_named(second, all_names(first))) >= max(1, needed)


def count_shared(memory: Memory, other: Memory) -> int:
    """How many of the first one's places the other cites too."""
    return count_named(places_of(memory), all_names(places_of(other)))


def covers(larger: Memory, smaller: Memory) -> bool:
    """Whether one link has every place of another. Notes link nothing."""
    if larger.cites_examples or smaller.cites_examples or len(larger.citations) < len(smaller.citations):
        return False
    return count_shared(smaller, larger) == len(smaller.citations)


def same_places(first: Memory, second: Memory) -> bool:
    return len(first.citations) == len(second.citations) == count_shared(first, second) == count_shared(second, first)


def ids_of(memory: Memory) -> tuple[str, ...]:
    return (memory.id, *memory.former_ids)


def outranks_history(stated: Memory, learned: Memory) -> bool:
    """A person does. So does an agent that is surer than history, as long as history has not seen the places move."""
    is_surer = stated.source.origin is Origin.AGENT and stated.confidence > learned.confidence
    return stated.source.origin is Origin.PERSON or (is_surer and learned.record == Record())


def said_already(learned: Iterable[Memory], stated: Collection[Memory]) -> list[tuple[Memory, Memory]]:
    """Pairs of a learned convention and a stated one that asks the same of its example."""
    return [
        (habit, other)
        for habit in learned
        if habit.kind is Kind.CONVENTION and habit.source.origin is Origin.HISTORY
        for other in stated
        if other.kind is Kind.CONVENTION and other.terms.require
        if matches(other.terms.applies_to, habit.citations[0].path)
        and pattern(other.terms.require).is_in(habit.citations[0].text)
    ]


def duplicates(learned: Collection[Memory], stated: Collection[Memory]) -> list[tuple[Memory, Memory]]:
    """Pairs of a redundant memory and the one that stands for it."""
    pairs = said_already(learned, stated)
    links = [memory for memory in stated if not memory.cites_examples]
    if not links:
        return pairs
    paths = {citation.path for memory in links for citation in memory.citations}
    by_name: dict[str, dict[str, Memory]] = {}
    for memory in learned:
        for citation in memory.citations:
            if citation.path in paths or not paths.isdisjoint(citation.former_paths):
                for name in place_of(citation):
                    by_name.setdefault(name, {})[memory.id] = memory
    for link in links:
        near = {key: other for name in place_of(link.citations[0]) for key, other in by_name.get(name, {}).items()}
        stronger = [other for other in near.values() if not outranks_history(link, other) and covers(other, link)]
        if stronger:
            pairs.append((link, stronger[0]))
        else:
            pairs += [(other, link) for other in near.values() if same_places(other, link)]
    return pairs
