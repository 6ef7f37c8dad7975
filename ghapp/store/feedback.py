"""What people did with findings: by linked places for confidence, and in total for the repository's rates."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from msgspec import Struct, json
from msgspec.structs import astuple

from ghapp.memory.identity import Place, all_names, ids_of, places_of, share_a_link
from ghapp.memory.model import Feedback, Memory
from ghapp.store.backend import Backend, Row
from ghapp.store.tables import BALLOTS, META, OPINIONS, transact, trim

PULLS_PER_MEMORY = 20
KEPT_OPINIONS = 10_000
KEPT_BALLOTS = 5_000


class Ballot(Struct, frozen=True):
    """The outcome of each finding of one pull request, by the finding's key."""

    pull: int
    time: int
    findings: dict[str, Feedback]


class Opinions(Struct, frozen=True):
    """The latest ballots about one memory."""

    id: str
    places: tuple[Place, ...]
    ballots: tuple[Ballot, ...]  # newest first


def record(backend: Backend, memory_id: str, places: tuple[Place, ...], ballot: Ballot) -> None:
    def plan() -> tuple[list[Row], None]:
        return [*opinion_rows(backend, [Opinions(memory_id, places, (ballot,))]), *ballot_rows(backend, [ballot])], None

    transact(backend, plan)
    trim(backend, OPINIONS, KEPT_OPINIONS)
    trim(backend, BALLOTS, KEPT_BALLOTS)


def opinion_rows(backend: Backend, additions: Collection[Opinions]) -> list[Row]:
    stored = backend.get(OPINIONS, [opinions.id for opinions in additions])
    rows = []
    for new in additions:
        old = json.decode(stored[new.id], type=Opinions) if new.id in stored else new
        ballots = _latest([*old.ballots, *new.ballots])
        merged = Opinions(new.id, new.places or old.places, tuple(ballots))
        rows.append(Row(OPINIONS, new.id, json.encode(merged), {new.id, *all_names(merged.places)}, ballots[0].time))
    return rows


def ballot_rows(backend: Backend, ballots: Collection[Ballot], at_least: Feedback | None = None) -> list[Row]:
    """Rows that put the ballots in place of earlier ones for the same findings, and keep the totals right."""
    stored = backend.get(BALLOTS, [str(ballot.pull) for ballot in ballots])
    earlier = [json.decode(value, type=Ballot) for value in stored.values()]
    merged = _by_pull([*earlier, *ballots])
    counts = zip(astuple(totals(backend)), _sum(merged), _sum(earlier), astuple(at_least or Feedback()), strict=True)
    total = Feedback(*(max(so_far + added - removed, floor) for so_far, added, removed, floor in counts))
    rows = [Row(BALLOTS, str(ballot.pull), json.encode(ballot), rank=ballot.time) for ballot in merged]
    return [*rows, Row(META, "totals", json.encode(total))]


def totals(backend: Backend) -> Feedback:
    return json.decode(backend.get(META, ["totals"]).get("totals", b"{}"), type=Feedback)


def feedback_on(backend: Backend, memories: Collection[Memory]) -> dict[str, Feedback]:
    found = dict.fromkeys((memory.id for memory in memories), Feedback())
    if not memories or not backend.count(OPINIONS):
        return found
    places = {memory.id: linked_places(memory) for memory in memories}
    marks = {memory.id: {*ids_of(memory), *all_names(places[memory.id])} for memory in memories}
    by_mark = defaultdict(list)
    for value in backend.tagged(OPINIONS, set().union(*marks.values())).values():
        opinions = json.decode(value, type=Opinions)
        for mark in {opinions.id, *all_names(opinions.places)}:
            by_mark[mark].append(opinions)
    for memory in memories:
        near = {opinions.id: opinions for mark in marks[memory.id] for opinions in by_mark.get(mark, ())}
        ballots = [
            ballot
            for key, opinions in sorted(near.items())
            if key in ids_of(memory) or share_a_link(places[memory.id], opinions.places)
            for ballot in opinions.ballots
        ]
        # One pull request is one opinion, however many places it missed.
        votes = [map(max, _columns(ballot.findings.values())) for ballot in _latest(ballots)]
        found[memory.id] = Feedback(*map(sum, zip(*votes, strict=True)))
    return found


def linked_places(memory: Memory) -> tuple[Place, ...]:
    return () if memory.is_note else places_of(memory)


def _by_pull(ballots: Iterable[Ballot]) -> list[Ballot]:
    merged: dict[int, Ballot] = {}
    for ballot in sorted(ballots, key=lambda ballot: ballot.time):
        earlier = merged[ballot.pull].findings if ballot.pull in merged else {}
        merged[ballot.pull] = Ballot(ballot.pull, ballot.time, earlier | ballot.findings)
    return list(merged.values())


def _latest(ballots: Iterable[Ballot]) -> list[Ballot]:
    return sorted(_by_pull(ballots), key=lambda ballot: (ballot.time, ballot.pull), reverse=True)[:PULLS_PER_MEMORY]


def _columns(outcomes: Iterable[Feedback]) -> list[tuple[int, ...]]:
    return list(zip(*map(astuple, (Feedback(), *outcomes)), strict=True))


def _sum(ballots: Iterable[Ballot]) -> list[int]:
    return [sum(column) for column in _columns(outcome for ballot in ballots for outcome in ballot.findings.values())]
