"""Exact inference on 2x2 tables that share one odds ratio: Fisher's test, extended over strata."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # It loads `optimize`, which is slow, on first use.
from numpy.typing import NDArray
from scipy import special

from sjp_audit.statistics.estimate import Estimate, Floats, Integers, Interval

SMALLEST_P = 1e-300  # Floats end soon after.
_TIE = 1 + 1e-7  # Equally likely counts may differ by rounding.
_LOG_ODDS_RANGE = 50


@dataclass(frozen=True)
class Tables:
    """One entry per stratum: its cases, those with the outcome, those with the word, and the `hits` with both.

    Given the first three, the hits are hypergeometric, and their sum over the strata is the test statistic.
    """

    cases: Integers
    outcomes: Integers
    holders: Integers
    hits: Integers

    @cached_property
    def expected(self) -> float:
        """The hits if the word said nothing about the outcome."""
        return float((self.holders * self.outcomes / self.cases).sum())

    @cached_property
    def z(self) -> float:
        """The signed Cochran-Mantel-Haenszel statistic: quick, but too bold for rare words."""
        share, others = self.outcomes / self.cases, (self.cases - self.holders) / np.maximum(self.cases - 1, 1)
        variance = (self.holders * share * (1 - share) * others).sum()
        return float((self.hits.sum() - self.expected) / np.sqrt(variance)) if variance else 0

    def p_value(self) -> float | None:
        """The chance of a sum no likelier than this one. Undefined if no stratum offers a comparison."""
        if not self._strata:
            return None
        excess, chances = self._distribution(0)
        observed = chances[excess == 0].sum()
        return float(np.clip(chances[chances <= observed * _TIE].sum(), SMALLEST_P, 1))

    def odds_ratio(self) -> Estimate:
        """The conditional maximum-likelihood estimate with its exact interval. Zero or infinite at the extremes."""
        n = int(self.holders.sum())
        if not self._strata:
            return Estimate(None, n)
        # Far from the estimate, the chance of the observed sum would underflow. So start near it and tilt from there.
        centre = self._rough_log_odds()
        excess, chances = self._distribution(centre)
        logs = np.log(chances)

        def odds_at(weights: Floats | NDArray[np.bool], target: float) -> float:
            """The odds ratio at which the mean of `weights` over the possible sums is `target`."""

            def gap(tilt: float) -> float:
                tilted = logs + tilt * excess
                tilted = np.exp(tilted - tilted.max())
                return float(weights @ tilted / tilted.sum() - target)

            return float(np.exp(centre + scipy.optimize.brentq(gap, -_LOG_ODDS_RANGE, _LOG_ODDS_RANGE, xtol=1e-9)))

        is_least, is_most = excess[0] == 0, excess[-1] == 0

        def bounds(tail: float, _cases: int) -> Interval:
            return Interval(
                0.0 if is_least else odds_at(excess >= 0, tail),
                np.inf if is_most else odds_at(excess <= 0, tail),
            )

        return Estimate(0.0 if is_least else np.inf if is_most else odds_at(excess, 0), n, bounds)

    @cached_property
    def _strata(self) -> list[tuple[Floats, Floats]]:
        """Where more than one count is possible: each count less the observed one, and its unscaled log chance."""
        least, most = np.maximum(0, self.holders + self.outcomes - self.cases), np.minimum(self.holders, self.outcomes)
        strata = []
        for at in np.flatnonzero(least < most):
            hits, holders, outcomes = np.arange(least[at], most[at] + 1.0), self.holders[at], self.outcomes[at]
            cells = np.array([hits, holders - hits, outcomes - hits, self.cases[at] - holders - outcomes + hits])
            strata.append((hits - self.hits[at], -special.gammaln(cells + 1).sum(axis=0)))
        return strata

    def _distribution(self, log_odds: float) -> tuple[Floats, Floats]:
        """The sums that are possible within float range, less the observed one, and their chances."""
        first, chances = 0.0, np.ones(1)
        for excess, logs in self._strata:
            tilted = logs + log_odds * excess
            start, own = _trimmed(np.exp(tilted - tilted.max()))
            skipped, chances = _trimmed(np.convolve(chances, own / own.sum()))
            first += excess[start] + skipped
        return np.arange(first, first + len(chances), dtype=np.float64), chances

    def _rough_log_odds(self) -> float:
        """Where the strata's likeliest counts add up to the observed sum."""
        steps = np.concatenate([-np.diff(logs) for _, logs in self._strata])
        above_least = -int(sum(excess[0] for excess, _ in self._strata))
        return float(np.sort(steps)[max(above_least - 1, 0) : above_least + 1].mean())


def _trimmed(chances: Floats) -> tuple[int, Floats]:
    kept = np.flatnonzero(chances > SMALLEST_P * 1e-5)
    return int(kept[0]), chances[kept[0] : kept[-1] + 1]
