"""From rows to cases: one case per key, with its metadata and all annotators' spans."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace

from sjp_audit.data.cases import Case
from sjp_audit.data.cells import BadCell, as_language, as_name, as_spans, as_text, as_year
from sjp_audit.data.columns import CASE_COLUMNS, blaming, listed
from sjp_audit.data.labels import Labelling, one_spelling
from sjp_audit.data.tables import Row, Table
from sjp_audit.errors import DataError
from sjp_audit.progress import progress

_MAX_METADATA_LENGTH = 200


@dataclass(frozen=True, slots=True)
class Entry:
    """What one row says about a case."""

    case: Case
    annotator: str | None
    table: Table
    row: Row

    @property
    def place(self) -> str:
        return self.table.place(self.row)


def cases_in(tables: Sequence[Table], labelling: Labelling, notes: list[str]) -> tuple[Case, ...]:
    """The cases of tables that are parts of one split."""
    groups: dict[str, dict[str | None, Entry]] = {}
    repeats = []
    for entry in entries_in(tables, labelling):
        group = groups.setdefault(entry.case.key, {})
        if entry.annotator in group:
            check_agree(group[entry.annotator], entry, [field.name for field in fields(Case)])
            repeats.append(f"{entry.table.path.name} row {entry.row.number}")
            continue
        if group:
            check_agree(next(iter(group.values())), entry, ["text", "label"])
        group[entry.annotator] = entry
    if repeats:
        notes.append(f"Rows that repeat an earlier one count once: {listed(repeats)}.")
    return _merged([[entry.case for entry in group.values()] for group in groups.values()])


def entries_in(tables: Sequence[Table], labelling: Labelling) -> list[Entry]:
    entries: list[Entry] = []
    first_with_text: dict[tuple[str | None, str], str] = {}
    with progress("Checking cases", sum(len(table.rows) for table in tables), "rows") as advance:
        for table in tables:
            for row, metadata in zip(table.rows, _metadata(table), strict=True):
                with blaming(table, row):
                    annotator = as_name(row.cells.get("annotator")) or None
                    case = _case(row, metadata, annotator, labelling)
                    if "id" not in table.columns:
                        # Counting rows of data, so that a title or an empty row changes no id.
                        position = str(len(entries) + 1)
                        shared = annotator and first_with_text.setdefault((case.language, case.text), position)
                        case = replace(case, id=shared or position)
                    elif not case.id:
                        raise BadCell("the id is missing. Fill it in, or delete the whole column.")
                entries.append(Entry(case, annotator, table, row))
                advance(1)
    unstated = [entry for entry in entries if entry.case.language is None]
    if 0 < len(unstated) < len(entries):
        raise DataError(f"{unstated[0].place}: the language is missing, while other rows have one. Fill it in.")
    return entries


def check_agree(first: Entry, second: Entry, names: Iterable[str]) -> None:
    for name in names:
        if getattr(first.case, name) != getattr(second.case, name):
            raise DataError(
                f"{second.place}: case {second.case.key} differs in its {name} from {first.place}. "
                "Correct or delete one of the rows, or give it an id of its own."
            )


def _case(row: Row, metadata: dict[str, str], annotator: str | None, labelling: Labelling) -> Case:
    cell = row.cells.get
    text = as_text(cell("text"))
    if not text and "occluded_text" not in row.cells:  # An occlusion may remove all there is.
        raise BadCell("the text is empty. Fill it in or delete the row.")
    label, language = labelling.label(cell("label")), as_language(cell("language"))
    spans = as_spans(cell("spans"), str(cell("text")), annotator)
    return Case(as_name(cell("id")), text, label, language, metadata, spans)


def _metadata(table: Table) -> Iterator[dict[str, str]]:
    columns = {}
    for name in table.columns:
        if name in CASE_COLUMNS or name.startswith(("_", "unnamed_")):
            continue
        cells = [row.cells.get(name) for row in table.rows]
        if any(isinstance(cell, list | dict | bytes) or len(str(cell)) > _MAX_METADATA_LENGTH for cell in cells):
            continue
        read = as_year if name == "year" else as_name
        meanings = {cell: read(cell) for cell in set(cells)}
        values = [meanings[cell] for cell in cells]
        usual = one_spelling(Counter(values))
        columns[name] = [usual[value] for value in values]
    for index in range(len(table.rows)):
        yield {name: values[index] for name, values in columns.items() if values[index]}


def _merged(groups: list[list[Case]]) -> tuple[Case, ...]:
    """One case from each group of annotators' rows, without the columns that describe an annotator instead."""
    if all(len(group) == 1 for group in groups):
        return tuple(group[0] for group in groups)
    varying = {
        name
        for first, *others in groups
        for other in others
        for name, _ in first.metadata.items() ^ other.metadata.items()
    }
    return tuple(
        replace(
            group[0],
            metadata={name: value for name, value in group[0].metadata.items() if name not in varying},
            spans=tuple(
                sorted(
                    (span for case in group for span in case.spans),
                    key=lambda span: (span.annotator or "", span.start, span.end, span.label),
                )
            ),
        )
        for group in groups
    )
