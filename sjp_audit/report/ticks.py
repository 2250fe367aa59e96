"""Round numbers for the axis of a chart."""

import math

_MOST_STEPS = 5


def round_step(width: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that covers `width` in at most five steps."""
    power = 10.0 ** math.floor(math.log10(width / _MOST_STEPS))
    return next(factor * power for factor in (1, 2, 5, 10) if width / (factor * power) <= _MOST_STEPS)
