"""The change under review, with the trees on either side of it."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from ghapp.masking import shape
from ghapp.memory.changes import PastChange
from ghapp.memory.model import Citation, Memory
from ghapp.memory.verification import Spot, Status, find_spot, spot_at
from ghapp.text.diff import FileChange
from ghapp.text.document import Tree
from ghapp.text.files import folders_of, is_historical, is_prose, is_translation, locale_pattern
from ghapp.text.rewrites import Rewrite, rewrites_of
from ghapp.text.values import version_under_same_name
from ghapp.text.vocabulary import Vocabularies, needles

# Gives what was last made under a name, even by another process, if its key was the same.
Keeper = Callable[[str, str, Callable[[], bytes]], bytes]
_LANGUAGE = re.compile(r"\*/|[._-]\*")  # its place in a pattern
_Answer = TypeVar("_Answer")
_Question = ParamSpec("_Question")


@dataclass
class Comparison:
    base: Tree  # the merge base
    head: Tree
    tip: Tree  # the base branch as it is now
    files: Sequence[FileChange]
    vocabularies: Vocabularies
    ancestor: Callable[[int], Tree | None] = lambda steps: None  # so many changes before the merge base
    past: Callable[[], Sequence[PastChange]] = tuple  # the last few thousand changes to the merge base, newest first
    kept: Keeper = lambda name, key, make: make()
    commit_messages: Sequence[str] = ()
    description: str = ""  # the pull request's
    renamed: Mapping[str, str] = field(default_factory=dict)  # paths at the merge base by those that memories cite
    is_forgotten: Callable[[Memory], bool] = lambda memory: False
    _rewrites: dict[str, dict[int, Rewrite]] = field(default_factory=dict, init=False)
    notices: list[str] = field(default_factory=list, init=False)  # what the finders had to leave out
    answers: dict[object, Any] = field(default_factory=dict, init=False)  # of functions that run once per review
    _removed_shapes: dict[str, set[str]] = field(default_factory=dict, init=False)
    _holders: dict[tuple[bytes, ...], list[str]] = field(default_factory=dict, init=False)
    _at_base: dict[Citation, Spot] = field(default_factory=dict, init=False)

    @property
    def messages(self) -> list[str]:
        return [self.description, *self.commit_messages]

    @cached_property
    def searched(self) -> Mapping[str, bytes]:
        """The vocabulary of each of the head's files."""
        return self.vocabularies.of_tree(self.head)

    def files_with(self, name: str) -> list[str]:
        """The head's files that may have the name, in any spelling."""
        wanted = needles(name)  # the same for names that differ in spelling or digits
        if wanted not in self._holders:
            self._holders[wanted] = self._search(name)
        return self._holders[wanted]

    def is_kept_up(self, path: str) -> bool:
        """Whether a change is expected to update the file. Old notes stay as they are, and translators follow later."""
        return not (is_historical(path) or self.is_translated_page(path))

    def is_translated_page(self, path: str) -> bool:
        """Its path names a language, and the same page exists in another, or under no language."""
        pattern = locale_pattern(path) if is_prose(path) and is_translation(path) else None
        return pattern is not None and (self._languages[pattern] > 1 or self.head.exists(_LANGUAGE.sub("", pattern)))

    @cached_property
    def _languages(self) -> Counter[str | None]:
        return Counter(locale_pattern(path) for path in self.searched if is_prose(path))

    @cached_property
    def _search(self) -> Callable[[str], list[str]]:
        return self.vocabularies.search(self.head)

    def cited_paths(self) -> set[str]:
        """The paths under which a memory may know the changed files, and their folders."""
        paths = {*self.by_old_path, *self.by_new_path}
        folders = {folder for path in paths for folder in folders_of(path)}
        return paths | folders | {cited for cited, path in self.renamed.items() if path in paths}

    @cached_property
    def by_old_path(self) -> dict[str, FileChange]:
        return {file.old_path: file for file in self.files if file.old_path}

    @cached_property
    def by_new_path(self) -> dict[str, FileChange]:
        return {file.new_path: file for file in self.files if file.new_path}

    def rewrites(self, old_path: str) -> dict[int, Rewrite]:
        if old_path not in self._rewrites:
            file = self.by_old_path.get(old_path)
            self._rewrites[old_path] = rewrites_of(file) if file else {}
        return self._rewrites[old_path]

    def loses_line_like(self, old_path: str, text: str) -> bool:
        """Whether the file has a line replaced or removed that differs from the text in numbers at most."""
        if old_path not in self._removed_shapes:
            hunks = self.by_old_path[old_path].hunks if old_path in self.by_old_path else []
            self._removed_shapes[old_path] = {shape(line) for hunk in hunks for line in hunk.removed}
        return shape(text) in self._removed_shapes[old_path]

    def base_path(self, citation: Citation) -> str | None:
        """The cited file's name at the merge base."""
        paths = (self.renamed.get(path, path) for path in (citation.path, *citation.former_paths))
        return next((path for path in paths if self.base.exists(path)), None)

    def old_path(self, path: str) -> str:
        """What a file of the head was called at the merge base."""
        file = self.by_new_path.get(path)
        return (file and file.old_path) or path

    def head_path(self, base_path: str) -> str | None:
        file = self.by_old_path.get(base_path)
        return file.new_path if file else base_path

    def at_base(self, citation: Citation) -> Spot:
        if not (seen := self._at_base.get(citation)):
            seen = self._at_base[citation] = find_spot(citation, self.base, self.renamed)
        return seen

    def at_head(self, seen: Spot) -> Spot:
        """Carry a sighting at the merge base through the diff, which is surer than looking again."""
        citation, file = seen.citation, self.by_old_path.get(seen.path)
        if seen.status is Status.GONE:
            return find_spot(citation, self.head)
        if not file:
            return seen
        if not seen.line:
            return find_spot(citation, self.head, {citation.path: file.path})
        document = self.head.document(file.new_path) if file.new_path else None
        rewrite = self.rewrites(seen.path).get(seen.line)
        if document and (line := rewrite.new_line if rewrite else file.surviving_line(seen.line)):
            return spot_at(citation, file.path, document, line)
        if document and seen.value and (line := self._reworded(seen, file)):
            return spot_at(citation, file.path, document, line)
        for path in (file.path, *self._arrivals.get(shape(citation.text), ())):
            found = find_spot(citation, self.head, {citation.path: path})
            if found.status is not Status.GONE and self.was_written(found.path, found.line):
                return found
        return Spot(citation, Status.GONE, file.path)

    def _reworded(self, seen: Spot, file: FileChange) -> int | None:
        """The one replacing line that starts as the cited one does, white space aside, or keeps its value's name."""
        cited = seen.citation
        start = "".join(cited.text[: cited.column].split())
        hunk = file.hunk_at(seen.line)
        added = list(enumerate(hunk.added[:50], hunk.new_start))
        lines = [n for n, text in added if "".join(text.split()).startswith(start)] or [
            n for n, text in added if version_under_same_name(cited.text, text.strip(), cited.column, cited.value)
        ]
        return lines[0] if len(lines) == 1 and len(start) > 3 and not cited.has_lookalikes else None

    def was_written(self, new_path: str, line: int) -> bool:
        file = self.by_new_path.get(new_path)
        return file is not None and line in file.written_lines

    @cached_property
    def _arrivals(self) -> dict[str, list[str]]:
        """The files that gained a line of each shape, other than by rewriting one."""
        arrivals: dict[str, list[str]] = {}
        for path, file in self.by_new_path.items():
            for masked in {shape(line) for hunk in file.hunks for line in hunk.added}:
                if not self.loses_line_like(file.old_path or "", masked):
                    arrivals.setdefault(masked, []).append(path)
        return arrivals


def once_per_review(
    function: Callable[Concatenate[Comparison, _Question], _Answer],
) -> Callable[Concatenate[Comparison, _Question], _Answer]:
    """Keeps a function's answers for as long as the comparison lasts."""

    @wraps(function)
    def remembering(comparison: Comparison, /, *args: _Question.args, **kwargs: _Question.kwargs) -> _Answer:
        key = (function, args, *kwargs.items())
        if key not in comparison.answers:
            comparison.answers[key] = function(comparison, *args, **kwargs)
        answer: _Answer = comparison.answers[key]
        return answer

    return remembering
