"""The full names of nested keys, such as `controller.replicas`."""

import re
from functools import lru_cache

from ghapp.text.document import Document, indentation
from ghapp.text.files import ending_of

_KEY = re.compile(r"""\s*(?:"([^"]+)"|'([^']+)'|([\w./-]+))\s*:(?:\s|$)""")
_NESTING = frozenset({"yaml", "yml", "json"})


def key_paths(path: str, document: Document) -> dict[int, str]:
    """By line, for YAML and indented JSON. Keys inside the items of a list have none."""
    return _key_paths(document) if ending_of(path) in _NESTING else {}


@lru_cache(maxsize=32)
def _key_paths(document: Document) -> dict[int, str]:
    found = {}
    around: list[tuple[int, str | None]] = []
    for number, line in enumerate(document.lines, 1):
        match = _KEY.match(line)
        if not match and not line.lstrip().startswith("- "):
            continue
        margin = indentation(line)
        while around and around[-1][0] >= margin:
            around.pop()
        parent = around[-1][1] if around else ""
        if match and parent is not None:
            found[number] = f"{parent}.{match[match.lastindex or 1]}".removeprefix(".")
        is_opaque = line.rstrip().endswith(("[", "|", "|-", ">", ">-"))
        around.append((margin, None if is_opaque else found.get(number)))
    return found
