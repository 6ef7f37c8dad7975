"""What an open pull request teaches for the time being."""

from collections import defaultdict

from msgspec.structs import replace

from ghapp import clock
from ghapp.engine.learn import learn_one_change
from ghapp.git.repository import Repository
from ghapp.memory.data_values import HINTING, holds_distinctive_data
from ghapp.memory.identity import all_names, count_named, covers, place_of, places_of, same_places
from ghapp.memory.lifecycle import LIFETIME_SECONDS, Event, revision_of
from ghapp.memory.model import ChangeRef, Kind, Memory, Origin, Source, digest
from ghapp.stated.corrections import moved_apart
from ghapp.store.backend import Row
from ghapp.store.memories import MemoryStore
from ghapp.store.revisions import Transition, transition_rows
from ghapp.store.stated import pull_tag, removal_rows, stated_rows, sweep, unexpired
from ghapp.store.tables import STATED, cited_paths, transact
from ghapp.store.tombstones import tombstones_on
from ghapp.text.secrets import credential_in

MAX_PER_PULL = 20
_MAX_PULLS_PER_MEMORY = 10
_MAX_TITLE_LENGTH = 120


def learn_from_pull(
    repository: Repository, store: MemoryStore, base_tip: str, head: str, number: int, title: str = ""
) -> list[Memory]:
    """Replace what a writer's pull request taught before by what it teaches now. Returns what is news."""
    merge_base = repository.merge_base(base_tip, head)
    ref = ChangeRef(head, clock.now(), number, title[:_MAX_TITLE_LENGTH])
    taught_memories = learn_one_change(repository, merge_base, head, ref) if merge_base else []
    if merge_base and merge_base != base_tip:
        trees = repository.tree(merge_base), repository.tree(base_tip)
        taught_memories = [taught_memory for taught_memory in taught_memories if not moved_apart(taught_memory, *trees)]
    return _propose(store, taught_memories, ref)


def _propose(store: MemoryStore, taught_memories: list[Memory], ref: ChangeRef) -> list[Memory]:
    sweep(store.backend)
    taught_memories = [
        _tempered(taught_memory)
        for taught_memory in taught_memories
        if not any(credential_in(cited.text) for cited in taught_memory.citations)
    ]
    taught_memories.sort(key=lambda taught_memory: (-taught_memory.confidence, taught_memory.id))

    def plan() -> tuple[list[Row], list[Memory]]:
        earlier = _taught_by(store, ref.pull)
        # A second look at the same commit is not a push.
        pushes = (seen for memory in earlier for seen in memory.evidence)
        push = next((seen for seen in pushes if (seen.pull, seen.commit) == (ref.pull, ref.commit)), ref)
        live = store.citing(cited_paths(taught_memories))
        judged = _judged_by_history(store, live, cited_paths(taught_memories))
        buried = tombstones_on(store.backend, taught_memories)
        taught: dict[str, Memory] = {}
        for taught_memory in taught_memories:
            is_news = taught_memory.id not in buried and not count_named(
                places_of(taught_memory), judged[taught_memory.kind]
            )
            if is_news and len(taught) < MAX_PER_PULL and (memory := _provisional(taught_memory, live, push)):
                taught.setdefault(memory.id, memory)
        rows = [row for memory in taught.values() if memory not in earlier for row in stated_rows(memory)]
        for memory in earlier:
            if memory.id not in taught:
                others = [seen for seen in memory.evidence if seen.pull != ref.pull]
                rows += stated_rows(_resting_on(memory, others)) if others else removal_rows(memory.id)
        return rows, list(taught.values())

    return transact(store.backend, plan)


def confirm_pull(store: MemoryStore, number: int) -> None:
    """Keep what a pull request taught, now that it is merged into the default branch.

    History usually learns the same and takes over. It may not if the places came in separate, rebased commits.
    """

    def plan() -> tuple[list[Row], None]:
        rows, transitions = [], []
        for old in _taught_by(store, number):
            evidence = tuple(seen for seen in old.evidence if seen.pull == number)
            citations = tuple(replace(citation, steps=()) for citation in old.citations)  # no learner keeps them up
            new = replace(old, source=Source(pull=number), citations=citations, evidence=evidence, expires=0)
            rows += stated_rows(new, unhealed=True)
            transitions.append(Transition(old, new, revision_of(old, clock.now(), Event.CONFIRMED, "It was merged.")))
        return [*rows, *transition_rows(store.backend, transitions)], None

    transact(store.backend, plan)


def _tempered(taught_memory: Memory) -> Memory:
    """Nobody has accepted the change yet, so like an agent's memory it needs a distinctive value to comment."""
    if taught_memory.kind is not Kind.VALUE or 2 * sum(map(holds_distinctive_data, taught_memory.citations)) > len(
        taught_memory.citations
    ):
        return taught_memory
    citations = tuple(replace(citation, steps=()) for citation in taught_memory.citations)
    return replace(taught_memory, citations=citations, confidence=min(taught_memory.confidence, HINTING))


def _taught_by(store: MemoryStore, number: int) -> list[Memory]:
    return unexpired(store.backend.tagged(STATED, [pull_tag(number)]))


def _judged_by_history(store: MemoryStore, live: list[Memory], paths: set[str]) -> defaultdict[Kind, set[str]]:
    """The lines of which history knows what they move with, and what not. One unmerged change cannot overrule it."""
    names: defaultdict[Kind, set[str]] = defaultdict(set)
    for memory in (*live, *(old.memory for old in store.superseded(paths))):
        if memory.source.origin is Origin.HISTORY:
            names[memory.kind] |= all_names(place_of(citation) for citation in memory.citations if citation.line)
    return names


def _provisional(taught_memory: Memory, live: list[Memory], push: ChangeRef) -> Memory | None:
    """None if a memory that is more than provisional has these places already."""
    paths = cited_paths([taught_memory])
    near = [memory for memory in live if not paths.isdisjoint(cited_paths([memory]))]
    if any(memory.source.origin is not Origin.PULL_REQUEST and covers(memory, taught_memory) for memory in near):
        return None
    twin = next((memory for memory in near if _is_twin(memory, taught_memory)), None)
    new_id = digest("provisional", str(push.pull), *sorted(place[0] for place in places_of(taught_memory)))
    memory = replace(
        taught_memory, id=twin.id if twin else new_id, created=twin.created if twin else push.time, former_ids=()
    )
    others = [seen for seen in twin.evidence if seen.pull != push.pull] if twin else []
    return _resting_on(memory, [push, *others])


def _is_twin(memory: Memory, taught_memory: Memory) -> bool:
    return (
        memory.source.origin is Origin.PULL_REQUEST
        and memory.kind is taught_memory.kind
        and same_places(memory, taught_memory)
    )


def _resting_on(memory: Memory, pushes: list[ChangeRef]) -> Memory:
    pushes = sorted(pushes, key=lambda push: -push.time)[:_MAX_PULLS_PER_MEMORY]
    return replace(
        memory,
        source=Source(Origin.PULL_REQUEST, pull=pushes[0].pull),
        evidence=tuple(pushes),
        updated=pushes[0].time,
        expires=pushes[0].time + LIFETIME_SECONDS,
        pending=True,
    )
