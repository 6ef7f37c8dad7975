"""Which lines of a pull request can carry a comment. Only GitHub's own patches say so for certain."""

import time
from collections.abc import Iterator

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from ghapp.github.models import ChangedFile

_LISTING_SECONDS = 4  # 3,000 files take 30 requests; a finding not placed by then goes into the review's body


class CommentableLines:
    """Reads the list of files only as far as the questions need."""

    def __init__(self, files: Iterator[ChangedFile], changed_paths: set[str]) -> None:
        self._files, self._changed_paths = files, changed_paths
        self._patches: dict[str, str] = {}
        self._deadline = time.monotonic() + _LISTING_SECONDS

    def holds(self, path: str, first: int, last: int) -> bool:
        """Whether these lines, at the head, lie in one hunk."""
        while path in self._changed_paths and path not in self._patches and time.monotonic() < self._deadline:
            if not (file := next(self._files, None)):
                break
            self._patches[file.filename] = file.patch
        return any(first in hunk and last in hunk for hunk in hunks_at_head(self._patches.get(path, "")))


def hunks_at_head(patch: str) -> list[range]:
    try:
        # GitHub leaves out the file header. Lines are split here because unidiff would also split at a lone CR.
        files = PatchSet(f"{line}\n" for line in ["--- a/f", "+++ b/f", *patch.split("\n")])
    except UnidiffParseError:
        return []
    return [range(hunk.target_start, hunk.target_start + hunk.target_length) for file in files for hunk in file]
