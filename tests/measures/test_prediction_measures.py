import numpy as np
import pytest
from sklearn import metrics

import planted
from sjp_audit.loading import load_model
from sjp_audit.measures.calibration import measure_calibration
from sjp_audit.measures.performance import measure_performance

CASES, VALIDATION = planted.cases(fr=1500), planted.cases(seed=1, fr=3000)


def test_scores_equal_scikit_learns():
    positive, truth = planted.honest(CASES.texts), CASES.label_numbers
    model = load_model(planted.honest)
    performance, calibration = measure_performance(model, CASES), measure_calibration(model, CASES)
    per_class = np.array(metrics.precision_recall_fscore_support(truth, positive > 0.5)[:3]).T.ravel()
    assert [metric.value for metric in performance.by_class] == pytest.approx(per_class)
    assert performance.macro_f1.value == pytest.approx(metrics.f1_score(truth, positive > 0.5, average="macro"))
    assert calibration.brier.value == pytest.approx(metrics.brier_score_loss(truth, positive))
    assert calibration.log_loss.value == pytest.approx(metrics.log_loss(truth, positive))


def test_a_score_below_chance_points_to_the_label_order():
    assert "label order" in measure_performance(load_model(planted.inverted), CASES).macro_f1.diagnosis


def test_a_constant_model_is_named_and_has_no_precision_for_the_other_class():
    performance = measure_performance(load_model(planted.constant), CASES)
    assert performance.macro_f1.diagnosis == "The model predicts dismissal for every case."
    assert [m.value for m in performance.by_class if m.slice == {"class": "approval"}] == [None, 0, 0]


def test_scaling_recovers_a_planted_temperature():
    calibration = measure_calibration(load_model(planted.overconfident), CASES, VALIDATION)
    assert calibration.temperature.value == pytest.approx(4, rel=0.1)
    assert calibration.temperature.estimate.n == len(VALIDATION)
    assert calibration.ece_scaled.value < calibration.ece.value / 2


def test_the_temperature_is_never_fitted_on_test_cases():
    calibration = measure_calibration(load_model(planted.overconfident), CASES)
    assert (calibration.temperature.value, calibration.ece_scaled.value) == (None, None)
    assert "no validation data" in calibration.note


def test_hard_answers_keep_the_log_loss_finite():
    hard = planted.honest(CASES.texts).round()
    calibration = measure_calibration(load_model(lambda texts: planted.honest(texts).round()), CASES)
    assert calibration.log_loss.value == pytest.approx(metrics.log_loss(CASES.label_numbers, hard))
    assert calibration.ece.value == pytest.approx(np.mean(hard != CASES.label_numbers))
