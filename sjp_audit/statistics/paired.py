"""Differences between two models on the same cases. Each is positive where the new model is worse."""

from collections.abc import Callable

import numpy as np
from scipy import special

from sjp_audit.statistics.calibration import equal_mass_bins, expected_calibration_error
from sjp_audit.statistics.classification import distinct_rows
from sjp_audit.statistics.estimate import Estimate, Floats, Integers, Interval
from sjp_audit.statistics.means import Moments, signed_mean

_DRAWS = 8000


def macro_f1_drop(truth: Integers, old: Integers, new: Integers) -> Estimate:
    """The old predictions' macro-F1 minus the new ones'; undefined for fewer than two classes.

    The interval comes from Dirichlet draws of the joint table of truth and both predictions. For the upper end each
    class gains one case that only the new model gets wrong, and for the lower end one that only the old model does.
    A bootstrap would give two models that agree on ten cases the interval [0, 0].
    """
    classes = np.unique(truth)
    if len(classes) < 2:
        return Estimate(None, len(truth))
    other = np.roll(classes, 1)
    broken, mended = np.column_stack([classes, classes, other]), np.column_stack([classes, other, classes])
    rows = np.vstack([np.column_stack([truth, old, new]), broken, mended])
    cells, cell_of = distinct_rows(rows)
    counts, worse, better = (
        np.bincount(part, minlength=len(cells)) for part in np.split(cell_of, [len(truth), len(truth) + len(classes)])
    )
    is_true, is_old, is_new = (cells[:, [column]] == classes for column in range(3))

    def drop(weights: Floats) -> Floats:
        before, after = (
            weights @ (2.0 * (is_true & said)) / (weights @ (1.0 * is_true + said)) for said in (is_old, is_new)
        )
        return np.asarray((before - after).mean(axis=-1))

    def quantile(weights: Floats, level: float) -> float:
        return float(np.quantile(drop(np.random.default_rng(0).gamma(weights, size=(_DRAWS, len(cells)))), level))

    def bounds(tail: float, cases: int) -> Interval:
        scaled = counts * cases / len(truth)
        return Interval(quantile(scaled + better, tail), quantile(scaled + worse, 1 - tail))

    return Estimate(float(drop(counts.astype(np.float64))), len(truth), bounds)


def ece_rise(truth: Integers, old: Floats, new: Floats) -> Estimate:
    """The new probabilities' plug-in ECE minus the old ones', with an interval for the difference of the true ones.

    Noise inflates the two figures unequally, which a paired bootstrap would take for a change. So each end allows in
    full for the inflation of one figure, and combines the rest of the two models' own margins with their correlation
    (Zou and Donner's MOVER). `_rise_by_direction` takes over where it is tighter. Two models cannot differ by more than
    their answers do, which caps the interval.
    """
    before, after = _Ece(truth, old), _Ece(truth, new)
    varies = min(before.shares.std(), after.shares.std()) > 1e-12
    correlation = float(np.corrcoef(before.shares, after.shares)[0, 1]) if varies else 0.0
    in_one_bin = before.bin_of == after.bin_of
    moved = np.where(in_one_bin, abs(after.gaps - before.gaps), abs(after.gaps) + abs(before.gaps)).clip(0, 1)
    most_moved = Moments.of(moved)
    rise_at_least, fall_at_least = _rise_by_direction(before, after), _rise_by_direction(after, before)
    value = after.value - before.value

    def margin(too_high: _Ece, too_low: _Ece, tail: float, cases: int) -> float:
        below, above = too_high.margins(tail, cases)[0], too_low.margins(tail, cases)[1]
        inflation = min(below, too_high.inflation * np.sqrt(len(truth) / cases))
        below -= inflation
        unmet = Moments(0).bounds(tail, cases).high  # The share of cases of a kind that none of these is.
        return float(inflation + np.sqrt(max(0, below**2 + above**2 - 2 * correlation * below * above)) + unmet)

    def bounds(tail: float, cases: int) -> Interval:
        cap = most_moved.bounds(tail, cases).high
        low, high = value - margin(after, before, tail, cases), value + margin(before, after, tail, cases)
        return Interval(max(-cap, low, rise_at_least(tail, cases)), min(cap, high, -fall_at_least(tail, cases)))

    return Estimate(value, len(truth), bounds)


def _rise_by_direction(before: "_Ece", after: "_Ece") -> Callable[[float, int], float]:
    """A lower bound that is tight when both models err mostly one way, as when both are overconfident.

    The rise is then that of the mean gap, a paired mean in which the luck of the labels largely cancels. A bin in which
    the old model errs the other way takes off twice the smaller of its gap and its change, so at most twice any blend
    of the two. Which bins those are is unknown, and the worst set counts. That needs no correction, since only the
    bound on the true set has to hold.
    """
    direction, n = 1 if after.gaps.mean() >= 0 else -1, len(after.gaps)
    rises = direction * (after.gaps - before.gaps)
    reach = max(1, np.abs(rises).max())  # A case of a kind that none of these is counts as 1, as in the other bounds.
    mean_rise = signed_mean(rises / reach)

    def by_bin(model: _Ece, per_case: Floats) -> Floats:
        """Bins are paired by number. Only those of the old model can take anything off."""
        return np.bincount(model.bin_of, per_case, len(before.bins.counts))[: len(before.bins.counts)] / n

    contrary = by_bin(before, -direction * before.gaps)
    contrary_errors = np.sqrt(before.bins.variances) * before.bins.counts / n
    changes = by_bin(after, direction * after.gaps) + contrary
    stays = before.bin_of == after.bin_of
    left = by_bin(before, np.where(stays, rises**2, 2 * before.gaps**2))
    change_errors = np.sqrt((left + by_bin(after, ~stays * 2 * after.gaps**2)) / n)

    def at_least(tail: float, cases: int) -> float:
        assert mean_rise.bounds is not None
        noise = np.sqrt(n / cases)
        blend = (changes / (2 * noise * contrary_errors)).clip(0, 1)  # A small change says more than a noisy gap.
        sizes = blend * contrary + (1 - blend) * changes
        variances = (noise * (blend * contrary_errors + (1 - blend) * change_errors)) ** 2
        order = np.argsort(-np.arctan2(sizes, variances))  # The worst set is the first few by size per variance.
        worst = (sizes[order].cumsum() + special.ndtri(1 - tail) * np.sqrt(variances[order].cumsum())).max()
        return float(reach * mean_rise.bounds(tail, cases).low - 2 * max(0, worst))

    return at_least


class _Ece:
    """One model's ECE, case by case."""

    def __init__(self, truth: Integers, probabilities: Floats) -> None:
        bins, confidence = equal_mass_bins(probabilities, truth), probabilities.max(axis=1)
        self.bins, self._estimate = bins, expected_calibration_error(bins)
        self.bin_of = np.repeat(np.arange(len(bins.counts)), bins.counts)[confidence.argsort().argsort()]
        self.gaps = confidence - (probabilities.argmax(axis=1) == truth)
        self.shares = self.gaps * np.sign(bins.confidence - bins.accuracy)[self.bin_of]
        self.value = float(self.shares.mean())
        # The ECE that noise alone would give it, were it perfectly calibrated.
        self.inflation = np.sqrt(2 / np.pi * np.bincount(self.bin_of, confidence * (1 - confidence))).sum() / len(truth)

    def margins(self, tail: float, cases: int) -> tuple[float, float]:
        assert self._estimate.bounds is not None
        low, high = self._estimate.bounds(tail, cases)
        return max(0, self.value - low), max(0, high - self.value)
