"""Applies edits to the bytes of a file. Every byte outside the edited lines stays as it was."""

import re
from collections.abc import Sequence

from ghapp.text.diff import Edit
from ghapp.text.encoding import UTF8_MARK, narrow_codec, utf16_codec

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_ENDING = re.compile(rb"\r?\n\Z")


def has_conflict(lines: Sequence[str]) -> bool:
    starts = [number for number, line in enumerate(lines) if line.startswith("<<<<<<<")]
    return bool(starts) and any(line.startswith(">>>>>>>") for line in lines[starts[0] :])


def is_lfs_pointer(lines: Sequence[str]) -> bool:
    """Its hash and size describe content that is kept elsewhere, so editing them loses the file."""
    return bool(lines) and lines[0].startswith("version https://git-lfs.github.com/spec/")


def edited(raw: bytes, edits: Sequence[Edit]) -> bytes:
    """A file's bytes after edits that do not overlap, with its encoding, byte order mark and line ends."""
    if codec := utf16_codec(raw):
        return _edit_bytes(raw.decode(codec).encode(), edits).decode().encode(codec)
    return _edit_bytes(raw, edits)


def _edit_bytes(raw: bytes, edits: Sequence[Edit]) -> bytes:
    mark = UTF8_MARK if raw.startswith(UTF8_MARK) else b""
    lines = _LINE.findall(raw[len(mark) :])
    file_encoding = narrow_codec(raw)
    is_unterminated = bool(lines) and not lines[-1].endswith(b"\n")
    if is_unterminated:
        lines[-1] += _ending(lines[-2:-1])
    for edit in sorted(edits, key=lambda edit: edit.line, reverse=True):
        start = edit.line - 1
        old = lines[start : start + len(edit.removed)]
        models = old or lines[max(0, start - 1) :][:1]
        encoding = file_encoding if b"".join(old).isascii() else narrow_codec(b"".join(old))
        unchanged = dict(zip(edit.removed, old, strict=True))
        new = [text.encode(encoding) + _ending(models[: index + 1]) for index, text in enumerate(edit.added)]
        lines[start : start + len(old)] = map(unchanged.get, edit.added, new)
    if is_unterminated and lines:
        lines[-1] = _ENDING.sub(b"", lines[-1])
    return mark + b"".join(lines)


def _ending(lines: Sequence[bytes]) -> bytes:
    return b"\r\n" if lines and lines[-1].endswith(b"\r\n") else b"\n"
