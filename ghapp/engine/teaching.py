"""Chooses the branch whose history teaches: the default one, unless the work plainly lands on another."""

from collections.abc import Callable
from itertools import takewhile

from ghapp.config.model import ConfigError
from ghapp.engine.config import read_config
from ghapp.git.branches import Branches
from ghapp.git.repository import Repository

# On the first two, any commit counts. The others are also names of people's own branches, so only merges do.
INTEGRATION_BRANCHES = ("develop", "development", "dev", "devel", "next", "staging", "integration", "canary")
_RECENT_CHANGES = 20
_MIN_CHANGES = 3


def teaching_branch(
    repository: Repository, default: str, default_tip: str, tip_of: Callable[[str], str | None]
) -> tuple[str, str]:
    """Its name and its tip. `tip_of` gives a branch's commit in this repository, or None if there is no such branch."""
    try:
        named = read_config(repository.tree(default_tip)).learn_from
    except ConfigError:  # a review reports it, and a change that mends the file must still be reviewed
        named = ""
    if named and named != default:
        if tip := tip_of(named):
            return named, tip
        raise ConfigError(f"learn_from names the branch {named!r}, which is not here. Fetch it, or correct the name.")
    if named or default in INTEGRATION_BRANCHES:
        return default, default_tip
    for name in INTEGRATION_BRANCHES:
        if (tip := tip_of(name)) and tip != default_tip and _takes_the_work(repository, name, tip, default_tip):
            return name, tip
    return default, default_tip


def teaching_tip(repository: Repository) -> str:
    """The same for a user's clone."""
    branches = Branches(repository)
    return teaching_branch(repository, branches.default, branches.default_tip(), branches.tip)[1]


def _takes_the_work(repository: Repository, name: str, tip: str, default_tip: str) -> bool:
    """Whether it got two of every three recent changes. In git-flow the default branch gets only the releases."""
    from ghapp.git.history import first_parents, is_merged_work  # most repositories never get here

    lines = [first_parents(repository, each, limit=5 * _RECENT_CHANGES)[::-1] for each in (tip, default_tip)]
    shared = {commit.id for commit in lines[0]} & {commit.id for commit in lines[1]}
    theirs, defaults = (list(takewhile(lambda commit: commit.id not in shared, line)) for line in lines)
    if name not in INTEGRATION_BRANCHES[:2]:
        theirs = list(filter(is_merged_work, theirs))
    recent = sorted([*theirs, *defaults], key=lambda commit: -commit.time)[:_RECENT_CHANGES]
    taken = len(set(recent) & set(theirs))
    return taken >= _MIN_CHANGES and 3 * taken >= 2 * len(recent)
