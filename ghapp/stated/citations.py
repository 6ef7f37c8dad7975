"""Citations as people and agents write them: `path`, `path:line` or `path:start-end`, separated by commas."""

import re
from collections.abc import Iterable, Iterator

from ghapp.errors import LockstepError
from ghapp.memory.model import Citation
from ghapp.text.document import Tree

MAX_CITATIONS = 50
MAX_CITATION_LENGTH = 1000

_FORMS = "Write path, path:line or path:start-end, with the path from the repository's root."
_WITH_LINES = re.compile(r"(.*?)(?::L?|#L)([0-9]{1,9})(?:\s*[-\u2013]\s*L?([0-9]{1,9})|:[0-9]{1,9})?", re.DOTALL)
_PROSE_WORD = re.compile(r"`([^`\n]+)`|([^\s`,;]+)")


def parse_citations(written: str | Iterable[str]) -> list[Citation]:
    """Citations without anchors, in the order given and without repeats."""
    found: dict[Citation, None] = {}
    for item in [written] if isinstance(written, str) else written:
        if len(item) > MAX_CITATIONS * MAX_CITATION_LENGTH:
            raise _too_many()
        previous: Citation | None = None
        for part in filter(None, (part.strip().strip("`") for part in item.replace("\n", ",").split(","))):
            if previous and previous.line and part.replace("-", "", 1).isdecimal():  # as in a.py:3,7
                part = f"{previous.path}:{part}"
            previous = parse_citation(part)
            found[previous] = None
            if len(found) > MAX_CITATIONS:
                raise _too_many()
    return list(found)


def parse_citation(written: str) -> Citation:
    """One citation, in which a comma is part of the path."""
    if len(written) > MAX_CITATION_LENGTH:
        raise LockstepError(f"the citation {written[:40]!r}… is longer than {MAX_CITATION_LENGTH} characters. {_FORMS}")
    match = _WITH_LINES.fullmatch(written)
    if not match:
        return Citation(_clean_path(written, written))
    line, last = int(match[2]), int(match[3] or match[2])
    if not line:
        raise LockstepError(f"the citation {written!r} names line 0. Lines are counted from 1.")
    if last < line:
        raise LockstepError(f"the citation {written!r} ends before it starts. Write {match[1]}:{last}-{line}.")
    return Citation(_clean_path(match[1], written), line, last if last > line else 0)


def citations_in(prose: str, tree: Tree) -> list[str]:
    """The words of a sentence that name a folder or cite a line; failing lines, also those that name a file."""
    lines: list[str] = []
    files: list[str] = []
    folders: list[str] = []
    for word, is_quoted in words_of(prose):
        if "://" in word or len(word) > MAX_CITATION_LENGTH:
            continue
        match = _WITH_LINES.fullmatch(word)
        path = (match[1] if match else word).removeprefix("./")
        exists = bool(path.strip("/")) and tree.exists(path)
        # A misspelt path is kept, so that its author hears of it; 10:30 and localhost:8080 are not paths.
        if match and (exists or re.fullmatch(r"[^\s:]*(/[^\s:]+|\.[A-Za-z]\w*)", path)):
            lines.append(word)
        elif exists and (is_quoted or "/" in path or "." in path):
            (folders if tree.names_in(path.strip("/")) else files).append(word)
        elif re.fullmatch(r"([\w.-]+/)+", path):
            folders.append(word)
    return list(dict.fromkeys([*(lines or files), *folders]))


def words_of(prose: str) -> Iterator[tuple[str, bool]]:
    """Each word without the punctuation around it, and whether it stands in backticks."""
    for quoted, bare in _PROSE_WORD.findall(prose):
        yield quoted.strip() or bare.lstrip("([<\"'").rstrip(".:!?)]>\"'"), bool(quoted)


def _clean_path(path: str, written: str) -> str:
    parts = [part for part in path.strip().split("/") if part not in ("", ".")]
    if not parts or "\0" in path:
        raise LockstepError(f"the citation {written!r} names no file. {_FORMS}")
    if path.strip().startswith("/") or ".." in parts:
        raise LockstepError(f"the citation {written!r} is not a path inside the repository. {_FORMS}")
    return "/".join(parts) + ("/" if path.rstrip().endswith("/") else "")


def _too_many() -> LockstepError:
    return LockstepError(f"a memory takes at most {MAX_CITATIONS} citations. Keep the ones that show the fact best.")
