"""The change under review, with the trees on either side of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ghapp.memory.changes import FileChange
from ghapp.memory.document import Tree
from ghapp.memory.layout import is_formatting
from ghapp.memory.model import Citation, Memory
from ghapp.memory.rewrites import Rewrite, rewrites_of
from ghapp.memory.triggers import MAX_HUNKS, can_lead, folders_of, hunk_triggers
from ghapp.memory.values import shape, version_under_same_name
from ghapp.memory.verification import Sighting, Status, sight, sight_at


class Firing(NamedTuple):
    """Where an edit of some kind is, and the name that it introduces, if any."""

    path: str
    line: int
    name: str


@dataclass
class Comparison:
    base: Tree  # the merge base
    head: Tree
    tip: Tree  # the base branch as it is now
    files: Sequence[FileChange]
    commit_messages: Sequence[str] = ()
    description: str = ""  # the pull request's
    renamed: Mapping[str, str] = field(default_factory=dict)  # paths at the merge base by those that memories cite
    is_forgotten: Callable[[Memory], bool] = lambda memory: False
    _rewrites: dict[str, dict[int, Rewrite]] = field(default_factory=dict, init=False)
    _firings: dict[str, dict[str, list[Firing]]] = field(default_factory=dict, init=False)
    _removed_shapes: dict[str, set[str]] = field(default_factory=dict, init=False)
    _at_base: dict[Citation, Sighting] = field(default_factory=dict, init=False)

    @property
    def messages(self) -> list[str]:
        return [self.description, *self.commit_messages]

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

    def firings(self, old_path: str) -> dict[str, list[Firing]]:
        """The kinds of edit that a file got, by trigger key."""
        if old_path not in self._firings:
            found = self._firings[old_path] = {}
            file = self.by_old_path.get(old_path)
            if file and file.new_path and can_lead(old_path):
                for hunk in [hunk for hunk in file.hunks if not is_formatting(hunk)][:MAX_HUNKS]:
                    for key, name in hunk_triggers(file.path, hunk):
                        offset = next(
                            (index for index, text in enumerate(hunk.added) if name in text and text.strip()), 0
                        )
                        found.setdefault(key, []).append(Firing(file.path, hunk.new_start + offset, name))
        return self._firings[old_path]

    def base_path(self, citation: Citation) -> str | None:
        """The cited file's name at the merge base."""
        paths = (self.renamed.get(path, path) for path in (citation.path, *citation.former_paths))
        return next((path for path in paths if self.base.exists(path)), None)

    def head_path(self, base_path: str) -> str | None:
        file = self.by_old_path.get(base_path)
        return file.new_path if file else base_path

    def at_base(self, citation: Citation) -> Sighting:
        if not (seen := self._at_base.get(citation)):
            seen = self._at_base[citation] = sight(citation, self.base, self.renamed)
        return seen

    def at_head(self, seen: Sighting) -> Sighting:
        """Carry a sighting at the merge base through the diff, which is surer than looking again."""
        citation, file = seen.citation, self.by_old_path.get(seen.path)
        if seen.status is Status.GONE:
            return sight(citation, self.head)
        if not file:
            return seen
        if not seen.line:
            return sight(citation, self.head, {citation.path: file.path})
        document = self.head.document(file.new_path) if file.new_path else None
        rewrite = self.rewrites(seen.path).get(seen.line)
        if document and (line := rewrite.new_line if rewrite else file.surviving_line(seen.line)):
            return sight_at(citation, file.path, document, line)
        if document and seen.value and (line := self._reworded(seen, file)):
            return sight_at(citation, file.path, document, line)
        for path in (file.path, *self._arrivals.get(shape(citation.text), ())):
            found = sight(citation, self.head, {citation.path: path})
            if found.status is not Status.GONE and self.was_written(found.path, found.line):
                return found
        return Sighting(citation, Status.GONE, file.path)

    def _reworded(self, seen: Sighting, file: FileChange) -> int | None:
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
        return bool(file and any(0 <= line - hunk.new_start < len(hunk.added) for hunk in file.hunks))

    @cached_property
    def _arrivals(self) -> dict[str, list[str]]:
        """The files that gained a line of each shape, other than by rewriting one."""
        arrivals: dict[str, list[str]] = {}
        for path, file in self.by_new_path.items():
            for masked in {shape(line) for hunk in file.hunks for line in hunk.added}:
                if not self.loses_line_like(file.old_path or "", masked):
                    arrivals.setdefault(masked, []).append(path)
        return arrivals
