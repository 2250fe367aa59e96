"""A figure with its uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

CONFIDENCE = 0.95


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """`value` is `None` where it is undefined. `n` counts cases.

    `bounds(tail, cases)` is the interval that misses on each side with probability `tail`, had there been `cases`
    cases like these. The gate uses it to correct for multiple testing and to say how many cases would settle a finding.
    """

    value: float | None
    n: int
    bounds: Callable[[float, int], Interval] | None = field(default=None, repr=False, compare=False)
    _intervals: dict[float, Interval] = field(default_factory=dict, init=False, repr=False, compare=False)

    def interval(self, confidence: float = CONFIDENCE) -> Interval | None:
        if self.value is None or self.bounds is None:
            return None
        if confidence not in self._intervals:
            low, high = self.bounds((1 - confidence) / 2, self.n)
            self._intervals[confidence] = Interval(min(float(low), self.value), max(float(high), self.value))
        return self._intervals[confidence]

    def mapped(self, rising: Callable[[float], float]) -> "Estimate":
        """The estimate of a rising function of this figure."""
        if self.value is None or (bounds := self.bounds) is None:
            return Estimate(None if self.value is None else rising(self.value), self.n)
        return Estimate(rising(self.value), self.n, lambda tail, cases: Interval(*map(rising, bounds(tail, cases))))
