"""Links places that take the same value, together or one soon after the other."""

from collections import defaultdict
from itertools import combinations

from ghapp.learning.evidence import Link, Place
from ghapp.learning.lesson import Lesson
from ghapp.learning.places import MAX_STEPS, Move, follow_places
from ghapp.memory import pairing
from ghapp.memory.anchors import CONTEXT_LINES
from ghapp.memory.kinship import Kinship, Subject, kinship, line_names, subject
from ghapp.memory.model import digest
from ghapp.memory.pairing import Event
from ghapp.memory.values import rarity

MAX_LINKED_PLACES = 150
MIN_LINK_CONFIDENCE = 0.5
_MAX_HOLDERS = 12
_MAX_EARLIER_PLACES = 30


def observe(lesson: Lesson) -> None:
    by_value = defaultdict(list)
    all_moves = follow_places(lesson)
    for move in all_moves:
        by_value[move.place.value].append(move)
    for value, moves in by_value.items():
        if len(moves) > MAX_LINKED_PLACES:
            continue
        earlier = _earlier_holders(value, moves, lesson) if rarity(value) else []
        for first, second in (*combinations(moves, 2), *((move, holder) for move in moves for holder in earlier)):
            if not (first.place.link and first.place.link == second.place.link) and _belong_together(
                first, second, lesson
            ):
                _join(first, second, lesson)
    _note_followers([move for move in all_moves if move.place.link and move.place.steps[-1].old], lesson)


def _note_followers(moves: list[Move], lesson: Lesson) -> None:
    """Pool the outcomes of all links between two files: a file that lags on one value lags on the next."""
    position = lesson.position
    swaps = defaultdict(set)
    for file, place in moves:
        swaps[place.link, place.steps[-1].old, place.value].add(file.id)
    outcomes: dict[tuple[str, str], str] = {}
    linked_places: dict[str, dict[str, list[Place]]] = {}
    for (link_id, old, new), leaders in swaps.items():
        link = lesson.evidence.links.get(link_id)
        for file in filter(None, map(lesson.evidence.by_id, link.files if link else ())):
            if file.id not in linked_places:
                linked_places[file.id] = defaultdict(list)
                for place in file.places:
                    linked_places[file.id][place.link].append(place)
            for place in linked_places[file.id][link_id]:
                step = place.steps[-1]
                for leader in leaders - {file.id}:
                    if step.change == position and (step.old, step.new) == (old, new):
                        outcomes[leader, file.id] = Event.HELD
                    elif step.change < position and step.new == old:
                        outcomes.setdefault((leader, file.id), Event.BROKEN)
                    elif step.new == new and 0 < position - step.change <= pairing.REPAIR_WINDOW:
                        if (
                            step.change in file.followers.get(leader, ())
                            and file.followers[leader][step.change] == Event.BROKEN
                        ):
                            file.followers[leader][step.change] = Event.REPAIRED
                            lesson.evidence.files.put(file.path, file)
    for (leader, follower), outcome in outcomes.items():
        leading = lesson.evidence.by_id(leader)
        assert leading
        recent = list(leading.followers.get(follower, {}).items())[1 - MAX_STEPS :]
        leading.followers[follower] = dict([*recent, (position, outcome)])


def _earlier_holders(value: str, moves: list[Move], lesson: Lesson) -> list[Move]:
    """Places that took the value in an earlier change. The moved ones are noted for later changes."""
    evidence = lesson.evidence
    holders = evidence.holders.get(value) or []
    evidence.holders.put(value, list(dict.fromkeys([*(move.file.id for move in moves), *holders]))[:_MAX_HOLDERS])
    return [
        Move(file, place)
        for file in filter(None, map(evidence.by_id, holders))
        for place in file.places
        if place.value == value and place.steps[-1].change < lesson.position
    ][:_MAX_EARLIER_PLACES]


def _belong_together(mover: Move, other: Move, lesson: Lesson) -> bool:
    if mover.file is other.file and mover.place.line == other.place.line:
        return False
    step, other_step = mover.place.steps[-1], other.place.steps[-1]
    kin = kinship(_subject(mover, lesson), _subject(other, lesson))
    if step.old and step.old == other_step.old and step.change == other_step.change:
        held = [event for _, event in pairing.events(other.place.steps, mover.place.steps) if event is Event.HELD]
        if len(held) == 1:
            return pairing.first_impression(kin, step.old, step.new) >= MIN_LINK_CONFIDENCE
        return pairing.confidence(kin, step.new, other.place.steps, mover.place.steps) >= MIN_LINK_CONFIDENCE
    # Short of a joint swap, the lines themselves must say that they mean the same thing.
    if kin is Kinship.SAME:
        return rarity(step.new) == 2 or (bool(step.old) and step.old == other_step.old)
    is_close = step.change - other_step.change <= pairing.REPAIR_WINDOW
    is_alike = step.old == other_step.old and (bool(step.old) or step.change == other_step.change)
    return is_close and is_alike and rarity(step.new) == 2 and kin in (Kinship.CONTAINED, Kinship.UNNAMED)


def _subject(move: Move, lesson: Lesson) -> Subject:
    file, place = move
    names = line_names(place.text, place.column, place.value)
    if not names and place.context is None:
        document = lesson.read(file.blob)
        above = (document.text(place.line - step) for step in range(1, 4 * CONTEXT_LINES)) if document else ()
        place.context = [text[:200] for text in above if text][:CONTEXT_LINES]
        lesson.evidence.files.put(file.path, file)
    return subject(file.path, names, place.context or ())


def _join(first: Move, second: Move, lesson: Lesson) -> None:
    """The older link keeps its id."""
    evidence = lesson.evidence
    kept, joined = sorted((_link_of(first, lesson), _link_of(second, lesson)), key=lambda link: (link.since, link.id))
    members = [
        Move(file, place)
        for file in filter(None, map(evidence.by_id, dict.fromkeys(kept.files + joined.files)))
        for place in file.places
        if place.link in (kept.id, joined.id) or place is first.place or place is second.place
    ]
    if len(members) > MAX_LINKED_PLACES:
        return
    for file, place in members:
        place.link = kept.id
        evidence.files.put(file.path, file)
    kept.files = list(dict.fromkeys(file.id for file, _ in members))
    if evidence.links.get(joined.id):
        kept.former_ids += [joined.id] * (joined.since < lesson.position) + joined.former_ids
        evidence.links.put(joined.id, None)
    evidence.links.put(kept.id, kept)


def _link_of(move: Move, lesson: Lesson) -> Link:
    known = lesson.evidence.links.get(move.place.link) if move.place.link else None
    return known or Link(digest("value", move.place.origin), lesson.position, [move.file.id])
