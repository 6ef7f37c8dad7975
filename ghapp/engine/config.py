"""Finds a repository's configuration in one of its trees."""

from collections.abc import Callable

from ghapp.config.model import CONFIG_PATH, MAX_CONFIG_BYTES, Config, ConfigError, Rule
from ghapp.config.rules import configured
from ghapp.errors import LockstepError
from ghapp.git.objects import GitTree
from ghapp.git.repository import Repository
from ghapp.memory.adherence import adherence_to
from ghapp.memory.model import Kind, Memory
from ghapp.text.encoding import decode_lines

_FOLDER = ".github"
_NAMES = ("lockstep.yml", "lockstep.yaml")


def config_paths(tree: GitTree) -> list[str]:
    """Every spelling of the file that the tree has."""
    folders = (name for name in tree.names_in("") if name.lower() == _FOLDER)
    return [f"{folder}/{name}" for folder in folders for name in tree.names_in(folder) if name.lower() in _NAMES]


def read_config(tree: GitTree) -> Config:
    """The defaults if there is no file. Raises ConfigError for one that is wrong or cannot be read."""
    if not (paths := config_paths(tree)):
        return Config()
    path = paths[-1]
    if len(paths) > 1:
        raise ConfigError(f"{paths[0]} exists too. Keep one of them.", path=path)
    if not tree.blob(path):
        raise ConfigError("this is a link or a folder. Make it a regular file.", path=path)
    raw = tree.read(path)
    if raw is None or len(raw) > MAX_CONFIG_BYTES:
        missing = ", or is missing from this clone" if raw is None else ""
        raise ConfigError(f"the file is larger than the limit of {MAX_CONFIG_BYTES // 1024} KiB{missing}.", path=path)
    if (lines := decode_lines(raw)) is None:
        raise ConfigError("this is binary, UTF-32, or UTF-16 without a byte order mark. Save it as UTF-8.", path=path)

    from ghapp.config.parser import parse_config  # YAML is slow to import, and most repositories need none

    try:
        return parse_config("\n".join(lines))
    except ConfigError as error:
        raise ConfigError(error.problem, error.line, path) from None


def config_for_change(
    repository: Repository, base: str, head: str, head_tree: GitTree
) -> tuple[Config, tuple[str, ...]]:
    """The base's configuration, and remarks for the author of a change that edits it.

    The edit is checked now, before it is merged and stops every review. One that mends a broken file applies at once.
    """
    base_tree = repository.tree(base)
    proposed = _blobs(head_tree)
    if proposed == _blobs(base_tree) or proposed == _blobs(repository.tree(repository.merge_base(base, head) or base)):
        return read_config(base_tree), ()
    edited = read_config(head_tree)
    try:
        current = read_config(base_tree)
    except ConfigError:
        return edited, ()
    if edited == current:
        return current, ()
    new_rules = [rule for rule in edited.rules if rule not in current.rules]
    valid = f"The edit to {CONFIG_PATH} is valid, and applies once it is merged."
    return current, (valid, *filter(None, (_standing(rule, head_tree) for rule in new_rules)))


def rules_in(config: Config, tree: GitTree) -> list[Memory]:
    return configured(config, next(iter(config_paths(tree)), CONFIG_PATH)) if config.rules else []


def valid_rules(tree: GitTree, tell: Callable[[str], None]) -> list[Memory]:
    """For a listing, which a mistake in the configuration does not stop."""
    try:
        return rules_in(read_config(tree), tree)
    except ConfigError as error:
        tell(f"The configuration's rules were left out: {error}")
        return []


def _standing(rule: Rule, tree: GitTree) -> str:
    """What the author of a new rule should know of it."""
    from ghapp.stated.scopes import examples_of

    terms = rule.terms
    try:
        examples_of(terms, tree)
    except LockstepError as error:
        return f"The rule for `{terms.scope}` will have no effect yet: {error}"
    is_convention = terms.kind is Kind.CONVENTION
    return f"The convention for `{terms.scope}` {adherence_to(terms, tree).figures}." if is_convention else ""


def _blobs(tree: GitTree) -> dict[str, str | None]:
    return {path: tree.blob(path) for path in config_paths(tree)}
