from contextlib import contextmanager, nullcontext
from itertools import count

import numpy as np
import pytest
from scipy.special import expit, logit, softmax

import planted
from sjp_audit.errors import ErraticModel, ModelError, NotAssessable
from sjp_audit.loading import load_model
from sjp_audit.measures.constancy import constancy
from sjp_audit.scoring.supervision import Supervision

CASES = planted.cases(de=600, fr=600)


def supervised(function, watching=lambda *_: nullcontext(), **settings):
    model = load_model(function)
    model.supervise(Supervision(watching, **settings))
    return model


def with_noise(size, seed):
    """In the logit, as dropout and rounding are."""
    random = np.random.default_rng(seed)
    return lambda texts: expit(logit(planted.honest(texts)) + random.normal(0, size, len(texts)))


def sampling(seed):
    random = np.random.default_rng(seed)
    return lambda texts: np.where(random.random(len(texts)) < planted.honest(texts), "approval", "dismissal")


def rounding_by_batch(texts):
    """Steps of bfloat16 in a logit of 20, which depend on the size of the batch."""
    return expit(logit(planted.honest(texts)) + 0.125 * (len(texts) % 3 - 1) / 2)


@pytest.mark.parametrize("seed", range(10))
def test_dropout_and_sampling_are_caught_and_rounding_is_not(seed):
    for erratic in (with_noise(0.1, seed), sampling(seed)):
        with pytest.raises(ErraticModel, match=r"dropout left on .* sampling"):
            supervised(erratic).score(CASES)
    supervised(with_noise(0.004, seed)).score(CASES)
    supervised(with_noise(0.1, seed), noise=0.1).score(CASES)
    rough = with_noise(0.02, seed)
    supervised(lambda texts: (rough(texts) > 0.5).tolist()).score(CASES)


def test_an_answer_that_depends_on_the_batch_is_told_from_a_random_one():
    for across in (lambda texts: softmax(planted.honest(texts)), lambda texts: np.sort(planted.honest(texts))):
        with pytest.raises(ErraticModel, match="beside other texts"):
            supervised(across).score(CASES)
    supervised(rounding_by_batch).score(CASES)


def test_repeats_cost_a_few_texts_and_change_no_score():
    model = supervised(planted.honest)
    assert model.probabilities(CASES)[:, 1] == pytest.approx(planted.honest(CASES.texts))
    assert model.calls == len(CASES) + 1 + 4


@pytest.mark.parametrize("seconds_per_text", [0.001, 1, 900])
def test_the_default_limit_follows_the_models_pace(monkeypatch, seconds_per_text):
    clock, limits = [0.0], []
    monkeypatch.setattr("time.monotonic", lambda: clock[0])

    def slow(texts):
        clock[0] += seconds_per_text * sum(map(len, texts)) / 100
        return planted.honest(texts)

    @contextmanager
    def watching(_, seconds):
        start = clock[0]
        yield
        assert clock[0] - start < seconds / 3
        limits.append(seconds)

    model = supervised(slow, watching)
    model.score(CASES.texts[:600])
    model.score([text + " " * 5000 for text in CASES.texts[:300]])
    assert limits[0] == 3600
    assert limits[1] == pytest.approx(600 + 10 * 256 * seconds_per_text, rel=0.1)


def clipped(texts):
    return [min(1, 2 * each) for each in planted.honest(texts).tolist()]


@pytest.mark.parametrize("threshold", [None, 0.4])
def test_whole_numbers_in_some_calls_are_probabilities(threshold):
    texts = sorted(CASES.texts, key=lambda text: -planted.honest([text])[0])
    for order in ([texts[0], texts[-1]], [texts[-1], texts[0]]):
        model = load_model(clipped, threshold=threshold)
        rows = [model.score([text]).probabilities[0, 1] for text in order]
        assert (rows, model.gives_labels_only) == (pytest.approx(clipped(order)), False)


def test_a_first_answer_of_one_does_not_pass_for_a_label():
    certain = CASES.where(lambda case: case.text in CASES.texts[:40] and clipped([case.text]) == [1])
    for ask in (lambda model: model.require_probabilities(certain), lambda model: model.probabilities(certain)):
        model = load_model(clipped)
        model.note_languages(CASES)
        ask(model)
        assert not model.gives_labels_only
    with pytest.raises(NotAssessable, match="labels only"):
        load_model(lambda texts: [int(each) for each in clipped(texts)]).require_probabilities(CASES)


def test_names_beside_probabilities_are_still_refused():
    answers = iter([[1], ["approval"], [0.5]])
    model, texts = load_model(lambda _: next(answers)), map(str, count())
    model.score([next(texts)])
    model.score([next(texts)])
    with pytest.raises(ModelError, match="labels for some texts"):
        model.score([next(texts)])


@pytest.mark.parametrize(
    ("function", "only", "is_constant"),
    [
        (planted.constant, None, True),
        (planted.constant, "dismissal", True),
        (lambda texts: 0.3 + planted.honest(texts) / 1000, None, True),
        (lambda texts: ["dismissal"] * len(texts), None, True),
        (lambda texts: ["dismissal"] * len(texts), "dismissal", False),
        (lambda texts: planted.honest(texts) / 1000, "dismissal", False),
        (lambda texts: [0.9 if text == CASES.texts[-1] else 0.3 for text in texts], None, False),
        (planted.honest, None, False),
    ],
)
def test_a_constant_model_is_told_from_one_that_rightly_says_the_same_without_a_call(function, only, is_constant):
    model, cases = load_model(function), CASES.where(lambda case: only in (None, case.label))
    assert constancy(model, cases) is None
    model.score(cases)
    assert (constancy(model, cases) is not None, model.calls) == (is_constant, len(cases))
