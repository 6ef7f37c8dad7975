"""What people did with findings: by linked places for confidence, and in total for the repository's rates."""

from collections.abc import Collection, Iterable

from msgspec import Struct, field, json
from msgspec.structs import astuple, replace

from ghapp.memory.identity import PlaceKeys, all_names, ids_of, places_of, share_a_link
from ghapp.memory.ids import check_id, id_today
from ghapp.memory.model import Feedback, Memory
from ghapp.memory.reach import Reach, reach_of
from ghapp.store.backend import Backend, Row
from ghapp.store.tables import META, Table, reach_tags, reach_tags_of, transact, trim

PULLS_PER_MEMORY = 20
KEPT_MEMORIES = 10_000
KEPT_PULLS = 5_000


class PullFeedback(Struct, frozen=True):
    """The outcome of each finding of one pull request, by the finding's key."""

    pull: int
    time: int
    findings: dict[str, Feedback]


class MemoryFeedback(Struct, frozen=True):
    """What the latest pull requests did with one memory's findings."""

    id: str
    places: tuple[PlaceKeys, ...]
    pulls: tuple[PullFeedback, ...] = field(name="ballots")  # newest first
    reach: Reach | None = None  # of a family


# These strings, like the one above, are stored names.
BY_MEMORY = Table("opinions", MemoryFeedback)
BY_PULL = Table("ballots", PullFeedback)
_TOTALS = Table(META, Feedback)


def placed(about: MemoryFeedback, memory: Memory) -> MemoryFeedback:
    """With what finds the memory again under another id."""
    if memory.is_family:
        return replace(about, id=memory.id, reach=reach_of(memory))
    return replace(about, id=id_today(memory), places=_linked_places(memory))


def with_reach(feedback: Iterable[MemoryFeedback], memories: Iterable[Memory]) -> list[MemoryFeedback]:
    """For feedback as 0.2.0 wrote it, which knew a family, or a link between moved files, only by its id."""
    known = {memory.id: memory for memory in memories if memory.is_family or id_today(memory) != memory.id}
    return [placed(about, known[about.id]) if about.id in known else about for about in feedback]


def save(backend: Backend, about: MemoryFeedback, check: str) -> None:
    subjects = [about, MemoryFeedback(check_id(check), (), about.pulls)] if check else [about]

    def plan() -> tuple[list[Row], None]:
        return [*memory_feedback_rows(backend, subjects), *pull_feedback_rows(backend, about.pulls)], None

    transact(backend, plan)
    trim(backend, BY_MEMORY, KEPT_MEMORIES)
    trim(backend, BY_PULL, KEPT_PULLS)


def memory_feedback_rows(backend: Backend, additions: Collection[MemoryFeedback]) -> list[Row]:
    stored = BY_MEMORY.get(backend, [about.id for about in additions])
    rows = []
    for new in additions:
        old = stored.get(new.id, new)
        pulls = _latest([*old.pulls, *new.pulls])
        merged = MemoryFeedback(new.id, new.places or old.places, tuple(pulls), new.reach or old.reach)
        rows.append(Row(BY_MEMORY, new.id, json.encode(merged), _marks(merged), pulls[0].time))
    return rows


def pull_feedback_rows(
    backend: Backend, pulls: Collection[PullFeedback], at_least: Feedback | None = None
) -> list[Row]:
    """Rows that put the feedback in place of what was recorded for the same findings, and keep the totals right."""
    earlier = BY_PULL.get(backend, [str(given.pull) for given in pulls]).values()
    merged = _by_pull([*earlier, *pulls])
    counts = zip(astuple(totals(backend)), _sum(merged), _sum(earlier), astuple(at_least or Feedback()), strict=True)
    total = Feedback(*(max(so_far + added - removed, floor) for so_far, added, removed, floor in counts))
    rows = [Row(BY_PULL, str(given.pull), json.encode(given), rank=given.time) for given in merged]
    return [*rows, Row(META, "totals", json.encode(total))]


def totals(backend: Backend) -> Feedback:
    return _TOTALS.one(backend, "totals") or Feedback()


def feedback_on(backend: Backend, memories: Collection[Memory]) -> dict[str, Feedback]:
    found = dict.fromkeys((memory.id for memory in memories), Feedback())
    if not memories or not backend.count(BY_MEMORY):
        return found
    places = {memory.id: _linked_places(memory) for memory in memories}
    marks = {
        memory.id: {*ids_of(memory), memory.family, *all_names(places[memory.id]), *reach_tags_of(memory)} - {""}
        for memory in memories
    }
    near = BY_MEMORY.near(backend, marks, _marks)
    for memory in memories:
        pulls = [
            given
            for about in near[memory.id]
            if about.id in (*ids_of(memory), memory.family)
            or share_a_link(places[memory.id], about.places)
            or (about.reach and about.reach.holds(memory))
            for given in about.pulls
        ]
        found[memory.id] = _once_for_each_pull(pulls)
    return found


def feedback_on_checks(backend: Backend, checks: Collection[str]) -> dict[str, Feedback]:
    stored = BY_MEMORY.get(backend, list(map(check_id, checks)))
    return {check: _once_for_each_pull(about.pulls) for check in checks if (about := stored.get(check_id(check)))}


def _once_for_each_pull(pulls: Iterable[PullFeedback]) -> Feedback:
    """However many places it missed."""
    counts = [map(max, _columns(given.findings.values())) for given in _latest(pulls)]
    return Feedback(*map(sum, zip(*counts, strict=True)))


def _marks(about: MemoryFeedback) -> set[str]:
    return {about.id, *all_names(about.places), *reach_tags(about.reach)}


def _linked_places(memory: Memory) -> tuple[PlaceKeys, ...]:
    return () if memory.cites_examples or memory.members else places_of(memory)


def _by_pull(pulls: Iterable[PullFeedback]) -> list[PullFeedback]:
    merged: dict[int, PullFeedback] = {}
    for given in sorted(pulls, key=lambda given: given.time):
        earlier = merged[given.pull].findings if given.pull in merged else {}
        merged[given.pull] = PullFeedback(given.pull, given.time, earlier | given.findings)
    return list(merged.values())


def _latest(pulls: Iterable[PullFeedback]) -> list[PullFeedback]:
    return sorted(_by_pull(pulls), key=lambda given: (given.time, given.pull), reverse=True)[:PULLS_PER_MEMORY]


def _columns(outcomes: Iterable[Feedback]) -> list[tuple[int, ...]]:
    return list(zip(*map(astuple, (Feedback(), *outcomes)), strict=True))


def _sum(pulls: Iterable[PullFeedback]) -> list[int]:
    return [sum(column) for column in _columns(outcome for given in pulls for outcome in given.findings.values())]
