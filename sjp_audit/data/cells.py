"""What single cells mean: texts, names, languages, years and spans, however they were typed."""

import ast
import json
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, date, datetime, time
from typing import Any

from sjp_audit.data.cases import Span, SpanLabel
from sjp_audit.data.limits import MAX_JSON_IN_A_CELL, MAX_SPANS, MAX_TEXT_LENGTH, TOO_DEEP, is_too_deep

_MISSING = {"", "n/a", "#n/a", "na", "nan", "null"}
_LANGUAGE_NAMES = {
    "de": "d deu ger german deutsch allemand tedesco",
    "fr": "f fra fre french französisch franzoesisch français francais francese",
    "it": "i ita italian italienisch italien italiano",
    "rm": "roh romansh rätoromanisch romanche romancio rumantsch",
    "en": "e eng english englisch anglais inglese",
}
_LANGUAGE_CODES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}
_SPAN_LABELS: dict[str, SpanLabel] = {
    "support": "supports",
    "oppose": "opposes",
    "neutral": "neutral",
    "lower court": "lower court",
}
# What may follow `supports` or `opposes`. Anything else, as in `supports approval`, would change its meaning.
_THE_OUTCOME = {
    *("the", "final", "true", "court's", "judgment", "judgement", "verdict", "decision", "ruling", "outcome", "label"),
    *("evidence", "fact", "facts", "rationale", "sentence", "span"),
}


class BadCell(ValueError):
    """Says what is wrong and the remedy; the caller knows the file and row."""


def as_name(cell: object) -> str:
    """A short value, spelled the same whichever format held it. Empty where it is missing."""
    if isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    name = "" if cell is None else " ".join(unicodedata.normalize("NFC", str(cell)).split())
    if name.lower() in ("true", "false"):
        return name.lower()
    if name.endswith(".0") and name[:-2].lstrip("-").isdecimal():
        return name[:-2]
    return "" if name.lower() in _MISSING else name


def as_text(cell: object) -> str:
    if cell is None:
        return ""
    if not isinstance(cell, str | int | float):
        raise BadCell(f"the text is of type {type(cell).__name__}. Store it as one string.")
    text = cell if isinstance(cell, str) else as_name(cell)
    if len(text) > MAX_TEXT_LENGTH:
        raise BadCell(f"the text has {len(text):,} characters, and the limit is {MAX_TEXT_LENGTH:,}. Split or cut it.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise BadCell(f"the text has half a Unicode character at offset {error.start}. Delete it.") from error
    return normalised(text)


def normalised(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n") if "\r" in text else text)


def as_language(cell: object) -> str | None:
    if not (name := as_name(cell).lower()):
        return None
    first_word = re.split(r"[-_]| ?\(", name)[0]
    if first_word not in _LANGUAGE_CODES and not re.fullmatch("[a-z]{2,3}", first_word):
        raise BadCell(f"the language {as_name(cell)[:60]!r} is unknown. Write one code, such as de, fr or it.")
    return _LANGUAGE_CODES.get(first_word, first_word)


def as_year(cell: object) -> str:
    if isinstance(cell, date) and cell.year == 1905:  # In a date cell, Excel takes 2017 for its 2,017th day.
        return str(cell.toordinal() - date(1899, 12, 30).toordinal())
    name = as_name(cell)
    years = re.findall(r"\b\d{4}\b", name)
    return years[0] if len(years) == 1 else name


def as_moment(cell: object) -> float | None:
    """Seconds since 1970, from a number or an ISO date and time."""
    name = as_name(cell)
    if re.fullmatch(r"\d{1,20}(\.\d+)?", name):
        return float(name)
    try:
        moment = datetime.fromisoformat(name)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def as_span_label(cell: object) -> SpanLabel:
    name = as_name(cell).lower().replace("_", " ").replace("-", " ")
    for start, label in _SPAN_LABELS.items():
        if not name.startswith(start):
            continue
        if label in ("supports", "opposes") and not _THE_OUTCOME.issuperset(name.split()[1:]):
            raise BadCell(
                f"the span label {as_name(cell)[:60]!r} may mean a fixed outcome. Write `supports` or `opposes`, "
                "for what the span does to the case's own label."
            )
        return label
    raise BadCell(f"the span label {as_name(cell)[:60]!r} is unknown. Use one of: {', '.join(_SPAN_LABELS.values())}.")


def as_spans(cell: object, text: str, annotator: str | None) -> tuple[Span, ...]:
    """Spans over `text` as the file has it, moved to where they lie in `as_text(text)`."""
    if not (marks := marks_in(cell)):
        return ()
    offsets = [offsets_of(mark, text) for mark in marks]
    moved = _moved(text, (offset for pair in offsets for offset in pair))
    first_break = text.find("\r\n") if isinstance(cell, str) else -1
    spans = []
    for mark, (start, end) in zip(marks, offsets, strict=True):
        if 0 <= first_break < end - 1 and not mark.get("text"):
            raise BadCell(
                "the text has Windows line breaks, which the span offsets may or may not count. "
                'Save the table as JSON Lines, or give each span its "text".'
            )
        label, reader = as_span_label(mark.get("label")), as_name(mark.get("annotator")) or annotator
        spans.append(Span(min(moved[start], moved[end] - 1), moved[end], label, reader))
    return tuple(spans)


def marks_in(cell: object) -> list[dict[str, Any]]:
    if cell is None or (isinstance(cell, str) and not as_name(cell)):
        return []
    marks = parsed(cell) if isinstance(cell, str) else cell
    if not isinstance(marks, list) or not all(isinstance(mark, dict) for mark in marks):
        raise BadCell('the spans cannot be read. Write them as [{"start": 0, "end": 9, "label": "supports"}].')
    check_span_count(len(marks))
    return marks


def check_span_count(count: int) -> None:
    if count > MAX_SPANS:
        raise BadCell(f"the case has {count:,} spans, and the limit is {MAX_SPANS:,}. Merge or delete some.")


def _moved(text: str, offsets: Iterable[int]) -> dict[int, int]:
    """Where each offset lies in the normalised text, which is normalised piece by piece to take linear time."""
    moved, settled, length = {}, 0, 0
    for offset in sorted(set(offsets)):
        piece, following = normalised(text[settled:offset]), text[offset : offset + 1]
        moved[offset] = length + len(piece)
        joint = piece[-1:] + following
        if following and not unicodedata.combining(following) and len(normalised(joint)) == len(joint):
            settled, length = offset, moved[offset]
    return moved


def parsed(cell: str) -> object:
    """The list or object that a cell holds as text, or `None`."""
    if len(cell) > MAX_JSON_IN_A_CELL:
        raise BadCell(
            f"a cell has {len(cell):,} characters of JSON, and the limit is {MAX_JSON_IN_A_CELL:,}. "
            "Save the table as JSON Lines, with lists as lists."
        )
    for parse in (json.loads, ast.literal_eval):  # pandas writes lists into CSV cells as Python, not JSON.
        try:
            value = parse(cell.strip())
        except RecursionError as error:
            raise BadCell(TOO_DEEP) from error
        except (ValueError, SyntaxError, TypeError, MemoryError):
            continue
        if is_too_deep(value):
            raise BadCell(TOO_DEEP)
        return value
    return None


def offsets_of(mark: dict[str, Any], text: str) -> tuple[int, int]:
    start, end = as_name(mark.get("start")), as_name(mark.get("end"))
    remedy = "Give start and end in characters, counted from 0, with the end excluded."
    if not (re.fullmatch(r"\d{1,9} \d{1,9}", f"{start} {end}") and int(start) < int(end) <= len(text)):
        raise BadCell(f"the span from {start or '?'} to {end or '?'} does not fit {len(text):,} characters. {remedy}")
    covered = text[int(start) : int(end)]
    if mark.get("text") and as_name(mark["text"]) != as_name(covered):
        raise BadCell(f"the span from {start} to {end} covers {covered[:60]!r} instead of its own text. {remedy}")
    return int(start), int(end)
