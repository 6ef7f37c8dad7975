"""Judges a comment on a first push by what its author, and others, did afterwards."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from ghapp.backtest.pulls import Pull
from ghapp.git.activity import patch_of, paths_edited_by
from ghapp.git.repository import Repository
from ghapp.render.json import finding_json
from ghapp.review.candidate import Problem
from ghapp.review.verdict import Finding

_NEAR_LINES = 3
_OLD_SPAN = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? ")
_SEPARATORS = str.maketrans("", "", "\\_-")


class Outcome(StrEnum):
    FIXED = "fixed"  # by a later commit of the pull request
    REPAIRED = "repaired"  # after the merge
    LEFT = "left"


class Advice(NamedTuple):
    """What a comment asks for. The baseline knows only the path."""

    path: str
    line: int = 0
    expected: str | None = None
    name: str | None = None
    is_name_missing: bool = False  # otherwise it is stale


def advice_of(finding: Finding) -> Advice:
    shown, missed = finding_json(finding), finding.missed
    return Advice(missed.path, missed.line, shown["expected"], shown["name"], finding.problem is Problem.MISSING_NAME)


class Hindsight:
    def __init__(self, repository: Repository, pull: Pull) -> None:
        self._repository, self._pull = repository, pull

    def outcomes(self, advice: Iterable[Advice]) -> dict[str, Outcome]:
        """By named file: the comments on one file share their outcome."""
        by_path: dict[str, list[Advice]] = {}
        for each in advice:
            by_path.setdefault(each.path, []).append(each)
        return {path: self._outcome(path, about) for path, about in by_path.items()}

    def _outcome(self, path: str, advice: Sequence[Advice]) -> Outcome:
        pull, folder = self._pull, path.rstrip("/") + "/"
        if any(late == path or late.startswith(folder) for late in self._brought_in_later):
            return Outcome.FIXED
        if path in self._edited_later and self._was_followed(advice, pull.first_push, pull.head, _NEAR_LINES):
            return Outcome.FIXED
        if any(map(self._was_name_settled, advice)):
            return Outcome.REPAIRED
        if path in self._changed_until_merge:  # its line numbers no longer hold, so only the text can tell
            advice = [each for each in advice if each.expected]
        return Outcome.REPAIRED if advice and self._was_followed(advice, pull.merge, pull.soon, 0) else Outcome.LEFT

    def _was_followed(self, advice: Sequence[Advice], old: str, new: str, margin: int) -> bool:
        """Whether an expected line was written, or the file was edited within `margin` of a missed line."""
        patch = patch_of(self._repository, old, new, advice[0].path)
        added = {line[1:].rstrip() for line in patch.split("\n") if line.startswith("+")}
        spans = [(int(start), int(size or 1)) for start, size in _OLD_SPAN.findall(patch)]
        edited = [range(start - margin, start + size + margin) for start, size in spans]
        return any(
            (each.expected and each.expected.rstrip() in added) or any(each.line in lines for lines in edited)
            for each in advice
        )

    def _was_name_settled(self, advice: Advice) -> bool:
        """Whether the file gained the missing name or lost the stale one. Deleting the file does neither."""
        if not advice.name:
            return False
        commits = self._pull.first_push, self._pull.eventually
        then, now = (self._repository.tree(commit).document(advice.path) for commit in commits)
        if then is None or now is None:
            return False
        before, after = (_plain("\n".join(each.lines)).count(_plain(advice.name)) for each in (then, now))
        return after > before if advice.is_name_missing else after == 0 < before

    @cached_property
    def _edited_later(self) -> set[str]:
        """An edit that was taken back before the merge does not count."""
        repository, pull = self._repository, self._pull
        if not pull.later:
            return set()
        return paths_edited_by(repository, pull.later) & repository.changed_paths(f"{pull.merge}^", pull.merge)

    @cached_property
    def _brought_in_later(self) -> set[str]:
        later = self._edited_later
        return later and later - self._repository.changed_paths(self._pull.base, self._pull.first_push)

    @cached_property
    def _changed_until_merge(self) -> set[str]:
        return self._repository.changed_paths(self._pull.first_push, self._pull.merge)


def _plain(text: str) -> str:
    r"""`dry-run`, `DRY_RUN` and roff's `dry\-run` are one name."""
    return text.translate(_SEPARATORS).lower()
