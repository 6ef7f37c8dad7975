"""Finds a manifest and a lock file that no longer agree, and names the one that stayed behind."""

from collections.abc import Iterator
from contextlib import suppress

from ghapp.index.dependencies import ECOSYSTEMS, Ecosystem, package_name
from ghapp.index.mentions import lines_with
from ghapp.memory.ids import file_key, name_key
from ghapp.memory.model import Kind, Memory, Record
from ghapp.review.candidate import Candidate, Check, Location, Problem
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.review.grounds import cited, grounds
from ghapp.text.diff import Edit
from ghapp.text.document import Document
from ghapp.text.files import folders_of, is_vendored

_KEPT_UP = 0.8  # the share of the older requests that the lock file met
_SAMPLED = 10
_OPERATORS = "^~=>v "
_WITHOUT_SIGNS = str.maketrans("\"':", "   ")
_UNREADABLE = ValueError, TypeError, AttributeError, RecursionError  # such a manifest or version proves nothing


def find(comparison: Comparison) -> Iterator[Candidate]:
    for path in (file.path for file in comparison.files if file.old_path and not is_vendored(file.path)):
        name = path.rpartition("/")[2]
        for ecosystem in ECOSYSTEMS:
            if name == ecosystem.manifest and (lock := _lock_of(path, ecosystem, comparison)):
                with suppress(*_UNREADABLE):
                    yield from _lock_behind(path, lock, ecosystem, comparison)
            for manifest in _manifests(comparison, ecosystem.manifest) if name == ecosystem.lock else ():
                if _lock_of(manifest, ecosystem, comparison) == path:
                    with suppress(*_UNREADABLE):
                        yield from _manifest_behind(manifest, path, ecosystem, comparison)


def _lock_of(manifest: str, ecosystem: Ecosystem, comparison: Comparison) -> str | None:
    """A workspace's lock file knows each member by its folder or by its name."""
    own, *outer = (folder + ecosystem.lock for folder in (*folders_of(manifest), ""))
    if comparison.head.exists(own):
        return own
    path = next(filter(comparison.head.exists, outer), "") if ecosystem.has_workspaces else ""
    if not (path and (lock := comparison.head.document(path))):
        return None
    folder = manifest.removeprefix(path.removesuffix(ecosystem.lock)).rpartition("/")[0]
    signs = (f'"{folder}":', f"  {folder}:", f'name = "{package_name(comparison.head.document(manifest))}"')
    return path if any(sign in lock.content for sign in signs) else None


def _lock_behind(manifest: str, path: str, ecosystem: Ecosystem, comparison: Comparison) -> Iterator[Candidate]:
    before, after = comparison.base.document(comparison.old_path(manifest)), comparison.head.document(manifest)
    if not (before and after):
        return
    old, new = ecosystem.requests(before.content), ecosystem.requests(after.content)
    asked = [name for name in new if old.get(name) != new[name] and (name + new[name]).isprintable()]
    if not (asked and (lock := comparison.head.document(path)) and (earlier := comparison.base.document(path))):
        return

    def is_left_out(name: str) -> bool:
        """Some lock files leave out what the repository itself holds."""
        was_met = name in old and ecosystem.meets(earlier.content, name, old[name])
        return not was_met and name in _own_packages(comparison, ecosystem.manifest)

    unmet = (name for name in asked if not ecosystem.meets(lock.content, name, new[name]))
    if not (name := next((name for name in unmet if not is_left_out(name)), "")):
        return
    sample = [request for request in list(old.items())[:_SAMPLED] if not is_left_out(request[0])]
    if sum(ecosystem.meets(earlier.content, *request) for request in sample) < _KEPT_UP * len(sample):
        return
    written = (line for text in (name, new[name].lstrip("=")) for line in lines_with(after, text))
    line = next((line for line in written if comparison.was_written(manifest, line)), 1)
    is_absent = not lines_with(lock, name)
    yield Candidate(
        check=Check.LOCK,
        memory=_memory(manifest, path, len(old), comparison),
        problem=Problem.MISSING_NAME if is_absent else Problem.UNTOUCHED,
        changed=Location(manifest, line),
        missed=Location(path, 1),
        message=f"{manifest}:{line} names {f'{name} {new[name]}'.strip()}, but {path} does not record that.",
        key=file_key(path),
        is_proved=True,
        new=name if is_absent else "",
        generated=True,
        vagueness=1,
    )


def _manifest_behind(manifest: str, path: str, ecosystem: Ecosystem, comparison: Comparison) -> Iterator[Candidate]:
    """The lock file has replaced the very version that the manifest names, with one that it does not allow."""
    before, after = comparison.base.document(manifest), comparison.head.document(manifest)
    earlier, lock = comparison.base.document(path), comparison.head.document(path)
    if not (before and after and earlier and lock and (swaps := _versions_swapped(comparison, path))):
        return
    old = ecosystem.requests(before.content)
    for name, request in ecosystem.requests(after.content).items():
        version = request.lstrip(_OPERATORS)
        if version not in swaps or old.get(name) != request or ecosystem.meets(lock.content, name, request):
            continue
        fitting = [new for new in swaps[version] if ecosystem.meets(lock.content, name, request.replace(version, new))]
        line = _line_of_request(after, name, version, ecosystem)
        if len(fitting) == 1 and line and ecosystem.meets(earlier.content, name, request):
            new, text = fitting[0], after.lines[line - 1]
            yield Candidate(
                check=Check.LOCK,
                memory=_memory(manifest, path, len(old), comparison),
                problem=Problem.STALE_VALUE,
                changed=Location(path, _line_of_record(lock, name, swaps[version][new])),
                missed=Location(manifest, line),
                message=f"{manifest}:{line} still names {name} {version}, but {path} now records {new}.",
                key=name_key(manifest, text),
                is_proved=True,
                old=version,
                new=new,
                found=version,
                cause=new,
                edit=Edit(line, (text,), (text.replace(version, new),)) if text.count(version) == 1 else None,
            )


def _line_of_request(manifest: Document, name: str, version: str, ecosystem: Ecosystem) -> int:
    """Others may ask for the same version. With each line's number in its place, the parser tells which is meant."""
    numbered = "\n".join(text.replace(version, str(line)) for line, text in enumerate(manifest.lines, 1))
    found = ecosystem.requests(numbered).get(name, "").lstrip(_OPERATORS)
    return int(found) if found.isdecimal() else 0


def _line_of_record(lock: Document, name: str, lines: list[int]) -> int:
    """The name stands on its version's line, or above it."""
    texts = ((line, f"{lock.text(line - 1)} {lock.text(line)}") for line in lines)
    return next((line for line, text in texts if name in text.translate(_WITHOUT_SIGNS).split()), lines[0])


@once_per_review
def _versions_swapped(comparison: Comparison, lock: str) -> dict[str, dict[str, list[int]]]:
    """For each old version the new ones, each with the lines that have it."""
    found: dict[str, dict[str, list[int]]] = {}
    for rewrite in comparison.rewrites(lock).values():
        for swap in rewrite.swaps:
            found.setdefault(swap.old, {}).setdefault(swap.new, []).append(rewrite.new_line)
    return found


def _memory(manifest: str, lock: str, requests: int, comparison: Comparison) -> Memory:
    fact = f"`{lock}` records the dependencies in `{manifest}`."
    citations = [cited(comparison.head, each, for_the_file=True) for each in (manifest, lock)]
    return grounds(Kind.LIST, [manifest, lock], f"Lock of {manifest}", fact, citations, Record(requests))


@once_per_review
def _manifests(comparison: Comparison, name: str) -> list[str]:
    return [path for path in comparison.searched if path.rpartition("/")[2] == name and not is_vendored(path)]


@once_per_review
def _own_packages(comparison: Comparison, manifest: str) -> set[str]:
    return {package_name(comparison.head.document(path)) for path in _manifests(comparison, manifest)}
