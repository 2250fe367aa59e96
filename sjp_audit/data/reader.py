"""A table of cases in our layout, whichever tool wrote it."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from sjp_audit.data import files, label_studio, prodigy
from sjp_audit.data.columns import LANGUAGE_FOLDERS, MAPPING_REMEDY, Columns, require
from sjp_audit.data.composed_offsets import with_offsets_that_fit
from sjp_audit.data.tables import MissingHeader, Row, Table, read_table


def read_case_table(path: Path, columns: Columns, expect: Collection[str] = ("text", "label")) -> Table:
    """One row per case and annotator. A file with none of the columns in `expect` is a `MissingHeader`."""
    names = [name for ours in expect for name in columns.names(ours)]
    if "text" in expect and files.format_of(path) not in files.DELIMITED + files.WORKBOOK:
        names.append(label_studio.ANNOTATIONS)
    try:
        table = read_table(path, expect=names)
    except MissingHeader as error:
        raise MissingHeader(f"{error} {MAPPING_REMEDY.format('text')}") from error
    columns.record(table)
    table = label_studio.as_span_table(table, columns)
    columns.record(table)
    table = columns.renamed(prodigy.with_annotators(table))
    require(table, "text", "label")
    return with_offsets_that_fit(prodigy.accepted(_with_folder_language(table)))


def _with_folder_language(table: Table) -> Table:
    """`de/test.jsonl` is German, unless it has a column that says otherwise."""
    language = table.path.parent.name
    if "language" in table.columns or language not in LANGUAGE_FOLDERS:
        return table
    rows = tuple(Row(row.number, {**row.cells, "language": language}) for row in table.rows)
    return replace(table, columns=(*table.columns, "language"), rows=rows)
