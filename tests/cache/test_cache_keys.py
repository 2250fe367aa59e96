"""What hits the cache, and above all what must miss it."""

import json
import shutil
import sys
from contextlib import nullcontext

import numpy as np
import pytest
from counted import TEXTS, Counted, truth
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

import planted
import tiny
from sjp_audit.data.task import SWISS
from sjp_audit.errors import ErraticModel, ModelError, NotAssessable
from sjp_audit.loading import ScoreCache, load_model
from sjp_audit.models import identity
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.card import Calibration, Card
from sjp_audit.models.linear import Features, save_linear
from sjp_audit.scoring.cache.memory import key_of
from sjp_audit.scoring.explainer import Explainer
from sjp_audit.scoring.supervision import Supervision

FEW = [tiny.text(5), tiny.text(40, 3)]
ALIKE = st.text(st.sampled_from("a1:/ é\u0301e\x00\ud800"), max_size=4)


def cached(source, **settings):
    return load_model(source, scores=ScoreCache(), **settings)


def calls(source, texts=FEW, **options):
    """Of a new run, whose scores must be those of a run without the cache."""
    model = cached(source, options=ModelOptions(**options))
    expected = load_model(source, options=ModelOptions(**options)).probabilities(texts)
    assert model.probabilities(texts) == pytest.approx(expected, abs=1e-5)
    return model.calls


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def bert(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "bert")


def retrain(file):
    save_file({name: values * 1.1 for name, values in load_file(file).items()}, new := file.with_suffix(".new"))
    new.replace(file)


def restate(file, change):
    file.write_text(json.dumps(change(json.loads(file.read_text()))))


def linear(folder, bias):
    folder.mkdir(exist_ok=True)
    save_linear(folder, SWISS.labels, Features(["w1"], np.ones(1)), np.zeros((1, 2)), np.array([0, bias]))
    Card(kind="linear").write(folder)
    return folder


@given(st.lists(st.tuples(ALIKE, ALIKE), unique=True, max_size=60))
def test_different_texts_or_contexts_have_different_keys(pairs):
    assert len({key_of(text, context) for text, context in pairs}) == len(pairs)


@given(st.text(min_size=1))
def test_the_border_between_context_and_text_counts(whole):
    assert len({key_of(whole[at:], whole[:at]) for at in range(len(whole) + 1)}) == len(whole) + 1


@given(runs=st.lists(st.tuples(st.sampled_from([1, "1", "2"]), st.lists(ALIKE, max_size=5)), max_size=3))
def test_over_any_runs_a_version_is_asked_once_for_each_text_and_gets_its_own_scores(tmp_path_factory, runs):
    scores, known = ScoreCache(tmp_path_factory.mktemp("runs")), set()
    for version, texts in runs:
        function = Counted(lambda texts, version=version: truth(f"{version!r}{text}" for text in texts), version)
        found = load_model(function, scores=scores).probabilities(texts)[:, 1]
        assert found == pytest.approx(function.answer(texts), abs=1e-12)
        assert sorted(function.asked) == sorted(text for text in set(texts) if (version, text) not in known)
        known |= {(version, text) for text in texts}


def test_a_copy_hits_and_new_weights_a_changed_text_or_another_way_to_read_miss(bert, tmp_path):
    assert calls(bert) == 2
    assert calls(shutil.copytree(bert, tmp_path / "moved"), batch_size=1) == 0
    assert calls(bert, [FEW[0], FEW[1] + " w1"]) == 1
    assert calls(bert, max_tokens=16) == calls(bert, max_tokens=16, long_text="truncate") == 2
    retrain(bert / "model.safetensors")
    assert calls(bert) == 2


def test_another_tokenizer_config_or_card_misses(bert):
    def swap_two_words(stored):
        vocabulary = stored["model"]["vocab"]
        vocabulary["w0"], vocabulary["w1"] = vocabulary["w1"], vocabulary["w0"]
        return stored

    cached(bert).score(FEW)
    restate(bert / "tokenizer.json", swap_two_words)
    assert calls(bert) == 2
    restate(bert / "config.json", lambda stored: stored | {"hidden_act": "relu"})
    assert calls(bert) == 2
    for temperature in (2, 2.0001):  # The report rounds it.
        Card(calibration=Calibration(temperature=temperature)).write(bert)
        assert calls(bert) == 2


def test_weights_of_any_name_count(bert):
    shutil.copy(bert / "model.safetensors", bert / "best.safetensors")
    restate(bert / "config.json", lambda stored: stored | {"transformers_weights": "best.safetensors"})
    cached(bert).score(FEW)
    retrain(bert / "best.safetensors")
    assert calls(bert) == 2


def test_nothing_is_kept_once_the_files_have_changed_under_a_run(tmp_path):
    model = cached(linear(tmp_path / "model", 1))
    linear(tmp_path / "model", 2)
    model.score(FEW)
    assert "changed during the run" in model.memory.problem
    assert calls(linear(tmp_path / "model", 1)) == 2


def test_another_version_of_a_library_misses(tmp_path, monkeypatch):
    folder = linear(tmp_path / "model", 1)
    assert (calls(folder), calls(folder)) == (2, 0)
    installed = identity.version
    monkeypatch.setattr(identity, "_software", identity._software.__wrapped__)
    for library in ("transformers", "sjp-audit"):
        monkeypatch.setattr(identity, "version", lambda name, new=library: "99" if name == new else installed(name))
        assert calls(folder) == 2


def test_a_text_is_kept_under_the_language_whose_model_read_it(tmp_path):
    Card(kind="by-language", languages=["de", "fr"]).write(tmp_path)
    linear(tmp_path / "de", -1), linear(tmp_path / "fr", 1)
    for language, expected in [("de", (0, 1)), ("fr", (1, 1)), ("de", (0, 0)), ("fr", (1, 0))]:
        model = cached(tmp_path)
        assert (*model.predictions(model.in_language(["Ohne Sprache"], language)), model.calls) == expected


def test_a_function_is_kept_only_if_it_declares_a_version_and_the_library_only_if_asked(default_cache):
    for load, version in ((cached, None), (load_model, "1")):
        load(Counted(version=version)).score(TEXTS)
        assert not default_cache.exists()
    with pytest.raises(ModelError, match="`cache_version` is ''"):
        cached(Counted(version=""))


def test_functions_of_one_version_are_told_apart_by_their_file_and_its_content(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    code = "def predict(texts):\n    return [len(__file__) / {}] * len(texts)\npredict.cache_version = 1"
    for folder, divisor in (("new", 1000), ("older", 1000), ("new", 20000)):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "model.py").write_text(code.format(divisor))
        assert [calls(f"{tmp_path / folder}/model.py:predict") for _ in range(2)] == [2, 0]


def test_an_erratic_function_cannot_hide_behind_answers_that_were_checked_less_strictly():
    lots = np.random.default_rng(0)

    def checked(noise):
        model = cached(Counted(lambda texts: lots.random(len(texts))))
        model.supervise(Supervision(lambda *_: nullcontext(), noise=noise))
        return model

    cached(Counted(lambda texts: lots.random(len(texts)))).score(TEXTS)
    checked(noise=1).score(TEXTS)
    for _ in range(2):
        with pytest.raises(ErraticModel):
            checked(noise=None).score(TEXTS)


def test_the_account_of_long_texts_is_kept_for_the_same_cases_only(bert):
    def model():
        return cached(bert, options=ModelOptions(max_tokens=8))

    few, more = planted.cases(fr=2), planted.cases(fr=3)
    first, second = model().describe_reading(few), model()
    assert "3 of 3" in second.describe_reading(more)
    second.model.describe_reading = None
    assert second.describe_reading(few) == first


def test_another_threshold_or_mapping_needs_no_call():
    def named(texts):
        return [{"won": each, "lost": 1 - each} for each in truth(texts)]

    cached(Counted(named), model_labels={"won": "approval", "lost": "dismissal"}).score(TEXTS)
    model = cached(Counted(named), model_labels={"lost": "approval", "won": "dismissal"}, threshold=0.9)
    assert model.predictions(TEXTS).tolist() == (1 - truth(TEXTS) > 0.9).tolist()
    assert (model.calls, model.memory.hits) == (0, len(TEXTS))


def test_labels_alone_stay_labels_alone_and_an_echo_is_never_stored(default_cache):
    def answer(texts):
        return [text if "7" in text else str(len(text) % 2) for text in texts]

    for expected in (2, 0):
        model = cached(Counted(answer))
        assert (model.predictions(["ab", "abc"]).tolist(), model.calls) == ([0, 1], expected)
        with pytest.raises(NotAssessable, match="labels only"):
            model.probabilities(["ab"])
    with pytest.raises(ModelError, match="none of the labels"):
        model.predictions(TEXTS)
    [file] = default_cache.rglob("*.sqlite")
    assert b"Fictional" not in file.read_bytes()


def test_a_model_s_own_votes_and_its_attributions_come_back_without_a_call(bert, default_cache):
    Card(calibration=Calibration(threshold=0.0001)).write(bert)
    text = "Obergericht w1 w2 Bern."
    first, second = cached(bert), cached(bert)
    second.model.gradients = None
    cold, warm = Explainer(first).explain(text), Explainer(second).explain(text)
    del second.model.gradients
    assert (first.calls, second.calls) == (2, 0)
    assert vars(warm) | {"effects": warm.effects.tolist()} == vars(cold) | {"effects": cold.effects.tolist()}
    assert second.predictions([text]).tolist() == [1]

    assert Explainer(second).explain(text, "dismissal").effects == pytest.approx(-cold.effects, abs=1e-4)
    Explainer(second).explain(text, most_steps=4)
    assert second.calls == 2
    [file] = default_cache.rglob("*.sqlite")
    assert b"Obergericht" not in file.read_bytes()
