"""Gathers what is known about one memory."""

from collections.abc import Mapping

from ghapp.memory.lifecycle import Explanation, State
from ghapp.memory.verification import Status, verify
from ghapp.store.memories import MemoryStore
from ghapp.text.document import Tree


def why(
    store: MemoryStore, id_prefix: str, tree: Tree | None = None, renamed: Mapping[str, str] | None = None
) -> Explanation:
    memory, state, tombstone = store.look_up(id_prefix)
    spots = verify(memory, tree, renamed).spots if tree else ()
    if memory.is_quoted and state is State.LIVE and spots and spots[0].status is Status.GONE:
        state = State.RETIRED  # a review has kept it only so that its id can be looked up
    return Explanation(
        memory=memory,
        state=state,
        spots=spots,
        feedback=store.feedback([memory])[memory.id],
        revisions=store.revisions_of(memory),
        tombstone=tombstone,
        absent=store.absent_places([memory]).get(memory.id, ()),
    )
