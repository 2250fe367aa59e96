import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

import tiny
from sjp_audit import progress
from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.task import SWISS
from sjp_audit.errors import ErraticModel, ModelError
from sjp_audit.loading import load_model
from sjp_audit.measures.lower_court import insert_lower_courts
from sjp_audit.models import checkpoint
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.chunking import Chunker
from sjp_audit.models.device import best_device

TRUNCATE = ModelOptions(long_text="truncate")


@pytest.fixture(scope="module", params=["bert", "xlm-roberta", "gpt2", "fnet"])
def any_family(request, tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("model"), request.param)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def copy(bert, tmp_path):
    return shutil.copytree(bert, tmp_path / "copy")


def by_pipeline(folder, texts, **options):
    answers = pipeline("text-classification", str(folder), top_k=None, device="cpu")(texts, **options)
    return np.array(
        [[{each["label"]: each["score"] for each in row}[name] for name in SWISS.labels] for row in answers]
    )


def test_short_texts_score_as_in_the_transformers_pipeline(any_family):
    texts = [tiny.text(tokens, tokens) for tokens in (1, 7, 80, 510)]
    assert load_model(any_family).probabilities(texts) == pytest.approx(by_pipeline(any_family, texts), abs=1e-5)


def test_truncation_scores_as_in_the_transformers_pipeline(any_family):
    texts = [tiny.text(900), tiny.text(30)]
    expected = by_pipeline(any_family, texts, truncation=True, max_length=512)
    assert load_model(any_family, options=TRUNCATE).probabilities(texts) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("tokens", [510, 511, 512, 513, 5000])
def test_the_last_word_counts_at_any_length(any_family, tokens):
    start = tiny.text(tokens - 1)
    one, other = load_model(any_family).probabilities([f"{start} Bern", f"{start} Zürich"])
    assert one[0] != other[0]


def test_a_long_text_gets_its_chunks_logits_weighted_by_length(bert):
    first, second = tiny.text(510), tiny.text(170, 3)
    network, tokenizer = AutoModelForSequenceClassification.from_pretrained(bert), AutoTokenizer.from_pretrained(bert)
    logits = [network(**tokenizer(part, return_tensors="pt")).logits[0].detach() for part in (first, second)]
    expected = (0.75 * logits[0] + 0.25 * logits[1]).softmax(0).numpy()
    assert load_model(bert).probabilities([f"{first} {second}"])[0] == pytest.approx(expected, abs=1e-6)


@given(tokens=st.integers(0, 200), window=st.integers(3, 64))
def test_chunks_hold_every_token_once(bert, tokens, window):
    tokenizer = AutoTokenizer.from_pretrained(bert)
    [chunks] = Chunker(tokenizer, window).chunks([tiny.text(tokens)])
    assert [token for chunk in chunks for token in chunk.tokens[1:-1]] == tokenizer(tiny.text(tokens)).input_ids[1:-1]
    assert max(len(chunk.tokens) for chunk in chunks) <= window
    assert sum(chunk.share for chunk in chunks) == pytest.approx(1)


def test_batch_size_and_order_change_nothing(any_family):
    texts = [tiny.text(tokens, tokens) for tokens in (5, 700, 33, 512, 90)]
    singly = load_model(any_family, options=ModelOptions(batch_size=1)).probabilities(texts)
    assert load_model(any_family).probabilities(texts[::-1])[::-1] == pytest.approx(singly, abs=1e-5)


def test_labels_in_the_opposite_order_are_matched_by_name(bert, tmp_path):
    opposite = load_model(tiny.save(tmp_path, labels=("APPROVAL", "DISMISSAL")))
    assert opposite.probabilities(["w1"])[:, ::-1] == pytest.approx(load_model(bert).probabilities(["w1"]))


def test_a_single_logit_is_the_positive_labels(tmp_path):
    folder = tiny.save(tmp_path, labels=("approval",))
    [answer] = pipeline("text-classification", str(folder), device="cpu")("w1 w2")
    assert load_model(folder).probabilities(["w1 w2"])[0, 1] == pytest.approx(answer["score"], abs=1e-6)


def test_a_court_past_the_window_is_seen_in_chunks_and_unseen_when_truncating(bert):
    court = "Das Obergericht des Kantons Zürich wies die Berufung ab."
    late = [Case(str(n), f"{tiny.text(600, n)}. {court}", "dismissal", "de") for n in range(3)]
    cases = Cases(SWISS, (Case("early", f"{court} {tiny.text(600)}", "dismissal", "de"), *late))

    whole = insert_lower_courts(load_model(bert), cases)
    assert (whole.coverage.value, whole.flip_rate.doubt) == (1, None)
    assert (whole.trials.case_means(whole.trials.shift) > 0).all()

    cut = insert_lower_courts(load_model(bert, options=TRUNCATE), cases)
    assert (cut.unseen.value, cut.mean_abs_shift.estimate.n) == (0.75, 1)
    assert "in 3 the edit lies beyond" in cut.flip_rate.doubt
    assert cut.mean_abs_shift.value == pytest.approx(cut.trials.shift.mean() * 4)


def test_the_report_is_told_what_became_of_long_texts(bert):
    texts = [tiny.text(1530), tiny.text(510)]
    assert "1 of 2 test cases exceed the window of 512" in load_model(bert).model.describe_reading(texts)
    assert "never saw 50% of the text" in load_model(bert, options=TRUNCATE).model.describe_reading(texts)


def test_a_checkpoint_without_a_trained_head_is_refused(copy):
    weights = load_file(copy / "model.safetensors")
    save_file({name: value for name, value in weights.items() if "classifier" not in name}, copy / "model.safetensors")
    with pytest.raises(ModelError, match=r"classifier\.weight, which would be filled in at random"):
        load_model(copy)


def test_a_checkpoint_of_another_architecture_is_refused(copy):
    weights = load_file(copy / "model.safetensors")
    save_file({**weights, "segment_encoder.weight": torch.ones(2)}, copy / "model.safetensors")
    with pytest.raises(ModelError, match=r"would ignore, such as segment_encoder"):
        load_model(copy)


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_a_folder_without_its_tokenizer_is_refused(tmp_path, family):
    for file in tiny.save(tmp_path, family).glob("tokenizer*"):
        file.unlink()
    with pytest.raises(ModelError, match="no tokenizer"):
        load_model(tmp_path)


def test_a_multi_label_head_is_refused(tmp_path):
    with pytest.raises(ModelError, match="multi_label"):
        load_model(tiny.save(tmp_path, problem_type="multi_label_classification"))


def test_pickled_weights_load_only_on_request(bert, copy):
    torch.save(load_file(copy / "model.safetensors"), copy / "pytorch_model.bin")
    (copy / "model.safetensors").unlink()
    with pytest.raises(ModelError, match="--audit-allow-pickle"):
        load_model(copy)
    allowed = load_model(copy, options=ModelOptions(allow_pickle=True))
    assert allowed.probabilities(["w1"]) == pytest.approx(load_model(bert).probabilities(["w1"]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [(ModelOptions(max_tokens=513), "at most 512"), (ModelOptions(device="abacus"), "cannot run on `abacus`")],
)
def test_impossible_options_name_the_cause(bert, options, cause):
    with pytest.raises(ModelError, match=cause):
        load_model(bert, options=options)


def test_a_users_own_folder_named_demo_is_not_mistaken_for_ours(bert, tmp_path, monkeypatch):
    shutil.copytree(bert, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    assert load_model("demo", cache=tmp_path / "cache").model.provenance["sha256"] == checkpoint.digest(bert)


def test_a_hub_id_fetches_neither_code_nor_pickles(bert, monkeypatch):
    asked = {}
    monkeypatch.setattr(checkpoint, "snapshot_download", lambda name, **rest: asked.update(rest, name=name) or bert)
    assert load_model("team/judge@v2").model.provenance["sha256"] == checkpoint.digest(bert)
    assert (asked["name"], asked["revision"]) == ("team/judge", "v2")
    assert not [pattern for pattern in asked["allow_patterns"] if pattern.endswith((".py", ".bin", "*"))]


@pytest.mark.parametrize("arrived", [0, 1024])
def test_a_download_shows_life_only_while_bytes_arrive(bert, monkeypatch, arrived):
    monkeypatch.setattr(progress, "last_sign_of_life", -1)
    monkeypatch.setattr(
        checkpoint, "snapshot_download", lambda _, tqdm_class, **__: tqdm_class(disable=True).update(arrived) or bert
    )
    checkpoint.locate("team/judge", allow_pickle=False)
    assert (progress.last_sign_of_life > 0) == bool(arrived)


def test_a_network_with_dropout_left_on_is_refused_although_its_windows_are_kept(bert):
    torch.manual_seed(0)
    model = load_model(bert)
    model.model._network.train()
    with pytest.raises(ErraticModel, match="dropout left on"):
        model.score([tiny.text(8)])


@pytest.mark.parametrize(("cuda", "mps", "device"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")])
def test_the_best_device_is_picked(monkeypatch, cuda, mps, device):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert best_device() == device


@pytest.mark.parametrize(
    "stated",
    [{"architectures": ["MeanPoolBert"]}, {"auto_map": {"AutoModelForSequenceClassification": "my.MeanPoolBert"}}],
)
def test_a_subclass_with_the_stock_weights_is_not_audited_as_the_stock_model(copy, stated):
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | stated))
    with pytest.raises(ModelError, match="MeanPoolBert, whose code is not run"):
        load_model(copy)


def test_an_adapter_beside_the_weights_is_not_ignored(copy):
    (copy / "adapter_config.json").write_text("{}")
    with pytest.raises(ModelError, match="Merge it"):
        load_model(copy)
