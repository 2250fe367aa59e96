"""Which worker of a run is scoring which texts."""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sjp_audit.scoring.cache.store import PATIENCE, Store

Choice = Callable[[Iterable[bytes]], list[bytes]]


class Claims:
    """A claim counts only while its owner holds a lock, which the system releases however the owner ends.

    The lock is SQLite's, on a file of the owner's own: unlike `flock`, a model's child processes do not inherit it.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._name = os.urandom(8).hex()

    @contextmanager
    def held(self, keys: Collection[bytes], choose: Choice) -> Iterator[list[bytes]]:
        """Those that `choose` picks among the keys that no living worker has claimed."""
        with ExitStack() as lock:
            chosen = None
            with self._store.tolerant(), self._store.transaction() as database:
                database.execute("CREATE TABLE IF NOT EXISTS claims (key BLOB, owner TEXT)")
                for [owner] in database.execute("SELECT DISTINCT owner FROM claims").fetchall():
                    if not self._is_working(owner):
                        database.execute("DELETE FROM claims WHERE owner = ?", [owner])
                taken = {key for [key] in database.execute("SELECT key FROM claims")}
                own = sqlite3.connect(self._lock_of(self._name), timeout=PATIENCE, isolation_level=None)
                lock.enter_context(closing(own)).execute("BEGIN EXCLUSIVE")
                chosen = choose(key for key in keys if key not in taken)
                database.executemany("INSERT INTO claims VALUES (?, ?)", [(key, self._name) for key in chosen])
            # Where claims cannot be written, scoring a text twice is better than waiting for ever.
            yield choose(keys) if chosen is None else chosen

    def _is_working(self, owner: str) -> bool:
        with closing(sqlite3.connect(self._lock_of(owner), timeout=0)) as lock:
            try:
                lock.execute("PRAGMA schema_version")
            except sqlite3.OperationalError as error:
                return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False

    def _lock_of(self, owner: str) -> Path:
        return self._store.path.with_name(f"{owner}.lock")
