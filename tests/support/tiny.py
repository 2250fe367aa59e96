"""Small Transformers classifiers with seeded random weights, saved as users save theirs."""

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast

WORDS = [f"w{number}" for number in range(40)] + ["Zürich", "Bern", "Obergericht", "Genève"]
_SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}


def save(folder, family="bert", labels=("dismissal", "approval"), **settings):
    """The tokenizer states no length limit, and the model reads 512 tokens.

    `fnet` stands for the awkward families: padding changes its answer, and its first token has a segment of its own.
    """
    vocabulary = {token: number for number, token in enumerate(["[CLS]", "[PAD]", "[SEP]", "[UNK]", *WORDS])}
    backend = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    padding = {}
    if family != "gpt2":
        backend.post_processor = processors.TemplateProcessing(
            single="[CLS]:2 $A [SEP]" if family == "fnet" else "[CLS] $A [SEP]",
            special_tokens=[("[CLS]", 0), ("[SEP]", 2)],
        )
        padding = {"pad_token": "[PAD]", "model_input_names": ["input_ids", "token_type_ids", "attention_mask"]}
    PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="[UNK]", **padding).save_pretrained(folder)
    config = AutoConfig.for_model(
        family,
        vocab_size=len(vocabulary),
        max_position_embeddings=514 if family == "xlm-roberta" else 512,
        pad_token_id=1 if padding else None,
        id2label=dict(enumerate(labels)),
        initializer_range=0.5,
        **_SIZES | settings,
    )
    torch.manual_seed(0)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    return folder


def text(tokens, start=0):
    return " ".join(WORDS[(start + number * number // 7) % 40] for number in range(tokens))
