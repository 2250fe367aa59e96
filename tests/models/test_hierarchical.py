import shutil

import numpy as np
import pytest
import torch
from captum.attr import LayerIntegratedGradients
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

import tiny
from sjp_audit.data.task import SWISS
from sjp_audit.errors import ModelError
from sjp_audit.loading import load_model
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.hierarchical import HierarchicalClassifier, block_tensors, cut_into_blocks
from sjp_audit.scoring.explainer import Explainer

TEXTS = [tiny.text(tokens, tokens) for tokens in (0, 3, 10, 11, 25, 40, 41)]


def build(folder, family="bert"):
    """Four blocks with ten tokens of text each."""
    network = HierarchicalClassifier.from_encoder(tiny.save(folder / "encoder", family), SWISS.labels, max_tokens=12)
    torch.nn.init.normal_(network.classifier.weight, std=0.3)
    tokenizer = AutoTokenizer.from_pretrained(folder / "encoder")
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder, network.eval(), tokenizer


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("hierarchical"))


def tensors(texts, network, tokenizer):
    return block_tensors(cut_into_blocks(texts, tokenizer, network.config), tokenizer.pad_token_id)


@pytest.mark.parametrize("family", ["bert", "camembert", "roberta", "xlm-roberta"])
def test_the_audit_scores_what_training_would_after_saving(tmp_path, family):
    folder, network, tokenizer = build(tmp_path, family)
    expected = network(**tensors(TEXTS, network, tokenizer)).logits.softmax(1).detach().numpy()
    assert load_model(folder).probabilities(TEXTS) == pytest.approx(expected, abs=1e-5)
    assert len(np.unique(expected[:, 1].round(5))) == len(TEXTS)


def test_each_blocks_vector_is_the_pretrained_encoders_first_token(built):
    folder, _, tokenizer = built
    network, encoder = HierarchicalClassifier.from_pretrained(folder), AutoModel.from_pretrained(folder / "encoder")
    words = tiny.text(25).split()
    vectors, mask = network.encode(**tensors([" ".join(words), tiny.text(40)], network, tokenizer))
    assert mask.tolist() == [[True, True, True, False], [True] * 4]
    for block in range(3):
        inputs = tokenizer(" ".join(words[10 * block : 10 * block + 10]), return_tensors="pt")
        assert torch.allclose(vectors[0, block], encoder(**inputs).last_hidden_state[0, 0], atol=1e-5)


def test_a_block_has_512_tokens_unless_told_otherwise(built):
    folder, _, tokenizer = built
    config = HierarchicalClassifier.from_encoder(folder / "encoder", SWISS.labels).config
    assert [len(block) for block in cut_into_blocks([tiny.text(3000)], tokenizer, config)[0]] == [512] * 4


def test_masked_blocks_take_no_part_and_the_order_of_the_others_does(built):
    _, network, _ = built
    vectors = torch.randn(1, 4, 16, generator=torch.Generator().manual_seed(0))
    alone = network.classify(vectors[:, :2], torch.ones(1, 2))
    assert torch.allclose(network.classify(vectors, torch.tensor([[1, 1, 0, 0]])), alone, atol=1e-5)
    assert not torch.allclose(network.classify(vectors[:, [1, 0]], torch.ones(1, 2)), alone, atol=1e-3)


def test_the_loss_reaches_every_weight(built):
    folder, _, tokenizer = built
    network = HierarchicalClassifier.from_pretrained(folder).train()
    network(**tensors(TEXTS[1:5], network, tokenizer), labels=torch.tensor([0, 1, 0, 1])).loss.backward()
    assert all(weights.grad is not None and weights.grad.isfinite().all() for weights in network.parameters())


def test_each_distinct_block_is_encoded_once_also_across_calls(built):
    model, encoded = load_model(built[0]), []
    model.model._network.backbone.register_forward_hook(lambda _, __, output: encoded.append(len(output[0])))
    start = tiny.text(20)
    model.probabilities([f"{start} Bern", f"{start} Zürich"])
    later = model.probabilities([f"{start} Genève"])
    assert sum(encoded[2:]) == 2 + 3  # After the two passes of the trial of padding.
    assert later == pytest.approx(load_model(built[0]).probabilities([f"{start} Genève"]), abs=1e-6)


def test_text_beyond_the_last_block_is_unseen(built):
    model, text = load_model(built[0]).model, tiny.text(50)
    assert model.characters_read([text]) == [len(tiny.text(40))]
    assert model.describe_reading([text, tiny.text(30)]) == (
        "The model is hierarchical. 1 of 2 test cases exceed the 4 blocks of 12 tokens. "
        "The model never saw 12% of the text."
    )


def test_word_effects_equal_captums_at_any_batch_size(built):
    folder, network, tokenizer = built
    text = tiny.text(24)
    inputs, blank = (tensors([each], network, tokenizer) for each in (text, "unknown " * 24))
    table = network.backbone.get_input_embeddings()

    def margin(ids):
        ids = ids.reshape(-1, 3, 12)
        logits = network(ids, inputs["attention_mask"].expand_as(ids)).logits
        return logits[:, 1] - logits[:, 0]

    ids, blank_ids = inputs["input_ids"][0], blank["input_ids"][0]
    expected = LayerIntegratedGradients(margin, table).attribute(ids, blank_ids, n_steps=200)
    expected = expected.sum(dim=-1)[ids != blank_ids].detach().numpy()
    found = Explainer(load_model(folder)).explain(text, "approval", tolerance=0)
    assert found.effects == pytest.approx(expected, abs=0.01 * float(abs(expected).max()))
    singly, together = (
        Explainer(load_model(folder, options=ModelOptions(batch_size=size))).explain(text) for size in (1, None)
    )
    assert singly.effects == pytest.approx(together.effects, abs=1e-4)


@pytest.mark.parametrize("part", ["classifier", "segment_encoder.layers.1", "seg_pos_embeddings", "backbone.encoder"])
def test_missing_weights_are_refused(built, tmp_path, part):
    file = shutil.copytree(built[0], tmp_path / "copy") / "model.safetensors"
    save_file({name: value for name, value in load_file(file).items() if not name.startswith(part)}, file)
    with pytest.raises(ModelError, match=f"lacks the weights {part}"):
        load_model(file.parent)


@pytest.mark.parametrize(
    ("options", "cause"),
    [(ModelOptions(long_text="vote"), "is hierarchical"), (ModelOptions(max_tokens=64), "built for blocks of 12")],
)
def test_another_way_of_reading_is_an_error(built, options, cause):
    with pytest.raises(ModelError, match=cause):
        load_model(built[0], options=options)


def test_an_encoder_of_another_family_is_an_error(tmp_path):
    with pytest.raises(ModelError, match="not `gpt2`"):
        HierarchicalClassifier.from_encoder(tiny.save(tmp_path, "gpt2"), SWISS.labels)
