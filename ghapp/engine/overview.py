"""What the summary and the page say of a whole repository: its best memories, and what is out of step."""

from collections.abc import Sequence
from itertools import combinations

from ghapp import clock
from ghapp.config.model import Config
from ghapp.engine.drift import out_of_step
from ghapp.engine.old_drift import old_drift
from ghapp.git.repository import Repository
from ghapp.memory.model import Memory
from ghapp.memory.ranking import rank
from ghapp.review.strength import is_worth_listing
from ghapp.store.drift import Drift, load_drift, save_drift
from ghapp.store.memories import MemoryStore

CONSIDERED = 200


def best_memories(store: MemoryStore) -> list[Memory]:
    """The best first, at a cost that does not depend on how many there are."""
    return in_order(store, store.best(CONSIDERED)[0])


def in_order(store: MemoryStore, memories: Sequence[Memory]) -> list[Memory]:
    """Those that can only hint come last."""
    ranked = rank(memories, "", (), store.feedback(memories), clock.now())
    return sorted(ranked, key=lambda memory: not is_worth_listing(memory))


def survey_drift(repository: Repository, store: MemoryStore, tip: str, config: Config) -> Drift:
    """Keeps the result for the page. The whole tree is read again only if that does not hold all of this tip's."""
    known = load_drift(store)
    is_known = known.commit == tip and not known.left_out
    values = [seen for seen in out_of_step(store, repository.tree(tip)) if _is_wanted(seen.memory, config)]
    drift = Drift(
        tip,
        tuple(sorted(values, key=lambda seen: -seen.memory.confidence)),
        known.findings if is_known else tuple(old_drift(repository, store, tip, config)),
    )
    save_drift(store, drift)
    return drift


def _is_wanted(memory: Memory, config: Config) -> bool:
    pairs = list(combinations((citation.path for citation in memory.citations), 2))
    return memory.kind in config.kinds and not (pairs and all(config.ignores(*pair) for pair in pairs))
