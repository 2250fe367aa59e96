"""The score of every instance, gathered on disk by all workers and written as Parquet or CSV."""

import csv
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from sjp_audit.errors import AuditError
from sjp_audit.progress import progress

FORMAT = 1
MARK = b"sjp_audit"  # In the Parquet file's metadata.
_ROWS_AT_A_TIME = 20_000
_FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")
# The primary key drops what two tests both scored, and gives an order that does not depend on the workers.
_TABLES = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS labels (names TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS scores (
    audit, "case", language, label, is_edit, edit, seen, key, prediction, probabilities, characters_read,
    PRIMARY KEY (audit, language, "case", is_edit, edit, key, label)
) WITHOUT ROWID;
"""


class Row(NamedTuple):
    audit: str
    case: str
    language: str | None
    label: str
    edit: str | None
    seen: bool
    key: str
    prediction: str
    probabilities: Sequence[float]
    characters_read: int | None


class ScoreSpool:
    def __init__(self, path: Path) -> None:
        self._path = path

    def __bool__(self) -> bool:
        return self._path.exists()

    def add(self, rows: Sequence[Row], labels: Sequence[str]) -> None:
        """`labels` name the probabilities, of which a model that gives labels only has none."""
        with self._connection() as database, database:
            database.execute("INSERT OR IGNORE INTO labels VALUES (?)", [json.dumps(list(labels))])
            database.executemany(f"INSERT OR IGNORE INTO scores VALUES ({', '.join('?' * 11)})", map(_stored, rows))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def write_parquet(self, path: Path, run_id: str) -> None:
        schema = self._schema().with_metadata({MARK: json.dumps({"format": FORMAT, "run": run_id})})
        with pq.ParquetWriter(path, schema, compression="zstd") as writer:
            for rows in self._batches():
                writer.write_table(pa.table(list(zip(*rows, strict=True)), schema=schema))

    def write_csv(self, path: Path) -> None:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            # With all text quoted, a spreadsheet that splits at semicolons cannot start a cell inside one either.
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow(self._schema().names)
            for rows in self._batches():
                writer.writerows(map(_inert, row) for row in rows)

    def _schema(self) -> Any:
        with self._connection() as database:
            [names] = database.execute("SELECT names FROM labels").fetchone() or ["[]"]
        return pa.schema(
            [
                *((name, pa.string()) for name in ("audit", "case", "language", "label", "edit")),
                ("seen", pa.bool_()),
                ("key", pa.string()),
                ("prediction", pa.string()),
                *((f"p_{label}", pa.float64()) for label in json.loads(names)),
                ("characters_read", pa.int64()),
            ]
        )

    def _batches(self) -> Iterator[list[tuple[object, ...]]]:
        with self._connection() as database, progress("Writing scores", None, "rows") as advance:
            found = database.execute('SELECT * FROM scores ORDER BY audit, language, "case", is_edit, edit, key, label')
            while rows := found.fetchmany(_ROWS_AT_A_TIME):
                yield list(map(_flat, rows))
                advance(len(rows))

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=600)) as database:
                database.executescript(_TABLES)
                yield database
        except (OSError, sqlite3.Error) as error:
            raise AuditError(
                f"The scores cannot be kept in {self._path.parent}: {error}. Make room there, or set TMPDIR."
            ) from error


def _stored(row: Row) -> tuple[object, ...]:
    """A primary key has no room for nulls."""
    place = (row.audit, row.case, row.language or "", row.label, row.edit is not None, row.edit or "")
    return (*place, row.seen, row.key, row.prediction, json.dumps(row.probabilities), row.characters_read)


def _flat(stored: Sequence[Any]) -> tuple[object, ...]:
    audit, case, language, label, is_edit, edit, seen, key, prediction, probabilities, read = stored
    place = (audit, case, language or None, label, edit if is_edit else None)
    return (*place, bool(seen), key, prediction, *json.loads(probabilities), read)


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and (
        cell.startswith(_FORMULA_STARTS) or cell.lstrip().startswith(_FORMULA_STARTS)
    )
    return f"'{cell}" if is_formula else cell
