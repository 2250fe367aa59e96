"""Coverage cannot tell a right margin from a nearly right one. These compare the margins with other answers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.special import expit

from sjp_audit.statistics.association import Strata
from sjp_audit.statistics.calibration import Bins, expected_calibration_error, fit_temperature
from sjp_audit.statistics.classification import class_f1, macro_f1
from sjp_audit.statistics.estimate import Estimate
from sjp_audit.statistics.gaps import FEWEST_CASES, Gap, disparity, largest_gap, lowest_figure, mean_figure
from sjp_audit.statistics.group_figures import Shares, group_macro_f1s, group_shares
from sjp_audit.statistics.means import bounded_mean, pooled_mean, pooled_share, signed_mean
from sjp_audit.statistics.paired import ece_rise, macro_f1_drop


def two_columns(positive):
    return np.column_stack([1 - positive, positive])


def shares(*counts):
    hits, sizes = np.array(counts).T
    return Shares(sizes, hits)


def exact(hits, size, confidence=0.95):
    return np.array(stats.binomtest(hits, size).proportion_ci(confidence))


def estimates(truth, p, group):
    predicted = (p > 0.5).astype(int)
    errors, f1s = group_shares(group, predicted != truth), group_macro_f1s(group, truth, predicted)
    gaps = [Gap(figures, len(p)) for figures in (errors, f1s)]
    return [
        bounded_mean(p),
        signed_mean(p - truth),
        pooled_share(p, 1.0 + truth),
        class_f1(truth, predicted),
        macro_f1(truth, predicted),
        macro_f1_drop(truth, predicted, (p > 0.7).astype(int)),
        fit_temperature(two_columns(p), truth),
        *(gap.estimate for gap in gaps),
        largest_gap(gaps, len(p)),
        *(summary(figures) for summary in (lowest_figure, mean_figure, disparity) for figures in (errors, f1s)),
    ]


@settings(max_examples=3)
@given(st.integers(0, 1000), st.integers(2, 4), st.integers(2, 9))
def test_the_interval_foreseen_for_more_cases_is_that_of_the_cases_repeated(seed, groups, times):
    """The cases needed and the check on repeated texts rest on this."""
    rng = np.random.default_rng(seed)
    group = np.arange(200) % groups
    p = expit(rng.normal(0, 0.3 + 5 * group))
    columns = (rng.random(200) < p).astype(int), p, group
    for few, many in zip(estimates(*columns), estimates(*(np.tile(each, times) for each in columns)), strict=True):
        assert few.bounds(0.025, many.n) == pytest.approx(many.bounds(0.025, many.n), abs=1e-6)
        (low, high), (wider_low, wider_high) = few.interval(), few.interval(0.999)
        assert wider_low <= low < high <= wider_high


def test_four_times_the_cases_halve_a_t_interval():
    estimate = pooled_mean(np.array([1.0, 3.0]), np.ones(2))
    assert np.ptp(estimate.bounds(0.025, 8)) == pytest.approx(np.ptp(estimate.interval()) / 2)


def test_a_share_of_instances_counts_the_cases_that_have_one():
    share = pooled_share(np.array([1.0, 0, 0, 0]), np.array([1.0, 1, 1, 0]))
    assert (share.n, share.interval()) == (3, pytest.approx(exact(1, 3)))


def test_an_estimate_without_bounds_has_no_interval_mapped_or_not():
    mapped = [Estimate(value, 1).mapped(lambda x: 2 * x) for value in (0.25, None)]
    assert [(each.value, each.interval()) for each in mapped] == [(0.5, None), (None, None)]


def test_the_mean_the_lowest_and_the_spread_of_two_groups_worked_out_by_hand():
    two = shares((10, 50), (120, 200))
    margins = np.hypot(exact(10, 50) - 0.2, exact(120, 200) - 0.6) / 2
    assert mean_figure(two).interval() == pytest.approx(0.4 + margins * [-1, 1])
    assert lowest_figure(two).interval() == pytest.approx((exact(10, 50)[0], exact(10, 50, 0.975)[1]))
    # The standard deviation of two figures is half their gap.
    assert disparity(two).interval() == pytest.approx(np.array(Gap(two, 250).estimate.interval()) / 2)
    assert mean_figure(shares((10, 50), (0, 0))).value is None


@pytest.mark.parametrize("size", [FEWEST_CASES - 1, FEWEST_CASES])
def test_a_gap_can_fail_from_fifteen_cases_in_two_groups(size):
    gap = Gap(shares((0, 100), (size, size)), 100 + size)
    assert [gap.can_fail, gap.estimate.interval().low > 0, largest_gap([gap], gap.n).interval().low > 0] == [
        size >= 15
    ] * 3


@pytest.mark.parametrize("counts", [[(5, 100), (60, 100)], [(5, 100), (30, 100), (60, 100)]])
def test_a_gaps_risk_is_shared_among_all_ordered_pairs(counts):
    """With three groups, half of it goes to each group against the others."""
    confidence = 1 - (0.05 / 2 if len(counts) == 2 else 0.05 / 2 / 6)
    margin = np.hypot(exact(5, 100, confidence)[1] - 0.05, 0.6 - exact(60, 100, confidence)[0])
    assert Gap(shares(*counts), 100 * len(counts)).estimate.interval().low == pytest.approx(0.55 - margin)


def test_the_largest_gap_reaches_as_far_as_any_and_large_groups_set_its_value():
    uneven, even, tiny = (
        Gap(shares(*each), 200) for each in ([(10, 100), (60, 100)], [(35, 100)] * 2, [(0, 3), (3, 3)])
    )
    assert largest_gap([even, uneven], 200).interval().high == uneven.estimate.interval().high < 1
    assert largest_gap([tiny, uneven], 200).value == pytest.approx(0.5)
    assert tiny.estimate.bounds(0.025, 2000).low > 0  # With ten times the cases, its groups are large.


def test_a_classs_f1_has_the_exact_interval_of_its_jaccard_index():
    is_true, is_predicted = np.repeat([1, 1, 0, 0], [30, 5, 15, 50]), np.repeat([1, 0, 1, 0], [30, 5, 15, 50])
    assert class_f1(is_true, is_predicted).interval() == pytest.approx(2 * exact(30, 50) / (1 + exact(30, 50)))


def test_a_predicted_class_that_is_never_true_stays_in_its_group():
    groups = group_macro_f1s(np.repeat([0, 1], 3), np.array([0, 1, 1] * 2), np.array([0, 1, 2, 0, 1, 1]))
    assert groups.values == pytest.approx([(1 + 2 / 3) / 2, 1])


def test_only_the_cases_among_count_in_a_groups_share():
    found = group_shares(np.array([0, 0, 1, 1]), np.array([1, 0, 1, 0]) == 1, among=np.array([1, 0, 1, 1]) == 1)
    assert found.values.tolist() == [1, 0.5]


def test_a_groups_macro_f1_has_no_narrower_interval_than_its_bootstrap():
    cells = np.array([700, 100, 60, 140])
    truth, predicted = np.repeat([0, 0, 1, 1], cells), np.repeat([0, 1, 0, 1], cells)
    a, b, c, d = np.random.default_rng(0).multinomial(1000, cells / 1000, 20_000).T
    resampled = np.quantile(a / (2 * a + b + c) + d / (2 * d + b + c), [0.025, 0.975])
    own = group_macro_f1s(np.zeros(1000, dtype=int), truth, predicted).estimate(0).interval()
    assert own.low <= resampled[0] < resampled[1] <= own.high
    assert own == pytest.approx(resampled, abs=0.006)
    assert macro_f1(truth, predicted).interval() == pytest.approx(resampled, abs=0.003)


@pytest.mark.parametrize("temperature", [0.4, 2.5])
def test_the_temperature_has_the_wald_interval_of_a_logistic_regression(temperature):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, 500)
    truth = (rng.random(500) < expit(logits / temperature)).astype(int)
    slope = optimize.brentq(lambda slope: logits @ (truth - expit(slope * logits)), 0, 50)
    error = (logits**2 @ (expit(slope * logits) * expit(-slope * logits))) ** -0.5
    expected = 1 / np.array(stats.norm.interval(0.95, slope, error))[::-1]
    assert fit_temperature(two_columns(expit(logits)), truth).interval() == pytest.approx(expected)


def alternating_bins(size, gap):
    """The gaps cancel, so that the overall one says nothing. Confidence is as noisy as can be."""
    return Bins(np.full(14, size), np.full(14, 0.5), 0.5 + gap * np.tile([1, -1], 7))


def test_the_eces_lower_end_takes_off_what_noise_alone_reaches_once_in_eighty():
    noise = abs(np.random.default_rng(0).binomial(400, 0.5, (20_000, 14)) / 400 - 0.5).mean(axis=1)
    low, high = expected_calibration_error(alternating_bins(400, 0.1)).interval()
    assert 0.1 - low == pytest.approx(np.quantile(noise, 1 - 0.025 / 2), rel=0.04)
    assert high - 0.1 == pytest.approx(exact(2800, 5600)[1] - 0.5, rel=0.01)


def test_the_eces_lower_end_is_that_of_the_overall_gap_where_all_bins_err_alike():
    low, _ = expected_calibration_error(Bins(np.full(14, 400), np.full(14, 0.8), np.full(14, 0.6))).interval()
    assert 0.2 - low == pytest.approx(0.6 - exact(3360, 5600, 0.975)[0], rel=0.02)


@pytest.mark.parametrize("true_gap", [0, 0.02, 0.1])
def test_the_ece_foreseen_for_more_cases_is_the_one_simulated(true_gap):
    seen = expected_calibration_error(alternating_bins(100, np.hypot(true_gap, 0.05)))  # 0.05 is the noise of 100.
    simulated = abs(np.random.default_rng(0).normal(true_gap, 0.025, 100_000)).mean()
    margin = exact(2800, 5600)[1] - 0.5
    assert seen.bounds(0.025, 5600).high - margin == pytest.approx(simulated, rel=0.02)


def test_a_bin_without_a_mistake_has_the_noise_of_the_rule_of_succession():
    assert Bins(np.array([8]), np.ones(1), np.ones(1)).variances == pytest.approx(0.9 * 0.1 / 8)


@pytest.mark.parametrize(
    ("old", "new", "width"), [(1, 2, 0.06), (1.2, 2, 0.035), (0.6, 0.3, 0.015), (0.5, 2, 0.07), (1.5, 1.55, 0.006)]
)
def test_the_rise_in_ece_is_covered_narrowly_whichever_way_the_models_err(old, new, width):
    """The models multiply the true logit by `old` and `new`. The widths are today's, so no power is lost unseen."""
    rng = np.random.default_rng(0)
    for _ in range(6):
        logits = rng.normal(0, 2, 4000)
        truth = (rng.random(4000) < expit(logits)).astype(int)
        before, after = (abs(expit(factor * abs(logits)) - expit(abs(logits))).mean() for factor in (old, new))
        answers = [two_columns(expit(factor * logits)) for factor in (old, new)]
        rise = ece_rise(truth, *answers)
        (low, high), (surely_above, surely_below) = rise.interval(), rise.interval(0.999)
        assert surely_above < after - before < surely_below
        assert high - low < width
    assert ece_rise(truth, *answers[::-1]).interval() == pytest.approx((-high, -low))


def test_bands_of_length_stay_within_their_stratum():
    groups, lengths = np.repeat(["a", "b", "c"], [99, 100, 600]), np.arange(799)
    bands = Strata(groups.tolist(), lengths % 2, 2).split_by(lengths)
    sizes = np.bincount(bands.groups)[list(dict.fromkeys(bands.groups))]
    assert sizes.tolist() == [99, 50, 50, *[60] * 10]
    assert bands.base_rates[99:] == pytest.approx(0.5)
