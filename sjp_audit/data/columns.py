"""Which of a table's columns is which."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from sjp_audit.data.cells import BadCell, as_language, as_name
from sjp_audit.data.tables import Row, Table, snake_case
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
TIME_COLUMN = "_timestamp"  # When an annotator answered.
LANGUAGE_FOLDERS = ("de", "fr", "it", "rm", "en")

MAPPING_REMEDY = 'If a column has another name, map it under [columns] in audit.toml, as in {} = "its name".'


class Columns:
    """Our column names for the tables of one data set, given the user's `{our name: theirs}`."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        self._mapping = {snake_case(ours): snake_case(theirs) for ours, theirs in mapping.items()}
        self._seen: dict[str, None] = {}

    def record(self, table: Table) -> None:
        self._seen.update(dict.fromkeys(table.columns))

    def check_mapping_was_used(self) -> None:
        for ours, theirs in self._mapping.items():
            if theirs not in self._seen:
                raise DataError(
                    f'[columns] in audit.toml has {ours} = "{theirs}", but the data\'s columns are '
                    f"{', '.join(self._seen)}. Correct or delete that line."
                )

    def names(self, ours: str) -> list[str]:
        """What the data may call our column, the preferred name first."""
        usual = [name for name in (ours, *_OTHER_NAMES.get(ours, ())) if name not in self._mapping.values()]
        return [self._mapping[ours], *usual] if ours in self._mapping else usual

    def renamed(self, table: Table) -> Table:
        found = {
            ours: theirs
            for ours in (*_OTHER_NAMES, *self._mapping)
            for theirs in reversed(self.names(ours))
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
            raise DataError(f"{table.path} has no column {column}, only {found}. {MAPPING_REMEDY.format(column)}")


@contextmanager
def blaming(table: Table, row: Row, case_id: str = "") -> Iterator[None]:
    """Add the file, row and case to the message of a bad cell."""
    try:
        yield
    except BadCell as error:
        case = f" (case {name[:60]})" if (name := case_id or as_name(row.cells.get("id"))) else ""
        raise DataError(f"{table.place(row)}{case}: {error}") from error


def language_in(table: Table, row: Row) -> str | None:
    """Of a row in a list of words, swaps or courts."""
    names = ("language", *_OTHER_NAMES["language"])
    with blaming(table, row):
        return as_language(next((row.cells[name] for name in names if name in row.cells), None))


def listed(items: Collection[object], most: int = 10) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, list(items)[:most])) + more
