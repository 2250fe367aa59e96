import sys
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import tiny
from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.task import SWISS
from sjp_audit.errors import AuditError, ModelError
from sjp_audit.loading import load_model
from sjp_audit.measures.lower_court import insert_lower_courts
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.card import CARD, Calibration, Card
from sjp_audit.models.reading import reader_for
from sjp_audit.models.transformer import TransformerModel
from sjp_audit.perturbations.sentences import sentences
from sjp_audit.scoring.explainer import Explainer

STRATEGIES = ["chunk", "truncate", "vote", "weighted-vote", "summary"]
CENTRAL = ["Eins w1 w2 w3.", "Zwei w4 w5 w6."]
# Each shares one word with a central sentence, and none with another.
ASIDES = ["Hier w1 w20 w21.", "Dort w2 w22 w23.", "Fern w4 w24 w25.", "Nah w5 w26 w27."]
STORY = " ".join([*ASIDES[:2], CENTRAL[0], ASIDES[2], CENTRAL[1], ASIDES[3]])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("bert"))


@pytest.fixture
def bert(saved):
    yield saved
    (saved / CARD).unlink(missing_ok=True)


@pytest.fixture(scope="module")
def tokenizer(saved):
    return AutoTokenizer.from_pretrained(saved)


@pytest.fixture(scope="module")
def logits_of(saved, tokenizer):
    network = AutoModelForSequenceClassification.from_pretrained(saved)
    return torch.no_grad(lambda text: network(**tokenizer(text, return_tensors="pt")).logits[0].double().numpy())


def load(folder, long_text=None, **options):
    return load_model(folder, options=ModelOptions(long_text=long_text, **options))


def predicted(monkeypatch, folder, strategy, approvals):
    """The label for a text whose chunks have these probabilities of approval."""
    model = load(folder, strategy)
    rows = np.log([[1 - each, each] for each in approvals])[:, :: 1 if model.model_column("approval") else -1]
    monkeypatch.setattr(TransformerModel, "_forward_all", lambda _, all: [rows[[t[1] - 4 for t in b]] for b in all])
    [column] = model.predictions([" ".join(f"w{number}" for number in range(len(approvals)) for _ in range(300))])
    return model.labels[column]


@pytest.mark.parametrize(
    ("strategy", "approvals", "label"),
    [
        ("vote", [0.55, 0.01, 0.55], "approval"),
        ("weighted-vote", [0.55, 0.01, 0.55], "dismissal"),
        ("vote", [0.45, 0.99, 0.45], "dismissal"),
        ("weighted-vote", [0.45, 0.99, 0.45], "approval"),
        ("weighted-vote", [0.2, 0.2, 0.9999], "dismissal"),  # The mean of the logits says approval.
    ],
)
def test_chunks_vote(bert, monkeypatch, strategy, approvals, label):
    assert predicted(monkeypatch, bert, strategy, approvals) == label


@pytest.mark.parametrize("labels", [("dismissal", "approval"), ("approval", "dismissal")])
def test_a_tie_goes_to_dismissal_in_either_order_of_labels(tmp_path, monkeypatch, labels):
    assert predicted(monkeypatch, tiny.save(tmp_path, labels=labels), "vote", [0.99, 0.45]) == "dismissal"


@pytest.mark.parametrize("strategy", ["vote", "weighted-vote"])
def test_chunks_vote_at_the_folders_threshold(bert, monkeypatch, strategy):
    Card(long_text=strategy, calibration=Calibration(threshold=0.3)).write(bert)
    assert predicted(monkeypatch, bert, None, [0.4, 0.2, 0.4]) == "approval"


def test_a_votes_probabilities_pool_the_logits_of_300_words_at_a_time(bert, logits_of):
    first, second = tiny.text(300), tiny.text(100, 3)
    expected = softmax(0.75 * logits_of(first) + 0.25 * logits_of(second))
    assert load(bert, "vote").probabilities([f"{first}\n{second}"])[0] == pytest.approx(expected, abs=1e-6)


def test_the_end_of_a_chunk_beyond_the_window_is_unseen(bert):
    model, words = load(bert, "vote", max_tokens=202).model, tiny.text(400).split()
    alike = [
        model.reads_alike(" ".join(words), " ".join([*words[:at], "Bern", *words[at + 1 :]]))
        for at in (199, 200, 299, 300)
    ]
    assert (model.skips_passages, alike) == (True, [False, True, True, False])
    assert not model.reads_alike("w1 w2", "w1  w2")  # Read, though without effect.
    assert "1 of 2 chunks were cut at the window of 202 tokens. The model never saw 25%" in model.describe_reading(
        [" ".join(words)]
    )


def test_a_summary_is_the_central_sentences_that_fit(bert, logits_of):
    model = load(bert, "summary", max_tokens=10 + 2)
    assert model.probabilities([STORY])[0] == pytest.approx(softmax(logits_of(" ".join(CENTRAL))), abs=1e-6)
    assert "never saw 67% of the text" in model.model.describe_reading([STORY])
    assert model.model.reads_alike(STORY, STORY.replace("w21", "w31"))
    assert not model.model.reads_alike(STORY, STORY.replace("w2 w3.", "w3 w2."))


def test_a_court_outside_the_summary_is_unseen_not_harmless(bert):
    court = "Das Obergericht des Kantons Zürich wies die Berufung ab."
    cases = Cases(SWISS, (Case("short", court, "dismissal", "de"), Case("long", f"{court} {STORY}", "dismissal", "de")))
    effect = insert_lower_courts(load(bert, "summary", max_tokens=10 + 2), cases)
    assert effect.mean_abs_shift.estimate.n == 1
    assert effect.flip_rate.doubt


def test_summaries_without_their_extra_name_it(bert, monkeypatch):
    monkeypatch.setitem(sys.modules, "sumy.summarizers.lex_rank", None)
    with pytest.raises(AuditError, match=r"pip install 'sjp-audit\[summaries\]'"):
        load(bert, "summary")


@pytest.mark.parametrize("strategy", STRATEGIES)
@settings(max_examples=25)
@given(
    parts=st.lists(st.sampled_from([*CENTRAL, *ASIDES, "Bern.", "Bern. w1", "\n\n", tiny.text(170)]), max_size=8),
    window=st.integers(3, 40),
)
def test_every_token_read_is_found_at_its_place_in_the_text(tokenizer, strategy, parts, window):
    reader, text = reader_for(strategy, tokenizer, window, sentences), " ".join(parts)
    [windows], offsets = reader.windows([text]), reader.offsets(text)
    found = tokenizer.convert_tokens_to_ids([text[start:end] for start, end in offsets])
    assert found == [token for each in windows for token in each.tokens[1:-1]]
    assert all(before[1] <= after[0] for before, after in pairwise(offsets))
    assert max(len(each.tokens) for each in windows) <= window
    assert bool(found) == bool(text.strip())
    assert ("saw all" in reader.describe([text])) == (len(found) == len(tokenizer.tokenize(text)))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_batch_size_and_order_change_no_score(bert, strategy):
    texts = [STORY, "", tiny.text(640), "w1"]
    singly = load(bert, strategy, max_tokens=20, batch_size=1).score(texts)
    together = load(bert, strategy, max_tokens=20).score(texts[::-1])
    assert together.probabilities[::-1] == pytest.approx(singly.probabilities, abs=1e-5)
    assert list(together.predicted[::-1]) == list(singly.predicted)


def test_the_option_beats_the_card_which_beats_chunking(bert):
    assert load(bert).model.provenance["long_text"] == "chunk"
    Card(long_text="truncate", max_tokens=12).write(bert)
    assert load(bert).model.characters_read(["w1 " * 20]) == [29]
    assert load(bert, max_tokens=7).model.characters_read(["w1 " * 20]) == [14]
    assert load(bert, "chunk").model.characters_read(["w1 " * 20]) == [60]


def test_a_plain_model_cannot_be_read_hierarchically(bert):
    with pytest.raises(ModelError, match="no stage that combines blocks"):
        load(bert, "hierarchical")


def test_the_card_calibrates_and_informs_the_report(bert, logits_of):
    expected = softmax(logits_of("w1 w2") / 2 + [0, -9])
    calibration = Calibration(temperature=2, intercepts=[0, -9], threshold=expected[1] / 2)
    Card(calibration=calibration, training={"seed": "7"}, warnings=["Collapsed."]).write(bert)
    model = load(bert)
    assert model.probabilities(["w1 w2"])[0] == pytest.approx(expected, rel=1e-4)
    assert (expected.argmax(), list(model.predictions(["w1 w2"]))) == (0, [1])
    assert (model.model.provenance["training_seed"], model.model.warnings) == ("7", ["Collapsed."])


def test_a_calibration_fitted_under_another_reading_is_doubted(bert):
    Card(long_text="vote", max_tokens=64).write(bert)
    assert not load(bert, "chunk").model.warnings
    Card(long_text="vote", max_tokens=64, calibration=Calibration(temperature=2)).write(bert)
    assert not load(bert, "vote").model.warnings
    for model in (load(bert, "chunk"), load(bert, max_tokens=32)):
        assert "fitted with long texts read by `vote` in 64 tokens" in model.model.warnings[0]


def test_word_effects_add_up_to_the_calibrated_answer_of_a_vote(bert):
    Card(long_text="vote", max_tokens=22, calibration=Calibration(temperature=3, intercepts=[0, 1])).write(bert)
    model, text = load(bert), tiny.text(310)
    found = Explainer(model).explain(text, "approval")
    real, blank = np.diff(np.log(model.probabilities([text, "unknown " * 310])))[:, 0]
    assert found.total == pytest.approx(real - blank, abs=1e-4)
    assert found.converged
    assert list(np.flatnonzero(found.effects)) == [*range(20), *range(300, 310)]
