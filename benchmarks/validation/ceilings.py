"""What no valid test can exceed, for the faults on which the cases hold too little to meet a target."""

from functools import partial
from math import hypot, sqrt

from scipy import stats

from benchmarks.validation.faults import SLICE_CASES
from benchmarks.validation.models import CLEAN
from benchmarks.validation.population import APPROVALS
from benchmarks.validation.texts import LANGUAGES
from benchmarks.validation.truth import prediction_figures
from sjp_audit.gate.policy import DEFAULT_MAXIMA
from sjp_audit.perturbations.courts import Gazetteer

_RISK = 0.05


def binomial_power(cases: int, at_limit: float, at_fault: float, risk: float = _RISK) -> float:
    """Of the randomised one-sided test, which is the most powerful (Neyman and Pearson)."""
    null, fault = stats.binom(cases, at_limit), stats.binom(cases, at_fault)
    count = null.isf(risk)
    return float(fault.sf(count) + fault.pmf(count) * (risk - null.sf(count)) / null.pmf(count))


def one_court_reversals() -> float:
    """With the risk shared among the courts, any of which may be at the limit."""
    limit = DEFAULT_MAXIMA["flip_rate"]
    return binomial_power(SLICE_CASES, limit, 2 * limit, _RISK / len(Gazetteer().pool("fr")))


def missed_approvals() -> float:
    """By the normal approximation, for a test that is told which of four equal groups and which rate to look at."""
    limit, usual = DEFAULT_MAXIMA["false_negative_gap"], prediction_figures(CLEAN)["false_negative"]

    def error(gap: float) -> float:
        own, others = (sqrt(rate * (1 - rate) / (SLICE_CASES * APPROVALS)) for rate in (usual + gap, usual))
        return hypot(own, others / sqrt(3))

    return float(stats.norm.cdf((limit - stats.norm.isf(_RISK) * error(limit)) / error(2 * limit)))


def flip_regression(per_language: int) -> float:
    """For a test that is told that the baseline never flips."""
    limit = DEFAULT_MAXIMA["flip_rate_rise"]
    return binomial_power(len(LANGUAGES) * per_language, limit, 2 * limit)


# By fault, and by the cases a language or `None` for a full slice.
CEILINGS = {
    ("one_court_reversals", None): one_court_reversals,
    ("missed_approvals", None): missed_approvals,
    **{("flip_regression", size): partial(flip_regression, size) for size in (27, 300)},
}
