"""Means over cases."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from sjp_audit.statistics.estimate import Estimate, Floats, Interval


def bounded_mean(per_case: ArrayLike) -> Estimate:
    """The mean of values between 0 and 1, with Gaffke's interval.

    That interval allows for one more case at the far end of the range, so it holds for rare events. On zeros and ones
    it is the Clopper-Pearson interval; on values that vary little it is much narrower.
    """
    values = np.sort(np.asarray(per_case, dtype=np.float64))
    if not len(values):
        return Estimate(None, 0)
    if not (values[0] >= 0 and values[-1] <= 1):
        raise ValueError(f"Each case's value must lie between 0 and 1; these run from {values[0]} to {values[-1]}.")
    moments = Moments.of(values)
    return Estimate(moments.mean, len(values), moments.bounds)


def signed_mean(per_case: Floats) -> Estimate:
    """`bounded_mean` for differences of probabilities, which lie between -1 and 1."""
    return bounded_mean(((per_case + 1) / 2).clip(0, 1)).mapped(lambda share: 2 * share - 1)


def mean_of_groups(groups: Sequence[Estimate]) -> Estimate:
    """Independent groups weighted alike, however small. Their margins add in quadrature (Zou and Donner's MOVER)."""
    values, n = np.array([group.value for group in groups], dtype=np.float64), sum(group.n for group in groups)

    def bounds(tail: float, cases: int) -> Interval:
        ends = np.array([group.bounds(tail, round(group.n * cases / n)) for group in groups if group.bounds])
        below, above = np.linalg.norm(ends - values[:, None], axis=0) / len(groups)
        return Interval(values.mean() - below, values.mean() + above)

    return Estimate(float(values.mean()), n, bounds)


def pooled_share(hits: Floats, counts: Floats) -> Estimate:
    """A share of all instances, given each case's hits and count. Only cases with an instance count."""
    hits, counts = hits[counts > 0], counts[counts > 0]
    if not len(counts):
        return Estimate(None, 0)
    value = float(hits.sum() / counts.sum())
    return from_influences(value, (hits - value * counts) / counts.sum())


def from_influences(value: float, influences: NDArray[np.number]) -> Estimate:
    """A figure between 0 and 1 that is no mean of cases, given its derivative by each case's weight.

    To first order it is the mean of the cases' pseudo-values, which get the interval of `bounded_mean`.
    """
    return Estimate(value, len(influences), Moments.of(np.sort(value + len(influences) * influences)).bounds)


class Moments(NamedTuple):
    """A sample's mean and its second and third central moments, which are all that Gaffke's interval needs here."""

    mean: float
    second: float = 0
    third: float = 0

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        mean = float(values.sum()) / len(values)
        centred = values - mean
        return cls(mean, float(centred @ centred) / len(values), float((centred * centred) @ centred) / len(values))

    def bounds(self, tail: float, cases: int) -> Interval:
        mirrored = Moments(1 - self.mean, self.second, -self.third)
        return Interval(1 - mirrored._upper_bound(tail, cases), self._upper_bound(tail, cases))

    def _upper_bound(self, tail: float, cases: int) -> float:
        """The upper quantile of the mean of the sample and one added 1 under flat Dirichlet weights.

        Two points with the same first three moments stand in for them. Their weighted mean is a scaled beta variable,
        so no simulation is needed.
        """
        added, kept, distance = 1 / (cases + 1), cases / (cases + 1), 1 - self.mean
        pull = added * distance
        spread = math.sqrt(kept * (self.second + pull * distance))
        if spread < 1e-12:
            return 1.0
        skew = (kept * (self.third - 3 * self.second * pull - pull**3) + added * (kept * distance) ** 3) / spread**3
        share = (1 - skew / math.sqrt(4 + skew**2)) / 2
        quantile = float(special.betaincinv((cases + 1) * share, (cases + 1) * (1 - share), 1 - tail))
        bound = self.mean + pull + spread * (quantile - share) / math.sqrt(share * (1 - share))
        return min(max(round(bound, 12), 0.0), 1.0)


def pooled_mean(totals: Floats, counts: Floats) -> Estimate:
    """The mean over all instances, given each case's total and count, with a t interval clustered by case."""
    n = len(totals)
    if not counts.sum():
        return Estimate(None, n)
    value = float(totals.sum() / counts.sum())
    contributing = np.count_nonzero(counts)
    if contributing < 2:
        return Estimate(value, n)
    error = np.sqrt(np.sum((totals - value * counts) ** 2) * contributing / (contributing - 1)) / counts.sum()

    def bounds(tail: float, cases: int) -> Interval:
        margin = special.stdtrit(contributing - 1, 1 - tail) * error * np.sqrt(n / cases)
        return Interval(value - margin, value + margin)

    return Estimate(value, n, bounds)
