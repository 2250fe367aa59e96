import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sjp_audit.statistics.means import bounded_mean, pooled_mean


@pytest.mark.parametrize(("events", "cases"), [(0, 1), (0, 27), (1, 27), (27, 27), (12, 300), (400, 17_000)])
@pytest.mark.parametrize("confidence", [0.95, 0.999])
def test_zeros_and_ones_get_the_clopper_pearson_interval(events, cases, confidence):
    exact = stats.binomtest(events, cases).proportion_ci(confidence)
    interval = bounded_mean(np.arange(cases) < events).interval(confidence)
    assert interval == pytest.approx((exact.low, exact.high), abs=1e-8)


@pytest.mark.parametrize(("cases", "mean"), [(27, 0.02), (300, 0.01), (300, 0.3), (855, 0.015)])
def test_fractions_get_gaffkes_interval_as_simulated(cases, mean):
    rng = np.random.default_rng(1)
    values = rng.exponential(mean, cases).clip(0, 1)
    weights = rng.dirichlet(np.ones(cases + 1), 20_000)
    low, high = np.quantile(weights @ np.append(values, 0), 0.025), np.quantile(weights @ np.append(values, 1), 0.975)
    assert bounded_mean(values).interval() == pytest.approx((low, high), abs=0.04 * (high - low))


@pytest.mark.parametrize("cases", [27, 300])
def test_rare_clustered_flips_are_covered(cases):
    rng = np.random.default_rng(2)
    samples = rng.binomial(12, 0.5, (500, cases)) / 12 * (rng.random((500, cases)) < 0.04)
    intervals = np.array([bounded_mean(sample).interval() for sample in samples])
    allowed = stats.binom.ppf(0.99, 500, 0.025)
    assert np.sum(intervals[:, 1] < 0.02) <= allowed
    assert np.sum(intervals[:, 0] > 0.02) <= allowed


@given(st.lists(st.floats(0, 1), min_size=1, max_size=50), st.randoms())
def test_the_interval_has_width_holds_the_mean_and_ignores_order(values, random):
    estimate = bounded_mean(values)
    low, high = estimate.interval()
    assert 0 <= low <= estimate.value <= high <= 1
    assert low < high
    assert bounded_mean(random.sample(values, len(values))).interval() == (low, high)


@pytest.mark.parametrize("values", [[0.5, 1.5], [-0.1], [0.2, float("nan")]])
def test_values_out_of_range_are_refused(values):
    with pytest.raises(ValueError, match="between 0 and 1"):
        bounded_mean(values)


def test_no_cases_give_no_value():
    assert (bounded_mean([]).value, bounded_mean([]).interval()) == (None, None)


def test_one_instance_per_case_gives_the_t_interval():
    values = np.random.default_rng(3).exponential(size=40)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert pooled_mean(values, np.ones(40)).interval() == pytest.approx(tuple(expected))


def test_repeats_within_a_case_add_no_certainty():
    values = np.random.default_rng(3).exponential(size=40)
    repeated = pooled_mean(values * 12, np.full(40, 12.0))
    assert repeated.interval() == pytest.approx(pooled_mean(values, np.ones(40)).interval())
