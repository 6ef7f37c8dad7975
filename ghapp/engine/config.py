"""Finds a repository's configuration in one of its trees."""

from ghapp.git.objects import GitTree
from ghapp.git.text import decode_lines
from ghapp.review.config import MAX_CONFIG_BYTES, Config, ConfigError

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
        raise ConfigError("this is not a text file. Save it as UTF-8.", path=path)

    from ghapp.review.config_parser import parse_config  # YAML is slow to import, and most repositories need none

    try:
        return parse_config("\n".join(lines))
    except ConfigError as error:
        raise ConfigError(error.problem, error.line, path) from None
