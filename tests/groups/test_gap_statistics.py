from itertools import permutations

import numpy as np
import pytest
import simulated
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from statsmodels.stats.proportion import proportion_confint

from sjp_audit.statistics.gaps import FEWEST_CASES, Gap, disparity, largest_gap, lowest_figure
from sjp_audit.statistics.group_figures import Shares, at_equal_error_rates, group_macro_f1s

COUNTS = st.lists(
    st.integers(FEWEST_CASES, 300).flatmap(lambda size: st.tuples(st.integers(0, size), st.just(size))),
    min_size=2,
    max_size=9,
)


def gap_of(*counts):
    hits, sizes = np.array(counts).T
    return Gap(Shares(sizes, hits), int(sizes.sum()))


def test_a_share_has_the_exact_binomial_interval():
    assert gap_of((7, 40), (0, 9)).figures.estimate(0).interval() == pytest.approx(binomtest(7, 40).proportion_ci())


@given(COUNTS)
def test_the_bounds_are_those_of_trying_every_pair_and_each_group_against_the_others(counts):
    hits, sizes = np.array(counts).T
    values, pairs = hits / sizes, list(permutations(range(len(counts)), 2))
    risk = 0.025 if len(counts) > 2 else 0.05
    low, high = proportion_confint(hits, sizes, risk / len(pairs), "beta")
    at_least = max(values[a] - values[b] - np.hypot(values[a] - low[a], high[b] - values[b]) for a, b in pairs)
    for own in counts if len(counts) > 2 else ():
        both = np.array([own, np.sum(counts, axis=0) - own]).T
        shares, (low, high) = both[0] / both[1], proportion_confint(*both, risk / (2 * len(counts)), "beta")
        for a, b in ((0, 1), (1, 0)):
            at_least = max(at_least, shares[a] - shares[b] - np.hypot(shares[a] - low[a], high[b] - shares[b]))
    low, high = proportion_confint(hits, sizes, 0.05, "beta")
    at_most = max(values[a] - values[b] + np.hypot(high[a] - values[a], values[b] - low[b]) for a, b in pairs)
    assert gap_of(*counts).estimate.interval() == pytest.approx((max(0, at_least), min(1, at_most)))


@pytest.mark.parametrize("figure", [simulated.false_negative_rates, simulated.macro_f1s])
def test_many_even_groups_lie_far_apart_and_the_interval_still_reaches_zero(figure):
    _, gaps = simulated.gaps(figure, [100] * 40, 0.15, [0.35] * 40, samples=200)
    assert np.mean([gap.estimate.value for gap in gaps]) > 0.2
    assert np.mean([gap.estimate.interval().low == 0 for gap in gaps]) >= 0.975


@pytest.mark.parametrize("figure", [simulated.false_negative_rates, simulated.macro_f1s])
def test_a_true_gap_is_covered_and_told_from_zero(figure):
    true_gap, gaps = simulated.gaps(figure, [1000, 2000], 0.15, [0.6, 0.3], samples=300)
    low, high = np.array([gap.estimate.interval() for gap in gaps]).T
    assert np.mean((low <= true_gap) & (true_gap <= high)) >= 0.95
    assert np.mean(low > 0) > 0.95


def test_the_worst_of_many_even_groups_is_not_shown_to_be_below_the_truth():
    _, gaps = simulated.gaps(simulated.false_negative_rates, [200] * 30, 0.15, [0.35] * 30, samples=200)
    assert np.mean([lowest_figure(gap.figures).interval().high >= 0.35 for gap in gaps]) >= 0.975


@given(COUNTS)
def test_the_bounds_of_the_disparity_close_in_around_it(counts):
    estimate = disparity(gap_of(*counts).figures)
    low, high = estimate.bounds(0.025, 10**9)
    assert low <= estimate.value <= high


def test_a_tiny_group_neither_fails_a_gap_nor_sets_the_headline_but_keeps_it_from_passing():
    gap = gap_of((100, 1000), (120, 1000), (FEWEST_CASES - 1, FEWEST_CASES - 1))
    assert gap.estimate.value == pytest.approx(0.9)
    assert gap.estimate.interval().low == 0
    headline = largest_gap([gap], gap.n)
    assert headline.value == pytest.approx(0.02)
    assert headline.interval().high > 0.9


def test_more_columns_lower_the_bound_of_the_largest_gap():
    uneven, even = gap_of((10, 100), (60, 100)), gap_of((35, 100), (35, 100))
    assert 0.2 < largest_gap([uneven, even, even], 200).interval().low < largest_gap([uneven], 200).interval().low


@pytest.mark.parametrize(("odd", "usual", "place"), [(30, 10, "higher"), (10, 30, "lower")])
def test_one_group_stands_out_from_many_small_ones_that_agree(odd, usual, place):
    gap = gap_of(*[(usual, 50)] * 3, (odd, 50), *[(usual, 50)] * 6)
    surest = gap.surest(0.025)
    assert 0.1 < surest.size < 0.4
    assert getattr(surest, place) == 3
    assert surest.higher != surest.lower


def test_one_group_with_a_figure_is_no_gap():
    assert gap_of((3, 30), (0, 0)).estimate.value is None


def test_equal_error_rates_leave_only_the_mix_of_classes():
    # Class 0 is never true. Both groups have every fourth case of each class wrong.
    truth = np.repeat([1, 2, 1, 2], [40, 40, 72, 8])
    predicted = np.where(np.arange(160) % 4, truth, 3 - truth)
    groups = group_macro_f1s(np.repeat([0, 1], 80), truth, predicted)
    assert at_equal_error_rates(groups, truth, predicted) == pytest.approx([0.75, (108 / 128 + 12 / 32) / 2])
