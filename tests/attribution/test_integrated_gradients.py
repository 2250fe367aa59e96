import unicodedata

import numpy as np
import pytest
import torch
from captum.attr import LayerIntegratedGradients
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BartConfig,
    BartForSequenceClassification,
    ByT5Tokenizer,
    PreTrainedTokenizerFast,
)

import tiny
from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.task import SWISS, Task
from sjp_audit.errors import NotAssessable
from sjp_audit.loading import load_model
from sjp_audit.measures.attribution import attribute_words
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.path_integral import integrate
from sjp_audit.scoring.explainer import Explainer

TEXT = tiny.text(20)
LONG = f"{tiny.text(70)} Bern"


@pytest.fixture(scope="module", params=["bert", "xlm-roberta", "gpt2", "fnet"])
def any_family(request, tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("model"), request.param)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("bert"))


def explainer(folder, **options):
    return Explainer(load_model(folder, options=ModelOptions(**options)))


def log_odds(model, text, outcome=1, rival=0):
    [probabilities] = model.probabilities([text])
    return np.log(probabilities[outcome] / probabilities[rival])


def blank(text):
    return " ".join("unknown" for _ in text.split())


def some_cases(count=4):
    return Cases(SWISS, tuple(Case(str(n), tiny.text(25, n), "dismissal", "de") for n in range(count)))


def test_effects_equal_captums_layer_integrated_gradients(any_family):
    network = AutoModelForSequenceClassification.from_pretrained(any_family).eval()
    tokenizer = AutoTokenizer.from_pretrained(any_family)
    inputs = tokenizer(TEXT, return_tensors="pt")
    ids, blank_ids = inputs.pop("input_ids"), tokenizer(blank(TEXT), return_tensors="pt").input_ids

    def margin(ids):
        logits = network(ids, **{name: value.expand(len(ids), -1) for name, value in inputs.items()}).logits
        return logits[:, 1] - logits[:, 0]

    captum = LayerIntegratedGradients(margin, network.get_input_embeddings())
    expected = captum.attribute(ids, blank_ids, n_steps=200, internal_batch_size=50 if tokenizer.pad_token else 1)
    expected = expected.sum(dim=-1)[ids != blank_ids].detach().numpy()
    ours = explainer(any_family).explain(TEXT, "approval", tolerance=0)
    assert ours.effects == pytest.approx(expected, abs=0.005 * float(abs(expected).max()))


def test_effects_add_up_over_all_chunks_to_what_the_model_answers(any_family):
    model = load_model(any_family, options=ModelOptions(max_tokens=32))
    found = Explainer(model).explain(LONG, "approval")
    assert found.total == pytest.approx(log_odds(model, LONG) - log_odds(model, blank(LONG)), abs=1e-4)
    assert found.converged
    assert found.error <= 0.05
    assert found.effects.sum() == pytest.approx(found.total, rel=0.05, abs=0.05)
    assert (len(found.effects), found.words[-1].text, found.unseen_words) == (71, "Bern", 0)
    assert found.effects[-1] != 0


def test_the_batch_size_changes_no_value(any_family):
    one, many = (explainer(any_family, max_tokens=32, batch_size=size).explain(LONG) for size in (1, 64))
    assert one.steps == many.steps
    assert one.effects == pytest.approx(many.effects, abs=1e-5)


def test_memory_peaks_alike_at_16_and_256_steps(bert):
    class Held:
        now = peak = 0

        def __init__(self, tensor):
            self.tensor = tensor.detach()
            Held.now += tensor.nbytes
            Held.peak = max(Held.peak, Held.now)

        def __del__(self):
            Held.now -= self.tensor.nbytes

    explain, peaks = explainer(bert).explain, []
    for steps in (16, 256):
        Held.peak = 0
        with torch.autograd.graph.saved_tensors_hooks(Held, lambda held: held.tensor):
            assert explain(TEXT, most_steps=steps, tolerance=0).steps == steps - 1
        peaks.append(Held.peak)
    assert peaks[0] == peaks[1] > 0


def test_the_sign_follows_the_named_class(bert, tmp_path):
    approval = explainer(bert).explain(TEXT, "approval").effects
    assert explainer(bert).explain(TEXT, "dismissal").effects == pytest.approx(-approval)
    opposite = explainer(tiny.save(tmp_path, labels=("APPROVAL", "DISMISSAL")))
    assert opposite.explain(TEXT, "dismissal").effects == pytest.approx(approval)
    with pytest.raises(ValueError, match="none of the labels"):
        opposite.explain(TEXT, "acquittal")


@pytest.mark.parametrize(("labels", "task"), [(("approval",), SWISS), (("c", "a", "b"), Task(("a", "b", "c")))])
def test_one_logit_or_three(tmp_path, labels, task):
    model = load_model(tiny.save(tmp_path, labels=labels), task)
    for label in task.labels:
        found = Explainer(model).explain(TEXT, label)
        pair = task.labels.index(label), task.labels.index(found.rival)
        assert found.total == pytest.approx(
            log_odds(model, TEXT, *pair) - log_odds(model, blank(TEXT), *pair), abs=1e-4
        )


def test_words_beyond_a_cut_are_unseen_not_zero(bert):
    model = load_model(bert, options=ModelOptions(long_text="truncate", max_tokens=32))
    found = attribute_words(model, Cases(SWISS, (Case("1", LONG, "approval"),)), ["Bern", "w0"])
    explanation = found.explained[0].explanation
    assert (len(explanation.effects), explanation.unseen_words) == (30, 41)
    assert (list(found.words), found.unseen) == (["w0"], ("Bern",))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_real_tokenizers_pieces_merge_into_words(tmp_path, form):
    pieces = ["[UNK]", "▁", "▁Beschwerde", "führer", "in", "▁l", "'", "’", "autor", "ité", "▁dell", "art", "."]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
    backend.normalizer, backend.pre_tokenizer = normalizers.NFC(), pre_tokenizers.Metaspace()
    PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="[UNK]").save_pretrained(tiny.save(tmp_path, "gpt2"))
    text = unicodedata.normalize(form, "Beschwerdeführerin l'autorité dell’art.")
    model = load_model(tmp_path)
    found, gradients = Explainer(model).explain(text, "approval"), model.model.gradients()
    tokens = gradients.token_effects(text, np.array([-1.0, 1]), most_steps=128, tolerance=0.05).attributions
    assert [text[word.start : word.end] for word in found.words][1::2] == ["l'", "dell’"]
    assert [*found.effects, found.punctuation] == pytest.approx(np.add.reduceat(tokens, [0, 3, 5, 7, 9, 10]))


def test_steps_go_where_the_path_is_steep_and_none_is_taken_twice():
    asked = []

    def cliff(points):
        asked.extend(points)
        height = np.tanh(200 * (np.array(points) - 0.3))
        return height, np.outer(200 * (1 - height**2), [0.75, 0.25])

    assert integrate([cliff], most_steps=9).error > 0.5
    asked.clear()
    found = integrate([cliff], most_steps=128)
    assert found.attributions[0] == pytest.approx([1.5, 0.5], rel=0.05)
    assert len(asked) == len(set(asked)) == found.steps < 40


def test_a_large_error_is_shown_and_kept_out_of_the_word_figures(bert):
    model = load_model(bert)
    # Rounding passes no gradient, so no number of steps can account for the effect.
    model.model._network.classifier.register_forward_hook(lambda _, __, logits: (100 * logits).round() / 100)
    found = attribute_words(model, some_cases(1), ["w0"])
    overall = {metric.name: metric.value for metric in found.overall}
    assert overall["completeness_error"] > 0.5
    assert (overall["cases_unconverged"], found.words, found.views, found.unreached) == (1, {}, (), ("w0",))
    assert "did not converge: de/0 (completeness error" in found.notes[1]


def test_gradients_that_are_not_numbers_leave_the_audit_unassessed(bert):
    model = load_model(bert)
    model.model._network.classifier.register_full_backward_hook(lambda _, inputs, __: (inputs[0] * torch.nan,))
    with pytest.raises(NotAssessable, match="NaN"):
        attribute_words(model, some_cases())


def test_gradients_work_inside_inference_mode_and_change_no_prediction(bert):
    model = load_model(bert)
    before = model.model.predict([TEXT]).probabilities
    with torch.inference_mode():
        assert Explainer(model).explain(TEXT).error is not None
    assert (model.model.predict([TEXT]).probabilities == before).all()


def test_an_encoder_decoder_is_occluded(tmp_path):
    sizes = {
        f"{side}_{size}": 2 for side in ("encoder", "decoder") for size in ("layers", "attention_heads", "ffn_dim")
    }
    config = BartConfig(vocab_size=48, d_model=8, id2label=dict(enumerate(SWISS.labels)), init_std=0.5, **sizes)
    BartForSequenceClassification(config).save_pretrained(tiny.save(tmp_path))
    found = attribute_words(load_model(tmp_path), some_cases(2))
    assert "decoder. Effects are by word occlusion" in found.notes[0]
    assert found.words


def test_a_tokenizer_without_offsets_is_occluded(tmp_path):
    for file in tiny.save(tmp_path).glob("tokenizer*"):
        file.unlink()
    ByT5Tokenizer().save_pretrained(tmp_path)
    network = AutoModelForSequenceClassification.from_pretrained(tmp_path)
    network.resize_token_embeddings(384, mean_resizing=False)
    network.save_pretrained(tmp_path)
    assert "where in the text a token stands" in attribute_words(load_model(tmp_path), some_cases(1)).notes[0]
    with pytest.raises(NotAssessable, match="fast tokenizer"):
        attribute_words(load_model(tmp_path, options=ModelOptions(long_text="truncate")), some_cases(1))
