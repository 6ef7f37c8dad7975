"""Keeps stated memories true as the default branch advances. Learned ones are the learner's to keep."""

from functools import cache

from msgspec.structs import replace

from ghapp import clock
from ghapp.git.repository import Repository
from ghapp.memory.lifecycle import Event, revision_of
from ghapp.memory.model import Memory, Origin
from ghapp.memory.verification import stands_in
from ghapp.stated.corrections import Healed, healed, moved_apart
from ghapp.stated.following import Advance
from ghapp.store.backend import Row
from ghapp.store.memories import MemoryStore
from ghapp.store.revisions import Transition, transition_rows, trim_revisions
from ghapp.store.stated import removal_rows, stated_rows, sweep, unexpired
from ghapp.store.tables import FORGOTTEN, META, STATED, UNHEALED, cited_paths, transact
from ghapp.store.tombstones import follow_renames


def heal(repository: Repository, store: MemoryStore) -> None:
    """Call it after learning: it heals up to the store's checkpoint, so a stale worker cannot go backwards."""
    backend = store.backend
    sweep(backend)
    while checkpoint := store.checkpoint():
        tip, last = checkpoint.commit, _last_healed(store)
        waiting = set(backend.ranked(UNHEALED))
        if (last == tip and not waiting) or not repository.find_commit(tip):
            return
        _move_tombstones(repository, store, last, tip)
        outcomes = _outcomes(repository, store, last, tip, waiting)
        if _write(store, outcomes, last, tip):
            trim_revisions(backend)
            store.tidy(cited_paths(memory for memory, _ in outcomes))
            return


def _last_healed(store: MemoryStore) -> str:
    return store.backend.get(META, ["healed"]).get("healed", b"").decode()


def _move_tombstones(repository: Repository, store: MemoryStore, last: str, tip: str) -> None:
    may_have_moved = last not in ("", tip) and store.backend.count(FORGOTTEN) and repository.find_commit(last)
    if may_have_moved and (renamed := repository.renames(last, tip)):
        follow_renames(store.backend, renamed)
        store.tidy(list(renamed.values()))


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

    if not store.backend.count(STATED):
        return []
    is_known = last and repository.find_commit(last)
    affected = store.stated(repository.changed_paths(last, tip) if is_known else None) if last != tip else []
    memories = {memory.id: memory for memory in (*affected, *unexpired(store.backend.get(STATED, waiting)))}
    outcomes = []
    for memory in memories.values():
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
            new, detail = healed(memory, advance_from(tip if memory.pending else memory.checked if is_new else last))
            outcomes.append((memory, Healed(new and replace(new, pending=False, checked=tip), detail)))
    return outcomes


def _write(store: MemoryStore, outcomes: list[tuple[Memory, Healed]], last: str, tip: str) -> bool:
    """False if another worker healed or learned meanwhile."""
    backend = store.backend

    def plan() -> tuple[list[Row], bool]:
        checkpoint = store.checkpoint()
        if _last_healed(store) != last or not checkpoint or checkpoint.commit != tip:
            return [], False
        current = {memory.id: memory for memory in unexpired(backend.get(STATED, [old.id for old, _ in outcomes]))}
        rows, transitions = [Row(META, "healed", tip.encode())] if last != tip else [], []
        for old, (new, detail) in outcomes:
            now = current.get(old.id)
            if not now or replace(now, expires=old.expires) != old:  # stated anew meanwhile, which queued it again
                continue
            new = new and replace(new, expires=now.expires)
            rows += [*stated_rows(new), Row(UNHEALED, old.id, None)] if new else removal_rows(old.id)
            if detail:
                event = Event.CORRECTED if new else Event.RETIRED
                transitions.append(Transition(old, new, revision_of(old, clock.now(), event, detail, tip)))
        return [*rows, *transition_rows(backend, transitions)], True

    return transact(backend, plan)
