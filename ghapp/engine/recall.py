"""Picks the memories that an agent should know, checked against the code that it has before it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice

from msgspec import Struct

from ghapp import clock
from ghapp.engine.overview import quoted_from_guides
from ghapp.links.covers.habits import Habit, habits_around
from ghapp.memory.adherence import adherence_to
from ghapp.memory.model import Citation, Memory
from ghapp.memory.ranking import rank
from ghapp.memory.redaction import is_unworded
from ghapp.memory.verification import Spot, Status, Verified, verify
from ghapp.review.verdict import Verdict
from ghapp.stated.contradictions import contradiction
from ghapp.store.memories import MemoryStore
from ghapp.text.document import Tree

_PATHS_WITH_SIBLINGS = 10
_EXPECTED_FILES = 3
_CONFIRMING_FILES = 40
_CHECKED_PER_RESULT = 5  # bounds the files read for memories that then turn out not to apply or not to fit


class Recalled(Struct, frozen=True):
    verified: Verified
    problem: str  # empty if the citations check out, which does not make a prose fact true


def recall(
    store: MemoryStore,
    tree: Tree,
    query: str = "",
    paths: Collection[str] = (),
    limit: int = 10,
    fit: Callable[[list[Recalled]], bool] = bool,
    rules: Sequence[Memory] = (),
) -> list[Recalled]:
    """The best memories that `fit` in an answer. `rules` are the configuration's, which no store holds."""
    paths = {path.removeprefix("./").strip("/") for path in paths} - {"", "."}
    only_files = paths and not query.strip() and not any(tree.names_in(path) for path in paths)
    stored = store.citing(paths) if only_files else store.recent()
    if only_files:  # a guide also speaks of folders and globs
        stored = list({one.id: one for one in (*stored, *quoted_from_guides(store))}.values())
    learned = _shown_by_siblings(paths, tree, [*stored, *rules])
    unstored = store.without_forgotten([*rules, *learned])
    candidates = [*stored, *unstored]
    results: list[Recalled] = []
    ranked = rank(candidates, query, paths, store.feedback(candidates), clock.now())
    for memory in ranked[: limit * _CHECKED_PER_RESULT]:
        verified = verify(memory, tree)
        if memory.pending and all(seen.status is Status.GONE for seen in verified.spots):
            continue  # it belongs to another branch
        if is_unworded(memory):
            continue
        result = Recalled(verified, problem_with(verified, tree))
        if fit([*results, result]):
            results.append(result)
        if len(results) == limit:
            break
    store.refresh([result.verified.memory for result in results if not result.problem])
    store.keep_grounds([result.verified.memory for result in results if result.verified.memory in unstored])
    return results


def _shown_by_siblings(paths: Collection[str], tree: Tree, known: Sequence[Memory]) -> list[Memory]:
    files = (file for path in sorted(paths)[:_PATHS_WITH_SIBLINGS] for file in _files_expected_at(path, tree))
    habits = (habit for file in files for habit in habits_around(file, tree) if not habit.is_stated_in(known, file))
    learned = {memory.id: memory for memory in map(Habit.memory, habits)}
    return [one for one in learned.values() if adherence_to(one.terms, tree, _CONFIRMING_FILES).is_followed]


def _files_expected_at(path: str, tree: Tree) -> list[str]:
    """A file itself. For a folder, also one that is yet to be made, the files that are usual in its neighbours."""
    parent, _, name = path.rpartition("/")
    if "." in name:
        return [path]
    folders = [path, *(f"{parent}/{other}" for other in tree.names_in(parent)[:_CONFIRMING_FILES] if parent)]
    counts = Counter(entry for folder in folders for entry in tree.names_in(folder) if "." in entry)
    return [f"{path}/{entry}" for entry, _ in counts.most_common(_EXPECTED_FILES)]


def note_use(store: MemoryStore, verdict: Verdict) -> None:
    """A review makes valid use of each memory that held before the change and whose places it found."""
    drifted = {verified.memory.id for verified in verdict.drifted}
    found = [
        verified.memory
        for verified in verdict.touched
        if verified.memory.id not in drifted and all(seen.status is not Status.GONE for seen in verified.spots)
    ]
    store.refresh(found)


def first_that_verify(memories: Iterable[Memory], tree: Tree, limit: int) -> list[Verified]:
    """Unlike recall, this does not count as using them."""
    checked = (verify(memory, tree) for memory in memories)
    return list(islice((verified for verified in checked if not problem_with(verified, tree)), limit))


def problem_with(verified: Verified, tree: Tree) -> str:
    """How the code contradicts a memory, if it does."""
    memory = verified.memory
    if (adherence := verified.adherence) and adherence.total and not adherence.is_followed:
        return f"The code does not follow this convention, so reviews leave it out. {adherence.summary}"
    if memory.terms.has_check:  # its citations are only examples
        return ""
    if gone := [seen.citation.label for seen in verified.spots if seen.status is Status.GONE]:
        return f"What was cited at {', '.join(gone[:3])} is no longer there."
    if verified.out_of_step:
        holders = {seen.value: seen.label for seen in verified.spots if seen.value}
        return f"Out of step: {', '.join(f'{label} says {value}' for value, label in list(holders.items())[:3])}."
    changed = [seen for seen in verified.spots if seen.status is Status.CHANGED]
    if memory.is_stated and (clash := contradiction(memory.fact, [_as_now(s, tree) for s in verified.spots])):
        return f"The fact says {clash.stated}, but {clash.citation.label} says {clash.found}."
    if changed and memory.cites_examples:
        return f"{changed[0].label} has changed since this was stored."
    return ""


def _as_now(seen: Spot, tree: Tree) -> Citation:
    text, *body = seen.lines_in(tree) or [""]
    return Citation(seen.path, seen.line, seen.end_line, text.strip(), tuple(body), value=seen.value)
