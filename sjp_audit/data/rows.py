"""From rows to cases: one case per key, with its metadata and all annotators' spans."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace

from sjp_audit.data.cases import Case, Span
from sjp_audit.data.cells import BadCell, as_language, as_moment, as_name, as_spans, as_text, as_year, check_span_count
from sjp_audit.data.columns import CASE_COLUMNS, TIME_COLUMN, blaming, listed
from sjp_audit.data.labels import Labelling, one_spelling
from sjp_audit.data.limits import MAX_ANNOTATORS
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
    groups: dict[str, dict[str | None, list[Entry]]] = {}
    for entry in entries_in(tables, labelling):
        groups.setdefault(entry.case.key, {}).setdefault(entry.annotator, []).append(entry)
    repeats: list[Entry] = []
    replaced: list[Entry] = []
    readings = []
    for group in groups.values():
        standing = []
        for entries in group.values():
            (entry, *copies), earlier = _latest(entries)
            for copy in copies:
                check_agree(entry, copy, [field.name for field in fields(Case)])
            for other in earlier:
                check_agree(entry, other, ["text"])
            repeats += copies
            replaced += earlier
            standing.append(entry)
        for entry in standing[1:]:
            check_agree(standing[0], entry, ["text", "label"])
        if len(standing) > 1 or standing[0].case.annotators:
            _check_limits(standing)
        readings.append([entry.case for entry in standing])
    if repeats:
        notes.append(f"Rows that repeat an earlier one count once: {_rows(repeats)}.")
    if replaced:
        notes.append(f"Answers that the same annotator gave again later were left out: {_rows(replaced)}.")
    return _merged(readings)


def _check_limits(entries: list[Entry]) -> None:
    """Of one case, over the rows of all its annotators."""
    last = entries[-1]
    with blaming(last.table, last.row, last.case.id):
        check_span_count(sum(len(entry.case.spans) for entry in entries))
        if (count := len({name for entry in entries for name in entry.case.annotators})) > MAX_ANNOTATORS:
            raise BadCell(f"the case has {count:,} annotators, and the limit is {MAX_ANNOTATORS}. Keep a sample.")


def _latest(entries: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """One annotator's last answers to a case, and the earlier ones. Unnamed rows may be different people's."""
    if len(entries) == 1 or entries[0].annotator is None:
        return entries, []
    timed = [(as_moment(entry.row.cells.get(TIME_COLUMN)), entry) for entry in entries]
    if any(moment is None for moment, _ in timed):
        return entries, []
    last = max(moment or 0 for moment, _ in timed)
    return [entry for moment, entry in timed if moment == last], [entry for moment, entry in timed if moment != last]


def _rows(entries: list[Entry]) -> str:
    places = sorted({(entry.table.path.name, entry.row.number) for entry in entries})
    return listed([f"{name} row {number}" for name, number in places])


def entries_in(tables: Sequence[Table], labelling: Labelling) -> list[Entry]:
    entries: list[Entry] = []
    first_with_text: dict[tuple[str | None, str], str] = {}
    with progress("Checking cases", sum(len(table.rows) for table in tables), "rows") as advance:
        for table in tables:
            for row, metadata in zip(table.rows, _metadata(table), strict=True):
                with blaming(table, row):
                    annotator = as_name(row.cells.get("annotator")) or None
                    case = _case(row, metadata, labelling)
                    if "id" not in table.columns:
                        # Counting rows of data, so that a title or an empty row changes no id.
                        position = str(len(entries) + 1)
                        shared = annotator and first_with_text.setdefault((case.language, case.text), position)
                        case = replace(case, id=shared or position)
                    elif not case.id:
                        raise BadCell("the id is missing. Fill it in, or delete the whole column.")
                with blaming(table, row, case.id):
                    spans = as_spans(row.cells.get("spans"), str(row.cells.get("text")), annotator)
                if spans or annotator:
                    case = _annotated(case, spans, [annotator])
                entries.append(Entry(case, annotator, table, row))
                advance(1)
    unstated = [entry for entry in entries if entry.case.language is None]
    if 0 < len(unstated) < len(entries):
        raise DataError(f"{unstated[0].place}: the language is missing, while other rows have one. Fill it in.")
    return entries


def check_agree(first: Entry, second: Entry, names: Iterable[str]) -> None:
    for name in names:
        if getattr(first.case, name) != getattr(second.case, name):
            readers = sorted({first.annotator or "", second.annotator or ""} - {""})
            read_by = f" (read by {' and '.join(readers)})" if readers else ""
            raise DataError(
                f"{second.place}: case {second.case.key} differs in its {name} from {first.place}{read_by}. "
                "Correct or delete one of the rows, or give it an id of its own."
            )


def _case(row: Row, metadata: dict[str, str], labelling: Labelling) -> Case:
    cell = row.cells.get
    text = as_text(cell("text"))
    if not text and "occluded_text" not in row.cells:  # An occlusion may remove all there is.
        raise BadCell("the text is empty. Fill it in or delete the row.")
    label, language = labelling.label(cell("label")), as_language(cell("language"))
    return Case(as_name(cell("id")), text, label, language, metadata)


def _annotated(case: Case, spans: Iterable[Span], readers: Iterable[str | None]) -> Case:
    """With spans and annotators in an order that is not the file's."""
    ordered = sorted(spans, key=lambda span: (span.annotator or "", span.start, span.end, span.label))
    names = {*readers, *(span.annotator for span in ordered)}
    return replace(case, spans=tuple(ordered), annotators=tuple(sorted(filter(None, names))))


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
        _annotated(
            replace(
                group[0], metadata={name: value for name, value in group[0].metadata.items() if name not in varying}
            ),
            (span for case in group for span in case.spans),
            (name for case in group for name in case.annotators),
        )
        for group in groups
    )
