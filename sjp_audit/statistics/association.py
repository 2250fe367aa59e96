"""Whether the cases that hold a word end differently from the others."""

from collections.abc import Hashable, Sequence

import numpy as np
import scipy  # It loads `stats`, which is slow, on first use.
from numpy.typing import ArrayLike

from sjp_audit.statistics.conditional import Tables
from sjp_audit.statistics.estimate import Floats, Integers

_MOST_BANDS = 10
_CASES_PER_BAND = 50


def binomial_p_values(counts: ArrayLike, base_rates: ArrayLike) -> Floats:
    """For each label, the chance of at least its count if every occurrence were drawn alone at the base rates."""
    observed = np.asarray(counts)
    totals = observed.sum(axis=-1, keepdims=True)
    return np.asarray(scipy.stats.binom.sf(observed - 1, totals, np.asarray(base_rates)))


def q_values(p_values: Sequence[float | None]) -> list[float | None]:
    """Benjamini and Hochberg's correction, over the tests that could be made."""
    defined = [p for p in p_values if p is not None]
    corrected = iter(scipy.stats.false_discovery_control(defined).tolist() if len(defined) > 1 else defined)
    return [None if p is None else next(corrected) for p in p_values]


class Strata:
    """Cases in groups, within which alone they are compared. `holders` are the row numbers of those with a word."""

    def __init__(self, groups: Sequence[Hashable], labels: ArrayLike, label_count: int) -> None:
        # Sorted, so that row order does not even change the rounding.
        numbers = {group: number for number, group in enumerate(sorted(set(groups), key=repr))}
        self.groups = np.array([numbers[group] for group in groups], dtype=np.intp)
        self.labels = np.asarray(labels, dtype=np.intp)
        self._shape = len(numbers), label_count
        self._totals = self._count(np.arange(len(groups)))

    @property
    def base_rates(self) -> Floats:
        """For each case, the share of each label in its stratum."""
        return np.asarray(self._totals / self._totals.sum(axis=1, keepdims=True))[self.groups]

    def split_by(self, sizes: ArrayLike) -> "Strata":
        """Each stratum cut into bands of like size: deciles, or fewer where cases are few."""
        values, bands = np.asarray(sizes), np.zeros(len(self.groups), dtype=np.intp)
        for members in np.split(self.groups.argsort(), self._totals.sum(axis=1).cumsum()[:-1]):
            count = min(_MOST_BANDS, len(members) // _CASES_PER_BAND)
            if count > 1:
                bands[members] = np.quantile(values[members], np.arange(1, count) / count).searchsorted(values[members])
        return Strata((self.groups * _MOST_BANDS + bands).tolist(), self.labels, self._shape[1])

    def tables(self, holders: Integers, without: Integers | None = None) -> list[Tables]:
        """Each label against the others. The cases in `without` are set aside."""
        totals = self._totals
        if without is not None:
            holders, totals = np.setdiff1d(holders, without), totals - self._count(without)
        held = self._count(holders)
        present = held.any(axis=1)
        held, totals = held[present], totals[present]
        cases, holding = totals.sum(axis=1), held.sum(axis=1)
        return [Tables(cases, outcomes, holding, hits) for outcomes, hits in zip(totals.T, held.T, strict=True)]

    def _count(self, rows: Integers) -> Integers:
        cells = self.groups[rows] * self._shape[1] + self.labels[rows]
        return np.bincount(cells, minlength=self._shape[0] * self._shape[1]).reshape(self._shape)


def leaning(tables: Sequence[Tables]) -> int:
    """The label that the word's cases have most clearly in excess."""
    return int(np.argmax([table.z for table in tables]))


def exact_p_value(tables: Sequence[Tables]) -> float | None:
    """Two-sided. Beyond two labels it is the smallest of theirs, times their number."""
    if len(tables) == 2:
        return tables[1].p_value()
    defined = [p for table in tables if (p := table.p_value()) is not None]
    return min(1.0, min(defined) * len(defined)) if defined else None
