"""Finds places that kept a value which a linked place has left."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ghapp.links.repeats.value_signals import LinkedPlace, Pair, signals_of
from ghapp.masking import shape
from ghapp.memory.ids import value_key
from ghapp.memory.model import Citation, Memory, Step
from ghapp.review.candidate import Candidate, Check, Doubt, Location, Problem, holding
from ghapp.review.comparison import Comparison
from ghapp.review.scorer import score
from ghapp.text.diff import Edit
from ghapp.text.files import has_generated_name
from ghapp.text.values import Swap, apply_swaps

_MAX_LEADERS = 8
_LOCKED = Doubt("locked", "A lock file may move within what its manifest allows.")
_REGENERATED = Doubt("regenerated", "A tool wrote that file in this change, and left the line.")
_OTHER_THING = Doubt("other_thing", "The new value belongs to something else than this line names.")
_UNRELEASED = Doubt("unreleased", "This page has only ever named released versions.")
_RESPELLED = Doubt("respelled", "The two values differ only in their spelling.")
_OWN_PACKAGE = Doubt("own_package", "This page still agrees with its own package.")


def find(memories: Iterable[Memory], comparison: Comparison) -> Iterator[Candidate]:
    for memory in memories:
        by_value = defaultdict(list)
        for citation in memory.citations:
            base = comparison.at_base(citation)
            if base.value and (head := comparison.at_head(base)).value:
                by_value[base.value].append(LinkedPlace(_as_of(citation, base.value), base, head))
        for places in by_value.values():
            yield from _judge(memory, places, comparison)


def _judge(memory: Memory, places: list[LinkedPlace], comparison: Comparison) -> Iterator[Candidate]:
    """The places held one value at the merge base. The value that most of the moved ones took is the right one."""
    moved = [place for place in places if place.moved]
    if not moved:
        return
    [(new, most), *others] = Counter(place.head.value for place in moved).most_common(2)
    is_tied = any(count == most for _, count in others)  # then only the author knows which value is right
    leaders = [place for place in moved if place.head.value == new][:_MAX_LEADERS]
    for place in places:
        if place.head.value != new:
            pairs = (Pair(memory, leader, place, places, comparison) for leader in leaders)
            candidate, pair = max(((_candidate(pair), pair) for pair in pairs), key=lambda each: score(each[0]))
            is_guess = is_tied or pair.is_other_thing or pair.is_unreleased or pair.has_only_stayed
            yield replace(candidate, edit=None) if is_guess else candidate


def _as_of(citation: Citation, value: str) -> Citation:
    """Without the steps that came after the value. A change that is merged must not be judged by what it taught."""
    steps = citation.steps
    later = next((index for index in reversed(range(len(steps))) if steps[index].old == value), None)
    if value == citation.value or later is None:
        return citation
    followers = tuple((path, outcomes[: later - len(steps)]) for path, outcomes in citation.followers)
    return replace(citation, steps=steps[:later] or (Step(0, "", value),), followers=followers)


def _candidate(pair: Pair) -> Candidate:
    leader, place, comparison = pair.leader, pair.follower, pair.comparison
    old, new, found = leader.base.value, leader.head.value, place.head.value
    document = comparison.head.document(place.head.path)
    assert document
    line = document.lines[place.head.line - 1]
    fixed = _fixed_text(line.strip(), leader, place, comparison)
    if place.moved:
        message = f"{place.head.label} went from {old} to {found}, but {leader.head.label} went to {new}."
    else:
        message = f"{place.head.label} still says {old}, but {leader.head.label} now says {new}."
    signals = signals_of(pair) if pair.has_timelines else {"strength": pair.memory.confidence}
    doubts: dict[Doubt, object] = {
        _LOCKED: pair.is_led_by_a_lock,
        _REGENERATED: has_generated_name(place.head.path) and signals.get("passed_over"),
        _OTHER_THING: pair.is_other_thing,
        _UNRELEASED: pair.is_unreleased,
        _RESPELLED: pair.is_respelled,
        _OWN_PACKAGE: pair.follows_its_own_package,
    }
    return Candidate(
        check=Check.VALUE if pair.has_timelines else Check.STATED,
        memory=pair.memory,
        problem=Problem.DIVERGED if place.moved else Problem.STALE_VALUE,
        signals=signals,
        doubts=holding(doubts) if pair.has_timelines else (),
        changed=Location(leader.head.path, leader.head.line),
        missed=Location(place.head.path, place.head.line),
        message=message,
        key=value_key(place.citation),
        old=old,
        new=new,
        found=found,
        cause=new,
        edit=Edit(place.head.line, (line,), (line.replace(line.strip(), fixed, 1),)) if fixed else None,
    )


def _fixed_text(text: str, leader: LinkedPlace, place: LinkedPlace, comparison: Comparison) -> str | None:
    """The missed line with the new value; if it ended as the changed line did, with that line's other values too."""
    rewrite = comparison.rewrites(leader.base.path).get(leader.base.line)
    if rewrite and rewrite.swaps and shape(rewrite.old) == shape(rewrite.new):
        # What stands before the values may differ, as the dash of a list does.
        start = rewrite.old.rfind(" ", 0, rewrite.swaps[0].column) + 1
        lead = text.removesuffix(rewrite.old[start:])
        if len(lead) <= place.head.column and lead[-1:] in ("", " "):
            return lead + rewrite.new[start:]
    if wider := leader.wider_swap(comparison):
        column = place.head.column - (leader.base.column - wider.column)
        return (
            apply_swaps(text, [replace(wider, column=column)])
            if column >= 0 and text.startswith(wider.old, column)
            else None
        )
    return apply_swaps(text, [Swap(place.head.column, place.head.value, leader.head.value)])
