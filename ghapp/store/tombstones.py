"""What was forgotten. A tombstone lies on the linked places, so it outlasts the id that it was asked for by."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from msgspec import json
from msgspec.structs import replace

from ghapp.memory.identity import Place, all_names, ids_of, place_of, places_of, share_a_link, text_key
from ghapp.memory.lifecycle import Tombstone, without_bulk
from ghapp.memory.model import Memory, Origin
from ghapp.memory.redaction import without_secrets
from ghapp.memory.search import is_stated
from ghapp.store.backend import Backend, Row
from ghapp.store.tables import FORGOTTEN, id_tags, transact

_NAMES_PER_PLACE = 24


def tombstone_for(memory: Memory, by: str, now: int) -> Tombstone:
    places = () if memory.cites_examples or memory.members else places_of(memory)
    return Tombstone(without_bulk(memory), by, now, places, text_key(memory.fact) if is_stated(memory) else "")


def tombstone_row(tombstone: Tombstone) -> Row:
    tombstone = replace(tombstone, memory=without_secrets(tombstone.memory))
    tags = _marks(tombstone) | id_tags(tombstone.memory.former_ids)
    return Row(FORGOTTEN, tombstone.memory.id, json.encode(tombstone), tags, tombstone.time)


def tombstones_on(backend: Backend, memories: Collection[Memory]) -> dict[str, Tombstone]:
    """The tombstone that forbids each forgotten one among the memories, by the memory's id."""
    return {key: stones[0] for key, stones in forbidding(backend, memories).items()}


def forbidding(backend: Backend, memories: Collection[Memory]) -> dict[str, list[Tombstone]]:
    if not memories or not backend.count(FORGOTTEN):
        return {}
    places = {memory.id: places_of(memory) for memory in memories}
    marks = {m.id: {*all_names(places[m.id]), *ids_of(m), m.family or m.id, text_key(m.fact)} for m in memories}
    by_mark = defaultdict(list)
    for tombstone in FORGOTTEN.tagged(backend, set().union(*marks.values())).values():
        for mark in _marks(tombstone):
            by_mark[mark].append(tombstone)
    found = {}
    for memory in memories:
        near = {stone.memory.id: stone for mark in marks[memory.id] for stone in by_mark.get(mark, ())}
        if stones := [stone for _, stone in sorted(near.items()) if _forbids(stone, memory, places[memory.id])]:
            found[memory.id] = stones
    return found


def following(tombstone: Tombstone, memory: Memory) -> Tombstone:
    """The tombstone, knowing its places also by the names that history has for them today."""
    today = {name: place for place in places_of(memory) for name in place}
    places = (_also_named(old, [name for known in old for name in today.get(known, ())]) for old in tombstone.places)
    return replace(tombstone, places=tuple(places))


def follow_renames(backend: Backend, renamed: Mapping[str, str]) -> None:
    """A marker or a new statement knows no former paths, so the tombstones must learn the new ones."""

    def plan() -> tuple[list[Row], None]:
        tombstones = FORGOTTEN.ranked(backend).values()
        return [tombstone_row(moved) for stone in tombstones if (moved := _renamed(stone, renamed)) != stone], None

    transact(backend, plan)


def _renamed(tombstone: Tombstone, renamed: Mapping[str, str]) -> Tombstone:
    citations = tuple(replace(cited, path=renamed.get(cited.path, cited.path)) for cited in tombstone.memory.citations)
    if citations == tombstone.memory.citations:
        return tombstone
    places = tuple(map(_also_named, tombstone.places, map(place_of, citations)))
    return replace(tombstone, memory=replace(tombstone.memory, citations=citations), places=places)


def _also_named(place: Place, names: Collection[str]) -> Place:
    new = [name for name in names if name not in place]
    return tuple(dict.fromkeys((*new, *place)))[:_NAMES_PER_PLACE] if new else place


def _marks(tombstone: Tombstone) -> set[str]:
    return {*all_names(tombstone.places), *ids_of(tombstone.memory), tombstone.text} - {""}


def _forbids(tombstone: Tombstone, memory: Memory, places: tuple[Place, ...]) -> bool:
    if memory.members or memory.family == tombstone.memory.id:  # forgetting one member leaves the rest
        return memory.family == tombstone.memory.id
    if not set(ids_of(memory)).isdisjoint(ids_of(tombstone.memory)):
        return True
    if memory.source.origin is Origin.PERSON:  # a person may say it again, and it then gets a new id
        return False
    if memory.source.origin is Origin.AGENT and text_key(memory.fact) == tombstone.text:
        return True
    if memory.cites_examples and not all(citation.line for citation in memory.citations):
        return False
    return share_a_link(places, tombstone.places)
