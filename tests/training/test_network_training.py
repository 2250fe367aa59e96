"""`train_network` on toy encoders, judged by what `load_model` makes of the folder."""

import json
import multiprocessing
import os
import random
import signal
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from sklearn.metrics import f1_score
from transformers import AutoModel, AutoTokenizer, Trainer

import tiny
from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.task import SWISS, Task
from sjp_audit.errors import AuditError, DataError, ModelError
from sjp_audit.loading import load_model
from sjp_audit.training.network import checkpoints, train_network
from sjp_audit.training.network.examples import Example, Examples
from sjp_audit.training.network.frozen import FrozenEncoder
from sjp_audit.training.network.hardware import Hardware
from sjp_audit.training.settings import NetworkSettings


def cases(count, seed, *, task=SWISS, length=(3, 30), noise=0.0):
    """Each label has five words of its own, which `noise` replaces with any label's. The first label is commonest."""
    draw, labels = random.Random(seed), len(task.labels)
    items = []
    for number in range(count):
        label = max(0, number % (labels + 2) - 2)
        sources = [draw.randrange(labels) if draw.random() < noise else label for _ in range(draw.randint(*length))]
        words = [tiny.WORDS[5 * source + draw.randrange(5)] + " ." * (draw.random() < 0.1) for source in sources]
        items.append(Case(str(number), " ".join(words), task.labels[label], "fr"))
    return Cases(task, tuple(items))


TRAIN, VALIDATION = cases(24, 0), cases(16, 1)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def steady_encoder(tmp_path_factory):
    return str(tiny.save(tmp_path_factory.mktemp("steady"), hidden_dropout_prob=0, attention_probs_dropout_prob=0))


@pytest.fixture
def run(encoder, tmp_path):
    def train_toy(name="model", train=TRAIN, validation=VALIDATION, vectors=None, **changes):
        usual = NetworkSettings(str(encoder), "hierarchical", 1e-2, 12, 2, "oversample", max_tokens=12, device="cpu")
        out, work = tmp_path / name, tmp_path / f"{name}-work"
        return out, train_network(replace(usual, **changes), train, validation, out=out, work=work, vectors=vectors)

    return train_toy


@pytest.fixture
def float32_vectors(monkeypatch):
    monkeypatch.setattr(Hardware, "encoding_precision", "float32")


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def audited_f1(folder, test):
    return f1_score(test.label_numbers, load_model(folder, test.task).score(test).predicted, average="macro")


@pytest.mark.parametrize(
    ("long_text", "frozen", "balance"),
    [("hierarchical", False, "oversample"), ("hierarchical", True, "class-weights"), ("chunk", False, "class-weights")],
)
def test_the_model_learns_a_planted_signal(run, steady_encoder, long_text, frozen, balance):
    out, _ = run(
        "model",
        cases(200, 0),
        cases(60, 1),
        encoder=steady_encoder,
        long_text=long_text,
        frozen=frozen,
        balance=balance,
        batch_size=32,
        epochs=4,
    )

    assert audited_f1(out, cases(200, 2)) > 0.7  # A guess scores 0.5.
    assert {path.suffix for path in out.iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize(
    ("long_text", "family", "frozen"),
    [
        ("hierarchical", "xlm-roberta", False),
        ("hierarchical", "xlm-roberta", True),
        ("chunk", "bert", True),
        ("truncate", "xlm-roberta", True),
        ("summary", "bert", False),
        ("vote", "distilbert", True),
        ("weighted-vote", "bert", False),
    ],
)
def test_the_audit_finds_the_best_epochs_score(run, tmp_path, float32_vectors, long_text, family, frozen):
    """On noisy cases, other windows, another pooling or another epoch's weights give another score."""
    task = Task(("low", "middle", "high"))
    length = (200, 1000) if "vote" in long_text else (3, 80)
    train, validation = (cases(40, seed, task=task, length=length, noise=0.6) for seed in (0, 1))
    encoder = str(tiny.save(tmp_path / "encoder", family))

    out, made = run("model", train, validation, encoder=encoder, long_text=long_text, frozen=frozen, epochs=3)

    assert 0.2 < float(made["best_epoch_macro_f1"]) < 1
    assert f"{audited_f1(out, validation):.3f}" == made["best_epoch_macro_f1"]


def test_training_stops_early_and_keeps_the_best_epoch(run, monkeypatch):
    """The two runs end after different epochs, but share their best."""
    scores = iter([0.5, 0.7, 0.6, 0.7, 0.5, 0.7, 0.6])
    monkeypatch.setattr(Examples, "macro_f1", lambda *_: next(scores))

    patient, made = run("patient", epochs=9, patience=2)
    hasty, _ = run("hasty", epochs=9, patience=1)

    assert (made["epochs_run"], made["best_epoch"], made["best_epoch_macro_f1"]) == ("4", "2", "0.700")
    assert weights(patient) == weights(hasty)
    assert run("patient", epochs=9, patience=2)[1] == made  # A stopped run is not taken further.


def test_the_seed_decides_the_weights_and_the_row_order_does_not(run):
    first = weights(run("first")[0])

    assert weights(run("reversed", replace(TRAIN, items=TRAIN.items[::-1]))[0]) == first
    assert weights(run("first", seed=1)[0]) != first  # In the same work folder.


def test_accumulating_gradients_gives_the_update_of_one_large_batch(run, steady_encoder, monkeypatch):
    settings = {"encoder": steady_encoder, "long_text": "truncate", "balance": "class-weights", "batch_size": 10}
    whole, _ = run("whole", epochs=1, **settings)
    monkeypatch.setattr(Hardware, "tokens_per_pass", 3 * 12)  # Three fit, but two divide the batch.
    parts, _ = run("parts", epochs=1, **settings)

    one, other = (load_model(folder).score(VALIDATION).probabilities for folder in (whole, parts))
    assert weights(whole) != weights(parts)
    np.testing.assert_allclose(one, other, atol=1e-4)


def test_mixed_precision_changes_the_arithmetic_but_saves_float32(run, monkeypatch):
    """The processor stands in for a GPU."""
    with monkeypatch.context() as patch:
        patch.setattr(Hardware, "precision", "bfloat16")
        mixed, made = run("mixed", epochs=1)

    assert made["precision"] == "bfloat16"
    assert weights(mixed) != weights(run("full", epochs=1)[0])
    assert {tensor.dtype for tensor in load_file(mixed / "model.safetensors").values()} == {torch.float32}


@pytest.mark.parametrize("balance", ["oversample", "class-weights"])
def test_balancing_removes_the_prior(run, steady_encoder, balance):
    alike = replace(TRAIN, items=tuple(replace(case, text="w1 w2") for case in cases(80, 0)))

    out, _ = run(train=alike, encoder=steady_encoder, long_text="truncate", balance=balance, epochs=1, batch_size=4)

    assert load_model(out).score(alike).probabilities[0, 1] == pytest.approx(0.5, abs=0.1)  # Its share is 0.25.


@given(st.lists(st.integers(1, 30), min_size=2, max_size=4), st.integers(0, 99))
def test_oversampling_and_weights_even_the_labels_out(counts, seed):
    labels = np.repeat(range(len(counts)), counts)
    examples = Examples([Example([], label, case, 1) for case, label in enumerate(labels)])

    repeats = Counter(example.case for example in examples.oversampled(seed))

    for label, count in enumerate(counts):
        own = [repeats[case] for case in np.flatnonzero(labels == label)]
        assert (sum(own), min(own)) == (max(counts), max(counts) // count)
        assert examples.class_weights[label] * count == pytest.approx(sum(counts) / len(counts))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork and SIGKILL")
@pytest.mark.parametrize(
    ("owner", "method", "call", "frozen"),
    [
        (Trainer, "training_step", 6, False),  # At the end of the second epoch.
        (Trainer, "_save_rng_state", 5, False),  # With a checkpoint half written.
        (Trainer, "evaluate", 2, False),
        (FrozenEncoder, "_encode", 3, True),
    ],
)
def test_a_killed_run_resumes_to_the_same_weights(run, monkeypatch, owner, method, call, frozen):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(Hardware, "tokens_per_pass", 200 if frozen else 2048)
    monkeypatch.setattr(Examples, "macro_f1", lambda _, logits, __: float(np.abs(logits).mean()))
    original, calls, fatal = getattr(owner, method), [], []

    def counted(*arguments, **keywords):
        calls.append(1)
        if fatal and len(calls) == call:
            os.kill(os.getpid(), signal.SIGKILL)
        return original(*arguments, **keywords)

    def doomed():
        torch.set_num_threads(1)  # A pool of threads does not survive a fork.
        fatal.append(1)
        run("resumed", frozen=frozen, epochs=3)

    monkeypatch.setattr(owner, method, counted)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        child = multiprocessing.get_context("fork").Process(target=doomed, daemon=True)
        child.start()
        child.join(120)
        resumed, made = run("resumed", frozen=frozen, epochs=3)
        calls_after_the_kill = len(calls)
        unbroken, expected = run("unbroken", frozen=frozen, epochs=3)
    finally:
        torch.set_num_threads(threads)

    assert child.exitcode == -signal.SIGKILL
    assert (made, weights(resumed)) == (expected, weights(unbroken))
    assert len(calls) - 2 * calls_after_the_kill == call - 1  # Only the call that was killed is done again.


def test_a_frozen_encoder_reads_each_window_once_for_all_epochs_and_seeds(run, tmp_path, monkeypatch):
    read, encode = [], FrozenEncoder._encode
    monkeypatch.setattr(FrozenEncoder, "_encode", lambda self, batch: read.extend(batch) or encode(self, batch))

    for seed in (0, 1):
        run(f"seed-{seed}", frozen=True, seed=seed, vectors=tmp_path / "vectors")

    texts = [text.split() for text in TRAIN.texts + VALIDATION.texts]
    assert len(read) == len({tuple(words[start : start + 10]) for words in texts for start in range(len(words))[::10]})
    assert [len(window) for window in read] == sorted(map(len, read), reverse=True)


def test_other_weights_at_the_same_path_get_vectors_of_their_own(run, tmp_path):
    folder = tiny.save(tmp_path / "encoder")
    run("used", encoder=str(folder), frozen=True)
    tiny.save(folder, layer_norm_eps=0.5)

    used, fresh = (run(name, encoder=str(folder), frozen=True)[0] for name in ("used", "fresh"))

    assert weights(used) == weights(fresh)


def test_freezing_only_standardises_the_encoders_output(run, encoder, float32_vectors):
    out, _ = run(long_text="truncate", frozen=True, train=cases(24, 0, length=(10, 10)))

    before, after = (load_file(folder / "model.safetensors") for folder in (encoder, out))
    changed = {name.rpartition(".")[0] for name in before if not torch.equal(before[name], after[name])}
    assert changed == {"bert.encoder.layer.0.output.LayerNorm", "bert.pooler.dense", "classifier"}
    tokenizer = AutoTokenizer.from_pretrained(out)
    inputs = tokenizer(cases(24, 0, length=(10, 10)).texts, truncation=True, max_length=12, return_tensors="pt")
    vectors = AutoModel.from_pretrained(out)(**inputs)[0][:, 0].detach()
    np.testing.assert_allclose(torch.std_mean(vectors, dim=0), [[1] * 16, [0] * 16], atol=1e-3)


@pytest.mark.parametrize("long_text", ["hierarchical", "chunk"])
def test_an_encoder_with_missing_weights_is_refused(run, tmp_path, long_text):
    path = tiny.save(tmp_path / "encoder") / "model.safetensors"
    save_file({name: tensor for name, tensor in load_file(path).items() if "query" not in name}, path)

    with pytest.raises(ModelError, match=r"lacks the weights .*query"):
        run(encoder=str(path.parent), long_text=long_text)


def test_a_head_that_reads_more_than_the_first_token_cannot_be_frozen(run, tmp_path):
    path = tiny.save(tmp_path / "encoder", "gpt2") / "config.json"
    with pytest.raises(ModelError, match="no padding token"):
        run(encoder=str(path.parent), long_text="chunk")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"pad_token_id": 1}))

    with pytest.raises(ModelError, match="`gpt2` cannot be frozen"):
        run(encoder=str(path.parent), long_text="chunk", frozen=True)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"train": TRAIN.where(lambda case: case.label == "dismissal")}, DataError, "label approval"),
        ({"validation": VALIDATION.where(lambda case: case.label == "dismissal")}, DataError, "two labels"),
        ({"max_tokens": 600}, ModelError, "at most 512"),
        ({"device": "cuda:7"}, AuditError, "CUDA_VISIBLE_DEVICES"),
        ({"learning_rate": 1e30}, ModelError, "diverged"),
    ],
)
def test_a_run_that_cannot_succeed_says_why_and_writes_no_model(run, tmp_path, changes, error, message):
    with pytest.raises(error, match=message):
        run(**changes)
    assert not (tmp_path / "model").exists()
