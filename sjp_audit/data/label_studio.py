"""Label Studio's exports (JSON, JSON-MIN, CSV, TSV) as a table with one row per annotation and a `spans` column."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from sjp_audit.data.browser_offsets import in_code_points
from sjp_audit.data.cells import BadCell, as_name, parsed
from sjp_audit.data.columns import MAPPING_REMEDY, TIME_COLUMN, Columns, blaming, listed
from sjp_audit.data.tables import Row, Table, snake_case
from sjp_audit.errors import DataError

ANNOTATIONS = "annotations"

_BOOKKEEPING = ("annotation_id", "created_at", "updated_at", "lead_time", "agreement", "history")
# A flat export does not say which column holds choices. These are the names in Label Studio's templates.
_USUAL_CHOICES = ("choice", "sentiment")

Region = dict[str, Any]


@dataclass
class _Reading:
    """One annotation of a task, or a task that has none. Regions and choices are by the name of their control."""

    number: int
    task: object
    cells: dict[str, Any]
    is_annotated: bool = True
    regions: dict[str, list[Region]] = field(default_factory=dict)
    choices: dict[str, object] = field(default_factory=dict)


def as_span_table(table: Table, columns: Columns) -> Table:
    """Any other table is returned as it is."""
    if not table.rows:
        return table
    notes: list[str] = []
    if ANNOTATIONS in table.columns and any(isinstance(row.cells.get("data"), dict) for row in table.rows):
        readings = list(_from_tasks(table, notes))
    elif controls := _region_columns(table, columns):
        readings = [_from_flat_row(table, row, controls) for row in table.rows]
    elif {"annotation_id", "lead_time"} <= set(table.columns) and set(columns.names("spans")).isdisjoint(table.columns):
        readings = [_from_flat_row(table, row, ()) for row in table.rows]
        notes.append(
            f"{table.path.name} is a Label Studio export without spans. If some were marked, a column of the "
            "same name took their place: export as JSON."
        )
    else:
        return table
    rows = _as_rows(table, readings, columns, notes)
    names = dict.fromkeys(name for row in rows for name in row.cells) or ("text", "label")
    return replace(table, columns=tuple(names), rows=rows, notes=(*table.notes, *notes))


def _from_tasks(table: Table, notes: list[str]) -> Iterator[_Reading]:
    """The full JSON export. Its predictions and drafts are no annotations."""
    cancelled = []
    for row in table.rows:
        with blaming(table, row):
            data, annotations = row.cells.get("data"), _objects(row.cells.get(ANNOTATIONS), ANNOTATIONS)
            if not isinstance(data, dict):
                raise BadCell("the task has no data. Export the project again as JSON.")
            cells = {snake_case(name): cell for name, cell in data.items() if cell is not None and cell != ""}
            task = row.cells.get("id")
            if not annotations:
                yield _Reading(row.number, task, cells, is_annotated=False)
            for annotation in annotations:
                if annotation.get("was_cancelled") or annotation.get("skipped"):
                    cancelled.append(row.number)
                else:
                    yield _filled(_Reading(row.number, task, dict(cells)), annotation)
    if cancelled:
        rows = listed(dict.fromkeys(cancelled))
        notes.append(f"Skipped annotations were left out of these rows of {table.path.name}: {rows}.")


def _filled(reading: _Reading, annotation: dict[str, Any]) -> _Reading:
    user = annotation.get("completed_by")
    reading.cells["annotator"] = (user.get("email") or user.get("id")) if isinstance(user, dict) else user
    reading.cells[TIME_COLUMN] = annotation.get("updated_at") or annotation.get("created_at")
    for result in _objects(annotation.get("result"), "results"):
        control, value = snake_case(str(result.get("from_name"))), result.get("value")
        if _is_region(value):
            reading.regions.setdefault(control, []).append(result["value"])
        elif isinstance(value, dict) and "start" not in value and (choices := value.get("choices")):
            reading.choices[control] = choices[0] if isinstance(choices, list) and len(choices) == 1 else choices
    return reading


def _objects(cell: object, what: str) -> list[dict[str, Any]]:
    if cell is None:
        return []
    if not isinstance(cell, list) or not all(isinstance(item, dict) for item in cell):
        raise BadCell(f"the {what} are not a list of objects. Export the project again as JSON.")
    return cell


def _is_region(value: object) -> bool:
    """Regions of HTML or of paragraphs too, so that they are refused instead of overlooked."""
    return isinstance(value, dict) and any(str(key).endswith("labels") for key in value)


def _region_columns(table: Table, columns: Columns) -> list[str]:
    own = [name for name in columns.names("spans") if name in table.columns]
    candidates = own[:1] if own and "annotation_id" not in table.columns else table.columns
    return [
        name
        for name in candidates
        if name != "history" and any(_holds_regions(row.cells.get(name)) for row in table.rows)
    ]


def _holds_regions(cell: object) -> bool:
    if isinstance(cell, str):
        return _is_list(cell) and bool(re.search(r"""labels["']\s*:""", cell) and re.search(r"""start["']\s*:""", cell))
    return isinstance(cell, list) and any(_is_region(item) and "start" in item for item in cell)


def _is_list(cell: object) -> bool:
    return isinstance(cell, list) or (isinstance(cell, str) and cell[:20].lstrip().startswith("["))


def _from_flat_row(table: Table, row: Row, controls: Iterable[str]) -> _Reading:
    """A row of JSON-MIN, CSV or TSV, where data and results stand side by side."""
    cells = {name: cell for name, cell in row.cells.items() if name not in _BOOKKEEPING}
    cells.setdefault(TIME_COLUMN, row.cells.get("updated_at") or row.cells.get("created_at"))
    is_annotated = "annotation_id" not in table.columns or bool(as_name(row.cells.get("annotation_id")))
    reading = _Reading(row.number, cells.get("id"), cells, is_annotated)
    if "id_scrc" in table.columns:  # Then `id` is only the task's number.
        cells.pop("id", None)
    for control in controls:
        if _is_list(cell := cells.get(control)):
            del cells[control]
            with blaming(table, row):
                if not isinstance(regions := parsed(cell) if isinstance(cell, str) else cell, list):
                    raise BadCell(f"the spans in the column {control} are not JSON. Export the project again.")
            reading.regions[control] = regions
        elif not as_name(cell):
            cells.pop(control, None)
    reading.choices = {name: cells[name] for name in _USUAL_CHOICES if name in cells}
    return reading


@dataclass(frozen=True)
class _Layout:
    """Which columns and controls of an export hold what."""

    text: str
    label: str
    choice: str | None  # Gives the label where the data has none.
    spans: str
    controls: list[str]
    has_ids: bool


def _layout(table: Table, readings: list[_Reading], columns: Columns) -> _Layout:
    in_data = {name for reading in readings for name in reading.cells}
    chosen = {name for reading in readings for name in reading.choices}
    controls = {name for reading in readings for name in reading.regions}

    def found(ours: str, among: set[str]) -> str | None:
        return next((name for name in columns.names(ours) if name in among), None)

    choice = found("label", chosen) or (min(chosen) if len(chosen) == 1 else None)
    label = found("label", in_data) or found("label", chosen) or "label"
    if readings and label not in in_data and not choice:
        others = listed(sorted(name for name in in_data | chosen if not name.startswith("_")), 20)
        is_hidden = "label" in controls and ANNOTATIONS not in table.columns
        raise DataError(
            f"{table.path} has no column or single choice with the cases' labels, only {others}. "
            + ("If the spans in the column label replaced them, export as JSON. " if is_hidden else "")
            + MAPPING_REMEDY.format("label")
        )
    named = found("spans", controls - {"spans"})  # The user says which control holds the rationales.
    spans = named if named and named != label else "spans"
    text = found("text", in_data) or "text"
    return _Layout(text, label, choice, spans, [named] if named else sorted(controls), bool(found("id", in_data)))


def _as_rows(table: Table, readings: list[_Reading], columns: Columns, notes: list[str]) -> tuple[Row, ...]:
    layout = _layout(table, readings, columns)
    rows, unread, unlabelled = [], [], []
    for reading in readings:
        choices = {name: cell for name, cell in reading.choices.items() if name not in columns.names("label")}
        row = Row(reading.number, choices | reading.cells)
        if layout.label not in row.cells and layout.choice in reading.choices:
            row.cells.pop(layout.choice, None)
            row.cells[layout.label] = reading.choices[layout.choice]
        if not layout.has_ids and reading.task is not None:
            row.cells["id"] = reading.task
        with blaming(table, row):
            if layout.label not in row.cells and layout.label in reading.regions and ANNOTATIONS not in table.columns:
                raise BadCell(
                    f"the column {layout.label} holds spans here and something else in other rows. "
                    "If the spans replaced the cases' labels, export as JSON."
                )
            if layout.controls:
                regions = [region for control in layout.controls for region in reading.regions.get(control, ())]
                row.cells[layout.spans] = _spans(regions, str(row.cells.get(layout.text)))
        if not reading.is_annotated and layout.label not in row.cells:
            unlabelled.append(row.number)
            continue
        if not reading.is_annotated:
            unread.append(row.number)
        rows.append(row)
    if unread:
        notes.append(f"Rows of {table.path.name} that nobody annotated are cases without spans: {listed(unread)}.")
    if unlabelled:
        notes.append(f"Rows of {table.path.name} with no annotation and no label were left out: {listed(unlabelled)}.")
    return tuple(rows)


def _spans(regions: list[Region], text: str) -> list[Region]:
    """One span for each label of each region."""
    marks = []
    for region in _objects(regions, "spans"):
        if "\r\n" in text and not region.get("text"):
            raise BadCell('the span offsets may or may not count Windows line breaks. Give each span its "text".')
        labels = region.get("labels") or region.get("label")
        marks += [{**region, "label": label} for label in (labels if isinstance(labels, list) else [labels])]
    return in_code_points(marks, text)
