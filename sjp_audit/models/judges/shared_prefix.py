"""Computing once what prompts begin with: the fixed start, and the part of a case before an edit."""

from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from rapidfuzz.distance import Prefix
from transformers.cache_utils import DynamicLayer

from sjp_audit.models.chunking import Tokens
from sjp_audit.models.judges.likelihood import TOLERANCE, CachedCausalReader, CausalReader, Reader

CPU_BLOCK, GPU_BLOCK = 128, 512  # In tokens. Smaller blocks share more, and larger ones multiply faster.


class PrefixSharingReader(CachedCausalReader):
    """Keeps the keys and values of one prompt, the last, and goes on from the block in which the next one differs.

    A prompt is always read in the same blocks: its first `start` tokens, then `block` at a time. So its score is the
    same to the last bit, whatever was read before it.
    """

    def __init__(self, network: Any, answers: Collection[Tokens], *, start: int, block: int) -> None:
        super().__init__(network, answers)
        self._start, self._block = start, block
        self._kept: tuple[Tokens, Any] = (), None

    def _prefill(self, prompt: Tokens) -> tuple[torch.Tensor, Any]:
        (last, cache), self._kept = self._kept, ((), None)  # An interruption leaves the cache half written.
        cuts = sorted({0, *range(self._start, len(prompt), self._block), len(prompt)})
        shared = Prefix.similarity(last, prompt)
        done = max(cut for cut in cuts[:-1] if cut <= shared)
        if done and done < len(last):
            cache.crop(done - len(last))
        for first, end in pairwise(cuts[cuts.index(done) :]):
            logits, cache = self._extend(cache if first else None, prompt[first:end], last=1)
        self._kept = prompt, cache
        return logits, cache

    @torch.inference_mode()
    def can_go_back(self, probe: Tokens) -> bool:
        """A sliding window and a recurrent state forget. A short probe would not show that."""
        _, cache = self._extend(None, probe[:1], last=1)
        return all(type(layer) is DynamicLayer for layer in cache.layers) and not _rescales_positions(self._network)


def causal_reader(network: Any, answers: Collection[Tokens], probes: tuple[Tokens, Tokens]) -> Reader:
    """The fastest that agrees with the plain one on `probes`, the prompts of two cases that begin differently."""
    probe, start = probes[0], Prefix.similarity(*probes)
    edited = (*probe[:-2], *probe[:-3:-1])
    plain = CausalReader(network, answers)
    expected = {prompt: plain.likelihoods(prompt).answers for prompt in (probe, edited)}

    def agrees(reader: Reader) -> bool:
        return all(
            np.allclose(reader.likelihoods(prompt).answers, found, rtol=TOLERANCE, atol=0)
            for prompt, found in expected.items()
        )

    with suppress(Exception):  # Architectures differ in what kind of cache they take, if any.
        third = max(1, len(probe) // 3)
        trial = PrefixSharingReader(network, answers, start=third, block=third + 1)
        if trial.can_go_back(probe) and agrees(trial):
            block = CPU_BLOCK if network.device.type == "cpu" else GPU_BLOCK
            return PrefixSharingReader(network, answers, start=start, block=block)
    with suppress(Exception):
        if agrees(cached := CachedCausalReader(network, answers)):
            return cached
    return plain


def _rescales_positions(network: Any) -> bool:
    """With these rotary embeddings, a token's keys depend on how many tokens follow it."""
    kinds = str([getattr(module, "rope_type", "") for module in network.modules()])
    return "dynamic" in kinds or "longrope" in kinds
