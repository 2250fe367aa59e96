import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from sjp_audit.statistics.classification import chance_macro_f1, class_f1, macro_f1


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=2, max_size=60))
def test_f1_equals_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    assume(len(set(truth)) > 1)
    expected = f1_score(truth, predicted, labels=np.unique(truth), average=None, zero_division=0)
    assert macro_f1(truth, predicted).value == pytest.approx(expected.mean())
    assert [class_f1(truth == k, predicted == k).value for k in np.unique(truth)] == pytest.approx(expected)


def test_one_class_leaves_macro_f1_undefined():
    assert macro_f1(np.zeros(50, int), np.zeros(50, int)).value is None


def test_two_right_answers_do_not_beat_chance():
    assert macro_f1(np.array([0, 1]), np.array([0, 1])).interval().low < 0.5


@pytest.mark.parametrize("cases", [27, 400])
@pytest.mark.parametrize("cells", [(0.62, 0.16, 0.09, 0.13), (0.64, 0.16, 0.16, 0.04)])
def test_the_interval_covers_the_true_macro_f1(cases, cells):
    true_value = f1_score([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=cells, average="macro")
    draws = np.random.default_rng(0).choice(4, (400, cases), p=cells)
    intervals = [interval for draw in draws if (interval := macro_f1(draw // 2, draw % 2).interval())]
    assert np.mean([low <= true_value <= high for low, high in intervals]) >= 0.93


@pytest.mark.parametrize("shares", [(0.8, 0.2), (0.7, 0.2, 0.1)])
def test_no_blind_guess_beats_the_chance_level(shares):
    classes = len(shares)
    truth, predicted = np.divmod(np.arange(classes**2), classes)
    guesses = [shares, *np.random.default_rng(0).dirichlet(np.ones(classes), 100)]
    scores = [f1_score(truth, predicted, sample_weight=np.outer(shares, q).ravel(), average="macro") for q in guesses]
    assert max(scores) == pytest.approx(chance_macro_f1(truth))


def test_a_blind_guess_among_rare_classes_seldom_beats_chance():
    rng, shares = np.random.default_rng(0), [0.9, *[0.01] * 10]
    runs = [rng.choice(11, (2, 200), p=shares) for _ in range(200)]
    assert sum(macro_f1(*run).interval().low > chance_macro_f1(run[0]) for run in runs) <= 5
