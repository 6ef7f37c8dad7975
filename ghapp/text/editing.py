"""Applies edits to the bytes of a file. Every byte outside the edited lines stays as it was."""

import codecs
import re
from collections.abc import Sequence

from ghapp.text.diff import Edit
from ghapp.text.encoding import utf16_codec

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_ENDING = re.compile(rb"\r?\n\Z")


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
