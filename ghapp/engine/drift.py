"""Lists the places that are out of step on the default branch."""

from ghapp.memory import pairing
from ghapp.memory.document import Tree
from ghapp.memory.kinship import kinship, subject_of
from ghapp.memory.model import Citation, Feedback, Memory
from ghapp.memory.verification import Verified, verify
from ghapp.review.config import Sensitivity
from ghapp.review.scoring import COMMENT_CONFIDENCE, with_feedback
from ghapp.store.memories import MemoryStore

_MAX_MISSED_MOVES = 2  # a place that has sat out more than these is no longer meant to follow


def out_of_step(store: MemoryStore, tree: Tree) -> list[Verified]:
    """The omissions that a review would have commented on, the surest first. `tree` is the default branch's tip."""
    memories = store.drifted()
    feedback = store.feedback(memories)
    ranked = sorted(
        ((_confidence(memory, feedback[memory.id]), memory.id, memory) for memory in memories), reverse=True
    )
    sure = (memory for confidence, _, memory in ranked if confidence >= COMMENT_CONFIDENCE[Sensitivity.NORMAL])
    return [verified for memory in sure if (verified := verify(memory, tree)).out_of_step]


def _confidence(memory: Memory, feedback: Feedback) -> float:
    if not all(citation.steps for citation in memory.citations):
        return with_feedback(memory.confidence, feedback)
    places = {(citation.steps, subject_of(citation).names): citation for citation in memory.citations}.values()
    pairs = ((leader, follower) for leader in places for follower in places if leader.value != follower.value)
    return with_feedback(max((_before_parting(*pair) for pair in pairs), default=0.0), feedback)


def _before_parting(leader: Citation, follower: Citation) -> float:
    """How sure the link was just before the leader left the value that the follower still holds."""
    for index in range(max(0, len(leader.steps) - _MAX_MISSED_MOVES), len(leader.steps)):
        step = leader.steps[index]
        if step.old == follower.value and step.change > follower.steps[-1].change:
            kin = kinship(subject_of(leader), subject_of(follower))
            return pairing.confidence(kin, follower.value, leader.steps[:index], follower.steps)
    return 0.0
