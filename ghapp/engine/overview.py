"""What the summary and the page say of a whole repository: its best memories, and what is out of step."""

from collections.abc import Sequence

from ghapp import clock
from ghapp.config.model import Config
from ghapp.engine.config import rules_in
from ghapp.engine.shortlist import shortlist
from ghapp.engine.whole_tree import whole_tree_verdict
from ghapp.git.repository import Repository
from ghapp.memory.model import Kind, Memory
from ghapp.memory.ranking import worth_today
from ghapp.memory.search import Search
from ghapp.review.strength import is_worth_listing
from ghapp.store.drift import Drift, load_drift, save_drift
from ghapp.store.memories import MemoryStore

CONSIDERED = 200
_OF_EACH_SORT = 20
_MOST_QUOTED = 2000


def rules_in_force(store: MemoryStore, configured: Sequence[Memory]) -> list[Memory]:
    """No store lists the configuration's rules, but `why` and `forget` must know their ids."""
    rules = store.without_forgotten(configured)
    store.keep_grounds(rules)
    return rules


def best_memories(store: MemoryStore, rules: Sequence[Memory] | None = None) -> list[Memory]:
    """The one list that people and agents are shown. The cost does not depend on how many memories there are.

    Those who have no tree at hand get the rules as of the default branch's last push.
    """
    return shortlisted(store, [*_considered(store), *(load_drift(store).rules if rules is None else rules)])


def _considered(store: MemoryStore) -> list[Memory]:
    """A long guide must not crowd out everything else."""
    best, has_more = store.best(CONSIDERED)
    if has_more:
        for search in (Search(stated=True), *(Search(kind=kind) for kind in Kind)):
            best += store.best(_OF_EACH_SORT, search)[0]
    return list({memory.id: memory for memory in best}.values())


def quoted_from_guides(store: MemoryStore) -> list[Memory]:
    found = (store.best(_MOST_QUOTED, Search(kind=kind))[0] for kind in (Kind.NOTE, Kind.SYNC))
    return [memory for memories in found for memory in memories if memory.is_quoted]


def shortlisted(store: MemoryStore, memories: Sequence[Memory]) -> list[Memory]:
    return shortlist(memories, _worths(store, memories))


def in_order(store: MemoryStore, memories: Sequence[Memory]) -> list[Memory]:
    """Each of them once: the shortlist comes first, and those that can only hint come last."""
    worths = _worths(store, memories)
    places = {one.id: place for place, one in enumerate(shortlist(memories, worths))}
    return sorted(
        memories, key=lambda one: (places.get(one.id, len(places)), not is_worth_listing(one), -worths[one.id], one.id)
    )


def _worths(store: MemoryStore, memories: Sequence[Memory]) -> dict[str, float]:
    feedback, now = store.feedback(memories), clock.now()
    return {memory.id: worth_today(memory, feedback.get(memory.id), now) for memory in memories}


def survey_drift(repository: Repository, store: MemoryStore, tip: str, config: Config) -> Drift:
    """Keeps the result for the page. The whole tree is read again only if that does not hold all of this tip's."""
    known = load_drift(store)
    is_known = known.commit == tip and not known.left_out
    rules = rules_in_force(store, rules_in(config, repository.tree(tip)))
    found = known if is_known else whole_tree_verdict(repository, store, tip, tip, config)
    drift = Drift(tip, found.findings, found.notices, forgotten=known.forgotten, rules=tuple(rules))
    save_drift(store, drift)
    return drift
