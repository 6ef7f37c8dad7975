"""Brings a stated memory into line with the default branch, or finds that nothing true is left of it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ghapp.memory.data_values import COMMENTING
from ghapp.memory.lifecycle import Healed, describe_change, lost_an_anchor
from ghapp.memory.model import Citation, Kind, Memory, Origin, Record
from ghapp.memory.redaction import without_secret_neighbours
from ghapp.memory.terms import files_matching
from ghapp.memory.verification import find_spot, wording_key
from ghapp.stated.citations import MAX_CITATIONS
from ghapp.stated.contradictions import contradiction, mentions, reworded
from ghapp.stated.following import Advance, Return
from ghapp.text.document import Tree
from ghapp.text.secrets import credential_in
from ghapp.text.values import is_number, swaps_between

_MAX_UNREPAIRED_BREAKS = 2
_NAME = re.compile(r"[A-Za-z_]\w{3,}")

_Pair = tuple[Citation, Citation]


def healed(memory: Memory, advance: Advance, absent: Sequence[Citation] = ()) -> Healed:
    """What a person stated never ends: it sleeps. So does an agent's memory whose lines are gone."""
    outcome = _healed(memory, advance, absent)
    is_a_persons = memory.source.origin is Origin.PERSON
    return outcome._replace(sleeps=not outcome.memory and (is_a_persons or (outcome.sleeps and memory.is_stated)))


def woken(memory: Memory, tree: Tree, absent: Sequence[Citation]) -> Healed:
    """A sleeping memory as it stands in the tree, if its lines are back."""
    outcome = _healed(memory, Return(tree), absent)
    if not (new := outcome.memory) or (memory.kind is Kind.VALUE and len(_values(new.citations)) > 1):
        return Healed(None, sleeps=True)
    return outcome._replace(detail="The default branch has its lines again.")


def _healed(memory: Memory, advance: Advance, absent: Sequence[Citation]) -> Healed:
    def follow(old: Citation, way: Advance, *, whatever_it_says: bool = False) -> tuple[Citation, Citation | None]:
        return old, way.follow(replace(old, vouched=""), whatever_it_says=whatever_it_says)  # by its anchor alone

    followed = [
        *(follow(old, advance, whatever_it_says=memory.kind is Kind.DECLARED) for old in memory.citations),
        *(follow(old, Return(advance.new)) for old in absent),
    ]
    pairs: list[_Pair] = []
    lost = []
    for old, found in followed:
        if not found or not _still_shows(memory, found):
            lost.append(old)
        elif old in memory.citations or all(found.label != other.label for _, other in pairs):
            pairs.append((old, without_secret_neighbours(found)))
    if memory.terms.has_check:  # it is verified at each use, and any file in its scope can serve as an example
        examples = [new for _, new in pairs] or map(Citation, files_matching(memory.terms.scope, advance.new)[:1])
        return Healed(replace(memory, citations=tuple(examples) or memory.citations))
    if len(pairs) < (1 if memory.cites_examples else 2):
        detail = "One place is left." if pairs else "The default branch no longer has what it cited."
        return Healed(None, detail, sleeps=True)
    citations = tuple(new for _, new in pairs)
    new = replace(memory, citations=citations, record=_record(memory.record, pairs))
    if len(citations) != len(memory.citations):
        new = replace(new, precedents=())
    is_in_step = len(_values(citations)) < 2
    if memory.kind is Kind.VALUE and not is_in_step and (reason := _why_unlinked(new, memory, advance)):
        return Healed(None, reason)

    swaps = [(old.path, new.path) for old, new in pairs if old.path != new.path]
    if is_in_step:  # otherwise it is not known yet which of the values is the right one
        swaps += _value_swaps(pairs)
    new = _reworded(new, swaps)
    if is_in_step and (clash := contradiction(new.fact, citations)):
        new = _reworded(new, [(clash.stated, clash.found)])
        if not clash.citation.value or contradiction(new.fact, citations):
            return Healed(None, f"It says {clash.stated}, but {clash.citation.label} says {clash.found}.")
    if memory.cites_examples and (vanished := _vanished_names(new.fact, pairs)):
        return Healed(None, f"It is about {min(vanished)}, which the cited lines no longer have.")
    if memory.cites_examples:
        new = replace(new, citations=tuple(_marked(old, now, memory.fact, swaps) for old, now in pairs))
    detail = describe_change(memory, new) or ("A cited line was rewritten." if lost_an_anchor(memory, new) else "")
    if new.fact != memory.fact:
        detail = f"{detail} The fact was reworded to match.".strip()
    labels = [(replace(old, path=now.path).label, now.label) for old, now in pairs if old.line]
    return Healed(_reworded(new, labels), detail, absent=tuple(lost[:MAX_CITATIONS]) if memory.is_stated else ())


def moved_apart(memory: Memory, old: Tree, new: Tree) -> bool:
    """Whether some of the places took a new value between the trees, and others that had the same one did not."""
    moves = {(find_spot(citation, old).value, find_spot(citation, new).value) for citation in memory.citations}
    moves = {(before, after) for before, after in moves if before and after}
    return len({before for before, _ in moves}) < len(moves)


def _marked(old: Citation, new: Citation, fact: str, swaps: list[tuple[str, str]]) -> Citation:
    """Nobody has said that a note holds for a rewritten line, unless its fact was reworded along with the line."""
    followed = [swap for swap in swaps if mentions(fact, swap[0])]
    before, after = [reworded(line, followed) for line in old.lines], new.lines
    is_kept = {wording_key([line]) for line in before} <= {wording_key([line]) for line in after}
    vouched = old.vouched or ("" if is_kept else wording_key(before))
    return replace(new, vouched="" if vouched == wording_key(after) else vouched)


def _still_shows(memory: Memory, new: Citation) -> bool:
    if memory.kind is Kind.VALUE and not new.value:
        return False
    return not credential_in("\n".join(new.lines))


def _values(citations: tuple[Citation, ...]) -> set[str]:
    return {citation.value for citation in citations} - {""}


def _record(record: Record, pairs: list[_Pair]) -> Record:
    before, after = (_values(side) for side in zip(*pairs, strict=True))
    if before == after or not after:
        return record
    if len(after) > 1:
        return replace(record, broken=record.broken + 1)
    if len(before) > 1:
        return replace(record, broken=max(0, record.broken - 1), repaired=record.repaired + 1)
    return replace(record, held=record.held + 1)


def _why_unlinked(memory: Memory, old: Memory, advance: Advance) -> str:
    """Places that differ are an omission if the link is sure, and otherwise the proof that it was none."""
    if memory.confidence < COMMENTING and memory.source.origin is Origin.AGENT:
        return "The places hold different values, and nothing else linked them."
    if not old.record.broken and not (advance.knows_the_past and len(_values(old.citations)) == 1):
        return "The places hold different values, and were never seen to hold one."
    if memory.record.broken >= memory.record.held + _MAX_UNREPAIRED_BREAKS:
        return "The places keep changing apart."
    return ""


def _value_swaps(pairs: list[_Pair]) -> list[tuple[str, str]]:
    """What the cited lines no longer say anywhere, each with the one thing that took its place."""
    successors: dict[str, set[str]] = {}
    for old, new in pairs:
        if old.value and new.value:
            successors.setdefault(old.value, set()).add(new.value)
        if len(old.body) == len(new.body):
            for before, after in zip(old.lines, new.lines, strict=True):
                for swap in swaps_between(before, after):
                    successors.setdefault(swap.old, set()).add(swap.new)
    cited = "\n".join(text for _, new in pairs for text in new.lines)
    swaps = ((old, new - {old}) for old, new in successors.items() if _is_code(old) and not mentions(cited, old))
    return [(old, min(new)) for old, new in swaps if len(new) == 1]


def _vanished_names(fact: str, pairs: list[_Pair]) -> set[str]:
    """The names that the fact shared with its lines, if it shares none any more."""
    before, after = (
        {name for cited in side for name in _NAME.findall(" ".join(cited.lines)) if _is_code(name)}
        for side in zip(*pairs, strict=True)
    )
    named = set(_NAME.findall(fact))
    return before & named if after.isdisjoint(named) else set()


def _is_code(word: str) -> bool:
    """A plain word may stand in the fact as English, where replacing it would make nonsense."""
    return is_number(word) or not (word.isalpha() and word[1:].islower())


def _reworded(memory: Memory, swaps: list[tuple[str, str]]) -> Memory:
    return replace(memory, subject=reworded(memory.subject, swaps), fact=reworded(memory.fact, swaps))
