"""How far groups lie apart. The widest gap among many is too wide by chance alone, and the bounds allow for that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sjp_audit.statistics.estimate import Estimate, Floats, Integers, Interval
from sjp_audit.statistics.group_figures import GroupFigures
from sjp_audit.statistics.means import mean_of_groups

FEWEST_CASES = 15  # A figure that rests on fewer can keep a gap from passing, but never makes it fail.


class Contrast(NamedTuple):
    """How far the figure of one group lies above that of another, or a bound on that."""

    size: float
    higher: int
    lower: int


@dataclass(frozen=True)
class Gap:
    """The largest figure minus the smallest, among the groups that have one."""

    figures: GroupFigures
    n: int

    @cached_property
    def estimate(self) -> Estimate:
        widest = self.widest()
        return Estimate(widest.size, self.n, self._bounds) if widest else Estimate(None, self.n)

    @property
    def can_fail(self) -> bool:
        return len(self._large_groups(1)) > 1

    def widest(self, *, among_large: bool = False) -> Contrast | None:
        """The groups with the highest and the lowest figure, and their plain difference."""
        groups = self._large_groups(1) if among_large else np.flatnonzero(self.figures.is_defined)
        if len(groups) < 2:
            return None
        values = self.figures.values[groups]
        return Contrast(float(np.ptp(values)), int(groups[values.argmax()]), int(groups[values.argmin()]))

    def surest(self, tail: float, growth: float = 1) -> Contrast | None:
        """The highest lower bound on the gap, with the two groups that it points to. All bounds tried hold at once.

        The other groups taken together lie between the highest and the lowest, so a group's distance from them bounds
        the gap too, and with less noise than its distance from any one.
        """
        groups = self._large_groups(growth)
        if len(groups) < 2:
            return None
        large = self.figures.only(groups)
        others = large.others() if len(groups) > 2 else None
        tail /= 2 if others else 1
        below, above = large.margins(tail / (len(groups) * (len(groups) - 1)), growth)
        found = [_highest_bound(large.values, below, above, sign=-1)]
        if others:
            found += _against_others(large, others, tail / (2 * len(groups)), growth)
        bound, higher, lower = max(found)
        return Contrast(bound, int(groups[higher]), int(groups[lower]))

    def at_least(self, tail: float, growth: float = 1) -> float:
        return max(0, surest.size) if (surest := self.surest(tail, growth)) else 0

    def at_most(self, tail: float, growth: float = 1) -> float:
        """This end needs no correction: it is too low only if the bound of the one truly widest pair is."""
        defined = self.figures.only(self.figures.is_defined)
        below, above = defined.margins(tail, growth)
        return min(1, _highest_bound(defined.values, above, below, sign=1).size)

    def _bounds(self, tail: float, cases: int) -> Interval:
        return Interval(self.at_least(tail, cases / self.n), self.at_most(tail, cases / self.n))

    def _large_groups(self, growth: float) -> Integers:
        return np.flatnonzero(self.figures.is_defined & (self.figures.sizes * growth >= FEWEST_CASES))


def widest_of(gaps: Sequence[Gap]) -> tuple[int, Contrast] | None:
    """Which of the gaps is widest. Small groups count only for want of large ones, or it would nearly always be 1."""
    among_large = any(gap.can_fail for gap in gaps)
    found = [(number, widest) for number, gap in enumerate(gaps) if (widest := gap.widest(among_large=among_large))]
    return max(found, key=lambda each: each[1].size, default=None)


def largest_gap(gaps: Sequence[Gap], n: int) -> Estimate:
    """The largest of several gaps in the same `n` cases. Its upper end covers the small groups too."""
    defined = [gap for gap in gaps if gap.estimate.value is not None]
    rivals = [gap for gap in defined if gap.can_fail]
    if (widest := widest_of(gaps)) is None:
        return Estimate(None, n)

    def bounds(tail: float, cases: int) -> Interval:
        low = max((gap.at_least(tail / len(rivals), cases / n) for gap in rivals), default=0)
        return Interval(low, max(gap.at_most(tail, cases / n) for gap in defined))

    return Estimate(widest[1].size, n, bounds)


def lowest_figure(figures: GroupFigures) -> Estimate:
    """The worst of many groups is too low by chance alone, so here it is the upper end that is corrected."""
    defined = figures.only(figures.is_defined)
    values, n = defined.values, int(defined.sizes.sum())
    if len(values) < 2:
        return Estimate(None, n)

    def bounds(tail: float, cases: int) -> Interval:
        below, above = defined.margins(tail, cases / n)[0], defined.margins(tail / len(values), cases / n)[1]
        return Interval((values - below).min(), (values + above).min())

    return Estimate(float(values.min()), n, bounds)


def mean_figure(figures: GroupFigures) -> Estimate:
    """Groups weighted alike, however small."""
    groups = [figures.estimate(group) for group in np.flatnonzero(figures.is_defined).tolist()]
    return mean_of_groups(groups) if len(groups) > 1 else Estimate(None, sum(group.n for group in groups))


def disparity(figures: GroupFigures) -> Estimate:
    """The standard deviation of the groups' figures. For G groups it lies between gap / √(2G) and gap / 2."""
    values, n = figures.values[figures.is_defined], int(figures.sizes[figures.is_defined].sum())
    if (gap_bounds := Gap(figures, n).estimate.bounds) is None:
        return Estimate(None, n)

    def bounds(tail: float, cases: int) -> Interval:
        low, high = gap_bounds(tail, cases)
        return Interval(low / np.sqrt(2 * len(values)), high / 2)

    return Estimate(float(values.std()), n, bounds)


def _against_others(own: GroupFigures, others: GroupFigures, tail: float, growth: float) -> list[Contrast]:
    """The group most surely above the others and the one most surely below, each with its clearest opposite."""
    (below, above), (others_below, others_above) = own.margins(tail, growth), others.margins(tail, growth)
    over = own.values - others.values - np.hypot(below, others_above)
    under = others.values - own.values - np.hypot(others_below, above)
    high, low, groups = int(over.argmax()), int(under.argmax()), np.arange(len(over))
    return [
        Contrast(float(over[high]), high, int(np.where(groups == high, -np.inf, under).argmax())),
        Contrast(float(under[low]), int(np.where(groups == low, -np.inf, over).argmax()), low),
    ]


def _highest_bound(values: Floats, as_higher: Floats, as_lower: Floats, sign: int) -> Contrast:
    """The highest bound on a difference of two groups. Their margins add in quadrature (Zou and Donner's MOVER)."""
    higher, lower = _contenders(values, sign * as_higher), _contenders(-values, sign * as_lower)
    bounds = values[higher, None] - values[lower] + sign * np.hypot(as_higher[higher, None], as_lower[lower])
    bounds[higher[:, None] == lower] = -np.inf
    row, column = np.unravel_index(bounds.argmax(), bounds.shape)
    return Contrast(float(bounds[row, column]), int(higher[row]), int(lower[column]))


def _contenders(first: Floats, second: Floats) -> Integers:
    """Those that no other beats on both counts, so that thousands of groups need no table of all pairs.

    The runners-up are kept too, since a group cannot be paired with itself.
    """
    rest, kept = np.lexsort((-second, -first)), []
    for _ in range(2):
        leads = second[rest] > np.maximum.accumulate(np.append(-np.inf, second[rest]))[:-1]
        kept.append(rest[leads])
        rest = rest[~leads]
    return np.concatenate(kept)
