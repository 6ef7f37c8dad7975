"""Says which parts of a change git could not show to the checks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ghapp.config.model import Config
from ghapp.git.objects import MAX_FILE_BYTES, GitTree, Objects
from ghapp.git.repository import MAX_RENAMES, Repository
from ghapp.memory.identity import cited_paths
from ghapp.memory.model import Memory
from ghapp.text.diff import FileChange
from ghapp.text.files import tags_of
from ghapp.text.globs import any_matches
from ghapp.text.phrases import listed

_NAMED_FILES = 5
_TOO_LARGE = f"Files over {MAX_FILE_BYTES // 2**20} MiB are not read"
_MISSING = "Files that this clone has not fetched cannot be read"
_NOT_TEXT = "Files that hold a NUL byte or cannot be opened are not read"


def unread_files(
    repository: Repository,
    trees: Sequence[GitTree],
    files: Sequence[FileChange],
    memories: Iterable[Memory],
    config: Config,
) -> Iterator[str]:
    """A notice for each cause that hides the lines of a changed file, or of one that the memories link to it."""
    paths = {file.path for file in files if file.old_blob != file.new_blob and not file.hunks}
    changed = {file.path for file in files}
    for memory in memories:
        if not memory.cites_examples and not changed.isdisjoint(cited_paths([memory])):
            paths.update(cited.path for cited in memory.citations if cited.line)
    by_cause = defaultdict(list)
    for path in sorted(paths):
        if not any_matches(config.ignore_paths, path) and (cause := _cause(repository.objects, trees, path)):
            by_cause[cause].append(path)
    for cause, unread in by_cause.items():
        named = listed(unread, quote=False, rest="more", most=_NAMED_FILES)
        yield (
            f"{cause}, so no rule, marker or value was checked in {named}. "
            "List a file under ignore_paths if it needs no check."
        )


def unpaired_moves(files: Sequence[FileChange]) -> Iterator[str]:
    removed, added = sum(not file.new_path for file in files), sum(not file.old_path for file in files)
    if removed * added > MAX_RENAMES**2:
        yield (
            f"This change removes {removed:,} files and adds {added:,}, which are too many to compare. "
            "A file that it both moves and edits was not followed."
        )


def _cause(objects: Objects, trees: Sequence[GitTree], path: str) -> str:
    """Empty if every version can be read, or if nobody expects lines in such a file."""
    tags = tags_of(path)
    if "binary" in tags:
        return ""
    blobs = [blob for tree in trees if (blob := tree.blob(path))]
    unread = [blob for blob in blobs if not objects.document(blob)]
    if not unread:
        return ""
    sizes = [objects.size(blob) for blob in unread]
    if None in sizes:
        return _MISSING
    if any(size and size > MAX_FILE_BYTES for size in sizes):
        return _TOO_LARGE
    return _NOT_TEXT if "text" in tags or len(unread) < len(blobs) else ""
