"""The fast paths on toy networks, which are made to count as large. No clock has a say, unless a test brings one."""

import threading

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import tiny
from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.task import SWISS
from sjp_audit.errors import ModelError
from sjp_audit.loading import load_model
from sjp_audit.measures.trials import run_trials
from sjp_audit.models import windowed
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.fast import attention, engine, linear, onednn, path
from sjp_audit.models.fast.path import FastPath, StepsAside, replace_forward
from sjp_audit.models.hierarchical import HierarchicalClassifier
from sjp_audit.models.lanes import in_lanes, using_threads
from sjp_audit.perturbations.edit import Edit
from sjp_audit.scoring.explainer import Explainer

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch was built without oneDNN")

TEXTS = [tiny.text(tokens, start) for start, tokens in enumerate((1, 7, 9, 80, 200, 200, 510))]
PADDED = "packed_weights, fused_gelu, attention_by_head, first_token"
ALL = f"{PADDED}, no_padding"
PLAIN = ModelOptions(no_fast_paths=True)
FAMILIES = {
    "bert": (ALL, {}),
    "xlm-roberta": (ALL, {}),
    "electra": (ALL, {"embedding_size": 8}),
    "distilbert": (ALL, {"hidden_dim": 16}),
    "modernbert": (
        PADDED,
        {"local_attention": 16, "classifier_pooling": "cls"},
    ),
    "deberta-v2": ("packed_weights, fused_gelu, first_token", {"pooler_hidden_size": 16, "relative_attention": True}),
    "albert": ("packed_weights, attention_by_head", {"embedding_size": 8}),  # Its last layer is also its first.
    "gpt2": ("packed_weights", {}),
    "llama": ("packed_weights", {"num_key_value_heads": 1}),
    "fnet": ("packed_weights, first_token", {}),
}


@pytest.fixture(autouse=True)
def _toys_are_large(monkeypatch):
    monkeypatch.setattr(engine, "SMALLEST_NETWORK", 0)
    monkeypatch.setattr(path, "SMALLEST_WEIGHTS", 64)
    for module in (linear, attention):
        monkeypatch.setattr(module, "require_faster", lambda new, old: None)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("bert"), num_hidden_layers=2)


@torch.no_grad
def by_transformers(folder, texts):
    network, tokenizer = (
        AutoModelForSequenceClassification.from_pretrained(folder),
        AutoTokenizer.from_pretrained(folder),
    )
    inputs = (tokenizer(text, return_tensors="pt") for text in texts)
    return torch.cat([network(**each).logits for each in inputs]).softmax(1).numpy()


@pytest.fixture(scope="module")
def expected(bert):
    return pytest.approx(by_transformers(bert, TEXTS), abs=2e-5)


def paths_of(scorer):
    return scorer.model.how_it_ran().get("fast_paths")


def passes_of(scorer):
    """The shape of each batch from now on. Twins share the plain network's embeddings."""
    shapes = []
    embeddings = scorer.model._encoder.get_input_embeddings()
    embeddings.register_forward_pre_hook(lambda _, inputs: shapes.append(tuple(inputs[0].shape)))
    return shapes


@pytest.mark.parametrize("family", FAMILIES)
def test_each_architecture_gets_the_paths_that_fit_and_keeps_its_probabilities(tmp_path, family):
    paths, settings = FAMILIES[family]
    model = load_model(folder := tiny.save(tmp_path, family, num_hidden_layers=2, **settings))
    assert model.probabilities(TEXTS) == pytest.approx(by_transformers(folder, TEXTS), abs=2e-5)
    assert paths_of(model) == paths


def test_a_head_that_pools_all_tokens_gets_the_whole_last_layer(tmp_path):
    model = load_model(folder := tiny.save(tmp_path, "modernbert", num_hidden_layers=2, classifier_pooling="mean"))
    assert model.probabilities(TEXTS) == pytest.approx(by_transformers(folder, TEXTS), abs=2e-5)
    assert paths_of(model) == PADDED.removesuffix(", first_token")


def test_a_hierarchical_models_encoder_is_sped_up(bert, tmp_path):
    HierarchicalClassifier.from_encoder(bert, SWISS.labels, max_tokens=190).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(bert).save_pretrained(tmp_path)
    fast, plain = load_model(tmp_path), load_model(tmp_path, options=PLAIN)
    assert fast.probabilities(TEXTS) == pytest.approx(plain.probabilities(TEXTS), abs=1e-5)
    assert (paths_of(fast), paths_of(plain)) == (ALL, None)


def spoiling(fault):
    def apply(network, _):
        layer = network.bert.encoder.layer[0].output.dense
        forward = layer.forward
        replace_forward(layer, lambda rows: fault(forward(rows)))

    return apply


@pytest.mark.parametrize(
    "apply",
    [
        pytest.param(spoiling(lambda rows: rows * 1.01), id="slightly off"),
        pytest.param(spoiling(lambda rows: rows * (1 + (rows.shape[1] > 500))), id="on long windows"),
        pytest.param(spoiling(lambda rows: rows * (1 + (rows.shape[:2] in [(3, 178), (1, 211)]))), id="in batches"),
        pytest.param(spoiling(lambda rows: rows * torch.nan), id="not a number"),
        pytest.param(spoiling(lambda rows: rows[9]), id="raises"),
        pytest.param(lambda *_: torch.ops.mkldnn.no_such_operator(), id="missing"),
    ],
)
def test_a_wrong_path_steps_aside_and_the_others_stay(bert, expected, monkeypatch, apply):
    first, second, *rest = engine.PATHS
    monkeypatch.setattr(engine, "PATHS", [first, second, FastPath("planted", apply), *rest])
    model = load_model(bert)
    assert model.probabilities(TEXTS) == expected
    assert paths_of(model) == ALL


def test_a_path_that_is_slower_here_steps_aside(bert, expected, monkeypatch):
    monkeypatch.setattr(path, "_seconds", lambda work: work())
    path.require_faster(lambda: 1, lambda: 2)
    with pytest.raises(StepsAside):
        path.require_faster(lambda: 2, lambda: 1)
    monkeypatch.setattr(linear, "require_faster", lambda *_: path.require_faster(lambda: 2, lambda: 1))
    model = load_model(bert)
    assert model.probabilities(TEXTS) == expected
    assert paths_of(model) == "attention_by_head, first_token, no_padding"


def test_loading_runs_nothing_and_a_small_network_is_left_alone(bert, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(torch.nn.Embedding, "forward", lambda *_: pytest.fail("The network ran."))
        assert paths_of(load_model(bert)) is None
    monkeypatch.setattr(engine, "SMALLEST_NETWORK", 10_000)
    shapes = passes_of(model := load_model(bert))
    model.probabilities(["w1"])
    assert (paths_of(model), len(shapes)) == (None, 3)  # Two are the trial of padding.


def test_a_window_is_encoded_once_across_calls_until_it_is_forgotten(bert):
    model, start = load_model(bert), tiny.text(510)
    model.model._outputs_kept = 3
    model.probabilities([f"{start} Bern"])
    shapes = passes_of(model)
    model.probabilities([f"{start} Zürich"])
    assert shapes == [(1, 3)]
    model.probabilities(["w1", "w2", "w3"])
    assert shapes == [(1, 3), (3, 3)]
    model.probabilities([f"{start} Genève"])
    assert 512 in [width for _, width in shapes]


@pytest.mark.parametrize(
    ("paths", "batches"),
    [(slice(None), [(6, 300), (2, 10)]), (slice(-1), [(2, 300), (3, 100), (1, 60), (2, 10)])],
)
def test_windows_of_unlike_length_share_a_batch_only_without_padding(bert, monkeypatch, paths, batches):
    monkeypatch.setattr(engine, "PATHS", engine.PATHS[paths])
    model = load_model(bert)
    model.probabilities(["w1"])
    shapes = passes_of(model)
    with using_threads(1):
        model.probabilities([tiny.text(tokens - 2) for tokens in (300, 299, 100, 90, 88, 60, 10, 9)])
    assert shapes == batches


@pytest.mark.parametrize("is_broken", [False, True])
def test_attributions_are_the_plain_networks_even_if_a_backward_pass_is_wrong(bert, monkeypatch, is_broken):
    if is_broken:
        backward = onednn._Product.backward
        monkeypatch.setattr(onednn._Product, "backward", lambda *given: tuple(2 * each for each in backward(*given)))
    fast, plain = load_model(bert), load_model(bert, options=PLAIN)
    ours, theirs = (Explainer(each).explain(tiny.text(190), most_steps=5) for each in (fast, plain))
    assert ours.effects == pytest.approx(theirs.effects, abs=1e-3 * np.abs(theirs.effects).max())
    assert (fast.model._engine.for_gradients is fast.model._network) == is_broken


def test_batches_run_side_by_side_on_their_share_of_the_threads(bert, expected):
    both = threading.Barrier(2, timeout=30)

    def work(batch):
        both.wait()
        return batch, torch.get_num_threads()

    with using_threads(4):
        assert list(in_lanes(work, "ab")) == [("a", 2), ("b", 2)]
        assert torch.get_num_threads() == 4
    with using_threads(1):
        assert set(in_lanes(lambda _: threading.current_thread(), "ab")) == {threading.current_thread()}
    with using_threads(2):
        assert load_model(bert).probabilities(TEXTS) == expected


def test_the_next_texts_are_tokenized_while_the_network_runs(bert, expected, monkeypatch):
    monkeypatch.setattr(windowed, "_TEXTS_TOKENIZED_AT_ONCE", 4)
    model, is_running, is_tokenized = load_model(bert, options=PLAIN), threading.Event(), threading.Event()
    windows = model.model._reader.windows

    def tokenize(texts):
        if texts[0] != TEXTS[0]:
            assert is_running.wait(30)
            is_tokenized.set()
        return windows(texts)

    def run(*_):
        is_running.set()
        assert is_tokenized.wait(30)

    model.model._reader.windows = tokenize
    model.model._network.register_forward_pre_hook(run)
    assert model.probabilities(TEXTS) == expected


def with_memory_for(folder, tokens, error):
    model, failures = load_model(folder, options=PLAIN), []

    def allocate(_, inputs):
        if inputs[0].numel() > tokens:
            failures.append(inputs[0].numel())
            raise error

    model.model._network.get_input_embeddings().register_forward_pre_hook(allocate)
    return model, failures


@pytest.mark.parametrize("error", [torch.OutOfMemoryError("CUDA"), RuntimeError("MPS backend out of memory")])
def test_a_batch_that_does_not_fit_is_halved_and_not_tried_again(bert, expected, error):
    model, failures = with_memory_for(bert, 600, error)
    assert model.probabilities(TEXTS) == expected
    assert failures == [2048, 1024]
    model.probabilities([tiny.text(510, start) for start in range(10, 18)])
    assert failures == [2048, 1024]


@pytest.mark.parametrize(
    ("error", "cause"),
    [(torch.OutOfMemoryError(), "for one window of 512 tokens"), (RuntimeError("A kernel failed"), "A kernel failed")],
)
def test_what_halving_cannot_cure_is_reported(bert, error, cause):
    with pytest.raises(ModelError, match=cause):
        with_memory_for(bert, 500, error)[0].probabilities(TEXTS)


def test_bfloat16_keeps_every_label_and_sign_of_a_real_network(tmp_path):
    folder = tiny.save(tmp_path, classifier_dropout=0, hidden_size=32)
    cases = Cases(SWISS, tuple(Case(str(number), tiny.text(4, number), "dismissal") for number in range(10)))
    edits = [
        [Edit.between(case.text, f"{word} {word} {case.id} w3", name="") for word in tiny.WORDS[:30]] for case in cases
    ]
    rough, exact = load_model(folder, options=ModelOptions(precision="bfloat16")), load_model(folder)
    ours, theirs = (run_trials(each, cases, edits) for each in (rough, exact))
    assert 1e-4 < np.abs(ours.after - theirs.after).max() < 0.1
    assert (ours.new == theirs.new).all()
    assert (np.sign(ours.after - ours.before) == np.sign(theirs.after - theirs.before)).all()
    assert rough.model.how_it_ran()["number_format"] == "bfloat16 + float32"
    assert paths_of(rough).startswith("bfloat16")


def test_votes_stay_in_float32(bert):
    model = load_model(bert, options=ModelOptions(long_text="vote", precision="bfloat16"))
    assert (model.rough, model.model.how_it_ran()) == (None, {})
