"""Writes findings' exact fixes into a working tree. Every byte outside the missed lines stays as it was."""

import codecs
import contextlib
import os
import re
import stat
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ghapp.git.text import decode_lines, encode_path, utf16_codec
from ghapp.memory.document import Tree
from ghapp.review.verdict import Edit, Finding

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_ENDING = re.compile(rb"\r?\n\Z")


class Fixes(NamedTuple):
    applied: list[Finding]
    skipped: list[tuple[Finding, str]]  # with the reason


class _UnsafeError(Exception):
    """Why a file is left alone."""


def apply_fixes(root: Path, reviewed: Tree, findings: Sequence[Finding]) -> Fixes:
    """Of findings that would rewrite the same line, the first wins."""
    fixes = Fixes([], [])
    by_path: dict[str, dict[Edit, list[Finding]]] = defaultdict(dict)
    for finding in findings:
        if not (edit := finding.edit) or finding.generated:
            continue
        edits = by_path[finding.missed.path]
        if edit not in edits and any(_overlap(edit, other) for other in edits):
            fixes.skipped.append((finding, "another fix rewrites the same lines"))
        else:
            edits.setdefault(edit, []).append(finding)
    for path, edits in by_path.items():
        in_file = [finding for same in edits.values() for finding in same]
        document = reviewed.document(path)
        try:
            _fix_file(root.resolve() / os.fsdecode(encode_path(path)), document.lines if document else [], list(edits))
        except _UnsafeError as error:
            fixes.skipped.extend((finding, str(error)) for finding in in_file)
        except OSError as error:
            fixes.skipped.extend((finding, f"the file cannot be rewritten ({error.strerror})") for finding in in_file)
        else:
            fixes.applied.extend(in_file)
    return fixes


def _overlap(one: Edit, other: Edit) -> bool:
    first, second = sorted((one, other), key=lambda edit: edit.line)
    return second.line < first.line + max(1, len(first.removed))


def _fix_file(path: Path, reviewed: list[str], edits: list[Edit]) -> None:
    details = path.lstat()
    if not stat.S_ISREG(details.st_mode) or path.resolve() != path:
        raise _UnsafeError("the file is a link, or lies behind one")
    if not details.st_mode & stat.S_IWUSR:
        raise _UnsafeError("the file is read-only")
    raw = path.read_bytes()
    if decode_lines(raw) != reviewed or not all(_fits(edit, reviewed) for edit in edits):
        raise _UnsafeError("the file no longer reads as it did when it was reviewed")
    try:
        _replace(path, edited(raw, edits), details)
    except UnicodeError:
        raise _UnsafeError("the new text cannot be written in the file's encoding") from None


def _fits(edit: Edit, lines: list[str]) -> bool:
    start = edit.line - 1
    return 0 <= start <= len(lines) and tuple(lines[start : start + len(edit.removed)]) == edit.removed


def edited(raw: bytes, edits: Sequence[Edit]) -> bytes:
    """A file's bytes after edits that do not overlap, with its encoding, byte order mark and line ends."""
    if codec := utf16_codec(raw):
        return _edit_bytes(raw.decode(codec).encode(), edits).decode().encode(codec)
    return _edit_bytes(raw, edits)


def _edit_bytes(raw: bytes, edits: Sequence[Edit]) -> bytes:
    mark = codecs.BOM_UTF8 if raw.startswith(codecs.BOM_UTF8) else b""
    lines = _LINE.findall(raw[len(mark) :])
    file_encoding = _encoding(raw)
    is_unterminated = bool(lines) and not lines[-1].endswith(b"\n")
    if is_unterminated:
        lines[-1] += _ending(lines[-2:-1])
    for edit in sorted(edits, key=lambda edit: edit.line, reverse=True):
        start = edit.line - 1
        old = lines[start : start + len(edit.removed)]
        models = old or lines[max(0, start - 1) :][:1]
        encoding = file_encoding if b"".join(old).isascii() else _encoding(b"".join(old))
        unchanged = dict(zip(edit.removed, old, strict=True))
        new = [text.encode(encoding) + _ending(models[: index + 1]) for index, text in enumerate(edit.added)]
        lines[start : start + len(old)] = map(unchanged.get, edit.added, new)
    if is_unterminated and lines:
        lines[-1] = _ENDING.sub(b"", lines[-1])
    return mark + b"".join(lines)


def _ending(lines: Sequence[bytes]) -> bytes:
    return b"\r\n" if lines and lines[-1].endswith(b"\r\n") else b"\n"


def _encoding(raw: bytes) -> str:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return "latin-1"
    return "utf-8"


def _replace(path: Path, content: bytes, details: os.stat_result) -> None:
    """By renaming, so that a full disk or Ctrl-C cannot leave half a file, and a hard link's twin is untouched."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".lockstep-")
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        with contextlib.suppress(OSError):  # only root may give a file away
            os.chown(temporary, details.st_uid, details.st_gid)
        temporary.chmod(stat.S_IMODE(details.st_mode))
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
