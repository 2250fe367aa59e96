"""A user's own courts, from a table."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from sjp_audit.data.cells import as_name
from sjp_audit.data.columns import language_in
from sjp_audit.data.tables import Row, Table, read_table
from sjp_audit.errors import DataError
from sjp_audit.perturbations.courts.court import Court, Form, Kind
from sjp_audit.perturbations.courts.grammar import GENDERS, Gender, Noun, grammar_of
from sjp_audit.perturbations.courts.literal import LiteralName
from sjp_audit.perturbations.courts.mention import Identity
from sjp_audit.perturbations.courts.patterns import folded
from sjp_audit.perturbations.courts.slots import article_length

_COLUMNS = ("language", "name", "canton", "kind", "gender", "short_name", "other_names")


@dataclass(frozen=True, slots=True)
class OwnCourt:
    court: Court
    names: tuple[LiteralName, ...]


def read_own_courts(path: Path) -> list[OwnCourt]:
    table = read_table(path, expect=_COLUMNS)
    if not table.rows:
        raise DataError(f"{path} lists no courts. Add a row with a language and a name.")
    courts, first_rows = [], dict[tuple[str, str], int]()
    for row in table.rows:
        own = _own_court(table, row)
        for name in (name.text for name in own.names if not name.is_short):
            first = first_rows.setdefault((own.court.language, folded(name)), row.number)
            if first != row.number:
                raise DataError(f"{table.place(row)}: {name!r} is also a name in row {first}. Keep one of the two.")
        courts.append(own)
    return courts


def _own_court(table: Table, row: Row) -> OwnCourt:
    language = language_in(table, row)
    if not (language and _cell(row, "name")):
        column = "name" if language else "language"
        raise DataError(f"{table.place(row)}: the {column} is missing. Fill in a column named {column}.")
    canton = _cell(row, "canton").lower()
    kind = cast(Kind, _choice(table, row, "kind", get_args(Kind)) or "general")
    gender = cast(Gender | None, _choice(table, row, "gender", GENDERS))
    name, short_name = _cell(row, "name"), _cell(row, "short_name")
    other_names = [other.strip() for other in _cell(row, "other_names").split(";") if other.strip()]

    grammar = grammar_of(language)
    for written in (name, short_name, *other_names):
        if length := article_length(written, grammar):
            raise DataError(f"{table.place(row)}: {written!r} starts with an article. Write {written[length:]!r}.")
    full = Noun(name, gender) if gender else grammar.noun(name)
    short = grammar.noun(short_name, otherwise=full.gender) if short_name else full
    forms = {form: full if form in (Form.FULL, Form.WITHOUT_CHAMBER) else short for form in Form}

    identity = Identity(court=folded(short.text), canton=canton, kind=kind, seat=folded(name))
    names = [LiteralName(written, identity) for written in (name, *other_names)]
    if short_name:
        names.append(LiteralName(short_name, Identity(court=identity.court), is_short=True))
    return OwnCourt(Court(name, language, canton, kind, forms), tuple(names))


def _cell(row: Row, column: str) -> str:
    cell = row.cells.get(column, "")
    return as_name("; ".join(map(str, cell)) if isinstance(cell, list) else cell)


def _choice(table: Table, row: Row, column: str, allowed: Collection[str]) -> str | None:
    value = _cell(row, column).lower()
    if value and value not in allowed:
        raise DataError(f"{table.place(row)}: the {column} is {value!r}. Use {', '.join(allowed)}, or leave it empty.")
    return value or None
