"""Reviews one change with what a store remembers."""

from ghapp.engine.config import read_config
from ghapp.git.command import GitError
from ghapp.git.repository import Repository
from ghapp.review.comparison import Comparison
from ghapp.review.config import Config
from ghapp.review.judge import decide, find_all
from ghapp.review.relevance import carried_to_head, is_touched, verified_at_base
from ghapp.review.verdict import Verdict
from ghapp.store.memories import MemoryStore

WORKING_TREE = "working tree"


def review(
    repository: Repository,
    store: MemoryStore,
    base: str,
    head: str,
    config: Config | None = None,
    *,
    working_tree: str | None = None,
    description: str = "",
) -> Verdict:
    """Review from the merge base of two commits to the head, or to a tree object of uncommitted work on top of it."""
    merge_base = repository.merge_base(base, head)
    if not merge_base:
        raise GitError(f"{base[:10]} and {head[:10]} have no history in common. Choose a base that the head grew from.")
    tip_tree = repository.tree(base)
    config = config or read_config(tip_tree)
    comparison = Comparison(
        base=tip_tree if merge_base == base else repository.tree(merge_base),
        head=repository.tree(working_tree or head),
        tip=tip_tree,
        files=repository.diff(merge_base, working_tree or head),
        messages=[description, *repository.messages(merge_base, head)],
    )
    memories = [m for m in store.citing(list(comparison.by_old_path)) if is_touched(m, comparison)]
    findings = decide(find_all(memories, comparison, config.kinds), {}, config)
    at_base = [verified_at_base(memory, comparison) for memory in memories]
    touched = [carried_to_head(verified, comparison) for verified in at_base]
    drifted = [now for then, now in zip(at_base, touched, strict=True) if then.out_of_step and now.out_of_step]
    return Verdict(base, WORKING_TREE if working_tree else head, merge_base, findings, tuple(touched), tuple(drifted))
