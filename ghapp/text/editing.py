"""Applies edits to the bytes of a file. Every byte outside the edited lines stays as it was."""

from collections.abc import Sequence
from io import StringIO

from ghapp.text.diff import Edit
from ghapp.text.encoding import BYTE_ORDER_MARK, decode_file, encode_text, has_undecoded_bytes


def has_conflict(lines: Sequence[str]) -> bool:
    starts = [number for number, line in enumerate(lines) if line.startswith("<<<<<<<")]
    return bool(starts) and any(line.startswith(">>>>>>>") for line in lines[starts[0] :])


def is_lfs_pointer(lines: Sequence[str]) -> bool:
    """Its hash and size describe content that is kept elsewhere, so editing them loses the file."""
    return bool(lines) and lines[0].startswith("version https://git-lfs.github.com/spec/")


def edited(raw: bytes, edits: Sequence[Edit]) -> bytes:
    """A file's bytes after edits that do not overlap, with its encoding, byte order mark and line ends."""
    if not (decoded := decode_file(raw)):
        raise UnicodeError("the file is not text")
    text, encoding = decoded
    mark = BYTE_ORDER_MARK.encode(encoding) if raw.startswith(BYTE_ORDER_MARK.encode(encoding)) else b""
    added = "".join(line for edit in edits for line in edit.added)
    if has_undecoded_bytes(text + added) and not "".join(set(added) - set(text)).isascii():
        raise UnicodeError("nothing tells how the file writes the new letters")
    if mark + encode_text(text, encoding) != raw:
        raise UnicodeError("the file has the private-use characters that stand for bytes")
    return mark + encode_text(_edited_text(text, edits), encoding)


def _edited_text(text: str, edits: Sequence[Edit]) -> str:
    lines = StringIO(text, newline="\n").readlines()
    is_unterminated = bool(lines) and not lines[-1].endswith("\n")
    if is_unterminated:
        lines[-1] += _ending(lines[-2:-1])
    for edit in sorted(edits, key=lambda edit: edit.line, reverse=True):
        start = edit.line - 1
        old = lines[start : start + len(edit.removed)]
        models = old or lines[max(0, start - 1) :][:1]
        unchanged = dict(zip(edit.removed, old, strict=True))
        new = [line + _ending(models[: index + 1]) for index, line in enumerate(edit.added)]
        lines[start : start + len(old)] = map(unchanged.get, edit.added, new)
    if is_unterminated and lines:
        lines[-1] = lines[-1].removesuffix(_ending(lines))
    return "".join(lines)


def _ending(lines: Sequence[str]) -> str:
    return "\r\n" if lines and lines[-1].endswith("\r\n") else "\n"


def fits(edit: Edit, lines: list[str]) -> bool:
    start = edit.line - 1
    return 0 <= start <= len(lines) and tuple(lines[start : start + len(edit.removed)]) == edit.removed
