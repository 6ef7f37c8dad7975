"""Resolves the files and symbols that a sentence names, against a tree."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import NamedTuple

from ghapp.links.guides.files import expanded
from ghapp.memory.terms import files_matching, glob_for
from ghapp.text.document import Document, Tree, indentation
from ghapp.text.files import can_lead, is_code, is_manual, is_sample, split_name
from ghapp.text.lines import is_comment, is_import
from ghapp.text.names import NAME, is_compound, is_plain, whole_word
from ghapp.text.paths import readings

_WORD = re.compile(r"(?:[\w./@+~*-]|<\w[\w-]*>|\{[\w,.-]+\})+")
_PLACEHOLDER = re.compile(r"<[\w-]+>|\{[\w-]+\}")
_MAX_READ = 30  # files, in search of one symbol's definition


class Mention(NamedTuple):
    path: str  # a folder ends in "/"; for a glob, the first file that it matches
    line: int = 0  # where `name` is defined
    name: str = ""
    glob: str = ""

    @property
    def pattern(self) -> str:
        return self.glob or f"/{glob_for(self.path)}"


class Resolver:
    """`holders` gives the files that may have a name."""

    def __init__(self, tree: Tree, holders: Callable[[str], Iterable[str]]) -> None:
        self._tree, self._holders = tree, holders
        self._symbol = cache(self._find_symbol)
        self._file = cache(self._find_file)
        self._task = cache(self._find_task)

    def places_in(self, text: str, source: str) -> list[Mention]:
        """A symbol counts only in backticks. It stands for its definition, first of all in a file named with it."""
        files = self.files_in(text, source)
        named = tuple(file.path for file in files if not file.glob)
        symbols: list[Mention] = []
        for span in text.split("`")[1::2]:
            if not self.files_in(f"`{span}`", source):
                symbols += filter(None, self._symbols_in(span, named))
        refined = {symbol.path for symbol in symbols}
        return list(dict.fromkeys([*(file for file in files if file.glob or file.path not in refined), *symbols]))

    def files_in(self, text: str, source: str) -> list[Mention]:
        """Files, folders and globs, but not the source itself."""
        found = []
        for index, part in enumerate(text.split("`")):
            for word in _WORD.findall(" ".join(word for word in part.split() if "://" not in word)):
                is_alone_in_code = index % 2 == 1 and word == part
                for written in expanded(_PLACEHOLDER.sub("*", word.rstrip(".@+~-"))):
                    found.append(self._file(written, source, is_alone_in_code))
        return list(dict.fromkeys(file for file in found if file and file.path != source))

    def _symbols_in(self, span: str, named: tuple[str, ...]) -> list[Mention | None]:
        """Of a command such as `make docs` only the last word counts, and options do not."""
        program, *arguments = span.split() or [""]
        words = [word for word in arguments if NAME.match(word)]
        if words and is_plain(program) and not set(span) & set("(=\"'"):
            last = names_in(words[-1])[-1:]
            return [self._task(name) or self._symbol(name, named) for name in last]
        return [self._symbol(name, named) for name in names_in(span) if is_compound(name) or span.strip("()") == name]

    def _find_file(self, written: str, source: str, is_quoted: bool) -> Mention | None:
        if not any(map(str.isalpha, written)):
            return None
        is_path = is_quoted or "." in written or "/" in written or written[1:].endswith("file")
        if "*" in written:
            matching = files_matching(written, self._tree) if "/" in written else []
            return Mention(matching[0], glob=written) if matching else None
        if not is_path:  # CHANGELOG for CHANGELOG.md
            return self._by_stem.get(written) if written.isupper() else None
        for path, _ in readings(written, source):
            if self._tree.exists(path):
                return Mention(f"{path}/" if self._tree.names_in(path) else path)
        namesakes = self._by_name.get(written.rpartition("/")[2], ()) if "." in written else ()
        suffix = f"/{written}"
        if not (ending := [path for path in namesakes if path.endswith(suffix)]):
            return None
        return Mention(ending[0], glob=f"**/{written}" if len(ending) > 1 else "")

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._tree.paths():
            paths[path.rpartition("/")[2]].append(path)
        return paths

    @cached_property
    def _by_stem(self) -> dict[str, Mention]:
        return {split_name(name)[0]: Mention(name) for name in self._tree.names_in("") if self._tree.document(name)}

    def _find_symbol(self, name: str, named: tuple[str, ...]) -> Mention | None:
        for path in named:
            if not is_manual(path) and (line := defining_line(name, self._tree.document(path))):
                return Mention(path, line, name)
        paths = sorted({path for path in self._holders(name) if can_lead(path) and not is_manual(path)})
        if len(paths) > _MAX_READ and not is_compound(name):
            return None  # an everyday word
        likeliest = sorted(paths, key=lambda path: (is_sample(path), path.count("/")))
        return definition_among(likeliest[:_MAX_READ], name, self._tree)

    def _find_task(self, name: str) -> Mention | None:
        """`make docs` and `npm run docs` name a key of a file at the root."""
        for path in self._tree.names_in(""):
            document = self._tree.document(path) if can_lead(path) and not is_manual(path) else None
            if document and not path.startswith(".") and name in document.content:
                for line, text in enumerate(document.lines, 1):
                    if text.lstrip(' "').startswith((f"{name}:", f'{name}":')):
                        return Mention(path, line, name)
        return None


def names_in(span: str) -> list[str]:
    """Of a qualified name, only the last part."""
    return [name[0] for name in NAME.finditer(span) if not span.startswith((".", "::"), name.end())]


def definition_among(paths: Iterable[str], name: str, tree: Tree) -> Mention | None:
    """A name of several words may also be one that the files only use."""
    found = []
    for path in paths:
        document = tree.document(path)
        if document and (line := defining_line(name, document)):
            unlikeness = _unlike_a_definition(name, document.lines[line - 1])
            if is_compound(name) or (is_code(path) and unlikeness == (False, 0)):
                found.append((is_sample(path), unlikeness, Mention(path, line, name)))
    return min(found)[-1] if found else None


def defining_line(name: str, document: Document | None) -> int:
    """The line of code that has the name and looks most like its definition; 0 if none has it."""
    if not document or name not in document.content:
        return 0
    word = whole_word(name)
    lines = [
        (_unlike_a_definition(name, text), number)
        for number, text in enumerate(document.lines, 1)
        if name in text and word.search(text) and not (is_comment(text.strip()) or is_import(text))
    ]
    return min(lines)[1] if lines else 0


def _unlike_a_definition(name: str, line: str) -> tuple[bool, int]:
    """In most languages only keywords stand before a name that is defined, and it is indented less than its uses."""
    return not all(map(str.isalpha, whole_word(name).split(line)[0].split())), indentation(line)
