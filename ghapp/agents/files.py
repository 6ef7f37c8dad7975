"""Reading files as people save them, and writing so that a crash leaves the old content or the new."""

import codecs
import os
import tempfile
from pathlib import Path

from ghapp.git.text import utf16_codec


def decode_saved(raw: bytes) -> str:
    """Text without its byte order mark. Raises UnicodeDecodeError for what is no encoding of Unicode."""
    is_utf32 = raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE))
    return raw.decode("utf-32" if is_utf32 else utf16_codec(raw) or "utf-8").lstrip("\ufeff")


def make_private_folder(folder: Path) -> None:
    """Unlike `Path.mkdir`, this keeps the new parents from other users too."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    make_private_folder(path.parent)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
