"""Span offsets that were counted before something decomposed the texts' accents."""

import unicodedata
from contextlib import suppress
from dataclasses import replace

from sjp_audit.data.cells import BadCell, as_name, marks_in, offsets_of
from sjp_audit.data.tables import Row, Table
from sjp_audit.errors import DataError

_BEYOND_CHANCE = 3
_MISFIT = 100  # A span that cannot lie there outweighs many that only cut a word.


def with_offsets_that_fit(table: Table) -> Table:
    """The table with composed texts, if its spans lie far better on those. All rows are counted in one way."""
    if "spans" not in table.columns:
        return table
    rows, suspects, as_saved, as_composed = [], [], 0, 0
    for row in table.rows:
        text = row.cells.get("text")
        if isinstance(text, str) and "spans" in row.cells and (composed := unicodedata.normalize("NFC", text)) != text:
            with suppress(BadCell):  # Reported later, with its row.
                marks = marks_in(row.cells["spans"])
                before, after = (sum(_faults(mark, form) for mark in marks) for form in (text, composed))
                as_saved, as_composed = as_saved + before, as_composed + after
                suspects += [row] * (before > after)
            row = Row(row.number, {**row.cells, "text": composed})
        rows.append(row)
    if as_saved <= 2 * as_composed:
        return table
    if as_saved - as_composed < _BEYOND_CHANCE:
        raise DataError(
            f"{table.place(suspects[0])}: the text has decomposed accents, which the span offsets may or may not "
            'count. Give each span its "text".'
        )
    note = f"The offsets in {table.path.name} count an accented letter as one character, and were read so."
    return replace(table, rows=tuple(rows), notes=(*table.notes, note))


def _faults(mark: dict[str, object], text: str) -> int:
    try:
        start, end = offsets_of(mark, text)
    except BadCell:
        return _MISFIT
    if as_name(mark.get("text")):
        return 0
    return _cuts_a_word(text, start) + _cuts_a_word(text, end) + text[start].isspace() + text[end - 1].isspace()


def _cuts_a_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and all(unicodedata.category(each)[0] in "LMN" for each in text[at - 1 : at + 1])
