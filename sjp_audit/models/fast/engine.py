"""The twins of one network. Each is made and checked at its first use, so a run from the cache pays for none."""

import random
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch

from sjp_audit.models.chunking import Tokens
from sjp_audit.models.fast.attention import SHORTEST, attend_by_head
from sjp_audit.models.fast.first_token import keep_first_token
from sjp_audit.models.fast.linear import fuse_activations, lower_precision, pack_weights
from sjp_audit.models.fast.path import FastPath, linear_layers
from sjp_audit.models.fast.twin import Run, Twin, checked_twin
from sjp_audit.models.fast.unpadding import drop_padding
from sjp_audit.models.lanes import using_threads
from sjp_audit.models.reading import Reader

SMALLEST_NETWORK = 2_000_000  # Weights in linear layers. With fewer, Python takes more time than the arithmetic.

_ROUNDING = FastPath("bfloat16", lower_precision)
_FLOAT32_ONLY = [FastPath("packed_weights", pack_weights), FastPath("fused_gelu", fuse_activations)]
NO_PADDING = FastPath("no_padding", drop_padding)
PATHS = [
    *_FLOAT32_ONLY,
    FastPath("attention_by_head", attend_by_head),
    FastPath("first_token", keep_first_token),
    NO_PADDING,
]

_TOLERANCE = 1e-4  # For logits, which leaves half as much for probabilities.
_ROUGH_TOLERANCE = 0.25  # Only tells rounding from nonsense. The scorer measures the error on the real texts.
_GRADIENT_TOLERANCE = 1e-3  # As a share of the gradient's norm.
_LONG_TRIAL, _MIXED_TRIAL = 512, (SHORTEST, 21, 8)  # In tokens.


def is_large(network: Any) -> bool:
    return sum(weights.numel() for weights in linear_layers(network).values()) >= SMALLEST_NETWORK


class Engine:
    """`may_pad` tells whether windows of different lengths may share a batch."""

    def __init__(self, plain: Any, run: Run, reader: Reader, may_pad: Callable[[], bool]) -> None:
        self._plain, self._run, self._reader, self._may_pad = plain, run, reader, may_pad

    @property
    def paths_in_use(self) -> list[str] | None:
        """Unknown before the first use."""
        twins = [vars(self)[name] for name in ("rough", "exact") if name in vars(self)]
        return list(dict.fromkeys(path.name for twin in twins for path in twin.paths)) if twins else None

    @cached_property
    def exact(self) -> Twin:
        return self._checked(PATHS, _TOLERANCE)

    @cached_property
    def rough(self) -> Twin:
        """In bfloat16, unless that is no gain here."""
        proven = [path for path in self.exact.paths if path not in _FLOAT32_ONLY]
        twin = self._checked([_ROUNDING, *proven], _ROUGH_TOLERANCE)
        return twin if _ROUNDING in twin.paths else self.exact

    @cached_property
    def for_gradients(self) -> Any:
        twin = self.exact.network
        if twin is self._plain:
            return twin
        batch = self._windows([SHORTEST, 8] if self._may_pad() else [SHORTEST])
        expected = self._gradient(self._plain, batch)
        try:
            error = (self._gradient(twin, batch) - expected).norm()
        except Exception:  # As in `checked_twin`.
            return self._plain
        return twin if error <= _GRADIENT_TOLERANCE * expected.norm() else self._plain

    def _checked(self, paths: Sequence[FastPath], tolerance: float) -> Twin:
        def agrees(twin: Any) -> bool:
            pairs = zip(self._outputs(twin), self._expected, strict=True)
            return all(ours.shape == plain.shape and (ours - plain).abs().max() <= tolerance for ours, plain in pairs)

        with using_threads(1):  # As in a lane, and a clock is steadier so.
            return checked_twin(self._plain, paths, self._run, self._windows(_MIXED_TRIAL)[-1], agrees)

    @cached_property
    def _expected(self) -> list[torch.Tensor]:
        return self._outputs(self._plain)

    @torch.inference_mode()
    def _outputs(self, network: Any) -> list[torch.Tensor]:
        mixed = self._windows(_MIXED_TRIAL)
        batches = [self._windows([_LONG_TRIAL]), *([mixed] if self._may_pad() else ([each] for each in mixed))]
        return [self._run(network, batch) for batch in batches]

    def _gradient(self, network: Any, batch: list[Tokens]) -> torch.Tensor:
        """Of the first output, at the embeddings."""
        embeddings: list[torch.Tensor] = []

        def watch(_layer: object, _ids: object, output: torch.Tensor) -> torch.Tensor:
            embeddings.append(output.detach().requires_grad_())
            return embeddings[-1].clone()

        with (
            torch.inference_mode(False),
            torch.enable_grad(),
            network.get_input_embeddings().register_forward_hook(watch),
        ):
            return torch.autograd.grad(self._run(network, batch)[:, 0].sum(), embeddings[0])[0]

    def _windows(self, lengths: Sequence[int]) -> list[Tokens]:
        """Of random tokens, and cut to what the network reads."""
        tokenizer, draw = self._reader.tokenizer, random.Random(0)
        known = range(min(len(tokenizer), len(self._plain.get_input_embeddings().weight), 10_000))
        ordinary = sorted(set(known) - set(tokenizer.all_special_ids))
        return [chunk.tokens for chunk in self._reader.chunker.fit([draw.choices(ordinary, k=k) for k in lengths])]
