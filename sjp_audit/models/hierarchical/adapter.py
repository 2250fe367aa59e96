"""A `HierarchicalClassifier` as a model under audit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from sjp_audit.errors import ModelError
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.card import Card
from sjp_audit.models.chunking import Chunk, Tokens, window_size
from sjp_audit.models.reading import Reader
from sjp_audit.models.transformer import TransformerModel
from sjp_audit.statistics.estimate import Floats


class HierarchicalModel(TransformerModel):
    _reads_jointly = True
    _outputs_kept = 16_384  # Their vectors take 100 MB for a base-size encoder.

    def __init__(self, network: Any, reader: Reader, card: Card, options: ModelOptions) -> None:
        if (strategy := options.long_text or card.long_text) not in (None, "hierarchical"):
            raise ModelError(
                f"`long_text` is `{strategy}`, but this model is hierarchical and reads texts in no other way. "
                "Leave the setting out."
            )
        if (tokens := options.max_tokens or card.max_tokens) not in (None, reader.window):
            raise ModelError(
                f"`max_tokens` is {tokens}, but this hierarchical model was built for blocks of {reader.window}. "
                "Leave the setting out."
            )
        window_size(network.backbone, reader.tokenizer, reader.window)  # Refuses blocks too long for the encoder.
        super().__init__(network, "hierarchical", reader, card, options)
        self.provenance["blocks"] = str(network.config.max_segments)

    @property
    def _encoder(self) -> Any:
        return self._network.backbone

    def _run(self, encoder: Any, batch: list[Tokens]) -> torch.Tensor:
        inputs = self._tensors(batch)
        states: torch.Tensor = encoder(input_ids=inputs["input_ids"], attention_mask=inputs["attention_mask"])[0]
        return states[:, 0]

    @torch.inference_mode()
    def _pool(self, windows: list[list[Chunk]], outputs: list[Floats]) -> Floats:
        logits = np.zeros((len(outputs), self._network.config.num_labels))
        for blocks in {len(vectors) for vectors in outputs}:
            rows = [row for row, vectors in enumerate(outputs) if len(vectors) == blocks]
            logits[rows] = np.asarray(self._classify(self._on_device(np.array([outputs[row] for row in rows]))).cpu())
        return logits

    def _logits(self, encoder: Any, windows: Sequence[Tokens], copies: int) -> torch.Tensor:
        return self._classify(self._run(encoder, [*windows] * copies).reshape(copies, len(windows), -1))

    def _classify(self, vectors: torch.Tensor) -> torch.Tensor:
        """For texts with the same number of blocks."""
        logits: torch.Tensor = self._network.classify(vectors, vectors.new_ones(vectors.shape[:2]))
        return logits

    def _on_device(self, vectors: Floats) -> torch.Tensor:
        return torch.tensor(vectors, dtype=torch.float32, device=self._network.device)
