"""Token embeddings of whole texts, however long, from a Transformers encoder."""

from collections.abc import Collection
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from sjp_audit.errors import ModelError
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.checkpoint import load_encoder, locate
from sjp_audit.models.chunking import Chunker, Tokens, window_size
from sjp_audit.models.device import move_to

_TOKENS_PER_BATCH = 512


class Embedded(NamedTuple):
    vectors: torch.Tensor  # One row per token.
    is_text: torch.Tensor  # False for the special tokens that frame each window.


class Encoder:
    """Gives the output of `layer`, or of the last one."""

    def __init__(self, name: str, layer: int | None, options: ModelOptions) -> None:
        network, tokenizer = load_encoder(
            locate(name, allow_pickle=options.allow_pickle), allow_pickle=options.allow_pickle
        )
        frame = tokenizer("")["input_ids"]
        if len(frame) != 2 or network.config.is_encoder_decoder:
            raise ModelError(f"{name} is not an encoder of the BERT kind. Choose another --audit-bertscore-model.")
        move_to(options.device, network)
        self._network = network
        self.layer: int = min(layer or network.config.num_hidden_layers, network.config.num_hidden_layers)
        # `options.max_tokens` and `options.long_text` describe the model under audit, not this one.
        self.window = window_size(network, tokenizer, None)
        self._chunker = Chunker(tokenizer, self.window)
        self._frame, self._padding = torch.tensor(frame), tokenizer.pad_token_id or 0

    def embed(self, texts: Collection[str]) -> dict[str, Embedded]:
        chunked = self._chunker.chunks(list(texts))
        waiting = sorted({chunk.tokens for chunks in chunked for chunk in chunks}, key=lambda ids: (-len(ids), ids))
        vectors: dict[Tokens, torch.Tensor] = {}
        while waiting:
            batch = waiting[: max(1, _TOKENS_PER_BATCH // len(waiting[0]))]
            vectors.update(zip(batch, self._forward(batch), strict=True))
            del waiting[: len(batch)]
        return {
            text: Embedded(
                torch.cat([vectors[chunk.tokens] for chunk in chunks]),
                ~torch.isin(torch.tensor([token for chunk in chunks for token in chunk.tokens]), self._frame),
            )
            for text, chunks in zip(texts, chunked, strict=True)
        }

    @torch.no_grad()
    def _forward(self, batch: list[Tokens]) -> list[torch.Tensor]:
        ids = pad_sequence([torch.tensor(tokens) for tokens in batch], batch_first=True, padding_value=self._padding)
        mask = torch.arange(ids.shape[1]) < torch.tensor([len(tokens) for tokens in batch])[:, None]
        device = self._network.device
        output = self._network(ids.to(device), attention_mask=mask.long().to(device), output_hidden_states=True)
        return [rows[: len(tokens)] for rows, tokens in zip(output.hidden_states[self.layer].cpu(), batch, strict=True)]
