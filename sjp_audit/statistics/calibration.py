"""Expected calibration error and temperature scaling (Guo et al. 2017)."""

from dataclasses import dataclass

import numpy as np
import scipy  # It loads `optimize`, which is slow, on first use.
from scipy import special

from sjp_audit.statistics.estimate import Estimate, Floats, Integers, Interval
from sjp_audit.statistics.means import Moments

BINS = 15
TEMPERATURE_RANGE = (0.02, 50.0)


@dataclass(frozen=True)
class Bins:
    """Each bin's number of cases, mean confidence and share of right predictions."""

    counts: Integers
    confidence: Floats
    accuracy: Floats

    @property
    def variances(self) -> Floats:
        """Of each bin's accuracy. A small bin without a mistake still has noise, hence the smoothing."""
        smoothed = (self.accuracy * self.counts + 1) / (self.counts + 2)
        return np.asarray(np.maximum(smoothed * (1 - smoothed), self.confidence * (1 - self.confidence)) / self.counts)


def equal_mass_bins(probabilities: Floats, truth: Integers) -> Bins:
    """Bin the cases by top-label confidence. Equal confidences share a bin, or row order would matter."""
    confidence = probabilities.max(axis=1)
    upper_edges = np.unique([part[-1] for part in np.array_split(np.sort(confidence), BINS) if len(part)])
    bin_of = np.searchsorted(upper_edges, confidence)
    counts = np.bincount(bin_of)
    right = probabilities.argmax(axis=1) == truth
    return Bins(counts, np.bincount(bin_of, confidence) / counts, np.bincount(bin_of, right) / counts)


def expected_calibration_error(bins: Bins) -> Estimate:
    """The usual plug-in ECE, with an interval for the true one.

    Noise in a bin counts as error, so the plug-in figure is too high: about 0.08 for 300 perfectly calibrated cases.
    That bias makes the upper bound safe as it is. The lower bound subtracts all that noise can add (the triangle
    inequality), or, if that is higher, bounds the overall gap between confidence and accuracy, which has no bias.
    """
    n = int(bins.counts.sum())
    weights, gaps, variance = bins.counts / n, bins.confidence - bins.accuracy, bins.variances
    value = float(weights @ np.abs(gaps))
    right = Moments.of((np.arange(n) < np.rint(bins.counts @ bins.accuracy)).astype(np.float64))

    def bounds(tail: float, cases: int) -> Interval:
        noise = np.sqrt(variance * n / cases)
        error = np.sqrt(weights**2 @ noise**2)
        observed = value if cases == n else _expected_plug_in(weights, gaps, variance, noise)
        z_of_two_bounds = special.ndtri(1 - tail / 2)
        from_noise = np.sqrt(2 / np.pi) * weights @ noise + z_of_two_bounds * np.sqrt(1 - 2 / np.pi) * error
        low = max(0, observed - from_noise, abs(weights @ gaps) - z_of_two_bounds * error)
        # With few bins or few mistakes the normal margin is too narrow, and the binomial one takes over.
        binomial_margin = max(abs(end - right.mean) for end in right.bounds(tail, cases))
        return Interval(low, min(1, observed + max(special.ndtri(1 - tail) * error, binomial_margin)))

    return Estimate(value, n, bounds)


def _expected_plug_in(weights: Floats, gaps: Floats, variance: Floats, noise: Floats) -> float:
    """What the plug-in ECE would be with other `noise`, once today's noise is taken out of the gaps."""
    squared = weights @ gaps**2
    true_gaps = gaps * np.sqrt(max(0.0, float(1 - weights @ variance / squared))) if squared else gaps
    z = true_gaps / noise
    return float(weights @ (noise * np.sqrt(2 / np.pi) * np.exp(-(z**2) / 2) + true_gaps * special.erf(z / np.sqrt(2))))


def log_probabilities(probabilities: Floats) -> Floats:
    """Logarithms that stay finite where a model answers exactly zero."""
    return np.log(np.where(probabilities > 0, probabilities, np.finfo(np.float64).eps))


def scale(probabilities: Floats, temperature: float | None) -> Floats:
    if temperature is None:
        return probabilities
    return special.softmax(log_probabilities(probabilities) / temperature, axis=1)


def fit_temperature(probabilities: Floats, truth: Integers) -> Estimate:
    """The temperature with the least log loss, with a Wald interval on its inverse.

    It is undefined where the loss keeps falling towards an end of `TEMPERATURE_RANGE`: the model made no mistake, or
    its confidence says nothing about being right.
    """
    logits = log_probabilities(probabilities)
    true_logit = logits[np.arange(len(truth)), truth]

    def slope(temperature: float) -> float:
        return float(np.sum(true_logit - (scale(probabilities, temperature) * logits).sum(axis=1)))

    coldest, hottest = TEMPERATURE_RANGE
    if not slope(coldest) < -1e-9 < 1e-9 < slope(hottest):
        return Estimate(None, len(truth))
    temperature = float(scipy.optimize.brentq(slope, coldest, hottest))
    scaled = scale(probabilities, temperature)
    information = np.sum(scaled * (logits - (scaled * logits).sum(axis=1, keepdims=True)) ** 2)

    def bounds(tail: float, cases: int) -> Interval:
        margin = special.ndtri(1 - tail) / np.sqrt(information * cases / len(truth))
        return Interval(1 / (1 / temperature + margin), 1 / max(1 / temperature - margin, 1 / hottest))

    return Estimate(temperature, len(truth), bounds)
