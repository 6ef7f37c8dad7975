"""Reviews one change with what a store remembers."""

from functools import partial

from ghapp.config.model import Config
from ghapp.engine.applicable import applicable
from ghapp.engine.comparing import compare
from ghapp.engine.config import read_config, rules_in
from ghapp.engine.judging import judged
from ghapp.engine.unread import unpaired_moves, unread_files
from ghapp.git.command import GitError
from ghapp.git.repository import Repository
from ghapp.links.candidates import candidates_in, worth_judging
from ghapp.links.covers.support import lapsed
from ghapp.links.guides.memories import quoted_about_change
from ghapp.review.relevance import touched_and_drifted
from ghapp.review.verdict import WORKING_TREE, Verdict
from ghapp.search import related_passages
from ghapp.store.memories import MemoryStore


def review(
    repository: Repository,
    store: MemoryStore,
    base: str,
    head: str,
    config: Config | None = None,
    *,
    working_tree: str | None = None,
    description: str = "",
    related: int = 0,
) -> Verdict:
    """Review from the merge base of two commits to the head, or to a tree object of uncommitted work on top of it.

    `related` asks for so many characters of related passages.
    """
    merge_base = repository.merge_base(base, head)
    if not merge_base:
        raise GitError(f"{base[:10]} and {head[:10]} have no history in common. Choose a base that the head grew from.")
    tip_tree = repository.tree(base)
    config = config or read_config(tip_tree)
    comparison = compare(repository, merge_base, working_tree or head)
    comparison.tip = comparison.base if merge_base == base else tip_tree
    comparison.commit_messages = repository.messages(merge_base, head) if head != merge_base else []
    if working_tree and working_tree != repository.objects.resolve(f"{head}^{{tree}}"):
        # Uncommitted work is one more commit. What the others say of themselves, such as "Revert", is not true of it.
        comparison.commit_messages = [*comparison.commit_messages, ""]
    comparison.description = description
    comparison.renamed = _renamed_since_learning(repository, store, merge_base)
    comparison.is_forgotten = store.is_forgotten
    stored = applicable(repository, store, comparison.cited_paths(), base)
    rules = store.without_forgotten(rules_in(config, tip_tree))
    memories = worth_judging([*stored, *rules], comparison, config)
    findings, rejected = judged(comparison, partial(candidates_in, memories, config=config), stored, store, config)
    quoted = store.without_forgotten([one for one in quoted_about_change(comparison) if one.kind in config.kinds])
    store.keep_grounds(quoted)
    touched, drifted = touched_and_drifted([*memories, *quoted], comparison)
    trees = repository.tree(merge_base), repository.tree(working_tree or head)
    comparison.notices += unread_files(repository, trees, comparison.files, stored, config)
    comparison.notices += unpaired_moves(comparison.files)
    reviewed, remarks = WORKING_TREE if working_tree else head, tuple(lapsed(memories, comparison))
    passages = related_passages(comparison, memories, config, related) if related else None
    notices = tuple(comparison.notices)
    return Verdict(base, reviewed, merge_base, findings, touched, drifted, notices, remarks, rejected, related=passages)


def _renamed_since_learning(repository: Repository, store: MemoryStore, merge_base: str) -> dict[str, str]:
    """Memories know the default branch's renames; another branch may have its own."""
    checkpoint = store.checkpoint()
    if not checkpoint or not repository.find_commit(checkpoint.commit):
        return {}
    is_known = repository.is_ancestor(merge_base, checkpoint.commit)
    return {} if is_known else repository.renames(checkpoint.commit, merge_base)
