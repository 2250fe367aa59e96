"""Transformers sequence classifiers."""

import math
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch

from sjp_audit.errors import ModelError
from sjp_audit.models.base import Gradients, LongText, ModelOptions
from sjp_audit.models.card import Card
from sjp_audit.models.chunking import Tokens
from sjp_audit.models.device import is_out_of_memory, move_to
from sjp_audit.models.fast.engine import NO_PADDING, Engine, is_large
from sjp_audit.models.fast.twin import Twin
from sjp_audit.models.lanes import fair_share, in_lanes
from sjp_audit.models.reading import Reader
from sjp_audit.models.windowed import VOTES, WindowedModel
from sjp_audit.statistics.estimate import Floats

# For a batch in a lane. Each pass through the weights costs about as much as 24 tokens.
_FEWEST_TOKENS, _MOST_TOKENS, _MOST_PADDING = 192, 1024, 24


class TransformerModel(WindowedModel):
    _reads_jointly = False  # Whether a text's windows have to pass the network together.
    _is_rough = False
    _too_many_tokens = math.inf  # The smallest batch that has not fitted on the device.

    def __init__(self, network: Any, strategy: LongText, reader: Reader, card: Card, options: ModelOptions) -> None:
        device = move_to(options.device, network)
        super().__init__(network, strategy, reader, card, device=device, batch_size=options.batch_size)
        self._encoder.requires_grad_(False)  # Otherwise a pass for attributions keeps what their gradients would need.
        self._on_cpu = device == "cpu"
        self._engine = None
        if options.no_fast_paths or not is_large(self._encoder):
            return
        self._engine = Engine(self._encoder, self._run, reader, lambda: self._ignores_padding)
        # A chunk's vote can turn on a rounding error that the text's probability does not show.
        if options.precision == "bfloat16" and strategy not in VOTES:
            self.rough = rough = copy(self)
            rough._is_rough, rough._kept, rough.rough = True, OrderedDict(), None

    def how_it_ran(self) -> dict[str, str]:
        paths = self._engine.paths_in_use if self._engine else None
        facts = {"number_format": "bfloat16 + float32"} if self.rough else {}
        return facts if paths is None else facts | {"fast_paths": ", ".join(paths) or "-"}

    def gradients(self) -> Gradients:
        return self._gradients

    @cached_property
    def _gradients(self) -> Gradients:
        from sjp_audit.models.gradients import EmbeddingGradients  # Captum is slow to import.

        return EmbeddingGradients(
            self._encoder,
            self._reader,
            lambda *given: self._logits(*given) / self._calibration.temperature,
            faster=lambda: self._engine.for_gradients if self._engine else self._encoder,
            classes=len(self.classes) if self.classes else 2,
            jointly=self._reads_jointly,
            tokens_per_batch=self._cost.tokens_per_gradient_batch,
            batch_size=self._batch_size,
        )

    def _forward(self, batch: list[Tokens]) -> Floats:
        return self._forward_on(self._encoder, batch)

    def _forward_all(self, batches: list[list[Tokens]]) -> Iterable[Floats]:
        forward = partial(self._within_memory, self._twin().network)
        return in_lanes(forward, batches) if self._engine and self._on_cpu else map(forward, batches)

    def _twin(self) -> Twin:
        if self._engine is None:
            return Twin(self._encoder)
        return self._engine.rough if self._is_rough else self._engine.exact

    def _how_many_fit(self, longest_first: list[Tokens]) -> int:
        if not (self._engine and self._on_cpu):
            return super()._how_many_fit(longest_first)
        lengths = np.array([len(tokens) for tokens in longest_first])
        fits = lengths.cumsum() <= np.clip(fair_share(int(lengths.sum())), _FEWEST_TOKENS, _MOST_TOKENS)
        # Without padding in the other layers, it still costs a little in the embeddings and the last one.
        most_padding = _MOST_TOKENS if NO_PADDING in self._twin().paths else _MOST_PADDING
        return max(1, int((fits & ((lengths[0] - lengths).cumsum() <= most_padding)).sum()))

    def _within_memory(self, encoder: Any, batch: list[Tokens]) -> Floats:
        """A batch that does not fit on the device is halved, and so are all later ones of its size."""
        tokens = len(batch) * len(batch[0])
        if tokens < self._too_many_tokens or len(batch) == 1:
            try:
                return self._forward_on(encoder, batch)
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise ModelError(
                        f"The device has too little free memory for one window of {tokens} tokens. "
                        "Free some, or choose another --audit-device."
                    ) from error
            self._too_many_tokens = tokens
        # Outside the handler, since the traceback holds on to the failed pass's tensors.
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return np.concatenate([self._within_memory(encoder, half) for half in halves])

    @torch.inference_mode()
    def _forward_on(self, encoder: Any, batch: list[Tokens]) -> Floats:
        return np.asarray(self._run(encoder, batch).cpu(), dtype=np.float64)

    def _run(self, encoder: Any, batch: list[Tokens]) -> torch.Tensor:
        """`encoder` is the network's own, or a twin of it."""
        logits: torch.Tensor = encoder(**self._tensors(batch)).logits
        return logits

    def _logits(self, encoder: Any, windows: Sequence[Tokens], copies: int) -> torch.Tensor:
        """With gradients, for several copies of what is read together."""
        return self._run(encoder, [*windows] * copies)

    def _tensors(self, batch: list[Tokens]) -> dict[str, torch.Tensor]:
        return {name: torch.from_numpy(rows).to(self._network.device) for name, rows in self._inputs(batch).items()}
