"""Links grow by joining, and shrink when places stop following. Each file keeps a record of its followers."""

from collections import defaultdict

from ghapp.history.values.evidence import Evidence, FileEvidence, Link, Place
from ghapp.history.values.observation import Observation
from ghapp.history.values.places import MAX_STEPS, Move
from ghapp.history.values.timelines import Outcome
from ghapp.memory.changes import REPAIR_WINDOW
from ghapp.memory.ids import value_link_id

MAX_LINKED_PLACES = 100
_MAX_SAT_OUT = 2
MAX_FORMER_IDS = 20


class LinkMembers:
    """The places of a link. Each file's places are sorted by link once, since a lock file has thousands."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._by_file: dict[str, defaultdict[str, list[Place]]] = {}

    def of(self, link: Link | None) -> list[Move]:
        if not link:
            return []
        files = filter(None, map(self._evidence.by_id, link.files))
        return [Move(file, place) for file in files for place in self._by_link(file)[link.id] if place.link == link.id]

    def assign(self, link: Link, members: list[Move]) -> None:
        for file, place in members:
            if place.link != link.id:
                sharing = self._by_link(file)[link.id]
                place.link = link.id
                sharing[:] = [*(other for other in sharing if other is not place), place]
            self._evidence.files.put(file.path, file)
        link.files = list(dict.fromkeys(file.id for file, _ in members))
        self._evidence.links.put(link.id, link)

    def _by_link(self, file: FileEvidence) -> defaultdict[str, list[Place]]:
        if file.id not in self._by_file:
            self._by_file[file.id] = defaultdict(list)
            for place in [place for place in file.places if place.link]:
                self._by_file[file.id][place.link].append(place)
        return self._by_file[file.id]


def link_of(move: Move, observed: Observation) -> Link:
    """The place's link, or the one that it would begin."""
    known = observed.evidence.links.get(move.place.link) if move.place.link else None
    return known or Link(value_link_id(move.place.origin, observed.commit), observed.position, [move.file.id])


def join(first: Move, second: Move, members: LinkMembers, observed: Observation) -> None:
    """The older link keeps its id."""
    evidence = observed.evidence
    kept, joined = sorted((link_of(first, observed), link_of(second, observed)), key=lambda link: (link.since, link.id))
    places = [*members.of(kept), *members.of(joined), *(move for move in (first, second) if not move.place.link)]
    if len(places) > MAX_LINKED_PLACES:
        return
    if evidence.links.get(joined.id):
        published = [joined.id] if joined.since < observed.position else []
        kept.former_ids = (kept.former_ids + joined.former_ids + published)[-MAX_FORMER_IDS:]
        evidence.links.put(joined.id, None)
    members.assign(kept, places)


def part_with_laggards(link_id: str, members: LinkMembers, observed: Observation) -> None:
    """Places that keep sitting out the link's moves leave it. Those that still agree become a link of their own."""
    evidence = observed.evidence
    places = members.of(evidence.links.get(link_id))
    current = {place.value for _, place in places if place.steps[-1].change == observed.position}
    leaving = defaultdict(list)
    for file, place in places:
        place.sat_out = 0 if place.value in current else place.sat_out + 1
        evidence.files.put(file.path, file)
        if place.sat_out > _MAX_SAT_OUT:
            place.link, place.sat_out = "", 0
            leaving[place.value].append(Move(file, place))
    for group in leaving.values():
        if len(group) > 1:
            members.assign(link_of(group[0], observed), group)
    if leaving and (link := evidence.links.get(link_id)):
        members.assign(link, members.of(link))


def note_followers(moves: list[Move], members: LinkMembers, observed: Observation) -> None:
    """A file that lags on one value will lag on the next. It followed if it took any swap that concerned it."""
    leaders_by_swap: defaultdict[tuple[str, str, str], set[str]] = defaultdict(set)
    for file, place in moves:
        leaders_by_swap[place.link, place.steps[-1].old, place.value].add(file.id)
    outcomes: dict[tuple[str, str], Outcome] = {}
    for (link_id, old, new), leaders in leaders_by_swap.items():
        for file, place in members.of(observed.evidence.links.get(link_id)):
            step = place.steps[-1]
            age = observed.position - step.change
            for leader in sorted(leaders - {file.id}):
                if not age and (step.old, step.new) == (old, new):
                    outcomes[leader, file.id] = Outcome.HELD
                elif age and step.new == old:
                    outcomes.setdefault((leader, file.id), Outcome.MISSED)
                elif age <= REPAIR_WINDOW and step.new == new:
                    _note_catching_up(file, leader, step.change, observed)
    for (leader, follower), outcome in outcomes.items():
        if leading := observed.evidence.by_id(leader):
            recent = list(leading.followers.get(follower, {}).items())[1 - MAX_STEPS :]
            leading.followers[follower] = dict([*recent, (observed.position, outcome)])


def _note_catching_up(ahead: FileEvidence, late_file: str, position: int, observed: Observation) -> None:
    outcomes = ahead.followers.get(late_file, {})
    if outcomes.get(position) == Outcome.MISSED:
        outcomes[position] = Outcome.LATE
        observed.evidence.files.put(ahead.path, ahead)
