"""Keeps stated memories true as the default branch advances. Learned ones are the learner's to keep."""

from functools import cache, partial

from msgspec.structs import replace

from ghapp.git.history import ancestors
from ghapp.git.repository import Repository
from ghapp.memory.lifecycle import Healed
from ghapp.memory.model import Memory, Origin
from ghapp.memory.verification import Status, find_spot, stands_in
from ghapp.stated.corrections import healed, moved_apart, woken
from ghapp.stated.following import Advance
from ghapp.store.healing import Healing
from ghapp.store.memories import MemoryStore
from ghapp.store.purging import Remains, purge_if_rewritten
from ghapp.text.document import Tree


def heal(repository: Repository, store: MemoryStore) -> None:
    """Call it after learning: it heals up to the store's checkpoint, so a stale worker cannot go backwards."""
    store.sweep()
    healing = Healing(store)
    while (checkpoint := store.checkpoint()) and repository.find_commit(tip := checkpoint.commit):
        last, waiting = healing.last_commit(), healing.waiting()
        if last != tip or waiting:
            has_moved = last not in ("", tip)
            may_have_renames = has_moved and store.count_forgotten() and repository.find_commit(last)
            if may_have_renames and (renamed := repository.renames(last, tip)):
                healing.follow_renames(renamed)
            outcomes = _outcomes(repository, store, last, tip, waiting) if healing.has_memories() else []
            if not healing.write(
                outcomes, last, tip, was_rewritten=has_moved and not repository.is_ancestor(last, tip)
            ):
                continue
        purge_if_rewritten(store, partial(_remains, repository, tip))
        return


def _remains(repository: Repository, tip: str, old_tip: str) -> Remains:
    commits = untouched = ancestors(repository, tip)
    if old_tip:
        fork = repository.merge_base(old_tip, tip) if repository.find_commit(old_tip) else None
        untouched = ancestors(repository, fork) - {fork} if fork else set()
    return Remains(commits, untouched, partial(_has_code_of, repository.tree(tip)))


def _has_code_of(tree: Tree, memory: Memory) -> bool:
    """Whether the tree has each line that the memory holds, the neighbouring ones too."""
    for citation in memory.citations:
        seen = find_spot(citation, tree)
        shapes = document.lines_by_shape if seen.line and (document := tree.document(seen.path)) else {}
        around = (*citation.before, *citation.after, *citation.scope, *(mark.shape for mark in citation.landmarks))
        if seen.status not in (Status.INTACT, Status.MOVED) or any(line and line not in shapes for line in around):
            return False
    return not any(old.added for old in memory.precedents)


def _outcomes(
    repository: Repository, store: MemoryStore, last: str, tip: str, waiting: set[str]
) -> list[tuple[Memory, Healed]]:
    tree = repository.tree(tip)

    @cache
    def advance_from(commit: str) -> Advance:
        if commit == tip or not (commit and repository.find_commit(commit)):
            return Advance(tree)
        return Advance(tree, repository.tree(commit), repository.diff(commit, tip))

    @cache
    def is_ahead(commit: str) -> bool:
        """Whether a memory was stated on commits of the default branch that have not been learned yet."""
        if commit in ("", tip, last) or (last and not repository.is_ancestor(last, tip)):
            return False
        return repository.is_ancestor(tip, commit) if repository.find_commit(commit) else last == tip

    is_known = last and repository.find_commit(last)
    paths = set() if last == tip else repository.changed_paths(last, tip) if is_known else None
    outcomes = []
    awake, asleep = Healing(store).concerned(paths, waiting)
    absent = store.absent_places([*awake, *asleep])
    for memory in asleep:
        outcome = woken(memory, tree, absent.get(memory.id, ()))
        if outcome.memory or memory.id in waiting:
            outcomes.append((memory, _checked_at(tip, outcome)))
    for memory in awake:
        is_new = memory.id in waiting
        if is_new and is_ahead(memory.checked):
            continue
        if memory.source.origin is Origin.PULL_REQUEST:
            if is_known and moved_apart(memory, repository.tree(last), tree):
                outcomes.append((memory, Healed(None, "The default branch changed its places apart.")))
            elif is_new:
                outcomes.append((memory, Healed(memory)))
        elif memory.pending and not stands_in(memory, tree):
            outcomes.append((memory, Healed(memory)))
        else:
            advance = advance_from(tip if memory.pending else memory.checked if is_new else last)
            outcome = healed(memory, advance, absent.get(memory.id, ()))
            outcomes.append((memory, _checked_at(tip, outcome)))
    return outcomes


def _checked_at(tip: str, outcome: Healed) -> Healed:
    return outcome._replace(memory=outcome.memory and replace(outcome.memory, pending=False, checked=tip))
