"""One row of a scores file, checked."""

import math
from typing import NamedTuple

from sjp_audit.data.cells import BadCell, as_name, normalised
from sjp_audit.data.tables import Row
from sjp_audit.models.base import SUM_TOLERANCE
from sjp_audit.models.predictions.keys import KEY, key_of
from sjp_audit.models.predictions.layout import REACH, Layout

_NOISE = 1e-4  # A text that is scored twice, in other batches, differs by less.
_MOST_LOST_SPACES = 8


class Score(NamedTuple):
    probabilities: tuple[float, ...]  # Empty for a model that gives labels only.
    predicted: int | None
    characters_read: float  # Infinite unless stated.

    def agrees_with(self, other: "Score") -> bool:
        gaps = (abs(ours - theirs) for ours, theirs in zip(self.probabilities, other.probabilities, strict=True))
        return self[1:] == other[1:] and max(gaps, default=0) <= _NOISE


def key_in(row: Row) -> str:
    key, text = as_name(row.cells.get("key")).lower(), row.cells.get("text")
    if not key:
        if text is None:
            raise BadCell("there is no key. Copy it from the exported file.")
        return key_of(_as_string(text))
    if not KEY.fullmatch(key):
        raise BadCell(f"{key[:40]!r} is not a key from an export. Copy it from there, or keep only the column text.")
    if text is not None and not _is_text_of(key, _as_string(text)):
        raise BadCell(
            f"the text is not the one that was exported as {key}. Score each text unchanged. If it changed only "
            "when this file was saved, delete the column text."
        )
    return key


def normalised_key(row: Row) -> str | None:
    """A text without a key may come from the cases' own table, whose accents and line breaks are normalised."""
    text = row.cells.get("text")
    return key_of(normal) if "key" not in row.cells and (normal := normalised(str(text))) != str(text) else None


def score_in(row: Row, layout: Layout) -> Score:
    predicted = _predicted(row, layout.prediction, layout) if layout.prediction else None
    return Score(_probabilities(row, layout), predicted, _characters_read(row))


def _as_string(cell: object) -> str:
    return cell if isinstance(cell, str) else as_name(cell)


def _is_text_of(key: str, text: str) -> bool:
    """Saving can change line breaks and accents, and a space after each separator hides those that start a cell."""
    forms = (text, text.replace("\r\n", "\n"), normalised(text))
    return any(key_of(" " * lost + form) == key for lost in range(_MOST_LOST_SPACES + 1) for form in forms)


def _probabilities(row: Row, layout: Layout) -> tuple[float, ...]:
    given = {at: _probability(row, column) for column, at in layout.probabilities.items()}
    if not given:
        return ()
    total = sum(given.values())
    if len(given) > 1 and abs(total - 1) > SUM_TOLERANCE:
        raise BadCell(
            f"{', '.join(layout.probabilities)} add up to {total:.3g} instead of 1. Apply a softmax. If the model "
            "has further labels, list all under `labels` in audit.toml."
        )
    return tuple(given.get(at, 1 - total) for at in range(len(layout.naming.classes)))


def _probability(row: Row, column: str) -> float:
    cell = row.cells.get(column)
    written = str(cell).strip().replace(",", ".")
    try:
        value = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        fault = "empty or NaN" if not as_name(cell) else f"{as_name(cell)[:40]!r}, which is no number"
        raise BadCell(f"{column} is {fault}. Score this text again.")
    if not 0 <= value <= 1 + 1e-6:
        raise BadCell(f"{column} is {value:g}. Give a probability from 0 to 1, not a logit or a percentage.")
    return min(value, 1.0)


def _predicted(row: Row, column: str, layout: Layout) -> int:
    name, naming = as_name(row.cells.get(column)), layout.naming
    if not name:
        raise BadCell(f"{column} is empty or NaN. Score this text again.")
    if (at := naming.column_of(name)) is None:
        raise BadCell(
            f"{column} is {name[:40]!r}, which is none of {', '.join(naming.classes)}. "
            "Write one of these, or map it with `model_labels` in audit.toml."
        )
    return at


def _characters_read(row: Row) -> float:
    if not (count := as_name(row.cells.get(REACH))):
        return math.inf
    if not count.isdecimal():
        raise BadCell(f"{REACH} is {count[:40]!r}. Give a whole number, or leave it empty if the whole text is read.")
    return float(count)
