import json
import os
import shutil
import sys
import warnings

import onnx
import pytest
import torch
from huggingface_hub.utils import filter_repo_objects
from transformers import AutoModelForSequenceClassification

import tiny
from sjp_audit.errors import AuditError, ModelError
from sjp_audit.loading import load_model
from sjp_audit.models import checkpoint
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.card import Calibration, Card
from sjp_audit.models.onnx_graph import OnnxModel
from sjp_audit.scoring.explainer import Explainer

TEXTS = ["", "w1", tiny.text(700), " ".join(f"Bern {tiny.text(30, start)}." for start in range(20))]
INPUTS = ("input_ids", "attention_mask", "token_type_ids")


class Graph(torch.nn.Module):
    def __init__(self, folder, finish):
        super().__init__()
        self.network = AutoModelForSequenceClassification.from_pretrained(folder, attn_implementation="eager")
        self.finish = finish

    def forward(self, ids, mask=None, *types):
        # Older Transformers cannot be traced while it widens the mask itself.
        hidden = 1.0 - (torch.ones_like(ids) if mask is None else mask)[:, None, None, :]
        return self.finish(self.network(ids, -1e9 * hidden, *types).logits)


def export(source, folder, *, names=INPUTS, shape=None, dtype=torch.long, finish=lambda logits: logits):
    """A copy of `source` with a graph in place of its weights."""
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.safetensors"), dirs_exist_ok=True)
    example = tuple(torch.zeros(shape or (2, 5), dtype=dtype) for _ in names)
    axes = None if shape else {name: {0: "texts", 1: "tokens"} for name in names}
    with warnings.catch_warnings(action="ignore"):  # The older exporter is deprecated, and many times faster.
        graph = Graph(source, finish).eval()
        torch.onnx.export(graph, example, folder / "model.onnx", input_names=[*names], dynamic_axes=axes, dynamo=False)
    return folder


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def exported(bert, tmp_path_factory):
    return export(bert, tmp_path_factory.mktemp("onnx"))


@pytest.fixture
def copy(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "copy")


def assert_same_scores(graph, source, **options):
    ours, theirs = (load_model(each, options=ModelOptions(**options)) for each in (graph, source))
    assert ours.model.provenance["kind"].startswith("ONNX")
    assert ours.probabilities(TEXTS) == pytest.approx(theirs.probabilities(TEXTS), abs=1e-5)
    assert list(ours.predictions(TEXTS)) == list(theirs.predictions(TEXTS))
    assert ours.model.describe_reading(TEXTS) == theirs.model.describe_reading(TEXTS)
    assert ours.model.nominal_seconds(TEXTS[2]) == theirs.model.nominal_seconds(TEXTS[2])


def restate(folder, **changes):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))


@pytest.mark.parametrize("strategy", ["chunk", "truncate", "vote", "weighted-vote", "summary"])
def test_a_graph_scores_as_its_torch_model(bert, exported, strategy):
    assert_same_scores(exported, bert, long_text=strategy)


def test_a_roberta_graph_keeps_its_window_and_may_take_int32(tmp_path):
    source = tiny.save(tmp_path / "torch", "xlm-roberta")
    assert_same_scores(export(source, tmp_path / "onnx", names=INPUTS[:2], dtype=torch.int32), source)


def test_a_graph_that_ends_in_a_softmax_gets_no_second_one(bert, tmp_path):
    assert_same_scores(export(bert, tmp_path, finish=lambda logits: logits.softmax(-1)), bert)


def test_a_graph_without_a_mask_is_never_padded(bert, tmp_path):
    assert_same_scores(export(bert, tmp_path, names=INPUTS[:1]), bert)


def test_a_graph_of_fixed_size_is_filled_and_sets_the_window(bert, tmp_path):
    expected = load_model(bert, options=ModelOptions(max_tokens=64)).probabilities(TEXTS)
    assert load_model(export(bert, tmp_path, shape=(3, 64))).probabilities(TEXTS) == pytest.approx(expected, abs=1e-5)
    with pytest.raises(ModelError, match="at most 64"):
        load_model(tmp_path, options=ModelOptions(max_tokens=65))


def test_a_quantized_graphs_scores_do_not_depend_on_the_batch(copy, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    from onnxruntime.quantization import quantize_dynamic

    quantize_dynamic(copy / "model.onnx", file := copy / "quantized.onnx")
    monkeypatch.setattr(OnnxModel, "_ignores_padding", lambda _: True)  # Its two trial texts can share a scale.
    texts = [tiny.text(12, start) for start in range(8)]
    singly = load_model(file, options=ModelOptions(batch_size=1)).probabilities(texts)
    assert load_model(file).probabilities(texts) == pytest.approx(singly, abs=1e-6)


def test_the_settings_may_lie_one_level_up_and_the_card_applies(bert, copy):
    (copy / "onnx").mkdir()
    file = (copy / "model.onnx").rename(copy / "onnx" / "judge.onnx")
    assert_same_scores(copy, bert)
    Card(long_text="truncate", calibration=Calibration(intercepts=[0, 50])).write(copy)
    model = load_model(file)
    assert (model.model.provenance["long_text"], model.probabilities(["w1"])[0, 1]) == ("truncate", pytest.approx(1))


def test_safetensors_come_first_and_several_graphs_need_a_choice(bert, copy):
    for name in ("small.onnx", "large.onnx"):
        shutil.copy(copy / "model.onnx", copy / name)
    assert load_model(copy).model.provenance["kind"] == "ONNX (model.onnx)"
    (copy / "model.onnx").unlink()
    with pytest.raises(ModelError, match=r"several ONNX models.*large\.onnx.*small\.onnx"):
        load_model(copy)
    shutil.copy(bert / "model.safetensors", copy)
    assert load_model(copy).model.provenance["kind"] == "BertForSequenceClassification"


def test_a_hub_id_fetches_the_usual_graph_with_its_weights_and_no_other(bert, copy, tmp_path, monkeypatch):
    (copy / "onnx").mkdir()
    graph = onnx.load((copy / "model.onnx").rename(copy / "onnx" / "model_int8.onnx"))
    onnx.save(graph, copy / "onnx" / "model.onnx", save_as_external_data=True, location="model.onnx_data")
    snapshot = tmp_path / "snapshots" / "main"

    def download(_, allow_patterns, ignore_patterns, **__):
        held = [str(file.relative_to(copy)) for file in copy.rglob("*.*")]
        for name in filter_repo_objects(held, allow_patterns=allow_patterns, ignore_patterns=ignore_patterns):
            (snapshot / name).parent.mkdir(parents=True, exist_ok=True)
            if not (snapshot / name).exists():
                (snapshot / name).symlink_to(copy / name)  # As in the Hub's cache.
        return snapshot

    monkeypatch.setattr(checkpoint, "snapshot_download", download)
    assert_same_scores("team/judge", bert)
    assert sorted(file.name for file in (snapshot / "onnx").iterdir()) == ["model.onnx", "model.onnx_data"]


@pytest.mark.parametrize("place", ["weights", "data/weights"])
def test_weights_outside_the_graph_count_in_its_digest(copy, place):
    (copy / "data").mkdir()
    onnx.save(onnx.load(copy / "model.onnx"), copy / "model.onnx", save_as_external_data=True, location=place)
    before = load_model(copy).model.provenance["sha256"]
    (copy / place).write_bytes(bytes(4) + (copy / place).read_bytes()[4:])
    assert load_model(copy).model.provenance["sha256"] != before


def test_a_type_that_transformers_does_not_know_needs_no_code(bert, copy):
    restate(copy, model_type="homemade", architectures=["Homemade"], auto_map={"AutoConfig": "absent.Config"})
    assert_same_scores(copy, bert)


def test_words_are_explained_by_occlusion(exported):
    explainer = Explainer(load_model(exported))
    assert (explainer.why_no_gradients, len(explainer.explain("w1 w2 w3").effects)) == ("it is an ONNX graph", 3)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "config.json").unlink(), "holds no config.json"),
        (lambda folder: [file.unlink() for file in folder.glob("tokenizer*")], "no tokenizer"),
        (lambda folder: (folder / "model.onnx").write_text("version https://git-lfs"), "does not load as an ONNX"),
        (lambda folder: (folder / "model.onnx").unlink(), "does not exist"),
        (lambda folder: restate(folder, id2label=dict(enumerate("abc"))), r"has the shape \(2, 2\)"),
        (lambda folder: restate(folder, architectures=["BertForMaskedLM"]), "head would be random"),
        (lambda folder: restate(folder, problem_type="multi_label_classification"), "multi_label"),
    ],
)
def test_what_is_not_a_classifier_is_refused(copy, spoil, cause):
    spoil(copy)
    with pytest.raises(ModelError, match=cause):
        load_model(copy / "model.onnx")


def test_a_graph_with_other_inputs_is_refused(bert, tmp_path):
    with pytest.raises(ModelError, match="takes words"):
        load_model(export(bert, tmp_path, names=("words",)))


def test_a_missing_runtime_names_the_extra_and_telemetry_is_off_before_the_import(exported, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    with pytest.raises(AuditError, match=r"pip install 'sjp-audit\[onnx\]'"):
        load_model(exported)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
