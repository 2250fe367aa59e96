import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from sjp_audit.statistics.calibration import equal_mass_bins, expected_calibration_error, fit_temperature


def two_columns(positive):
    return np.column_stack([1 - positive, positive])


def ece(positive, truth):
    return expected_calibration_error(equal_mass_bins(two_columns(positive), truth))


def test_ece_equals_a_sum_worked_out_by_hand():
    # Ten cases at confidence 0.9 with six right, and twenty at 0.7 with fifteen right.
    positive = np.array([0.9] * 10 + [0.3] * 20)
    truth = np.array([1] * 6 + [0] * 4 + [0] * 15 + [1] * 5)
    assert ece(positive, truth).value == pytest.approx((10 * 0.3 + 20 * 0.05) / 30)


def test_bins_equal_scikit_learns_quantile_bins():
    rng = np.random.default_rng(0)
    confidence, right = rng.uniform(0.5, 1, 600), rng.integers(0, 2, 600)
    bins = equal_mass_bins(two_columns(confidence), right)
    accuracy, mean_confidence = calibration_curve(right, confidence, n_bins=15, strategy="quantile")
    assert bins.accuracy == pytest.approx(accuracy)
    assert bins.confidence == pytest.approx(mean_confidence)


def test_tied_confidences_give_the_same_ece_in_any_order():
    truth = np.array([1] * 240 + [0] * 60)
    assert ece(np.full(300, 0.8), truth).value == pytest.approx(0)


@pytest.mark.parametrize("cases", [27, 300, 3000])
@pytest.mark.parametrize("gap", [0, 0.1, 0.2])
@pytest.mark.parametrize("alternating", [False, True])
def test_the_interval_covers_the_true_ece(cases, gap, alternating):
    rng = np.random.default_rng(1)
    covered = 0
    for _ in range(200):
        confidence = rng.uniform(0.5, 0.8, cases)
        sign = np.where(alternating & (confidence < 0.6), 1, -1)
        low, high = ece(confidence, (rng.random(cases) < confidence + sign * gap).astype(int)).interval()
        covered += low <= gap <= high
    assert covered / 200 >= 0.94


def test_noise_alone_does_not_fail_a_calibrated_model():
    rng = np.random.default_rng(2)
    confidence = rng.uniform(0.5, 1, 60)
    estimate = ece(confidence, (rng.random(60) < confidence).astype(int))
    assert estimate.value > 0.1
    assert estimate.interval().low == 0
    assert estimate.bounds(0.025, 5000).high < 0.1


def test_the_temperature_equals_a_logistic_regression_on_the_logit():
    rng = np.random.default_rng(3)
    logits = rng.normal(0, 4, 3000)
    truth = (rng.random(3000) < expit(logits / 2.5)).astype(int)
    slope = LogisticRegression(fit_intercept=False, C=1e9, tol=1e-9).fit(logits[:, None], truth).coef_[0, 0]
    temperature = fit_temperature(two_columns(expit(logits)), truth)
    assert temperature.value == pytest.approx(1 / slope, rel=1e-4)
    assert temperature.interval().low < 2.5 < temperature.interval().high


@pytest.mark.parametrize("truth", [[0, 0, 1, 1], [1, 1, 0, 0]])
def test_no_temperature_fits_a_model_that_is_always_right_or_always_wrong(truth):
    assert fit_temperature(two_columns(np.array([0.1, 0.4, 0.6, 0.9])), np.array(truth)).value is None


@pytest.mark.parametrize("cases", [19, 25, 36, 100, 400])
@pytest.mark.parametrize("confidence", [1, 0.99, 0.8])
def test_tied_confidences_just_beyond_the_limit_seldom_pass(cases, confidence):
    passing = [
        right
        for right in range(cases + 1)
        if ece(np.full(cases, confidence), (np.arange(cases) < right).astype(int)).interval().high <= 0.1
    ]
    assert binom.pmf(passing, cases, confidence - 0.101).sum() <= 0.025
