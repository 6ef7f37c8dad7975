"""What a word that looks like a path is, by where it stands."""

import re
from enum import Enum

from ghapp.index.markdown import page_of
from ghapp.index.syntax import Role, key_paths, usage_at
from ghapp.text.document import Document
from ghapp.text.files import is_code, is_manual, is_markdown, tags_of

_LINK_OPENS = re.compile(r"""(:doc:`([^`<]*<)?|(xref|link|include|image|figure)::? ?|(href|src)=["']|://\S+/)$""")
_REQUIRE = re.compile(r"""\b(require|import)\w*[ (]["']$""")
_SOURCE_OF_A_COPY = re.compile(r"\s*(COPY|ADD)( +--(?!from)\S+)* +([^-\s]\S* +)*")


class Position(Enum):
    LINK = "link"
    IMPORT = "import"
    PATH = "path"  # it takes a path in the repository
    OTHER = "other"  # perhaps a name, a route or a path inside a container


def position_at(path: str, document: Document, line: int, start: int) -> Position:
    text = document.lines[line - 1]
    before, word = text[:start], text[start:].split()[0]
    if is_markdown(path):
        is_link = any(link.start <= start < link.start + len(link.text) for link in page_of(document).links_on(line))
    else:
        is_link = _LINK_OPENS.search(before[-200:]) is not None or (path.endswith(".rst") and text.strip() == word)
    if is_link:
        return Position.LINK
    role = usage_at(path, document, line, start).role
    if is_code(path) and (role is Role.IMPORT or (role is Role.STRING and _REQUIRE.search(before[-40:]))):
        return Position.IMPORT
    return Position.PATH if _takes_a_path(path, document, role, before, text[start:]) else Position.OTHER


def starts_at_its_file(path: str, document: Document, line: int, start: int) -> bool:
    """Other relative paths start from wherever a program runs, or from the address of a page."""
    text, position = document.lines[line - 1], position_at(path, document, line, start)
    if position is Position.LINK:
        return is_markdown(path) and text[start] != "/"
    is_from_the_program = not tags_of(path).isdisjoint(("php", "ruby")) and "require_relative" not in text
    return position is Position.IMPORT and text[start] == "." and not is_from_the_program


def _takes_a_path(path: str, document: Document, role: Role, before: str, rest: str) -> bool:
    tags = tags_of(path)
    if "dockerfile" in tags and role is not Role.COMMENT:
        return _SOURCE_OF_A_COPY.fullmatch(before) is not None and len(rest.split()) > 1
    if rest.startswith("/"):  # only a list of patterns, such as CODEOWNERS, starts its paths at the root
        return not before and not tags & {"yaml", "shell"} and not is_manual(path) and not is_code(path)
    if before.endswith(("$", "}", ")", ":", "\\", "*")):  # it continues another path
        return False
    if role in (Role.PROSE, Role.COMMENT):
        return "/" in rest.split()[0].strip("./")
    if "yaml" in tags and not path.startswith(".") and _describes_containers(path, document):
        return False
    return not is_code(path) or "shell" in tags


def _describes_containers(path: str, document: Document) -> bool:
    keys = {key.rpartition(".")[2] for key in key_paths(document, path).values()}
    return not keys.isdisjoint(("image", "containers", "services"))
