"""The model calls and the time that a run may use. Answers from the cache are free."""

import sys
from collections.abc import Callable
from time import monotonic

from sjp_audit.errors import BudgetSpent

_REMEDY = "ran out before this was settled. Raise it, or run again if the scores are cached."


class Budget:
    """Each of several `workers` has one, with an equal share of the calls."""

    def __init__(self, calls: int | None = None, minutes: float | None = None, workers: int = 1) -> None:
        self._calls, self._minutes, self._workers = calls, minutes, workers
        self._start = monotonic()
        self.counters: list[Callable[[], int]] = []  # Of the calls to each model.

    @property
    def is_timed(self) -> bool:
        return self._minutes is not None

    def calls_left(self) -> int:
        """At least one, or it raises `BudgetSpent`."""
        if self._minutes and monotonic() - self._start > 60 * self._minutes:
            raise BudgetSpent(f"The budget of {self._minutes:g} minutes {_REMEDY}")
        if self._calls is None:
            return sys.maxsize
        if (left := self._calls // self._workers - sum(count() for count in self.counters)) <= 0:
            raise BudgetSpent(f"The budget of {self._calls:,} model calls {_REMEDY}")
        return left
