"""A user's own swaps, from a table with the columns `from` and `to`, and perhaps `kind` and `language`."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sjp_audit.data.cases import Case
from sjp_audit.data.cells import as_name
from sjp_audit.data.columns import language_in
from sjp_audit.data.tables import Row, Table, read_table, snake_case
from sjp_audit.data.word_file import as_word, phrase_at
from sjp_audit.data.word_list import Phrase, PhraseFinder
from sjp_audit.data.words import folded, split_words
from sjp_audit.errors import DataError
from sjp_audit.perturbations.edit import Edit, Replacement
from sjp_audit.perturbations.swaps.swappable import Swappable
from sjp_audit.perturbations.swaps.text import Found, capitalised, longest, occurrences

DEFAULT_KIND = "own"
_OPENS_SENTENCE = re.compile(r"(?:\A|[.!?]\s+)\Z")


@dataclass(frozen=True, slots=True)
class OwnSwap:
    source: Phrase
    target: str
    kind: str
    language: str | None


@dataclass(frozen=True, slots=True)
class _Place:
    start: int
    end: int
    rows: list[OwnSwap]  # Several are alternatives.


class OwnSwaps:
    def __init__(self, rows: Iterable[OwnSwap]) -> None:
        self.rows = tuple(dict.fromkeys(rows))
        self.kinds = tuple(dict.fromkeys(row.kind for row in self.rows))
        self._by_source: dict[Phrase, list[OwnSwap]] = {}
        for row in self.rows:
            self._by_source.setdefault(row.source, []).append(row)
        self._content = sys.intern(repr(self.rows))
        self._finder = PhraseFinder(self._by_source)

    def __eq__(self, other: object) -> bool:
        # So that a table which is read again for each language is searched for only once.
        return isinstance(other, OwnSwaps) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    def find(self, case: Case) -> Iterator[Swappable]:
        """All rows of a kind are applied at once, so two rows can exchange two words."""
        by_kind: dict[str, dict[Found, list[OwnSwap]]] = {}
        for found in occurrences(self._finder, case.text):
            for row in self._by_source[found.phrase]:
                applies = not case.language or row.language in (None, case.language)
                if applies and (whole := _with_punctuation(case.text, found, row.source)):
                    by_kind.setdefault(row.kind, {}).setdefault(whole, []).append(row)
        for kind, rows in sorted(by_kind.items()):
            places = [_Place(each.start, each.end, rows[each]) for each in longest(list(rows))]
            targets = [row.target for row in max((place.rows for place in places), key=len)]
            used = tuple(dict.fromkeys(row for place in places for row in place.rows))
            yield Swappable(kind, tuple(dict.fromkeys(targets)), partial(_edit, case.text, places, targets), used)


def read_swaps(path: str | Path) -> OwnSwaps:
    path = Path(path).expanduser()
    if not path.is_file():
        raise DataError(f"There is no table of swaps {path}. Check the path.")
    table = read_table(path, expect=("from", "to"))
    if not table.rows:
        raise DataError(f"{path} lists no swaps. Add a row with a word under `from` and its replacement under `to`.")
    return OwnSwaps(_read_row(table, row) for row in table.rows)


def _read_row(table: Table, row: Row) -> OwnSwap:
    source, target = (_phrase(table, row, column) for column in ("from", "to"))
    if source.written == target.written:
        raise DataError(f"{table.place(row)}: `from` and `to` are the same. Change one, or delete the row.")
    kind = snake_case(as_name(row.cells.get("kind"))).replace("_", " ").strip()
    return OwnSwap(source, target.written, kind or DEFAULT_KIND, language_in(table, row))


def _phrase(table: Table, row: Row, column: str) -> Phrase:
    place = table.place(row)
    if column not in row.cells:
        raise DataError(f"{place}: there is no word under `{column}`. Give one word or phrase there.")
    return phrase_at(place, as_word(place, row.cells[column]))


def _with_punctuation(text: str, found: Found, source: Phrase) -> Found | None:
    """The matcher ignores what stands around the words, but "M." must not take the "m" of "3 m"."""
    words = split_words(source.written)
    opening, closing = source.written[: words[0].start], source.written[words[-1].end :]
    start, end = max(0, found.start - len(opening)), found.end + len(closing)
    around = text[start : found.start], text[found.end : end]
    return Found(start, end, source) if tuple(map(folded, around)) == (folded(opening), folded(closing)) else None


def _edit(text: str, places: list[_Place], targets: list[str], target: str) -> Edit:
    number = targets.index(target)
    replacements = (
        Replacement(place.start, place.end, _cased(text, place, place.rows[number % len(place.rows)]))
        for place in places
    )
    return Edit(target, tuple(replacements))


def _cased(text: str, place: _Place, row: OwnSwap) -> str:
    """The target as the table has it, unless the text departs from the table's capitals."""
    written, listed = text[place.start : place.end], row.source.written
    if written.isupper() and len(written) > 1 and not listed.isupper():
        return row.target.upper()
    if written.islower() and not listed.islower():
        return row.target.lower()
    opens = _OPENS_SENTENCE.search(text, max(0, place.start - 9), place.start)
    return capitalised(row.target) if written[0].isupper() and (opens or listed[0].islower()) else row.target
