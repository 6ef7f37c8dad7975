"""What a manifest asks for, and whether a lock file meets that by its ecosystem's own rules."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import toml

from ghapp.text.document import Document
from ghapp.text.files import is_manifest
from ghapp.text.names import NAME

Requests = dict[str, str]  # what is asked of each dependency, by name

_OWN_NAME = re.compile(r'(?m)(?:^|[{,])[ \t]*"?name"?\s*[:=]\s*"([^"]+)"')
_GO_DIRECTIVE = re.compile(r"(?m)^(require|replace)\s*(?:\(([^)]*)\)|(.*))")
_GEM = re.compile(r"""(?m)^gem ["']([\w.-]+)["']((?:, *["'][^"'\n]*["'])*) *(?:#.*)?$""")
_COMPARATOR = re.compile(r"(\^|~|[<>]=?|=)? *v?(\d+(?:\.\d+){0,2})")
_NPM_TABLES = ("dependencies", "devDependencies", "optionalDependencies")


class Ecosystem(NamedTuple):
    manifest: str
    lock: str
    requests: Callable[[str], Requests]  # these two raise ValueError, or an error of a wrong type, for a broken file
    meets: Callable[[str, str, str], bool]  # the lock file's text, a name and a request
    has_workspaces: bool = False  # one lock file may serve the manifests in the folders below it


def _json_tables(*tables: str) -> Callable[[str], Requests]:
    """A request with a colon or a slash names a place, and no version."""

    def requests(text: str) -> Requests:
        data = json.loads(text)
        asked = ((name, request) for table in tables for name, request in data.get(table, {}).items())
        return {name: request for name, request in asked if set(request).isdisjoint(":/")}

    return requests


def _cargo(text: str) -> Requests:
    data = toml.decode(text)
    owners = (data, *data.get("target", {}).values())
    tables = (owner.get(f"{sort}dependencies", {}) for owner in owners for sort in ("", "dev-", "build-"))
    asked = ((name, request) for table in tables for name, request in table.items())
    found = ((name, {"version": request} if isinstance(request, str) else request) for name, request in asked)
    requests = {request.get("package", name): request.get("version", "") for name, request in found}
    return requests | _own_version(data.get("package", {}))


def _own_version(package: dict[str, object]) -> Requests:
    """A lock file may record the package itself too."""
    name, version = package.get("name"), package.get("version")
    return {name: f"={version}"} if isinstance(name, str) and isinstance(version, str) else {}


def _python(text: str) -> Requests:
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    data = toml.decode(text)
    project = data.get("project", {})
    groups = (*project.get("optional-dependencies", {}).values(), *data.get("dependency-groups", {}).values())
    written = (each for group in (project.get("dependencies", []), *groups) for each in group if isinstance(each, str))
    return {canonicalize_name(each.name): str(each.specifier) for each in map(Requirement, written) if not each.marker}


def _go(text: str) -> Requests:
    lines: dict[str, list[list[str]]] = {"require": [], "replace": []}
    for directive, block, single in _GO_DIRECTIVE.findall(text):
        lines[directive] += filter(None, (line.partition("//")[0].split() for line in (block or single).split("\n")))
    replaced = {words[0] for words in lines["replace"]}
    return {words[0]: words[-1] for words in lines["require"] if words[0] not in replaced}


def _gems(text: str) -> Requests:
    return {name: ",".join(re.findall(r"""["'](.*?)["']""", rest)) for name, rest in _GEM.findall(text)}


def _locked(lock: str, name: str) -> list[str]:
    """Its versions, in a lock file of `[[package]]` tables. Parsing all of one would take a second."""
    return re.findall(rf'(?m)^name = "{re.escape(name)}"\nversion = "(.*)"', lock)


def _specifiers(request: str, bare: str) -> Iterator[str]:
    """A request of Cargo or npm in Python's terms. `bare` is the operator that a version has without one."""
    for operator, version in _COMPARATOR.findall(request):
        parts = list(map(int, version.split(".")))
        if (operator := operator or bare) in ("^", "~"):
            fixed = next((at + 1 for at, part in enumerate(parts) if part), len(parts)) if operator == "^" else 2
            yield from (f">={version}", f"=={'.'.join(map(str, parts[:fixed]))}.*")
        elif operator == "=":
            yield f"=={version}.*"
        elif operator != "<=" or len(parts) == 3:
            yield operator + version


def _allows(specifiers: str, versions: list[str]) -> bool:
    from packaging.specifiers import SpecifierSet
    from packaging.version import Version

    return any(SpecifierSet(specifiers).contains(Version(version), prereleases=True) for version in versions)


def _in_range(request: str, bare: str, versions: list[str]) -> bool:
    """A request in a form that is not read here counts as met."""
    if _COMPARATOR.sub("", request).strip(", "):
        return bool(versions)
    return _allows(",".join(_specifiers(request, bare)), [version.partition("+")[0] for version in versions])


def _npm_meets(lock: str, name: str, request: str) -> bool:
    entries = re.findall(rf'"(?:[^"\n]*node_modules/)?{re.escape(name)}": {{([^{{}}]*)', lock)
    versions = [version for entry in entries for version in re.findall(r'"version": "(.*?)"', entry)]
    return any('"link": true' in entry for entry in entries) or _in_range(request, "=", versions)


def _pnpm_meets(lock: str, name: str, request: str) -> bool:
    entry = rf"""(?m)^ +['"]?{re.escape(name)}['"]?:(\n +specifier:)? ['"]?{re.escape(request)}['"]?$"""
    return "\noverrides:" in lock or re.search(entry, lock) is not None


def _yarn_meets(lock: str, name: str, request: str) -> bool:
    return re.search(rf'(?m)(^|[ "]){re.escape(name)}@(npm:)?{re.escape(request)}[",:]', lock) is not None


def _composer_meets(lock: str, name: str, request: str) -> bool:
    """A name without a slash is PHP itself, or one of its extensions."""
    versions = re.findall(rf'"name": "{re.escape(name)}",\s*"version": "v?(.*?)"', lock)
    return "/" not in name or _in_range(request.replace("~", "?"), "=", versions)


def _bundler_meets(lock: str, name: str, request: str) -> bool:
    recorded = re.search(rf"(?m)^  {re.escape(name)}(?: \((.*)\))?!?$", lock)
    if not recorded:
        return False
    ours, theirs = (set(text.replace(" ", "").replace("=", "").split(",")) for text in (request, recorded[1] or ""))
    return ours == theirs


def _cargo_meets(lock: str, name: str, request: str) -> bool:
    return _in_range(request, "^", _locked(lock, name))


def _python_meets(lock: str, name: str, request: str) -> bool:
    return _allows(request, _locked(lock, name))


_NPM = _json_tables(*_NPM_TABLES)
ECOSYSTEMS = (
    Ecosystem("package.json", "package-lock.json", _NPM, _npm_meets, has_workspaces=True),
    Ecosystem("package.json", "pnpm-lock.yaml", _NPM, _pnpm_meets, has_workspaces=True),
    Ecosystem("package.json", "yarn.lock", _NPM, _yarn_meets),
    Ecosystem("composer.json", "composer.lock", _json_tables("require", "require-dev"), _composer_meets),
    Ecosystem("Cargo.toml", "Cargo.lock", _cargo, _cargo_meets, has_workspaces=True),
    Ecosystem("pyproject.toml", "uv.lock", _python, _python_meets),
    Ecosystem("pyproject.toml", "poetry.lock", _python, _python_meets),
    Ecosystem("go.mod", "go.sum", _go, lambda lock, name, version: f"{name} {version}" in lock),
    Ecosystem("Gemfile", "Gemfile.lock", _gems, _bundler_meets),
)


def package_name(manifest: Document | None) -> str:
    match = _OWN_NAME.search(manifest.content) if manifest else None
    return match[1] if match else ""


def is_own_version(path: str, before: str) -> bool:
    """Whether a manifest's own version follows that text. In XML, that of a dependency is written the same."""
    return is_manifest(path) and NAME.findall(before) == ["version"] and "<" not in before
