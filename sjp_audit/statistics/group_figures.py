"""One figure for each of many groups, with bounds that need no simulation and so hold at any tail."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from sjp_audit.statistics.estimate import Estimate, Flags, Floats, Integers, Interval

_Counts = Floats | Integers


@dataclass(frozen=True, eq=False)
class GroupFigures(ABC):
    """Every field has one row per group."""

    sizes: Integers  # The cases that each group's figure rests on.

    @property
    @abstractmethod
    def values(self) -> Floats:
        """NaN where the figure is undefined."""

    @abstractmethod
    def margins(self, tail: float, growth: float = 1) -> tuple[Floats, Floats]:
        """How far below and above each value the truth may lie, with `growth` times the cases."""

    def others(self) -> Self | None:
        """For each group, the figure of all other groups together, if that is a weighted mean of theirs."""
        return None

    @property
    def is_defined(self) -> Flags:
        return ~np.isnan(self.values)

    def only(self, groups: Flags | Integers) -> Self:
        return type(self)(*(getattr(self, field.name)[groups] for field in fields(self)))

    def estimate(self, group: int) -> Estimate:
        own, n = self.only(np.array([group])), int(self.sizes[group])
        if not own.is_defined[0]:
            return Estimate(None, n)
        value = float(own.values[0])

        def bounds(tail: float, cases: int) -> Interval:
            below, above = own.margins(tail, cases / n)
            return Interval(max(0, value - below[0]), min(1, value + above[0]))

        return Estimate(value, n, bounds)


@dataclass(frozen=True, eq=False)
class Shares(GroupFigures):
    hits: Integers

    @cached_property
    def values(self) -> Floats:
        return self.hits / np.where(self.sizes > 0, self.sizes, np.nan)

    def margins(self, tail: float, growth: float = 1) -> tuple[Floats, Floats]:
        low, high = _clopper_pearson(self.hits, self.sizes, tail, growth)
        return self.values - low, high - self.values

    def others(self) -> Self:
        return type(self)(self.sizes.sum() - self.sizes, self.hits.sum() - self.hits)


@dataclass(frozen=True, eq=False)
class MacroF1s(GroupFigures):
    """As `macro_f1` defines it: over the classes that occur in a group, and undefined for fewer than two."""

    hits: Floats  # One column per class that occurs in any group, like the next two.
    true: Floats
    predicted: Floats

    @cached_property
    def values(self) -> Floats:
        occurs = self.true > 0
        return self._sums(2 * self.hits[occurs] / (self.true + self.predicted)[occurs]) / self._class_counts

    def margins(self, tail: float, growth: float = 1) -> tuple[Floats, Floats]:
        """Each class's F1 has exact bounds, as in `class_f1`, and their margins add in quadrature (MOVER).

        Classes share their mistakes. The covariances that this causes add at most J times a class's own variance,
        where J is its Jaccard index. A class that a group lacks may have any F1 there, or lacking a rare and hard class
        would pass for being served better.
        """
        occurs = self.true > 0
        hits, involved = self.hits[occurs], (self.true + self.predicted - self.hits)[occurs]
        jaccard = hits / involved

        def margin(end: Floats) -> Floats:
            per_class = 2 * end / (1 + end) - 2 * jaccard / (1 + jaccard)
            return np.sqrt(self._sums(per_class**2 * (1 + np.maximum(jaccard, end)))) / self._class_counts

        below, above = map(margin, _clopper_pearson(hits, involved, tail, growth))
        seen = self._class_counts / self.true.shape[1]
        low, high = seen * np.maximum(self.values - below, 0), 1 - seen * np.maximum(1 - self.values - above, 0)
        return self.values - low, high - self.values

    @cached_property
    def _class_counts(self) -> Floats:
        counts = np.count_nonzero(self.true, axis=1)
        return np.where(counts > 1, counts, np.nan)

    def _sums(self, per_occurring_class: Floats) -> Floats:
        return np.bincount(self.true.nonzero()[0], per_occurring_class, len(self.sizes)).astype(np.float64)


def group_shares(group_of: Integers, is_hit: Flags, among: Flags | None = None) -> Shares:
    """Groups are numbered from 0 without a hole. Only the cases `among` count."""
    count = group_of.max() + 1
    among = np.ones_like(is_hit) if among is None else among
    return Shares(np.bincount(group_of[among], minlength=count), np.bincount(group_of[among & is_hit], minlength=count))


def group_macro_f1s(group_of: Integers, truth: Integers, predicted: Integers) -> MacroF1s:
    shape = (group_of.max() + 1, max(truth.max(), predicted.max()) + 1)

    def tally(classes: Integers, weights: Flags | None = None) -> Floats:
        counts = np.bincount(group_of * shape[1] + classes, weights, shape[0] * shape[1])
        return counts.reshape(shape)[:, np.unique(truth)].astype(np.float64)

    return MacroF1s(np.bincount(group_of), tally(truth, truth == predicted), tally(truth), tally(predicted))


def at_equal_error_rates(groups: MacroF1s, truth: Integers, predicted: Integers) -> Floats:
    """Each group's macro-F1 if it kept its mix of classes, but each class were confused as over all cases."""
    confusion = np.zeros((max(truth.max(), predicted.max()) + 1,) * 2)
    np.add.at(confusion, (truth, predicted), 1)
    classes = np.unique(truth)
    rates = confusion[np.ix_(classes, classes)] / confusion[classes].sum(axis=1, keepdims=True)
    return MacroF1s(groups.sizes, groups.true * rates.diagonal(), groups.true, groups.true @ rates).values


def _clopper_pearson(hits: _Counts, trials: _Counts, tail: float, growth: float) -> tuple[Floats, Floats]:
    def lowest(count: _Counts) -> Floats:
        return np.where(count > 0, special.betaincinv(count * growth, (trials - count) * growth + 1, tail), 0)

    return lowest(hits), 1 - lowest(trials - hits)
