"""Stores what the default branch's tree shows, so that it can be listed and recalled before an edit."""

from msgspec.structs import replace

from ghapp import clock
from ghapp.engine.early_survey import Survey, survey_here
from ghapp.git.repository import Repository
from ghapp.links.guides.files import is_guide
from ghapp.memory.model import Kind
from ghapp.memory.verification import Status, find_spot
from ghapp.store.memories import Checkpoint, MemoryStore

_STALE_SHARE = 0.01  # of the learned history; a long one changes its habits slowly


def survey(repository: Repository, store: MemoryStore, make: Survey = survey_here) -> None:
    """Call it after learning. It reads the commit that the store has learned up to."""
    reached = store.checkpoint()
    if not reached or not repository.find_commit(reached.commit):
        return
    last = store.surveyed()
    if last and _is_fresh(last, reached) and not _is_outdated(repository, store, last.commit, reached.commit):
        return
    learned = store.learned()
    forgotten = [tombstone.memory for tombstone in store.forgotten()]  # or these would come back as companions
    sharing = [
        {cited.path for cited in memory.citations} for memory in (*learned, *forgotten) if memory.kind is Kind.VALUE
    ]
    # Files that share a value change together for that reason.
    found = [
        memory for memory, pair in make(repository, reached.commit) if not (pair and any(map(pair.issubset, sharing)))
    ]
    before = {memory.id: memory for memory in learned if memory.is_surveyed}
    after = {}
    for memory in sorted(found, key=lambda memory: (memory.confidence, memory.record.held)):  # the best of each stays
        since = before[memory.id].created if memory.id in before else clock.now()
        after[memory.id] = replace(memory, created=memory.created or since, updated=memory.updated or since)
    if store.publish(reached, reached, [*before.values()], [*after.values()]):
        store.save_surveyed(reached)


def _is_fresh(last: Checkpoint, reached: Checkpoint) -> bool:
    if (last.start, last.learner) != (reached.start, reached.learner):
        return False
    return last.commit == reached.commit or 0 < reached.changes - last.changes < _STALE_SHARE * reached.changes


def _is_outdated(repository: Repository, store: MemoryStore, surveyed: str, tip: str) -> bool:
    """Whether a guide was edited since the surveyed commit, or a place that the survey cites has gone."""
    if surveyed == tip:
        return False
    if not repository.find_commit(surveyed):
        return True
    changed, tree = repository.changed_paths(surveyed, tip), repository.tree(tip)
    found = (memory for memory in store.learned(changed) if memory.is_surveyed)
    cited = (citation for memory in found for citation in memory.citations if citation.path in changed)
    return any(map(is_guide, changed)) or any(find_spot(one, tree).status is Status.GONE for one in cited)
