"""Sets up the comparison of two trees."""

from functools import partial

from ghapp.git.objects import GitTree
from ghapp.git.repository import Repository
from ghapp.review.comparison import Comparison


def compare(repository: Repository, base: str, head: str) -> Comparison:
    """From a commit to a commit or tree."""
    tree = repository.tree(base)
    files = repository.diff(base, head)
    return Comparison(
        tree, repository.tree(head), tree, files, repository.vocabularies, partial(_ancestor, repository, base)
    )


def _ancestor(repository: Repository, commit: str, steps: int) -> GitTree | None:
    earlier = repository.find_commit(f"{commit}~{steps}")
    return repository.tree(earlier) if earlier else None
