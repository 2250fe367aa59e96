import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import f1_score

from sjp_audit.statistics.paired import ece_rise, macro_f1_drop


def two_columns(p):
    return np.column_stack([1 - np.asarray(p), p])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_the_drop_is_that_of_scikit_learn(rows):
    truth, old, new = np.array(rows).T
    drop = macro_f1_drop(truth, old, new)
    if len(set(truth)) < 2:
        assert drop.value is None
        return
    before, after = (f1_score(truth, each, labels=np.unique(truth), average="macro") for each in (old, new))
    assert drop.value == pytest.approx(before - after)
    assert drop.interval().low < drop.interval().high


def test_the_rise_worked_out_by_hand():
    truth = np.array([1] * 8 + [0] * 2)
    assert ece_rise(truth, two_columns([0.75] * 10), two_columns([0.99] * 10)).value == pytest.approx(0.19 - 0.05)


@pytest.mark.parametrize(("cases", "passes"), [(10, False), (100, False), (3000, True)])
def test_equal_models_are_within_the_limits_only_on_many_cases(cases, passes):
    rng = np.random.default_rng(0)
    p = rng.beta(0.3, 0.3, cases)
    truth, predicted = (rng.random(cases) < p).astype(int), (p > 0.5).astype(int)
    drop, rise = macro_f1_drop(truth, predicted, predicted), ece_rise(truth, two_columns(p), two_columns(p))
    for estimate, limit in ((drop, 0.02), (rise, 0.01)):
        low, high = estimate.interval()
        assert low < estimate.value == 0 < high
        assert (high <= limit) == passes


def test_the_drops_interval_covers():
    """With even classes, and errors that are alike in both, macro-F1 is the accuracy."""
    rng, missed = np.random.default_rng(0), 0
    for _ in range(80):
        truth, luck = rng.integers(2, size=150), rng.random(150)
        low, high = macro_f1_drop(truth, truth ^ (luck < 0.1), truth ^ ((luck > 0.05) & (luck < 0.2))).interval()
        missed += not low <= 0.05 <= high
        assert high - low < 0.2
    assert missed <= 6


def test_noise_in_a_vaguer_calibrated_model_is_no_rise_but_overconfidence_is():
    rng, plug_in, alarms, found = np.random.default_rng(0), [], 0, 0
    for _ in range(60):
        vague = rng.uniform(0.35, 0.65, 400)
        sharp = np.where(rng.random(400) < (vague - 0.01) / 0.98, 0.99, 0.01)  # Calibrated too, and knows more.
        truth = (rng.random(400) < sharp).astype(int)
        rise = ece_rise(truth, two_columns(sharp), two_columns(vague))
        plug_in.append(rise.value)
        alarms += rise.interval().low > 0
        found += ece_rise(truth, two_columns(vague), two_columns(expit(40 * (vague - 0.5)))).interval().low > 0.01
    assert np.mean(plug_in) > 0.05
    assert alarms <= 2
    assert found >= 54


def test_a_small_rise_in_overconfidence_is_shown_and_covered():
    random, shown, covered = np.random.default_rng(0), [], []
    for _ in range(30):
        logits = random.normal(0, 2, 9000)
        truth = (random.random(len(logits)) < expit(logits)).astype(np.intp)
        low, high = ece_rise(truth, two_columns(expit(1.3 * logits)), two_columns(expit(1.6 * logits))).interval()
        shown.append(low > 0.015)
        covered.append(low <= np.mean(expit(1.6 * abs(logits)) - expit(1.3 * abs(logits))) <= high)
    assert np.mean(shown) > 0.8
    assert all(covered)


def test_confidence_that_rises_towards_the_truth_is_no_rise_in_error():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, 9000)
    truth = (random.random(len(logits)) < expit(logits)).astype(np.intp)
    timid, bold = expit(0.8 * abs(logits)), expit(1.25 * abs(logits))
    true_rise = np.mean(abs(bold - expit(abs(logits))) - abs(timid - expit(abs(logits))))
    low, high = ece_rise(truth, two_columns(expit(0.8 * logits)), two_columns(expit(1.25 * logits))).interval()
    assert low <= true_rise <= high < np.mean(bold - timid) / 2
