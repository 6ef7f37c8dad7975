"""The local backend: one SQLite file for each repository."""

import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ghapp.errors import LockstepError
from ghapp.store.backend import Row

_KEYS_PER_QUERY = 500
_BUSY_SECONDS = 60
_SCHEMA = """
CREATE TABLE IF NOT EXISTS rows (
    id INTEGER PRIMARY KEY, tbl TEXT NOT NULL, key TEXT NOT NULL, rank REAL NOT NULL, value BLOB NOT NULL,
    UNIQUE (tbl, key)
);
CREATE INDEX IF NOT EXISTS rows_by_rank ON rows (tbl, rank, key);
CREATE TABLE IF NOT EXISTS tags (
    tbl TEXT NOT NULL, tag TEXT NOT NULL, row INTEGER NOT NULL REFERENCES rows ON DELETE CASCADE,
    PRIMARY KEY (tbl, tag, row)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS tags_by_row ON tags (row);
CREATE TABLE IF NOT EXISTS counts (tbl TEXT PRIMARY KEY, total INTEGER NOT NULL);
CREATE TRIGGER IF NOT EXISTS count_insert AFTER INSERT ON rows BEGIN
    INSERT INTO counts VALUES (new.tbl, 1) ON CONFLICT (tbl) DO UPDATE SET total = total + 1;
END;
CREATE TRIGGER IF NOT EXISTS count_delete AFTER DELETE ON rows BEGIN
    UPDATE counts SET total = total - 1 WHERE tbl = old.tbl;
END;
"""


class SqliteBackend:
    def __init__(self, path: Path | None) -> None:
        """Open or create the file; None keeps everything in memory."""
        self._path = path
        self.damaged: set[tuple[str, str]] = set()
        self._lock = threading.RLock()
        with self._explained():
            if path:
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._db = sqlite3.connect(
                path or ":memory:", timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._db.execute("PRAGMA foreign_keys = ON")
            self._db.execute("PRAGMA secure_delete = ON")  # what is erased must not linger in free pages
            if self._query("PRAGMA user_version") == [(0,)]:  # a new file, or one that was written without that
                self._db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT; VACUUM; PRAGMA user_version = 1;")

    def close(self) -> None:
        self._db.close()

    def get(self, table: str, keys: Collection[str]) -> dict[str, bytes]:
        return self._select("SELECT key, CAST(value AS BLOB) FROM rows WHERE tbl = ? AND key IN ({})", table, keys)

    def tagged(self, table: str, tags: Collection[str]) -> dict[str, bytes]:
        query = (
            "SELECT key, CAST(value AS BLOB) FROM rows WHERE id IN (SELECT row FROM tags WHERE tbl = ? AND tag IN ({}))"
        )
        return self._select(query, table, tags)

    def ranked(self, table: str, offset: int = 0, limit: int | None = None) -> dict[str, bytes]:
        query = "SELECT key, CAST(value AS BLOB) FROM rows WHERE tbl = ? ORDER BY rank DESC, key DESC LIMIT ? OFFSET ?"
        return dict(self._query(query, table, -1 if limit is None else limit, offset))

    def listed(self, table: str, prefix: str, limit: int) -> dict[str, str]:
        query = (
            "SELECT key, tag FROM tags CROSS JOIN rows ON rows.id = tags.row "
            "WHERE tags.tbl = ? AND tag >= ? AND tag < ? ORDER BY tag LIMIT ?"
        )
        return {key: tag[len(prefix) :] for key, tag in self._query(query, table, prefix, prefix + "\U0010ffff", limit)}

    def prefixed(self, table: str, prefix: str) -> list[str]:
        query = "SELECT key FROM rows WHERE tbl = ? AND key >= ? AND key < ? ORDER BY key"
        return [key for (key,) in self._query(query, table, prefix, prefix + "\U0010ffff")]

    def count(self, table: str) -> int:
        return sum(total for (total,) in self._query("SELECT total FROM counts WHERE tbl = ?", table))

    def write(self, rows: Sequence[Row], expect: Mapping[tuple[str, str], bytes | None] | None = None) -> bool:
        with self._explained(), self._db as db:
            db.execute("BEGIN IMMEDIATE")
            if any(self.get(table, [key]).get(key) != value for (table, key), value in (expect or {}).items()):
                return False
            for row in rows:
                db.execute("DELETE FROM rows WHERE tbl = ? AND key = ?", (row.table, row.key))
                if row.value is not None:
                    values = (row.table, row.key, row.rank, row.value)
                    row_id = db.execute("INSERT INTO rows VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
                    db.executemany("INSERT INTO tags VALUES (?, ?, ?)", [(row.table, t, row_id) for t in set(row.tags)])
        return True

    def _select(self, query: str, table: str, names: Collection[str]) -> dict[str, bytes]:
        wanted = list(names)
        found: dict[str, bytes] = {}
        for start in range(0, len(wanted), _KEYS_PER_QUERY):
            part = wanted[start : start + _KEYS_PER_QUERY]
            found.update(self._query(query.format(",".join("?" * len(part))), table, *part))
        return found

    def _query(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise LockstepError(
                f"cannot use the store {self._path}: {error}. Check its permissions and the free disk space, "
                "restore it from a backup, or point LOCKSTEP_DATA_DIR at another folder."
            ) from error
