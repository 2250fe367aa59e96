"""Coverage where the planted faults do not reach: unlike pairs of models, and few, many or unequal groups."""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from scipy.special import expit

from benchmarks.validation.population import Population
from benchmarks.validation.runs import SIZES, Row
from sjp_audit.statistics.calibration import equal_mass_bins, expected_calibration_error
from sjp_audit.statistics.estimate import Estimate
from sjp_audit.statistics.means import signed_mean
from sjp_audit.statistics.paired import ece_rise, macro_f1_drop
from tests.groups import simulated

# The old and the new model's logit, from a calibrated one, a part of it, and noise.
PAIRS = {
    "nudged": lambda whole, part, noise: (whole, whole + 0.05 * noise),
    "noisy": lambda whole, part, noise: (whole, whole + noise),
    "overconfident": lambda whole, part, noise: (whole, 3 * whole),
    "both overconfident": lambda whole, part, noise: (2 * whole, 2 * (whole + noise)),
    "from timid to bold": lambda whole, part, noise: (0.8 * whole, 1.3 * whole),
    "vaguer, calibrated": lambda whole, part, noise: (whole, part / np.sqrt(1 + np.pi * 9 / 8)),
    "rarely inverted": lambda whole, part, noise: (whole, np.where(noise > 2.3, -whole, whole)),
}
GROUP_SIZES = {
    "2 groups of 400": [400] * 2,
    "4 groups of 200": [200] * 4,
    "26 unequal groups": (3000 * simulated.unequal_shares(26)).round().astype(int).tolist(),
    "100 groups of 80": [80] * 100,
}
_GAPS = {"false_negative_gap": simulated.false_negative_rates, "macro_f1_gap": simulated.macro_f1s}


def interval_runs(population: Population, repetition: int) -> Iterator[Row]:
    for pair, size in product(PAIRS, SIZES):
        for metric, estimate in _compare(pair, size, np.random.default_rng([size, repetition])).items():
            yield _row(pair, size, metric, estimate, _truths(pair)[metric])
    for (layout, sizes), extra, (metric, figure) in product(GROUP_SIZES.items(), (0, 0.2), _GAPS.items()):
        missed = 0.35 + extra * (np.arange(len(sizes)) == 0)
        truth, [gap] = simulated.gaps(figure, sizes, 0.15, missed, samples=1, seed=repetition)
        yield _row(f"{layout}, one {extra} worse", sum(sizes), metric, gap.estimate, truth)


def _row(setting: str, size: int, metric: str, estimate: Estimate, truth: float) -> Row:
    interval = estimate.interval()
    covers = bool(interval.low <= truth <= interval.high) if interval else None
    return {"setting": setting, "size": size, "metric": metric, "covers": covers}


@cache
def _truths(pair: str) -> dict[str, float]:
    return {name: each.value for name, each in _compare(pair, 1_000_000, np.random.default_rng(0)).items()}


def _compare(pair: str, size: int, random: np.random.Generator) -> dict[str, Estimate]:
    part = random.normal(-2, 1.5, size)
    whole = part + random.normal(0, 3, size)
    truth = (random.random(size) < expit(whole)).astype(np.intp)
    logits = PAIRS[pair](whole, part, random.normal(size=size))
    old, new = (np.column_stack([expit(-each), expit(each)]) for each in logits)
    edits = random.normal(0, 0.3, (size, 1)) + random.normal(0, 0.1, (size, 4))  # A case's edits act alike.
    old_flips, new_flips = (((each[:, None] + edits > 0) != (each[:, None] > 0)).mean(axis=1) for each in logits)
    return {
        "macro_f1_drop": macro_f1_drop(truth, old.argmax(axis=1), new.argmax(axis=1)),
        "ece_rise": ece_rise(truth, old, new),
        "ece": expected_calibration_error(equal_mass_bins(new, truth)),
        "flip_rate_rise": signed_mean(new_flips - old_flips),
    }
