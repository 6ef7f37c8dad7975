"""A patch that `git apply` takes, and that survives being shown in a comment and copied from there."""

import base64
import hashlib
import re
import string
import zlib
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from io import BytesIO
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple

from ghapp.render.markdown import visible
from ghapp.text.encoding import encode_path
from ghapp.text.secrets import credential_in

_CONTEXT = 3
_LONGEST_LINE = 1000
# Another bot's command, or the inside of a key, which does not say what it is.
_UNSHOWABLE = re.compile(r"(?mi)^ \s*/[a-z]|^.\s*[a-z0-9+/]{64,76}$")
_END = "End of the patch.\n"  # git skips it, and so no harm is done if copying drops the last line end


class FixedFile(NamedTuple):
    path: str
    old: bytes
    new: bytes


class _Change(NamedTuple):
    start: int  # these two count old lines, from 0
    end: int
    added: list[bytes]


def git_patch(files: Sequence[FixedFile]) -> str:
    """A file whose lines cannot be shown as they are, such as with CRLF or near a credential, goes in binary form."""
    parts = []
    for file in files:
        old = BytesIO(file.old).readlines()
        changes = _changes(old, BytesIO(file.new).readlines())
        a, b = (_quoted(f"{side}/{file.path}") for side in "ab")
        hunks = _showable(b"".join(_hunks(old, changes)))
        body = f"--- {a}\n+++ {b}\n{hunks}" if hunks else _binary(file, _delta(file, old, changes))
        parts.append(f"diff --git {a} {b}\n{body}")
    return "".join(parts) + _END


def _changes(old: list[bytes], new: list[bytes]) -> list[_Change]:
    # difflib is slow on a long file, so it gets only the stretch that differs.
    same = sum(takewhile(bool, map(eq, old, new)))
    same_at_end = sum(takewhile(bool, map(eq, reversed(old[same:]), reversed(new[same:]))))
    before, after = old[same : len(old) - same_at_end], new[same : len(new) - same_at_end]
    return [
        _Change(same + start, same + end, after[first:last])
        for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    ]


def _hunks(old: list[bytes], changes: list[_Change]) -> Iterator[bytes]:
    groups: list[list[_Change]] = []
    for change in changes:
        if groups and change.start - groups[-1][-1].end <= 2 * _CONTEXT:
            groups[-1].append(change)
        else:
            groups.append([change])
    shift = 0
    for group in groups:
        start = position = max(0, group[0].start - _CONTEXT)
        end = min(len(old), group[-1].end + _CONTEXT)
        growth = sum(len(change.added) - (change.end - change.start) for change in group)
        yield b"@@ -%s +%s @@\n" % (_span(start, end - start), _span(start + shift, end - start + growth))
        shift += growth
        for change in group:
            yield from _marked(b" ", old[position : change.start])
            yield from _marked(b"-", old[change.start : change.end])
            yield from _marked(b"+", change.added)
            position = change.end
        yield from _marked(b" ", old[position:end])


def _span(start: int, count: int) -> bytes:
    return b"%d,%d" % (start + bool(count), count)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _showable(hunks: bytes) -> str | None:
    try:
        text = hunks.decode()
    except UnicodeDecodeError:
        return None
    lines = text.split("\n")
    if any(len(line) > _LONGEST_LINE or visible(line) != line for line in lines) or _UNSHOWABLE.search(text):
        return None
    return None if credential_in("\n".join(line[1:] for line in lines)) else text


def _quoted(path: str) -> str:
    if re.fullmatch(r"[!#-\[\]-~]+", path):
        return path
    plain = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in encode_path(path))
    return f'"{"".join(plain)}"'


def _binary(file: FixedFile, delta: bytes) -> str:
    """Git's form: deflated, in lines of base 85 that each start with their length as a letter."""
    packed, lengths = zlib.compress(delta), string.ascii_uppercase + string.ascii_lowercase
    rows = (packed[start : start + len(lengths)] for start in range(0, len(packed), len(lengths)))
    lines = "".join(f"{lengths[len(row) - 1]}{base64.b85encode(row, pad=True).decode()}\n" for row in rows)
    return f"index {_blob_id(file.old)}..{_blob_id(file.new)}\nGIT binary patch\ndelta {len(delta)}\n{lines}\n"


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


def _delta(file: FixedFile, old: list[bytes], changes: list[_Change]) -> bytes:
    """As in gitformat-pack. It points at the lines that stay, and so quotes only the new ones."""
    offsets = [0, *accumulate(map(len, old))]
    # Git refuses a delta of under four bytes, so an empty result has its size written the long way.
    delta, position = _size(len(file.old)) + (_size(len(file.new)) if file.new else b"\x80\x80\0"), 0
    for change in [*changes, _Change(len(old), len(old), [])]:
        if kept := offsets[change.start] - offsets[position]:
            delta += b"\xff" + offsets[position].to_bytes(4, "little") + kept.to_bytes(3, "little")
        for piece in re.findall(rb"(?s).{1,127}", b"".join(change.added)):
            delta += bytes([len(piece)]) + piece
        position = change.end
    return delta


def _size(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _size(number >> 7)
