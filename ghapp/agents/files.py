"""Reading files as people save them."""

import codecs

from ghapp.git.text import utf16_codec


def decode_saved(raw: bytes) -> str:
    """Text without its byte order mark. Raises UnicodeDecodeError for what is no encoding of Unicode."""
    is_utf32 = raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE))
    return raw.decode("utf-32" if is_utf32 else utf16_codec(raw) or "utf-8").lstrip("\ufeff")
