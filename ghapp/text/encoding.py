"""Bytes from git as text, and back. Stored text must be valid Unicode, so no surrogates are used."""

import codecs

BYTE_ORDER_MARK = "\ufeff"
UTF8_MARK = codecs.BOM_UTF8
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BINARY_PROBE = 8000  # as far as git looks for a NUL
# A path's bytes that are not UTF-8 stand for themselves in a private-use block.
_HIDE_BYTES = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_SHOW_BYTES = {hidden: surrogate for surrogate, hidden in _HIDE_BYTES.items()}


def decode_path(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("utf-8", "surrogateescape").translate(_HIDE_BYTES)


def encode_path(path: str) -> bytes:
    return path.translate(_SHOW_BYTES).encode("utf-8", "surrogateescape")


def decode_text(raw: bytes) -> str:
    """UTF-8, or Latin-1 for each line that is not; CRLF becomes LF."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = "\n".join(line.decode(narrow_codec(line)) for line in raw.split(b"\n"))
    return text.replace("\r\n", "\n") if "\r" in text else text


def narrow_codec(raw: bytes) -> str:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return "latin-1"
    return "utf-8"


def utf16_codec(raw: bytes) -> str | None:
    """The byte order of a UTF-16 file, from its mark or else from the NULs between its first letters."""
    if raw.startswith(_UTF16_MARKS):
        return "utf-16-le" if raw.startswith(codecs.BOM_UTF16_LE) else "utf-16-be"
    even, odd = raw[0:32:2], raw[1:32:2]
    for letters, nuls, codec in ((even, odd, "utf-16-le"), (odd, even, "utf-16-be")):
        if len(nuls) >= 4 and not any(nuls) and all(9 <= byte < 127 for byte in letters):
            return codec
    return None


def decode_lines(raw: bytes) -> list[str] | None:
    """A file's lines without line ends or byte order mark, or None if it is binary."""
    if codec := utf16_codec(raw):
        text = raw.decode(codec, "replace").replace("\r\n", "\n")
    elif b"\0" in raw[:_BINARY_PROBE]:
        return None
    else:
        text = decode_text(raw)
    text = text.removeprefix(BYTE_ORDER_MARK)
    return text.removesuffix("\n").split("\n") if text else []


def decode_saved(raw: bytes) -> str:
    """Text without its byte order mark. Raises UnicodeDecodeError for what is no encoding of Unicode."""
    is_utf32 = raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE))
    return raw.decode("utf-32" if is_utf32 else utf16_codec(raw) or "utf-8").lstrip(BYTE_ORDER_MARK)


def decode_edited(raw: bytes) -> str:
    """The same for a file that any editor may have saved. It never fails."""
    try:
        return decode_saved(raw)
    except UnicodeDecodeError:
        return raw.removeprefix(UTF8_MARK).decode("cp1252", "replace")  # what Windows calls ANSI
