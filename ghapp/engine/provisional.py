"""What an open pull request teaches for the time being."""

from collections import defaultdict

from msgspec.structs import replace

from ghapp import clock
from ghapp.engine.learn import learn_one_change
from ghapp.git.repository import Repository
from ghapp.memory.healing import moved_apart
from ghapp.memory.identity import all_names, count_named, covers, place_of, places_of, same_places
from ghapp.memory.lifecycle import LIFETIME_SECONDS, Event, revision_of
from ghapp.memory.model import ChangeRef, Kind, Memory, Origin, Source, digest
from ghapp.memory.secrets import credential_in
from ghapp.memory.sharing import HINTING, holds_distinctive_data
from ghapp.store.backend import Row
from ghapp.store.memories import MemoryStore
from ghapp.store.revisions import Transition, transition_rows
from ghapp.store.stated import pull_tag, removal_rows, stated_rows, sweep, unexpired
from ghapp.store.tables import STATED, cited_paths, transact
from ghapp.store.tombstones import tombstones_on

MAX_PER_PULL = 20
_MAX_PULLS_PER_MEMORY = 10
_MAX_TITLE_LENGTH = 120


def learn_from_pull(
    repository: Repository, store: MemoryStore, base_tip: str, head: str, number: int, title: str = ""
) -> list[Memory]:
    """Replace what a writer's pull request taught before by what it teaches now. Returns what is news."""
    merge_base = repository.merge_base(base_tip, head)
    ref = ChangeRef(head, clock.now(), number, title[:_MAX_TITLE_LENGTH])
    lessons = learn_one_change(repository, merge_base, head, ref) if merge_base else []
    if merge_base and merge_base != base_tip:
        trees = repository.tree(merge_base), repository.tree(base_tip)
        lessons = [lesson for lesson in lessons if not moved_apart(lesson, *trees)]
    return _propose(store, lessons, ref)


def _propose(store: MemoryStore, lessons: list[Memory], ref: ChangeRef) -> list[Memory]:
    sweep(store.backend)
    lessons = [
        _tempered(lesson) for lesson in lessons if not any(credential_in(cited.text) for cited in lesson.citations)
    ]
    lessons.sort(key=lambda lesson: (-lesson.confidence, lesson.id))

    def plan() -> tuple[list[Row], list[Memory]]:
        earlier = _taught_by(store, ref.pull)
        # A second look at the same commit is not a push.
        pushes = (seen for memory in earlier for seen in memory.evidence)
        push = next((seen for seen in pushes if (seen.pull, seen.commit) == (ref.pull, ref.commit)), ref)
        live = store.citing(cited_paths(lessons))
        judged = _judged_by_history(store, live, cited_paths(lessons))
        buried = tombstones_on(store.backend, lessons)
        taught: dict[str, Memory] = {}
        for lesson in lessons:
            is_news = lesson.id not in buried and not count_named(places_of(lesson), judged[lesson.kind])
            if is_news and len(taught) < MAX_PER_PULL and (memory := _provisional(lesson, live, push)):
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


def _tempered(lesson: Memory) -> Memory:
    """Nobody has accepted the change yet, so like an agent's memory it needs a distinctive value to comment."""
    if lesson.kind is not Kind.VALUE or 2 * sum(map(holds_distinctive_data, lesson.citations)) > len(lesson.citations):
        return lesson
    citations = tuple(replace(citation, steps=()) for citation in lesson.citations)
    return replace(lesson, citations=citations, confidence=min(lesson.confidence, HINTING))


def _taught_by(store: MemoryStore, number: int) -> list[Memory]:
    return unexpired(store.backend.tagged(STATED, [pull_tag(number)]))


def _judged_by_history(store: MemoryStore, live: list[Memory], paths: set[str]) -> defaultdict[Kind, set[str]]:
    """The lines of which history knows what they move with, and what not. One unmerged change cannot overrule it."""
    names: defaultdict[Kind, set[str]] = defaultdict(set)
    for memory in (*live, *(old.memory for old in store.superseded(paths))):
        if memory.source.origin is Origin.HISTORY:
            names[memory.kind] |= all_names(place_of(citation) for citation in memory.citations if citation.line)
    return names


def _provisional(lesson: Memory, live: list[Memory], push: ChangeRef) -> Memory | None:
    """None if a memory that is more than provisional has these places already."""
    paths = cited_paths([lesson])
    near = [memory for memory in live if not paths.isdisjoint(cited_paths([memory]))]
    if any(memory.source.origin is not Origin.PULL_REQUEST and covers(memory, lesson) for memory in near):
        return None
    twin = next((memory for memory in near if _is_twin(memory, lesson)), None)
    new_id = digest("provisional", str(push.pull), *sorted(place[0] for place in places_of(lesson)))
    memory = replace(lesson, id=twin.id if twin else new_id, created=twin.created if twin else push.time, former_ids=())
    others = [seen for seen in twin.evidence if seen.pull != push.pull] if twin else []
    return _resting_on(memory, [push, *others])


def _is_twin(memory: Memory, lesson: Memory) -> bool:
    return memory.source.origin is Origin.PULL_REQUEST and memory.kind is lesson.kind and same_places(memory, lesson)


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
