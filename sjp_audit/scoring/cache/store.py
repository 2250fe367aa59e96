"""One SQLite file of values by key. Whatever goes wrong with it costs time, and never gives a wrong value."""

import os
import sqlite3
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

PATIENCE = 20  # Seconds to wait for another process's write.
_REST = 300  # Seconds for which a file that stays locked is left alone.
_KEYS_PER_QUERY = 500
_SCHEMA = "CREATE TABLE IF NOT EXISTS kept (key BLOB NOT NULL UNIQUE, value BLOB NOT NULL, checksum INTEGER NOT NULL)"
_LOCKED = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_OUTSIDE_THE_FILE = (*_LOCKED, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_PERM)
# Python raises the last two for some kinds of damage.
_FAILURES = (sqlite3.Error, OSError, UnicodeError, MemoryError)


class Store:
    """Each step connects anew, so the file may be deleted or replaced at any time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: str | None = None  # The last reason for which the file could not be used.
        self._resting_until = 0.0

    def get(self, keys: Collection[bytes]) -> dict[bytes, bytes]:
        found, listed = dict[bytes, bytes](), list(keys)
        with self.tolerant():
            if listed and not self._is_resting:
                with self.connection() as database:
                    for start in range(0, len(listed), _KEYS_PER_QUERY):
                        part = listed[start : start + _KEYS_PER_QUERY]
                        query = f"SELECT key, value, checksum FROM kept WHERE key IN ({','.join('?' * len(part))})"
                        found |= {row[0]: row[1] for row in database.execute(query, part) if _is_sound(*row)}
        return {key: found[key] for key in listed if key in found}

    def put(self, values: Mapping[bytes, bytes]) -> None:
        for _ in range(2):  # The first attempt may find damage, and remove the file.
            with self.tolerant():
                if values and not self._is_resting:
                    with self.transaction() as database:
                        database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?, ?)", _rows(values))
                return

    def add(self, values: Mapping[bytes, bytes]) -> int:
        """Like `put` for keys that are not there yet. Says how many those were."""
        with self.tolerant():
            if values and not self._is_resting:
                with self.transaction() as database:
                    return database.executemany("INSERT OR IGNORE INTO kept VALUES (?, ?, ?)", _rows(values)).rowcount
        return len(values)

    def count(self) -> int:
        with self.tolerant(), self.connection() as database:
            return int(database.execute("SELECT count(*) FROM kept").fetchone()[0])
        return 0

    def drop_oldest(self, share: float) -> None:
        oldest = "SELECT rowid FROM kept ORDER BY rowid LIMIT ?"
        count = int(self.count() * share) + 1
        with self.tolerant(), self.transaction() as database:
            database.execute(f"DELETE FROM kept WHERE rowid IN ({oldest})", [count])

    def remove(self) -> None:
        for path in (self.path.with_name(f"{self.path.name}-journal"), self.path):
            path.unlink(missing_ok=True)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        # A write-ahead log would not work on the network file systems of clusters.
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=PATIENCE, isolation_level=None)) as database:
            # That is safe if the process is killed. What a power cut may do, the checksums show.
            database.execute("PRAGMA synchronous = OFF")
            if database.execute("PRAGMA page_count").fetchone() == (0,):
                database.execute("PRAGMA auto_vacuum = FULL")
            database.execute(_SCHEMA)
            yield database

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connection() as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    @contextmanager
    def tolerant(self) -> Iterator[None]:
        """Ends the block at a failure. A damaged file is removed, and the next step makes a new one."""
        try:
            yield
        except _FAILURES as error:
            code = getattr(error, "sqlite_errorcode", 0)
            if self._is_damage(error, code):
                with suppress(OSError):
                    self.remove()
                    return
            self.problem = getattr(error, "strerror", None) or str(error)
            if code & 0xFF in _LOCKED:
                self._resting_until = time.monotonic() + _REST

    @property
    def _is_resting(self) -> bool:
        return time.monotonic() < self._resting_until

    def _is_damage(self, error: Exception, code: int) -> bool:
        if code & 0xFF == sqlite3.SQLITE_READONLY:  # A damaged header can say so too.
            return code == sqlite3.SQLITE_READONLY and os.access(self.path, os.W_OK)
        return not isinstance(error, OSError) and code & 0xFF not in _OUTSIDE_THE_FILE


def _rows(values: Mapping[bytes, bytes]) -> Iterator[tuple[bytes, bytes, int]]:
    return ((key, value, zlib.crc32(key + value)) for key, value in values.items())


def _is_sound(key: object, value: object, checksum: object) -> bool:
    """SQLite has no checksums of its own. This one covers the key, since a damaged index can point to another row."""
    return isinstance(key, bytes) and isinstance(value, bytes) and zlib.crc32(key + value) == checksum
