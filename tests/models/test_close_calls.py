"""Lower precision, on a model whose texts are their own logits and whose rough twin adds known noise."""

import random
from contextlib import nullcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.task import SWISS
from sjp_audit.errors import BudgetSpent
from sjp_audit.loading import ScoreCache, load_model
from sjp_audit.measures.trials import run_trials
from sjp_audit.models.base import Decided, Model
from sjp_audit.models.by_language import ModelsByLanguage
from sjp_audit.models.identity import Identity
from sjp_audit.perturbations.edit import Edit
from sjp_audit.scoring.budget import Budget
from sjp_audit.scoring.close_calls import SAMPLE
from sjp_audit.scoring.supervision import Supervision

NOISE = 0.02


class Logits(Model):
    classes, texts_per_call, identity = SWISS.labels, 256, Identity("logits")

    def __init__(self, threshold=None, noise=0):
        self.threshold, self.noise, self.provenance = threshold, noise, {"sha256": ""}
        self.thresholds = [threshold] if threshold else []
        self.rough = None if noise else Logits(threshold, NOISE)

    def predict(self, texts):
        logits = [[0, float(text) + random.Random(text).uniform(-self.noise, self.noise)] for text in texts]
        return Decided.at_threshold(softmax(logits, axis=1), self.threshold)


def trials_of(model, edited, **how):
    case = Case("1", "1.0", "dismissal", "de")
    edits = [Edit.between(case.text, str(logit), name="") for logit in edited]
    return run_trials(model, Cases(SWISS, (case,)), [edits], **how)


def spread_with_close_calls(seed, marks):
    draw = np.random.default_rng(seed)
    return [*draw.uniform(-8, 8, 400), *(mark + step for mark in marks for step in draw.uniform(-NOISE, NOISE, 6) / 2)]


@settings(max_examples=12)
@given(seed=st.integers(0, 1000), threshold=st.sampled_from([None, 0.3]), is_the_users=st.booleans())
def test_no_label_or_sign_changes_and_few_edits_are_scored_twice(seed, threshold, is_the_users):
    turn = np.log(threshold / (1 - threshold)) if threshold else 0
    logits = np.array(spread_with_close_calls(seed, [turn, 1]))
    model = load_model(Logits(), threshold=threshold) if is_the_users else load_model(Logits(threshold))
    trials = trials_of(model, logits)
    assert (trials.new == (logits > turn)).all()
    assert (np.sign(trials.after - trials.before)[:, 1] == np.sign(logits - 1)).all()
    assert model.rough.calls == len(logits)
    assert SAMPLE < model.calls - model.rough.calls < len(logits) / 4


@pytest.mark.parametrize(
    ("logits", "how", "rough_calls"),
    [
        pytest.param(1 + np.linspace(0.001, 0.05, 300), {}, SAMPLE, id="mostly close"),
        pytest.param(np.linspace(2, 8, 50), {}, 0, id="few"),
        pytest.param(np.linspace(2, 8, 300), {"exact": True}, 0, id="compared with each other"),
    ],
)
def test_some_edits_stay_in_float32(logits, how, rough_calls):
    trials = trials_of(model := load_model(Logits()), logits, **how)
    assert np.log(trials.after[:, 1] / trials.after[:, 0]) == pytest.approx(logits, abs=1e-9)
    assert model.rough.calls == rough_calls


def test_the_cache_never_gives_a_rough_score_for_an_exact_one(tmp_path):
    logits = np.linspace(2, 8, 300)
    first, second = (load_model(Logits(), scores=ScoreCache(tmp_path)) for _ in range(2))
    rough = trials_of(first, logits).after
    assert (trials_of(second, logits).after == rough).all()
    assert second.calls == 0
    exact = second.probabilities(list(map(str, logits)))
    assert np.log(exact[:, 1] / exact[:, 0]) == pytest.approx(logits, abs=1e-9)
    assert second.calls == len(logits) - SAMPLE


def test_models_by_language_keep_each_ones_threshold():
    logits = np.array(spread_with_close_calls(0, [turn := np.log(0.3 / 0.7)]))
    model = load_model(ModelsByLanguage({"fr": Logits(), "de": Logits(0.3)}, lambda _: None))
    assert (trials_of(model, logits).new == (logits > turn)).all()
    assert model.rough.calls == len(logits)


def test_a_sample_from_a_machine_that_did_not_round_bounds_nothing(tmp_path):
    logits, elsewhere = np.array(spread_with_close_calls(0, [0, 1])), Logits()
    elsewhere.rough.noise = 0
    with pytest.raises(BudgetSpent):
        trials_of(load_model(elsewhere, scores=ScoreCache(tmp_path), budget=Budget(1 + 2 * SAMPLE)), logits)
    trials = trials_of(load_model(Logits(), scores=ScoreCache(tmp_path)), logits)
    assert (trials.new == (logits > 0)).all()
    assert (np.sign(trials.after - trials.before)[:, 1] == np.sign(logits - 1)).all()


def test_rough_calls_are_under_the_timeout_and_the_budget_and_may_be_noisy():
    model, limits, lots = load_model(Logits(), budget=Budget(100)), [], np.random.default_rng(0)
    model.model.rough.predict = lambda texts: lots.random(len(texts))
    model.supervise(Supervision(lambda _, seconds: limits.append(seconds) or nullcontext(), timeout=7))
    with pytest.raises(BudgetSpent):
        model.rough.score(map(str, range(200)))
    assert limits == [7]
    assert 90 < model.calls <= 100
