"""Any table as rows of named cells, whatever its format. Knows nothing of cases."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sjp_audit.data import files, limits
from sjp_audit.data.workbook import sheets_in
from sjp_audit.errors import DataError
from sjp_audit.progress import progress

_HEADER_WITHIN_ROWS = 50
_EXCEL_CELL_LIMIT = 32_767


class MissingHeader(DataError):
    """The file is not the expected table: it has none of its columns."""


@dataclass(frozen=True, slots=True)
class Row:
    """`number` is the row in a spreadsheet program, or the line of a JSON Lines file. Empty cells are left out."""

    number: int
    cells: dict[str, Any]


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...] = field(repr=False)
    notes: tuple[str, ...] = ()

    def place(self, row: Row) -> str:
        """The start of a message about `row`."""
        return _place(self.path, row.number)


@lru_cache(maxsize=1024)
def snake_case(header: str) -> str:
    """`Legal Area`, `legal-area` and `legalArea` are `legal_area`. A leading underscore marks a private column."""
    header = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFC", header))
    return "_" * header.startswith("_") + "_".join(re.findall(r"[^\W_]+", header.lower()))


def read_table(path: str | Path, *, expect: Collection[str]) -> Table:
    """Read JSON Lines, CSV, TSV, Parquet or a workbook, compressed or not.

    The header is the row that has most of the names in `expect`; it must have one of them.
    Cells keep the type that the format gives them.
    """
    reader = _Reader(Path(path), frozenset(map(snake_case, expect)))
    rows = []
    try:
        with progress(f"Reading {reader.path.name}", None, "rows") as advance:
            for row in reader.rows():
                rows.append(row)
                advance(1)
    except DataError as error:
        if not reader.columns and files.format_of(reader.path) in (".json", ".txt"):  # Settings or notes, perhaps.
            raise MissingHeader(str(error)) from error
        raise
    except Exception as error:  # Each format and compression has its own exceptions for a damaged file.
        raise DataError(
            f"{path} cannot be read ({str(error) or type(error).__name__}). "
            "Check that it is complete and that its name matches its format, or save it again."
        ) from error
    return Table(reader.path, tuple(reader.columns), tuple(rows), tuple(reader.notes))


def _place(path: Path, number: int) -> str:
    return f"{path}, row {number}"


def _is_filled(cell: object) -> bool:
    if isinstance(cell, str):
        return bool(cell) and not cell.isspace()
    return cell is not None and cell == cell  # NaN is how pandas writes an empty cell.


def _is_like(cells: Sequence[object], rows: Sequence[Sequence[object]]) -> bool:
    """Sorting a sheet can move its header down. Unlike a title, the row above then fills the usual columns."""
    own, *others = ({at for at, cell in enumerate(row) if _is_filled(cell)} for row in (cells, *rows))
    usual = own.union(*others).intersection(*filter(None, others))
    is_prose = any(str(cell).startswith("#") for cell in cells[:1]) or any(str(c).startswith(" ") for c in cells[1:])
    return not is_prose and len(own & usual) >= max(2, 2 / 3 * len(usual))


@dataclass
class _Reader:
    path: Path
    expect: frozenset[str]
    columns: dict[str, None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def rows(self) -> Iterator[Row]:
        suffix, content = files.unpack(self.path)
        if suffix in files.PARQUET:
            from sjp_audit.data.parquet import records

            return self._from_records(enumerate(records(self.path, content), 1))
        if suffix in files.WORKBOOK:
            return self._workbook(content)
        files.check_count(self.path, max(content.count(b"\n"), content.count(b"\r")), limits.MAX_ROWS, "lines")
        if suffix in files.JSON:
            return self._from_records(self._json(files.decoded(self.path, content, self.notes)))
        return self._delimited(files.decoded(self.path, content, self.notes))

    def _error(self, number: int, message: str) -> DataError:
        return DataError(f"{_place(self.path, number)}: {message}")

    def _missing_header(self, first_row: Iterable[object]) -> MissingHeader:
        found = ", ".join(str(cell).strip()[:60] for cell in islice(filter(_is_filled, first_row), 20))
        return MissingHeader(
            f"{self.path} has no header with one of the columns {', '.join(sorted(self.expect))}. "
            + (f"It starts with: {found}. Add or correct the header." if found else "It is empty.")
        )

    def _name_columns(self, number: int, header: Iterable[object]) -> list[str]:
        names = [snake_case(str(cell)) or f"_column_{index}" for index, cell in enumerate(header, 1)]
        if len(set(names)) < len(names):
            raise self._error(number, f"two columns are named {max(names, key=names.count)}. Rename or delete one.")
        self.columns.update(dict.fromkeys(names))
        return names

    def _json(self, text: io.TextIOWrapper) -> Iterator[tuple[int, object]]:
        is_list = text.read(1000).lstrip().startswith("[")
        text.seek(0)
        number = 0
        try:
            if is_list:
                yield from enumerate(json.load(text), 1)
            for number, line in enumerate(text, 1):
                if not line.isspace():
                    yield number, json.loads(line.lstrip("\ufeff"), strict=False)
        except json.JSONDecodeError as error:
            problem = f"this is not JSON ({error.msg}: column {error.colno}). Write one complete object per line."
            raise self._error(number or error.lineno, problem) from error
        except RecursionError as error:
            raise DataError(f"{_place(self.path, number) if number else self.path}: {limits.TOO_DEEP}") from error

    def _from_records(self, records: Iterable[tuple[int, object]]) -> Iterator[Row]:
        keys: list[str] = []
        names: list[str] = []
        for number, record in records:
            if not isinstance(record, dict):
                raise self._error(number, 'this is not an object. Write each row as {"column": value, ...}.')
            if limits.is_too_deep(record):
                raise self._error(number, limits.TOO_DEEP)
            if list(record) != keys:
                keys, names = list(record), self._name_columns(number, record)
                if self.expect.isdisjoint(self.columns):
                    raise self._missing_header(keys)
            if cells := {name: cell for name, cell in zip(names, record.values(), strict=True) if _is_filled(cell)}:
                yield Row(number, cells)
        if not self.columns:
            raise self._missing_header(())

    def _header_fit(self, cells: Sequence[object]) -> int:
        return len(self.expect & {snake_case(cell) for cell in cells if isinstance(cell, str) and len(cell) < 200})

    def _delimited(self, text: io.TextIOWrapper) -> Iterator[Row]:
        csv.field_size_limit(2**31 - 1)
        head = [line[:100_000] for line in islice(text, _HEADER_WITHIN_ROWS)]
        text.seek(0)

        def header_with(delimiter: str) -> list[str]:
            lines = (next(csv.reader([line], delimiter=delimiter), []) for line in head)
            return max(lines, key=fit, default=[])

        def fit(cells: list[str]) -> tuple[int, int]:
            return self._header_fit(cells), len(cells)

        # A tab wins a tie, so that the commas in a table of one column stay text.
        delimiter = max("\t;,|", key=lambda each: fit(header_with(each)))
        # Otherwise a space that starts a text is part of it, and the offsets of its spans count it.
        is_spaced = any(cell.startswith(" ") for cell in header_with(delimiter))
        return self._from_grid(self._split(text, delimiter, is_spaced))

    def _split(self, text: Iterable[str], delimiter: str, is_spaced: bool) -> Iterator[list[str]]:
        remedy = 'Put quotes around a cell that holds a quote, and double the quotes inside it ("").'
        number = 1
        try:
            for cells in csv.reader(text, delimiter=delimiter, strict=True, skipinitialspace=is_spaced):
                # Two stray quotes are valid CSV. Prose has commas, so only tabs give the swallowed rows away.
                if delimiter == "\t" and any(0 < c.count("\t") == c.count("\n") * (len(cells) - 1) for c in cells):
                    problem = "a quote that opens here seems to swallow the next row."
                    raise self._error(number, f"{problem} {remedy} If the cell is right, use commas as separators.")
                yield cells
                number += 1
        except csv.Error as error:
            raise self._error(number, f"a quote is not closed where its cell ends. {remedy}") from error

    def _workbook(self, content: bytes) -> Iterator[Row]:
        sheets = sheets_in(self.path, content)
        fits = {
            name: max(map(self._header_fit, rows[:_HEADER_WITHIN_ROWS]), default=0) for name, rows in sheets.items()
        }
        chosen, *rivals = (name for name in sheets if fits[name] >= min(max(fits.values()), 2))
        if rivals and fits[chosen]:
            raise DataError(
                f"{self.path} has tables on the sheets {chosen} and {rivals[0]}. Save each as its own file."
            )
        if sum(map(bool, sheets.values())) > 1:
            self.notes.append(f"Only the sheet {chosen} of {self.path.name} was read.")
        for row in self._from_grid(iter(sheets[chosen])):
            if any(isinstance(cell, str) and len(cell) == _EXCEL_CELL_LIMIT for cell in row.cells.values()):
                problem = f"a cell was cut at Excel's limit of {_EXCEL_CELL_LIMIT:,} characters."
                raise self._error(row.number, f"{problem} Export the original data as CSV or JSON Lines.")
            yield row

    def _from_grid(self, grid: Iterator[Sequence[object]]) -> Iterator[Row]:
        head: list[Sequence[object]] = []
        try:
            head.extend(islice(grid, _HEADER_WITHIN_ROWS))
        except DataError:
            if any(map(self._header_fit, head)):  # Otherwise the missing header is the better explanation.
                raise
        header = max(head, key=self._header_fit, default=())
        if not self._header_fit(header):
            raise self._missing_header(next((cells for cells in head if any(map(_is_filled, cells))), ()))
        start = head.index(header) + 1
        if start > 1 and _is_like(head[start - 2], head[start:]):
            problem = f"this looks like a row of the table, but the header is in row {start}."
            raise self._error(start - 1, f"{problem} Move the header to the top, or delete what stands above it.")
        if any(map(_is_filled, chain.from_iterable(head[: start - 1]))):
            self.notes.append(f"What stands above the header in row {start} of {self.path.name} was left out.")
        names = self._name_columns(start, header)
        named = max(index for index, cell in enumerate(header, 1) if _is_filled(cell))
        for number, cells in enumerate(chain(head[start:], grid), start + 1):
            if not any(map(_is_filled, cells)):
                continue
            if not named <= len(cells) <= len(names):
                problem = f"there are {len(cells)} cells, but the header has {named}."
                raise self._error(number, f"{problem} Put quotes around cells with a separator or line break.")
            if cells[1:] == header[1:] and str(cells[0]).lstrip("\ufeff") == header[0]:
                self.notes.append(f"Row {number} of {self.path.name} repeats the header and was left out.")
            else:
                yield Row(number, {name: cell for name, cell in zip(names, cells, strict=False) if _is_filled(cell)})
