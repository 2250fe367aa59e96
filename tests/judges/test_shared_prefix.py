import numpy as np
import pytest
import torch
import toy_judges
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_judges import Direct, describe
from transformers.cache_utils import DynamicLayer

from sjp_audit.loading import load_model
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.fast import engine, linear, onednn, path
from sjp_audit.models.judges import shared_prefix

NO, YES = ["no", " no", "No", " No"], ["yes", " yes", "Yes", " Yes"]
CASE = "The-tenant-lost-in-the-first-two-courts,-last-in-{}."
EDITS = [CASE.format(place) for place in ("Bern", "Genf", "Chur", "Sion")]
BLOCK = 8
LONG_ROPE = {
    "rope_type": "longrope",
    "rope_theta": 100.0,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
    "original_max_position_embeddings": 48,
    "factor": 2.0,
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(shared_prefix, "CPU_BLOCK", BLOCK)


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return toy_judges.save(tmp_path_factory.mktemp("llama"), "llama")


def judge(folder, options=None, **keys):
    return load_model(describe(folder / "judge.toml", model=folder, chat=False, **keys), options=options).model


def by_the_loss(folder, texts):
    direct = Direct(folder)
    return [direct.shares(direct.tokenizer.encode(f"Case: {text}\nWon?"), NO, YES) for text in texts]


def tokens_computed(model, texts):
    counts = []
    with model._network.get_input_embeddings().register_forward_hook(lambda _, ids, __: counts.append(ids[0].numel())):
        model.predict(texts)
    return sum(counts)


def test_the_fixed_start_and_what_edits_share_are_computed_once(llama):
    model = judge(llama, label_words={"dismissal": "0", "approval": "1"}, prompt="Read with care:{text}?")
    model.predict(["X"])

    assert tokens_computed(model, ["Y"]) == len("Y?") + 1  # One more for the space that may begin an answer.
    mixed = [EDITS[0], "Z" * 20, EDITS[1], EDITS[2]]
    own = len(EDITS[0]) - CASE.index("{") // BLOCK * BLOCK
    assert tokens_computed(model, mixed) == len(EDITS[0]) + 2 * own + 20 + 4 * (len("?") + 1)


def test_a_score_is_the_plain_one_and_does_not_depend_on_what_came_before(llama):
    model, fresh, plain = judge(llama), judge(llama), judge(llama, ModelOptions(no_fast_paths=True))
    np.testing.assert_allclose(model.predict(EDITS[:2]), by_the_loss(llama, EDITS[:2]), rtol=1e-4)
    assert model.how_it_ran() == {"fast_paths": "shared_prefix"}
    assert tokens_computed(plain, EDITS) > 4 * tokens_computed(model, EDITS)

    @settings(max_examples=8)
    @given(st.lists(st.tuples(st.integers(0, 30), st.text("ab. ", max_size=10)), min_size=2, max_size=3))
    def check(edits):
        for text in (CASE[:at] + end for at, end in edits):
            found = model.predict([text])
            fresh._reader._kept = (), None
            np.testing.assert_array_equal(found, fresh.predict([text]))
        np.testing.assert_allclose(found, plain.predict([text]), rtol=1e-4)

    check()


def test_an_interrupted_prompt_leaves_nothing_behind(llama):
    model = judge(llama)
    expected = model.predict(EDITS[:1])

    def interrupt(*_):
        raise KeyboardInterrupt

    with model._network.model.layers[1].register_forward_pre_hook(interrupt), pytest.raises(KeyboardInterrupt):
        model.predict(["Another case."])
    np.testing.assert_array_equal(model.predict(EDITS[:1]), expected)


@pytest.mark.parametrize(
    ("family", "changes"), [("mistral", {"sliding_window": 40}), ("llama", {"rope_parameters": LONG_ROPE})]
)
def test_networks_that_differ_only_on_long_prompts_are_read_whole(tmp_path, family, changes):
    folder = toy_judges.save(tmp_path, family, **changes)
    texts = [EDITS[0], CASE[:20] + EDITS[1][25:]]
    np.testing.assert_allclose(judge(folder).predict(texts), by_the_loss(folder, texts), rtol=1e-4)


def test_a_cache_that_does_not_go_back_is_noticed(llama, monkeypatch):
    monkeypatch.setattr(DynamicLayer, "crop", lambda *_: None)
    np.testing.assert_allclose(judge(llama).predict(EDITS[:2]), by_the_loss(llama, EDITS[:2]), rtol=1e-4)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
@pytest.mark.parametrize(("factor", "paths"), [(1, "packed_weights, shared_prefix"), (1.01, "shared_prefix")])
def test_packed_weights_are_used_only_if_they_give_the_same_answers(llama, monkeypatch, factor, paths):
    monkeypatch.setattr(engine, "SMALLEST_NETWORK", 0)
    monkeypatch.setattr(path, "SMALLEST_WEIGHTS", 0)
    monkeypatch.setattr(linear, "require_faster", lambda *_: None)
    monkeypatch.setattr(onednn, "packed", lambda weights, pack=onednn.packed: pack(weights * factor))
    model = judge(llama)
    np.testing.assert_allclose(model.predict(EDITS[:2]), by_the_loss(llama, EDITS[:2]), rtol=1e-4)
    assert model.how_it_ran() == {"fast_paths": paths}
