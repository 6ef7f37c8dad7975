"""What was forgotten. A tombstone lies on the linked places, so it outlasts the id that it was asked for by."""

from collections.abc import Collection, Mapping

from msgspec import json
from msgspec.structs import replace

from ghapp.memory.families import unfolded
from ghapp.memory.identity import PlaceKeys, all_names, cited_paths, covers, ids_of, place_of, places_of, share_a_link
from ghapp.memory.ids import id_today, text_key
from ghapp.memory.lifecycle import Tombstone
from ghapp.memory.model import Memory, Origin
from ghapp.memory.reach import reach_of
from ghapp.memory.redaction import without_secrets
from ghapp.store.backend import Backend, Row
from ghapp.store.tables import FORGOTTEN, id_tags, path_tags, reach_tags, reach_tags_of, transact

_NAMES_PER_PLACE = 24


def tombstone_for(memory: Memory, by: str, now: int) -> Tombstone:
    if memory.is_one_name:
        return Tombstone(memory, by, now)
    places = () if memory.cites_examples or memory.members else places_of(memory)
    return Tombstone(memory, by, now, places, text_key(memory.fact) if memory.is_stated else "", reach_of(memory))


def sparing(tombstone: Tombstone, live: Collection[Memory]) -> Tombstone:
    """Forgetting one memory hides no other, except what history says of the very same places in another way."""
    forgotten = tombstone.memory

    def is_twin(other: Memory) -> bool:
        if other.is_stated or other.kind is forgotten.kind:
            return False
        return covers(forgotten, other) or bool(tombstone.reach and tombstone.reach.holds(other))

    touched = [one for one in unfolded(live) if not _is_the_same(tombstone, one) and _forbids(tombstone, one)]
    return replace(tombstone, spared=tuple(sorted(one.id for one in touched if not is_twin(one))))


def with_reach(tombstone: Tombstone, live: Collection[Memory]) -> Tombstone:
    """For a tombstone as 0.2.0 wrote it. Whatever has lived beside a family's so far goes on living."""
    if (key := id_today(old := tombstone.memory)) not in ids_of(old) and not old.is_family:
        return replace(tombstone, memory=replace(old, former_ids=(*old.former_ids, key)))
    if tombstone.reach or not tombstone.memory.is_family or not (reach := reach_of(tombstone.memory)):
        return tombstone
    return replace(tombstone, reach=reach, spared=tuple(sorted(one.id for one in unfolded(live) if reach.holds(one))))


def tombstone_row(tombstone: Tombstone) -> Row:
    tombstone = replace(tombstone, memory=without_secrets(tombstone.memory))
    tags = _marks(tombstone) | id_tags(tombstone.memory.former_ids) | path_tags(cited_paths([tombstone.memory]))
    return Row(FORGOTTEN, tombstone.memory.id, json.encode(tombstone), tags, tombstone.time)


def tombstones_on(backend: Backend, memories: Collection[Memory]) -> dict[str, Tombstone]:
    """The tombstone that forbids each forgotten one among the memories, by the memory's id. Its own comes first."""
    return {
        key: next((stone for stone in stones if stone.memory.id == key), stones[0])
        for key, stones in forbidding(backend, memories).items()
    }


def forbidding(backend: Backend, memories: Collection[Memory]) -> dict[str, list[Tombstone]]:
    if not memories or not backend.count(FORGOTTEN):
        return {}
    marks = {
        m.id: {*all_names(places_of(m)), *ids_of(m), m.family or m.id, text_key(m.fact), *reach_tags_of(m)}
        for m in memories
    }
    near = FORGOTTEN.near(backend, marks, _marks)
    return {one.id: stones for one in memories if (stones := [stone for stone in near[one.id] if _forbids(stone, one)])}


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


def _also_named(place: PlaceKeys, names: Collection[str]) -> PlaceKeys:
    new = [name for name in names if name not in place]
    return tuple(dict.fromkeys((*new, *place)))[:_NAMES_PER_PLACE] if new else place


def _marks(tombstone: Tombstone) -> set[str]:
    marks = {*all_names(tombstone.places), *ids_of(tombstone.memory), tombstone.text, *reach_tags(tombstone.reach)}
    return marks - {""}


def _is_the_same(tombstone: Tombstone, memory: Memory) -> bool:
    if memory.members or memory.family == tombstone.memory.id:  # forgetting one member leaves the rest
        return memory.family == tombstone.memory.id
    return not set(ids_of(memory)).isdisjoint(ids_of(tombstone.memory))


def _forbids(tombstone: Tombstone, memory: Memory) -> bool:
    if _is_the_same(tombstone, memory):
        return True
    if memory.members or not set(ids_of(memory)).isdisjoint(tombstone.spared):
        return False
    if memory.source.origin is Origin.PERSON:  # a person may say it again, and it then gets a new id
        return False
    if memory.source.origin is Origin.AGENT and text_key(memory.fact) == tombstone.text:
        return True
    if memory.cites_examples and not all(citation.line for citation in memory.citations):
        return False
    return share_a_link(places_of(memory), tombstone.places) or bool(tombstone.reach and tombstone.reach.holds(memory))
