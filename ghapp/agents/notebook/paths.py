"""The paths that an agent writes, and the scope that each lies in."""

from dataclasses import dataclass
from enum import StrEnum

from ghapp.errors import LockstepError

MAX_DEPTH = 8
MAX_NAME_BYTES = 100


class Scope(StrEnum):
    USER = "/memories"
    CONVERSATION = "/memories/session"
    REPOSITORY = "/memories/repo"


@dataclass(frozen=True)
class NotePath:
    scope: Scope
    names: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "/".join((self.scope, *self.names))

    def __truediv__(self, name: str) -> "NotePath":
        return NotePath(self.scope, (*self.names, name))

    def holds(self, other: "NotePath") -> bool:
        return other.scope is self.scope and other.names[: len(self.names)] == self.names


def parse_path(written: str) -> NotePath:
    names = [name for name in written.strip().split("/") if name not in ("", ".")]
    shown = repr(written[:200])
    if ".." in names or "\\" in written:
        raise LockstepError(f"{shown} holds `..` or a backslash. Write the whole path, such as /memories/notes.md.")
    if names[:1] != ["memories"]:
        raise LockstepError(f"{shown} is outside the notebook. Use /memories/, /memories/session/ or /memories/repo/.")
    scope = next((scope for scope in Scope if scope == "/".join(["", *names[:2]]).lower()), Scope.USER)
    inside = names[scope.count("/") :]
    if len(inside) > MAX_DEPTH:
        raise LockstepError(f"{shown} is more than {MAX_DEPTH} levels deep. Use fewer folders.")
    if not all(map(is_note_name, inside)):
        raise LockstepError(
            f"{shown} has a name that starts with a dot, holds a control character or is longer than "
            f"{MAX_NAME_BYTES} bytes. Choose a plain name, such as notes.md."
        )
    return NotePath(scope, tuple(inside))


def is_note_name(name: str) -> bool:
    """Names with a leading dot are left to editors, file managers and our own half-written files."""
    return name.isprintable() and not name.startswith(".") and len(name.encode()) <= MAX_NAME_BYTES
