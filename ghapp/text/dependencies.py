"""The dependencies that a manifest asks for, and the lock files that record them."""

import json
import re
import tomllib
from collections.abc import Iterator

from ghapp.text.document import Document

LOCKS = {
    "package.json": ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml"),
    "composer.json": ("composer.lock",),
    "Cargo.toml": ("Cargo.lock",),
    "pyproject.toml": ("poetry.lock", "uv.lock", "pdm.lock"),
    "go.mod": ("go.sum",),
    "Gemfile": ("Gemfile.lock",),
}

_LINES = {
    "go.mod": re.compile(r"(?m)^(?:require)?[ \t]++(\S++) (v\S++)(?!.*=>)"),
    "Gemfile": re.compile(r"""(?m)^[ \t]*gem ["']([\w.-]+)["']((?:, *["'][^"'\n]*["'])*)"""),
}
_TABLE = re.compile(r"(dev|optional|dev-|build-|optional-)?[dD]ependencies|dependency-groups|require(-dev)?")
_REQUIREMENT = re.compile(r"([\w.-]+)(.*)")
_MAX_DEPTH = 5


def dependencies(path: str, document: Document) -> dict[str, str] | None:
    """What is asked of each, by name. None if the manifest does not parse."""
    name = path.rpartition("/")[2]
    if name in _LINES:
        return dict(_LINES[name].findall(document.content))
    try:
        data = json.loads(document.content) if name.endswith(".json") else tomllib.loads(document.content)
        found = dict(_in_tables(data, _MAX_DEPTH if name.endswith(".toml") else 1))
        "".join((*found, *found.values())).encode()  # JSON can spell half a character, which cannot be stored
    except (ValueError, RecursionError):
        return None
    return found


def _in_tables(data: object, depth: int) -> Iterator[tuple[str, str]]:
    for key, value in data.items() if isinstance(data, dict) and depth else ():
        if not _TABLE.fullmatch(key):
            yield from _in_tables(value, depth - 1) if not key.startswith(("hatch", "metadata")) else ()
        else:
            yield from _entries(value)


def _entries(table: object) -> Iterator[tuple[str, str]]:
    """Python writes a list of requirements, or a table of such lists. The others map names to requests."""
    if isinstance(table, list):
        matches = (_REQUIREMENT.match(each) for each in table if isinstance(each, str))
        yield from ((match[1], match[2].replace(" ", "")) for match in matches if match)
    for name, request in table.items() if isinstance(table, dict) else ():
        if isinstance(request, list):
            yield from _entries(request)
        elif isinstance(request, dict):
            yield str(request.get("package", name)), str(request.get("version", ""))
        else:
            yield name, str(request)
