"""What every measure returns, and the gate judges."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from sjp_audit.statistics.estimate import Estimate, Interval
from sjp_audit.statistics.means import bounded_mean
from sjp_audit.tabular import Row, Tabular, beside, number

WORST_CASES = 5


@dataclass(frozen=True)
class Example:
    """One of the worst cases: what happened, and an excerpt in which `removed` gave way to `inserted`."""

    case: str
    summary: str
    before: str
    removed: str = ""
    inserted: str = ""
    after: str = ""


@dataclass(frozen=True)
class Metric(Tabular):
    name: str
    estimate: Estimate
    slice: Mapping[str, str] = field(default_factory=dict)  # Beyond the language, such as one court.
    chance: float | None = None
    is_fraction: bool = False
    distinct_share: float = 1  # Distinct texts per case, where the metric covers only some of the test's cases.
    doubt: str | None = None  # Why this figure cannot vouch for the model, however good it is.
    unassessable: str | None = None  # Why this model has no such figure. The gate lists it as not assessed.
    diagnosis: str | None = None  # The likely cause, should it not pass.
    examples: tuple[Example, ...] = field(default=(), repr=False)
    is_whole: bool = field(default=False, repr=False)  # No later round would add a case.
    is_cut_short: bool = field(default=False, repr=False)  # The data has further cases, which no round can take.
    is_nearly_doubted: bool = field(default=False, repr=False)  # More cases might raise a `doubt`.

    @property
    def value(self) -> float | None:
        return self.estimate.value

    @property
    def interval(self) -> Interval | None:
        return self.estimate.interval()

    def _rows(self) -> Iterator[Row]:
        yield self._row()

    def _row(self, **first: str) -> Row:
        low, high = self.interval or (None, None)
        figures = {"value": self.value, "low": low, "high": high, "chance": self.chance}
        row = {**first, "metric": self.name, **{name: number(each) for name, each in figures.items()}}
        return beside({**row, "n": self.estimate.n, "doubt": self.doubt or self.unassessable}, self.slice, "slice_")


class Figures(Tabular):
    """A measure's result. Its table has a row for each metric in its fields."""

    def _rows(self) -> Iterator[Row]:
        return (metric._row(part=part) for part, held in vars(self).items() for metric in _metrics_in(held))


def _metrics_in(held: object) -> Iterator[Metric]:
    if isinstance(held, Metric):
        yield held
    elif isinstance(held, tuple | list | Mapping):
        for each in held.values() if isinstance(held, Mapping) else held:
            yield from _metrics_in(each)


def rate(name: str, per_case: ArrayLike) -> Metric:
    """A user's own metric: the mean of one value per case, each true or false, or between 0 and 1."""
    return Metric(name, bounded_mean(per_case), is_fraction=True)
