"""Small language models with seeded random weights, and a slow, direct way to score their answers."""

import json
import string

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    PreTrainedTokenizerFast,
)

SPECIALS = ["<pad>", "</s>", "<s>", "<unk>", "<|end|>"]
CHAT = (
    "<s>{% for m in messages %}{{ m.role }}: {{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}{{ speaker | default('judge') }}:{% endif %}"
)
_MERGES = [("n", "o"), ("Ġ", "no"), ("y", "e"), ("ye", "s"), ("Ġ", "yes"), ("Ġ", "a"), ("a", "b"), (".", "Ċ")]
_ATTENTION = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
_FAMILIES = {
    "gpt2": _ATTENTION | {"max_position_embeddings": 96},
    "llama": _ATTENTION | {"max_position_embeddings": 96, "intermediate_size": 16},
    "mistral": _ATTENTION | {"max_position_embeddings": 96, "intermediate_size": 16, "num_key_value_heads": 1},
    "mamba": {"hidden_size": 16, "num_hidden_layers": 1, "state_size": 2, "initializer_range": 0.5},
    "t5": {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0},
    "bart": {"d_model": 16, "max_position_embeddings": 96, "init_std": 0.3, "decoder_start_token_id": 1}
    | {f"{half}_{size}": 2 for half in ("encoder", "decoder") for size in ("layers", "attention_heads", "ffn_dim")},
}
_AROUND = {"llama": "<s> $A", "t5": "$A </s>", "bart": "<s> $A </s>"}


def _backend(family):
    if family == "t5":  # As in the real one, the special tokens are in the ordinary vocabulary too.
        pieces = [*SPECIALS, "▁", "▁no", "▁yes", "no", *string.ascii_letters, *string.punctuation]
        backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        return backend
    pieces = [*SPECIALS, *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, _MERGES)]
    backend = Tokenizer(models.BPE({piece: number for number, piece in enumerate(pieces)}, _MERGES))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    backend.decoder = decoders.ByteLevel()
    return backend


def save(folder, family, **changes):
    """Only `llama` has a chat template. Each reads 96 tokens, of about a character each."""
    backend = _backend(family)
    backend.add_special_tokens(SPECIALS)
    backend.add_tokens(["<think>"])
    backend.post_processor = processors.TemplateProcessing(
        single=_AROUND.get(family, "$A"), special_tokens=[("</s>", 1), ("<s>", 2)]
    )
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="<unk>", model_max_length=96)
    tokenizer.chat_template = CHAT if family == "llama" else None
    tokenizer.save_pretrained(folder)
    ids = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 2}
    config = AutoConfig.for_model(family, vocab_size=len(tokenizer), **ids, **_FAMILIES[family] | changes)
    torch.manual_seed(0)
    _family(config).from_config(config).save_pretrained(folder)
    return folder


def _family(config):
    return AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM


def describe(file, **keys):
    """Random weights favour no word, so the least mass is waived unless a test sets it."""
    keys = {"kind": "judge", "prompt": "Case: {text}\nWon?", "min_label_mass": 0} | keys
    keys.setdefault("label_words", {"dismissal": "no", "approval": "yes"})
    file.write_text("".join(f"{key} = {_toml(value)}\n" for key, value in keys.items() if value is not None))
    return file


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {_toml(each)}' for key, each in value.items()) + "}"
    return json.dumps(value, default=str)


class Direct:
    """Takes each answer's probability from the model's own training loss."""

    def __init__(self, folder):
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.network = _family(AutoConfig.from_pretrained(folder)).from_pretrained(folder).eval()

    def tokens(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False)

    def masses(self, prompt, *answers_per_label):
        return np.array([sum(self._probability(prompt, each) for each in own) for own in answers_per_label])

    def shares(self, prompt, *answers_per_label):
        masses = self.masses(prompt, *answers_per_label)
        return masses / masses.sum()

    @torch.no_grad()
    def _probability(self, prompt, answer):
        answer, config = self.tokens(answer), self.network.config
        if not config.is_encoder_decoder:
            inputs = {"input_ids": prompt + answer, "labels": [-100] * len(prompt) + answer}
        elif config.model_type == "bart":
            inputs = {"input_ids": prompt, "decoder_input_ids": [1, 2, *answer[:-1]], "labels": [-100, *answer]}
        else:
            inputs = {"input_ids": prompt, "labels": answer}
        loss = self.network(**{name: torch.tensor([ids]) for name, ids in inputs.items()}).loss
        return np.exp(-float(loss) * len(answer))
