"""Which of a table's columns is which."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sjp_audit.data.cells import BadCell, as_name
from sjp_audit.data.tables import MissingHeader, Row, Table, read_table, snake_case
from sjp_audit.errors import DataError

_OTHER_NAMES = {
    "text": (),
    "label": ("judgment", "judgement"),
    "id": ("id_scrc",),
    "language": ("lang", "sprache", "langue", "lingua"),
    "spans": (),
    "annotator": ("_annotator_id", "_session_id"),
}
CASE_COLUMNS = frozenset(_OTHER_NAMES)
LANGUAGE_FOLDERS = ("de", "fr", "it", "rm", "en")

_MAPPING_REMEDY = 'If a column has another name, map it under [columns] in audit.toml, as in {} = "its name".'


class Columns:
    """Reads tables of cases under our column names, given the user's `{our name: theirs}`."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        self._mapping = {snake_case(ours): snake_case(theirs) for ours, theirs in mapping.items()}
        self._seen: dict[str, None] = {}

    def read(self, path: Path, expect: Collection[str] = ("text", "label")) -> Table:
        try:
            table = read_table(path, expect=[name for ours in expect for name in self._names(ours)])
        except MissingHeader as error:
            raise MissingHeader(f"{error} {_MAPPING_REMEDY.format('text')}") from error
        self._seen.update(dict.fromkeys(table.columns))
        table = self._renamed(table)
        require(table, "text", "label")
        return _accepted(_with_folder_language(table))

    def check_mapping_was_used(self) -> None:
        for ours, theirs in self._mapping.items():
            if theirs not in self._seen:
                raise DataError(
                    f'[columns] in audit.toml has {ours} = "{theirs}", but the data\'s columns are '
                    f"{', '.join(self._seen)}. Correct or delete that line."
                )

    def _names(self, ours: str) -> list[str]:
        usual = [name for name in (ours, *_OTHER_NAMES.get(ours, ())) if name not in self._mapping.values()]
        return [self._mapping[ours], *usual] if ours in self._mapping else usual

    def _renamed(self, table: Table) -> Table:
        found = {
            ours: theirs
            for ours in (*_OTHER_NAMES, *self._mapping)
            for theirs in reversed(self._names(ours))
            if theirs in table.columns
        }
        if all(ours == theirs for ours, theirs in found.items()):
            return table
        names = {name: name for name in table.columns if name not in found.values()} | found
        rows = (
            Row(row.number, {ours: row.cells[theirs] for ours, theirs in names.items() if theirs in row.cells})
            for row in table.rows
        )
        return replace(table, columns=tuple(names), rows=tuple(rows))


def require(table: Table, *columns: str) -> None:
    for column in columns:
        if column not in table.columns:
            found = ", ".join(table.columns)
            raise DataError(f"{table.path} has no column {column}, only {found}. {_MAPPING_REMEDY.format(column)}")


@contextmanager
def blaming(table: Table, row: Row) -> Iterator[None]:
    """Add the file, row and case to the message of a bad cell."""
    try:
        yield
    except BadCell as error:
        case = f" (case {name[:60]})" if (name := as_name(row.cells.get("id"))) else ""
        raise DataError(f"{table.place(row)}{case}: {error}") from error


def _with_folder_language(table: Table) -> Table:
    """`de/test.jsonl` is German, unless it has a column that says otherwise."""
    language = table.path.parent.name
    if "language" in table.columns or language not in LANGUAGE_FOLDERS:
        return table
    rows = tuple(Row(row.number, {**row.cells, "language": language}) for row in table.rows)
    return replace(table, columns=(*table.columns, "language"), rows=rows)


def _accepted(table: Table) -> Table:
    """Without the rows that an annotator turned down in Prodigy."""
    if "answer" not in table.columns:
        return table
    answers = {row.number: as_name(row.cells.get("answer")).lower() for row in table.rows}
    if not set(answers.values()) <= {"accept", "reject", "ignore", ""}:
        return table
    declined = {number for number, answer in answers.items() if answer in ("reject", "ignore")}
    note = f"Rows of {table.path.name} whose answer is ignore or reject were left out: {listed(sorted(declined))}."
    return replace(
        table,
        columns=tuple(name for name in table.columns if name != "answer"),
        rows=tuple(row for row in table.rows if row.number not in declined),
        notes=(*table.notes, note) if declined else table.notes,
    )


def listed(items: Collection[object], most: int = 10) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, list(items)[:most])) + more
