"""The one protocol that a place to keep memories implements."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from ghapp.errors import LockstepError


class StoreUnavailable(LockstepError):
    """The store is at fault, and not what was asked of it. The same request may work later."""


class Row(NamedTuple):
    table: str
    key: str
    value: bytes | None  # None deletes the row
    tags: Collection[str] = ()  # replace the row's earlier tags
    rank: float = 0


class Backend(Protocol):
    """Tables of opaque rows, all belonging to one repository. No read costs more than its answer, `prefixed` aside."""

    damaged: set[tuple[str, str]]  # the table and key of each row that a reader could not decode

    def get(self, table: str, keys: Collection[str]) -> dict[str, bytes]:
        """The rows that exist among the keys."""

    def tagged(self, table: str, tags: Collection[str]) -> dict[str, bytes]:
        """The rows that carry any of the tags."""

    def ranked(self, table: str, offset: int = 0, limit: int | None = None) -> dict[str, bytes]:
        """Rows by falling rank, then by falling key."""

    def listed(self, table: str, prefix: str, limit: int) -> dict[str, str]:
        """The first tags that start with the prefix, in order, each under the key of its row and without the prefix."""

    def prefixed(self, table: str, prefix: str) -> list[str]:
        """The keys that start with the prefix, sorted."""

    def count(self, table: str) -> int: ...

    def write(self, rows: Sequence[Row], expect: Mapping[tuple[str, str], bytes | None] | None = None) -> bool:
        """Write all rows in order, or none: each expected (table, key) must hold its value, or be absent for None."""
