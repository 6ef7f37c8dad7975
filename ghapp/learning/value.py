"""Links places that take the same value, together or one soon after the other."""

from collections import defaultdict
from itertools import combinations

from ghapp.learning.followers import note_followers
from ghapp.learning.lesson import Lesson
from ghapp.learning.links import MAX_LINKED_PLACES, LinkMembers, join, link_of, part_with_laggards
from ghapp.learning.places import Move, follow_places
from ghapp.memory import pairing
from ghapp.memory.anchors import CONTEXT_LINES
from ghapp.memory.kinship import Kinship, Subject, kinship, likeness, line_names, subject
from ghapp.memory.pairing import Event
from ghapp.memory.values import is_distinctive, rarity

MIN_LINK_CONFIDENCE = 0.5
_MAX_HOLDERS = 12
_MAX_EARLIER_PLACES = 30
_CROWDED_SWAPS = 4  # among more different swaps than this, two that are equal may be so by chance
_PROOF = 3  # joint moves, without a break, that outweigh whatever the lines are called


def observe(lesson: Lesson) -> None:
    moves = follow_places(lesson)
    by_value = defaultdict(list)
    for move in moves:
        by_value[move.place.value].append(move)
    swaps = len({move.place.value for move in moves if move.place.steps[-1].old})
    members, holders = LinkMembers(lesson.evidence), _Holders(lesson)
    for value, group in by_value.items():
        if len(group) <= MAX_LINKED_PLACES:
            _link_group(group, holders.before(value, group) if rarity(value) else [], swaps, members, lesson)
    swapped = [move for move in moves if move.place.link and move.place.steps[-1].old]
    note_followers(swapped, members, lesson)
    for link_id in sorted({move.place.link for move in swapped}):
        part_with_laggards(link_id, members, lesson)


class _Holders:
    """Finds the places that took a value in an earlier change."""

    def __init__(self, lesson: Lesson) -> None:
        self._evidence, self._position = lesson.evidence, lesson.position
        self._by_file: dict[str, defaultdict[str, list[Move]]] = {}

    def before(self, value: str, moves: list[Move]) -> list[Move]:
        """The moved places are noted for later changes."""
        holders = self._evidence.holders.get(value) or []
        newest = dict.fromkeys([*(move.file.id for move in moves), *holders])
        self._evidence.holders.put(value, list(newest)[:_MAX_HOLDERS])
        return [move for file_id in holders for move in self._by_value(file_id)[value]][:_MAX_EARLIER_PLACES]

    def _by_value(self, file_id: str) -> defaultdict[str, list[Move]]:
        if file_id not in self._by_file:
            found = self._by_file[file_id] = defaultdict(list)
            if file := self._evidence.by_id(file_id):
                for place in file.places:
                    if place.steps[-1].change < self._position:
                        found[place.value].append(Move(file, place))
        return self._by_file[file_id]


def _link_group(moves: list[Move], earlier: list[Move], swaps: int, members: LinkMembers, lesson: Lesson) -> None:
    """The likest lines pair up first, so that two dependencies at one version each find their own partners."""
    places = moves + earlier
    pairs = [
        (first, second)
        for first, second in combinations(range(len(places)), 2)
        if first < len(moves) and not _are_linked(places[first], places[second])
    ]
    subjects = [_subject(place, lesson) for place in places] if pairs else []
    pairs.sort(key=lambda pair: -likeness(subjects[pair[0]], subjects[pair[1]]))
    for first, second in pairs:
        mover, other = places[first], places[second]
        if not _are_linked(mover, other):
            kin = kinship(subjects[first], subjects[second])
            if _belong_together(mover, other, kin, swaps, lesson):
                join(mover, other, members, lesson)


def _are_linked(first: Move, second: Move) -> bool:
    return bool(first.place.link) and first.place.link == second.place.link


def _belong_together(mover: Move, other: Move, kin: Kinship, swaps: int, lesson: Lesson) -> bool:
    step, other_step = mover.place.steps[-1], other.place.steps[-1]
    if mover.file is other.file and not rarity(step.new):
        return False
    same_swap = bool(step.old) and step.old == other_step.old
    if same_swap and step.change == other_step.change:
        history = [event for _, event in pairing.events(other.place.steps, mover.place.steps)]
        if history == [Event.HELD] * len(history) and len(history) >= _PROOF and kin is not Kinship.RIVAL:
            return True
        if history.count(Event.HELD) > 1:
            chance = pairing.confidence(kin, step.new, other.place.steps, mover.place.steps)
        elif _may_be_chance(mover, other, kin, swaps):
            return False
        else:
            chance = pairing.first_impression(kin, step.old, step.new)
        return chance >= MIN_LINK_CONFIDENCE and _can_be_one_thing(mover, other, kin, lesson)
    # Short of a joint swap, the lines themselves must say that they mean the same thing.
    if mover.file is other.file and mover.place.line == other.place.line:
        return False
    if kin is Kinship.SAME:
        return is_distinctive(step.new) or same_swap
    if step.change == other_step.change:
        is_alike = kin in (Kinship.CONTAINED, Kinship.OVERLAPPING) or (
            kin is Kinship.UNNAMED and swaps <= _CROWDED_SWAPS
        )
    else:
        is_close = step.change - other_step.change <= pairing.REPAIR_WINDOW
        is_alike = is_close and same_swap and kin in (Kinship.CONTAINED, Kinship.OVERLAPPING, Kinship.UNNAMED)
    return is_alike and is_distinctive(step.new) and _can_be_one_thing(mover, other, kin, lesson)


def _may_be_chance(mover: Move, other: Move, kin: Kinship, swaps: int) -> bool:
    """Without a name in common, a swap links lines only if the change made few others."""
    if is_distinctive(mover.place.value):
        return kin is Kinship.DIFFERENT and swaps > _CROWDED_SWAPS
    return kin in (Kinship.DIFFERENT, Kinship.UNNAMED) and (swaps > 1 or mover.file is other.file)


def _can_be_one_thing(first: Move, second: Move, kin: Kinship, lesson: Lesson) -> bool:
    """Two established links that a file lists under different names are two things."""
    if kin is Kinship.SAME or not (first.place.link and second.place.link):
        return True
    in_both = set(link_of(first, lesson).files) & set(link_of(second, lesson).files)
    return not in_both


def _subject(move: Move, lesson: Lesson) -> Subject:
    file, place = move
    names = line_names(place.text, place.column, place.value)
    if not names and place.context is None:
        document = lesson.read(file.blob)
        above = (document.text(place.line - step) for step in range(1, 4 * CONTEXT_LINES)) if document else ()
        place.context = [text[:200] for text in above if text][:CONTEXT_LINES]
        lesson.evidence.files.put(file.path, file)
    return subject(file.path, names, place.context or ())
