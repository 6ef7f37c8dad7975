"""Trees that no commit has, kept outside the repository."""

from pathlib import Path

from ghapp.git.command import run_git
from ghapp.git.repository import Repository
from ghapp.text.encoding import encode_path

_TYPES = {b"40000": b"tree", b"160000": b"commit"}


class ScratchTrees:
    """From now on the repository can read what is written to the folder."""

    def __init__(self, repository: Repository, folder: Path) -> None:
        self._repository = repository
        self._env = {"GIT_DIR": str(repository.git_dir), "GIT_OBJECT_DIRECTORY": str(folder)}
        repository.also_read_objects_from(folder)

    def with_blob(self, tree: str, path: str, blob: str) -> str:
        """A commit's or tree's files, with other content at a path that it has."""
        name, _, below = path.partition("/")
        entries = {name: (mode, raw.hex()) for name, (mode, raw) in self._repository.objects.folder(tree).items()}
        mode, object_id = entries[name]
        entries[name] = mode, self.with_blob(object_id, below, blob) if below else blob
        listing = b"".join(
            b"%s %s %s\t%s\0" % (mode, _TYPES.get(mode, b"blob"), object_id.encode(), encode_path(name))
            for name, (mode, object_id) in entries.items()
        )
        written = run_git(self._repository.git_dir, "mktree", "-z", "--missing", stdin=listing, env=self._env)
        return written.decode().strip()
