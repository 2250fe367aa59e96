"""How much to ask of a model at once, so that a killed run loses only seconds."""

import math
from collections.abc import Iterable, Mapping

from sjp_audit.scoring.budget import Budget

SECONDS_PER_CALL = 4
_OVER_THE_QUICKEST = 3  # Where even the smallest call is slow, smaller ones would only repeat that delay.


class Pace:
    """Starts with one text, and grows step by step for as long as calls stay short."""

    def __init__(self, *, by_time: bool = False, budget: Budget | None = None) -> None:
        self._budget = budget or Budget()
        self._by_time = by_time or self._budget.is_timed
        self._characters = 0.0 if self._by_time else math.inf
        self._quickest = math.inf

    def choose(self, keys: Iterable[bytes], texts: Mapping[bytes, str], most: int) -> list[bytes]:
        """From the front. That keeps a case's edits in step, so the blocks that they share are still at hand."""
        chosen, characters = list[bytes](), 0
        for key in keys:
            if not chosen:
                most = min(most, self._budget.calls_left())
            characters += len(texts[key])
            if chosen and (characters > self._characters or len(chosen) == most):
                break
            chosen.append(key)
        return chosen

    def note(self, texts: Iterable[str], seconds: float) -> None:
        if self._by_time:
            characters = sum(map(len, texts))
            self._quickest = min(self._quickest, seconds)
            target = max(SECONDS_PER_CALL, _OVER_THE_QUICKEST * self._quickest)
            affordable = characters * target / max(seconds, 1e-9)
            self._characters = min(affordable, max(self._characters, 2 * characters) + characters / 2)
