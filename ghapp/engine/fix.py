"""Writes findings' exact fixes into a working tree. Every byte outside the missed lines stays as it was."""

import contextlib
import os
import stat
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ghapp.review.fixes import plan_fixes
from ghapp.review.verdict import Finding
from ghapp.text.diff import Edit
from ghapp.text.document import Tree
from ghapp.text.editing import edited
from ghapp.text.encoding import decode_lines, encode_path


class Fixes(NamedTuple):
    applied: list[Finding]
    skipped: list[tuple[Finding, str]]  # with the reason


class _UnsafeError(Exception):
    """Why a file is left alone."""


def apply_fixes(root: Path, reviewed: Tree, findings: Sequence[Finding]) -> Fixes:
    plan = plan_fixes(findings)
    fixes = Fixes([], plan.skipped)
    for path, edits in plan.edits.items():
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
