"""Prodigy's exports: who answered, and which rows and spans they turned down."""

from dataclasses import replace

from sjp_audit.data.cells import BadCell, as_name, parsed
from sjp_audit.data.columns import blaming, listed
from sjp_audit.data.tables import Row, Table

_DECLINED = ("reject", "ignore")
_ANSWERS = ("accept", *_DECLINED, "")
_OWN_COLUMNS = {"_input_hash", "_task_hash", "_view_id"}


def with_annotators(table: Table) -> Table:
    """Rows from older versions have a session but no annotator, and one data set can hold both kinds."""
    if not {"_annotator_id", "_session_id"} <= set(table.columns):
        return table
    rows = (Row(row.number, {"_annotator_id": row.cells.get("_session_id"), **row.cells}) for row in table.rows)
    return replace(table, rows=tuple(rows))


def accepted(table: Table) -> Table:
    """Without the rows and spans whose answer is ignore or reject."""
    return _accepted_spans(_accepted_rows(table))


def _accepted_rows(table: Table) -> Table:
    if "answer" not in table.columns:
        return table
    answers = [(row, as_name(row.cells.get("answer")).lower()) for row in table.rows]
    for row, answer in answers:
        if answer not in _ANSWERS:
            if _OWN_COLUMNS.isdisjoint(table.columns):  # Another kind of answer, such as that to a question.
                return table
            with blaming(table, row):
                raise _unknown(answer)
    declined = [row.number for row, answer in answers if answer in _DECLINED]
    note = f"Rows of {table.path.name} whose answer is ignore or reject were left out: {listed(declined)}."
    return replace(
        table,
        columns=tuple(name for name in table.columns if name != "answer"),
        rows=tuple(row for row, answer in answers if answer not in _DECLINED),
        notes=(*table.notes, note) if declined else table.notes,
    )


def _accepted_spans(table: Table) -> Table:
    if "spans" not in table.columns:
        return table
    rows, changed = [], []
    for row in table.rows:
        cell = row.cells.get("spans")
        with blaming(table, row):
            marks = parsed(cell) if isinstance(cell, str) and "answer" in cell else cell
            if isinstance(marks, list) and len(kept := [mark for mark in marks if _stands(mark)]) < len(marks):
                changed.append(row.number)
                # Text stays text, because offsets in a cell of text get a check of their own.
                row = Row(row.number, {**row.cells, "spans": repr(kept) if isinstance(cell, str) else kept})
        rows.append(row)
    note = f"Spans whose answer is ignore or reject were left out of these rows of {table.path.name}: "
    return replace(table, rows=tuple(rows), notes=(*table.notes, f"{note}{listed(changed)}.")) if changed else table


def _stands(mark: object) -> bool:
    answer = as_name(mark.get("answer")).lower() if isinstance(mark, dict) else ""
    if answer not in _ANSWERS:
        raise _unknown(answer)
    return answer not in _DECLINED


def _unknown(answer: str) -> BadCell:
    return BadCell(f"the answer {answer[:60]!r} is unknown. Use accept, reject or ignore.")
