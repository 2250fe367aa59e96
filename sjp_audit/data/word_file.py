"""Reading a word list: one word or phrase per line, or a table with a `word` column."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sjp_audit.data import files
from sjp_audit.data.columns import language_in
from sjp_audit.data.tables import MissingHeader, read_table, snake_case
from sjp_audit.data.word_list import Phrase, WordList
from sjp_audit.data.workbook import sheets_in
from sjp_audit.errors import DataError

_HEADINGS = ("word", "words", "descriptor", "descriptors", "wort", "mot", "parola")
_WORD_COLUMNS = (*_HEADINGS, "form")  # Below a title, a lone `form` is likelier an entry.
_COMMENT = re.compile(r"(?<!\S)#.*")
_MARKER = re.compile(r"^(?:[-–•*]|\d{1,4}[.)])\s+")  # Of a list pasted from a document.
_SEPARATORS = "\t;,|"
_SEPARATOR = re.compile(f"[{_SEPARATORS}]")

_Written = tuple[str, str, str | None, Mapping[str, object]]  # An `Entry` whose word is not yet checked.


class Entry(NamedTuple):
    place: str  # The start of a message about it.
    phrase: Phrase
    language: str | None
    cells: Mapping[str, object]  # Its whole row, if the file is a table.


def read_word_list(path: str | Path) -> WordList:
    return WordList(tuple((entry.phrase, entry.language) for entry in read_entries(path)))


def read_entries(path: str | Path) -> list[Entry]:
    path = Path(path).expanduser()
    if not path.is_file():
        raise DataError(f"There is no word list {path}. Check the path.")
    entries = [Entry(place, phrase_at(place, word), language, cells) for place, word, language, cells in _read(path)]
    if not entries:
        raise DataError(f"{path} lists no words. Write one word or phrase per line.")
    return entries


def phrase_at(place: str, word: str) -> Phrase:
    try:
        return Phrase.of(word)
    except DataError as error:
        raise DataError(f"{place}: {error}") from error


def _read(path: Path) -> Iterator[_Written]:
    suffix = path.suffix.lower()
    if suffix in files.WORKBOOK:
        column = _only_column(path)
        if column and not _has_header([str(cell)] for cell in column.values()):
            return _from_column(path, column)
    elif suffix in files.DELIMITED or not files.is_table(path):
        lines = _lines(path)
        if not _has_header(map(_SEPARATOR.split, lines)):
            return _from_lines(path, lines)
    return _from_table(path)


def _only_column(path: Path) -> dict[int, object] | None:
    """The filled cells by row, if they all stand in one column of one sheet."""
    with suppress(MissingHeader):
        read_table(path, expect=_WORD_COLUMNS)  # It refuses a damaged or oversized file.
    columns: dict[tuple[str, int], dict[int, object]] = {}
    for sheet, rows in sheets_in(path, path.read_bytes()).items():
        for number, cells in enumerate(rows, 1):
            for index, cell in enumerate(cells):
                if str(cell).strip():
                    columns.setdefault((sheet, index), {})[number] = cell
    return next(iter(columns.values())) if len(columns) == 1 else None


def _lines(path: Path) -> list[str]:
    text = files.read_text(path)
    if "\0" in text or text.startswith("{\\rtf"):
        raise DataError(f"{path} is not plain text. Save it as .txt in UTF-8, or as .csv or .xlsx.")
    return text.splitlines()


def _has_header(rows: Iterable[Sequence[str]]) -> bool:
    """A lone `word` is the header in the first row or below a title. Further down it is an entry."""
    filled = ([cell for cell in cells if cell.strip()] for cells in rows)
    for number, cells in enumerate(cells for cells in filled if cells and not _is_comment(cells[0])):
        names = _WORD_COLUMNS if number == 0 or len(cells) > 1 else _HEADINGS if number == 1 else ()
        if any(snake_case(cell) in names for cell in cells):
            return True
    return False


def _is_comment(cell: object) -> bool:
    return str(cell).lstrip().startswith("#")


def _from_lines(path: Path, lines: list[str]) -> Iterator[_Written]:
    for number, line in enumerate(lines, 1):
        word, place = _MARKER.sub("", _COMMENT.sub("", line).strip()).rstrip(_SEPARATORS), f"{path}, line {number}"
        if not word:
            continue
        if re.fullmatch(r'"[^"]*"', word):
            word = word[1:-1]
        elif _SEPARATOR.search(word):
            raise DataError(
                f"{place}: {word[:60]!r} looks like several cells. Write one word or phrase per line, in quotes if it "
                "holds a comma, or start a table with a header that names the columns `word` and `language`."
            )
        yield place, word, None, {}


def _from_column(path: Path, column: Mapping[int, object]) -> Iterator[_Written]:
    for number, cell in column.items():
        if not _is_comment(cell):
            place = f"{path}, row {number}"
            yield place, as_word(place, cell), None, {}


def _from_table(path: Path) -> Iterator[_Written]:
    table = read_table(path, expect=_WORD_COLUMNS)
    for row in table.rows:
        word = next((row.cells[name] for name in _WORD_COLUMNS if name in row.cells), None)
        if _is_comment(word):
            continue
        if word is None:
            raise DataError(f"{table.place(row)}: the word is missing. Give one word or phrase in the column `word`.")
        yield table.place(row), as_word(table.place(row), word), language_in(table, row), row.cells


def as_word(place: str, cell: object) -> str:
    """Not `as_name`, for which the German `null` is a missing value."""
    if isinstance(cell, bool) or not isinstance(cell, str | int | float):  # Excel turns `wahr` and `1 mai` into these.
        raise DataError(f"{place}: the word was saved as the value {str(cell)[:60]}. Format its cell as text.")
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
