"""Picks the memories that an agent should know, checked against the code that it has before it."""

from collections.abc import Collection

from msgspec import Struct

from ghapp import clock
from ghapp.memory.model import Citation, Feedback, Origin
from ghapp.memory.ranking import rank
from ghapp.memory.verification import Spot, Status, Verified, verify
from ghapp.review.verdict import Verdict
from ghapp.stated.contradictions import contradiction
from ghapp.store.memories import MemoryStore
from ghapp.text.document import Tree
from ghapp.text.secrets import credential_in

DEFAULT_BUDGET = 8000
_EXCERPT_LINES = 8
_EXCERPT_WIDTH = 200
_PLACES_WITH_EXCERPTS = 12
_CHECKED_PER_RESULT = 5  # bounds the files read for memories that then turn out not to apply or not to fit


class Recalled(Struct, frozen=True):
    verified: Verified
    excerpts: tuple[tuple[str, ...], ...]  # the cited lines as they are now, for each sighting
    problem: str  # empty if the citations check out, which does not make a prose fact true
    feedback: Feedback


def recall(
    store: MemoryStore,
    tree: Tree,
    query: str = "",
    paths: Collection[str] = (),
    limit: int = 10,
    budget: int = DEFAULT_BUDGET,
) -> list[Recalled]:
    """The best memories whose text fits in `budget` characters. The first is given whatever its size."""
    paths = {path.removeprefix("./").strip("/") for path in paths} - {"", "."}
    only_files = paths and not query.strip() and not any(tree.names_in(path) for path in paths)
    candidates = store.citing(paths) if only_files else store.recent()
    feedback = store.feedback(candidates)
    results: list[Recalled] = []
    for memory in rank(candidates, query, paths, feedback, clock.now())[: limit * _CHECKED_PER_RESULT]:
        verified = verify(memory, tree)
        if memory.pending and all(seen.status is Status.GONE for seen in verified.spots):
            continue  # it belongs to another branch
        result = Recalled(verified, _excerpts(verified, tree), problem_with(verified, tree), feedback[memory.id])
        if (size := _size(result)) <= budget or not results:
            results.append(result)
            budget -= size
        if len(results) == limit:
            break
    store.refresh([result.verified.memory for result in results if not result.problem])
    return results


def record_use(store: MemoryStore, verdict: Verdict) -> None:
    """A review makes valid use of each memory that held before the change and whose places it found."""
    drifted = {verified.memory.id for verified in verdict.drifted}
    found = [
        verified.memory
        for verified in verdict.touched
        if verified.memory.id not in drifted and all(seen.status is not Status.GONE for seen in verified.spots)
    ]
    store.refresh(found)


def problem_with(verified: Verified, tree: Tree) -> str:
    """How the code contradicts a memory, if it does."""
    memory = verified.memory
    if gone := [seen.citation.label for seen in verified.spots if seen.status is Status.GONE]:
        return f"What was cited at {', '.join(gone[:3])} is no longer there."
    if verified.out_of_step:
        holders = {seen.value: seen.label for seen in verified.spots if seen.value}
        return f"Out of step: {', '.join(f'{label} says {value}' for value, label in list(holders.items())[:3])}."
    changed = [seen for seen in verified.spots if seen.status is Status.CHANGED]
    is_stated = memory.source.origin in (Origin.AGENT, Origin.PERSON)
    if is_stated and (clash := contradiction(memory.fact, [_as_now(s, tree) for s in verified.spots])):
        return f"The fact says {clash.stated}, but {clash.citation.label} says {clash.found}."
    if changed and memory.is_note:
        return f"{changed[0].label} has changed since this was stored."
    return ""


def _as_now(seen: Spot, tree: Tree) -> Citation:
    text, *body = seen.lines_in(tree) or [""]
    return Citation(seen.path, seen.line, seen.end_line, text.strip(), tuple(body), value=seen.value)


def _excerpts(verified: Verified, tree: Tree) -> tuple[tuple[str, ...], ...]:
    return tuple(
        tuple(map(_shown, seen.lines_in(tree)[:_EXCERPT_LINES])) if index < _PLACES_WITH_EXCERPTS else ()
        for index, seen in enumerate(verified.spots)
    )


def _shown(line: str) -> str:
    shown = line[:_EXCERPT_WIDTH]
    return "[left out: it looks like a credential]" if credential_in(line[: 2 * _EXCERPT_WIDTH]) else shown


def _size(result: Recalled) -> int:
    memory = result.verified.memory
    texts = [memory.id, memory.subject, memory.fact, memory.reason, result.problem]
    texts += [seen.label for seen in result.verified.spots]
    return sum(map(len, texts)) + sum(len(line) for lines in result.excerpts for line in lines)
