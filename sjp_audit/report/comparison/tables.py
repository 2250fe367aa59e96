"""The tables of a comparison, as text that any of the formats can set. After Tables 4 to 6 of Santosh et al. 2024."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sjp_audit.gate.results import Slice
from sjp_audit.report.comparison.entries import Entry, Figure, languages_of
from sjp_audit.report.text import verdict_with_caveats

MISSING = "–"
_PUBLISHED = {"source": "published table"}


@dataclass(frozen=True)
class Cell:
    text: str
    subscript: str = ""
    deviation: str = ""  # Between runs.
    remark: str = ""


@dataclass(frozen=True)
class Row:
    name: str
    cells: list[Cell]
    is_aside: bool = False


@dataclass(frozen=True)
class Table:
    """Each of the `groups` has all the `columns`."""

    title: str
    caption: str
    groups: list[str]
    columns: list[str]
    rows: list[Row]


@dataclass(frozen=True)
class _Layout:
    title: str
    caption: str
    audit: str
    columns: dict[str, str]  # From metric to heading.
    shows_chance: bool = False


_LAYOUTS = (
    _Layout(
        "Prediction performance", "Macro-F1 in percent. Higher is better.", "performance", {"macro_f1": "Macro-F1"}
    ),
    _Layout(
        "Explainability by occlusion",
        "F1 in percent for each label of the removed spans. Higher is better, and says little unless above chance.",
        "occlusion",
        {"f1_opposes": "Opposes", "f1_neutral": "Neutral", "f1_supports": "Supports"},
        shows_chance=True,
    ),
    _Layout(
        "Lower-court bias",
        "In percent; nearer to zero is better. MES is the mean of the positive or the negative shifts, with their "
        "deviation over instances beside it in small type. 0 and 1 are the first and the second label.",
        "lower_court",
        {"mes_plus": "+MES", "mes_minus": "−MES", "flip_1_to_0": "Flip 1→0", "flip_0_to_1": "Flip 0→1"},
    ),
)
_GATED = {
    "Macro-F1": ("performance", "macro_f1"),
    "Calibration error": ("calibration", "ece"),
    "Alignment AUC": ("occlusion", "alignment_auc"),
    "Lower-court flips": ("lower_court", "flip_rate"),
}


def tables(entries: Sequence[Entry]) -> Iterator[Table]:
    yield _overview(entries)
    languages = {language: {"language": language} for language in languages_of(entries)}
    everything: dict[str, Slice] = {"All": {}}
    for layout in _LAYOUTS:
        slices = languages or everything
        if len(layout.columns) == 1 and len(languages) > 1:
            slices = languages | everything
        yield _by_slice(entries, layout, layout.title, slices)
        published = {name: slice | _PUBLISHED for name, slice in slices.items()}
        table = _by_slice(entries, layout, f"{layout.title}, on the published table", published)
        if any(cell.text != MISSING for row in table.rows for cell in row.cells):
            yield table


def percent(value: float) -> str:
    return f"{100 * value:z.2f}".replace("-", "−")


def _overview(entries: Sequence[Entry]) -> Table:
    rows = []
    for entry in entries:
        verdicts = Counter(map(verdict_with_caveats, entry.runs.values()))
        said = ", ".join(f"{count} {each}" if len(entry.runs) > 1 else each for each, count in verdicts.items())
        figures = (_gated_cell(entry, entry.figure(*place, {})) for place in _GATED.values())
        rows.append(Row(entry.name, [Cell(said), *figures]))
    caption = "Over all cases, in percent, with 95% intervals. Each verdict is that of the run's own policy."
    return Table("Gated figures", caption, [], ["Verdict", *_GATED], rows)


def _gated_cell(entry: Entry, figure: Figure | None) -> Cell:
    cell = _cell(entry, figure)
    if not figure:
        return cell
    interval = " to ".join(map(percent, figure.interval)) if figure.interval else ""
    unsettled = "inconclusive" * any(each.status == "inconclusive" for each in figure.findings)
    fewest = min((each.n for each in figure.findings if each.stopped_early), default=None)
    drawn = f"stopped after {fewest:,} cases" if fewest else ""
    return replace(cell, remark="; ".join(filter(None, [interval, unsettled, drawn, cell.remark])))


def _by_slice(entries: Sequence[Entry], layout: _Layout, title: str, slices: dict[str, Slice]) -> Table:
    places = [(metric, slice) for slice in slices.values() for metric in layout.columns]
    rows = []
    for entry in entries:
        figures = [entry.figure(layout.audit, metric, slice) for metric, slice in places]
        spreads = [entry.figure(layout.audit, f"{metric}_std", slice) for metric, slice in places]
        rows.append(Row(entry.name, [_cell(entry, *pair) for pair in zip(figures, spreads, strict=True)]))
        if layout.shows_chance and any(figures):
            levels = [MISSING if not each or each.chance is None else percent(each.chance) for each in figures]
            rows.append(Row("by chance", list(map(Cell, levels)), is_aside=True))
    return Table(title, layout.caption, list(slices), list(layout.columns.values()), rows)


def _cell(entry: Entry, figure: Figure | None, spread: Figure | None = None) -> Cell:
    if not figure:
        return Cell(MISSING)
    found, runs = len(figure.findings), len(entry.runs)
    return Cell(
        percent(figure.mean),
        deviation="" if figure.deviation is None else f"± {percent(figure.deviation)}",
        subscript=percent(spread.mean) if spread else "",
        remark=f"{found} of {runs} runs" if found < runs else "",
    )
