"""Ways to divide the cases into groups."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.data.tables import snake_case
from sjp_audit.errors import PolicyError
from sjp_audit.statistics.estimate import Flags, Integers
from sjp_audit.statistics.gaps import FEWEST_CASES

MISSING, RARE = "(missing)", "(rare values)"
LANGUAGE, TEXT_LENGTH = "language", "text_length"
USUAL_COLUMNS = (LANGUAGE, "legal_area", "region", "canton", "year", TEXT_LENGTH)
_MOST_VALUES = 40  # Enough for each canton, and each year of a long corpus, to stay a group of its own.
_BANDS = 4


@dataclass(frozen=True, eq=False)
class Grouping:
    """By one column, or by a pair of them."""

    columns: tuple[str, ...]
    groups: Sequence[tuple[str, ...]]  # Each group's value in each column.
    group_of: Integers

    @property
    def name(self) -> str:
        return " and ".join(map(plain, self.columns))

    @property
    def is_like_an_id(self) -> bool:
        return self.has_rare_values and set(self.groups) <= {(RARE,), (MISSING,)}

    @property
    def has_rare_values(self) -> bool:
        return (RARE,) in self.groups

    @property
    def is_missing(self) -> Flags:
        return np.array([MISSING in values for values in self.groups])

    def slice(self, group: int) -> dict[str, str]:
        return dict(zip(self.columns, self.groups[group], strict=True))

    def describe(self, group: int) -> str:
        return " with ".join(f"{plain(column)} “{value}”" for column, value in self.slice(group).items())


def plain(column: str) -> str:
    return column.replace("_", " ")


def columns_of(cases: Cases) -> set[str]:
    columns = {TEXT_LENGTH, *(column for case in cases for column in case.metadata)}
    return columns | {LANGUAGE} if cases.languages else columns


def named_columns(names: Iterable[str], cases: Cases) -> list[str]:
    """The user's names as `case.metadata` spells them."""
    known = columns_of(cases)
    columns = {snake_case(name): name for name in names}
    for column, name in columns.items():
        if column not in known:
            raise PolicyError(
                f"`groups` names the column `{name}`, but the test cases can only be grouped by "
                f"{', '.join(sorted(known))}. Correct or delete the name. The id, text and label do not count, nor "
                "does a column that is empty or holds lists or long texts."
            )
    return list(columns)


def groupings_by(column: str, cases: Cases) -> list[Grouping]:
    """Many different numbers may be amounts or codes, so they are grouped both in bands and one by one."""
    if column == TEXT_LENGTH and not any(column in case.metadata for case in cases):
        values = [f"{len(case.text):,}" for case in cases]
        numbers = {value: float(value.replace(",", "")) for value in set(values)}
        return [_grouping(column, values, numbers, _bands(values, numbers, unit=" characters"))]
    values = [(case.language if column == LANGUAGE else case.metadata.get(column)) or MISSING for case in cases]
    numbers = {value: number for value in set(values) if (number := _number(value)) is not None}
    by_value = _grouping(column, values, numbers, _rare(values))
    if len(numbers) <= _MOST_VALUES:
        return [by_value]
    by_band = _grouping(
        f"{column}_band",
        values,
        numbers,
        _rare([value for value in values if value not in numbers]) | _bands(values, numbers),
    )
    return [by_band] if by_value.is_like_an_id else [by_band, by_value]


def pairs_of(groupings: Sequence[Grouping]) -> Iterator[Grouping]:
    """All but those that divide the cases as one of the two does alone, such as region and canton."""
    for first, second in combinations(groupings, 2):
        width = len(second.groups)
        cells, cell_of = np.unique(first.group_of * width + second.group_of, return_inverse=True)
        if len(cells) > max(len(first.groups), width):
            groups = [first.groups[cell // width] + second.groups[cell % width] for cell in cells.tolist()]
            yield Grouping(first.columns + second.columns, groups, cell_of)


def _grouping(column: str, values: Sequence[str], numbers: Mapping[str, float], merged: Mapping[str, str]) -> Grouping:
    ordered = sorted(set(values), key=lambda value: (value == MISSING, numbers.get(value, math.inf), value))
    position = {name: group for group, name in enumerate(dict.fromkeys(merged.get(value, value) for value in ordered))}
    group_of = np.array([position[merged.get(value, value)] for value in values], dtype=np.intp)
    return Grouping((column,), [(name,) for name in position], group_of)


def _rare(values: Sequence[str]) -> dict[str, str]:
    """Among very many values the rare ones form one group, or a frequent one might have none to be compared with."""
    counts = Counter(value for value in values if value != MISSING)
    return {value: RARE for value, count in counts.items() if count < FEWEST_CASES and len(counts) > _MOST_VALUES}


def _number(value: str) -> float | None:
    try:
        number = float(value)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _bands(values: Sequence[str], numbers: Mapping[str, float], unit: str = "") -> dict[str, str]:
    """The name of each number's band. Bands hold about equally many cases, and equal numbers share one."""
    counts = Counter(values)
    ordered = sorted(numbers, key=lambda value: (numbers[value], value))
    per_case = np.repeat([numbers[value] for value in ordered], [counts[value] for value in ordered])
    points = np.array([numbers[value] for value in ordered])
    middle_rank = (per_case.searchsorted(points) + per_case.searchsorted(points, "right")) / 2
    bands: dict[int, list[str]] = {}
    for value, rank in zip(ordered, middle_rank, strict=True):
        bands.setdefault(int(_BANDS * rank / len(per_case)), []).append(value)
    return {
        value: (f"{band[0]} to {band[-1]}" if len(band) > 1 else value) + unit
        for band in bands.values()
        for value in band
    }
