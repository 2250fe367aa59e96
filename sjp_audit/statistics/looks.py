"""When to look at a growing sample, and how much of the risk of error each look may spend."""

from typing import NamedTuple

from sjp_audit.statistics.estimate import CONFIDENCE

FIRST_LOOK = 400  # With fewer, not even a model without a flip could pass at the first look's confidence.
_FIRST_SHARE = 0.1  # It halves with each look, so the last keeps over four fifths and loses little power.


class Look(NamedTuple):
    most: int | None  # Cases. `None` is all.
    confidence: float


ONLY_LOOK = Look(None, CONFIDENCE)


def planned_looks(cases: int) -> list[Look]:
    """The looks' risks add up to that of one interval, so the interval holds at whichever look one stops."""
    risk, early = 1 - CONFIDENCE, list[Look]()
    while 2 * (most := FIRST_LOOK * 2 ** len(early)) <= cases:
        early.append(Look(most, 1 - risk * _FIRST_SHARE / 2 ** len(early)))
    return [*early, Look(None, CONFIDENCE + sum(1 - look.confidence for look in early))]
