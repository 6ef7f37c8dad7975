"""Bytes as text, and back. Text is UTF-8, unless its byte order mark says UTF-16.

Any other byte is kept. Surrogates can be neither stored nor sent, so it gets a private-use character in their place.
"""

import re

import webencodings

from ghapp.errors import LockstepError

BYTE_ORDER_MARK = "\ufeff"
_BINARY_PROBE = 8000  # as far as git looks for a NUL
_SURROGATE = re.compile("[\udc80-\udcff]")
_SHIFT = 0x10FE00 - 0xDC00
_SURROGATE_FOR = {chr(code + _SHIFT): chr(code) for code in range(0xDC80, 0xDD00)}
_TO_SURROGATES = str.maketrans(_SURROGATE_FOR)


def decode_path(raw: bytes) -> str:
    return _storable(raw.decode("utf-8", "surrogateescape"))


def encode_path(path: str) -> bytes:
    return encode_text(path, "utf-8")


def decode_text(raw: bytes) -> str:
    """What git prints, with CRLF as LF."""
    return decode_path(raw).replace("\r\n", "\n")


def decode_file(raw: bytes) -> tuple[str, str] | None:
    """A file's text without its byte order mark, and the name of its encoding. None if it is binary."""
    try:
        text, encoding = webencodings.decode(raw, "utf-8", "surrogateescape")
    except UnicodeDecodeError:  # it only starts like UTF-16
        return None
    return None if "\0" in text[:_BINARY_PROBE] else (_storable(text), encoding.name)


def decode_lines(raw: bytes) -> list[str] | None:
    """A file's lines without line ends, or None if it is binary."""
    if not (decoded := decode_file(raw)):
        return None
    text = decoded[0].replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def decode_own_file(raw: bytes, name: str) -> str:
    """For what is written for Lockstep, in which a byte that means nothing is a mistake."""
    if not (decoded := decode_file(raw)):
        raise LockstepError(f"{name} is binary, UTF-32, or UTF-16 without a byte order mark. Save it as UTF-8.")
    try:  # the text cannot tell, since an export quotes the characters that stand for other files' bytes
        webencodings.decode(raw, "utf-8", "strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LockstepError(f"line {line} of {name} is not UTF-8. Save it as UTF-8.") from None
    return decoded[0]


def encode_text(text: str, encoding: str) -> bytes:
    return text.translate(_TO_SURROGATES).encode(encoding, "surrogateescape")


def has_undecoded_bytes(text: str) -> bool:
    return not _SURROGATE_FOR.keys().isdisjoint(text)


def _storable(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub(lambda escaped: chr(ord(escaped[0]) + _SHIFT), text)
