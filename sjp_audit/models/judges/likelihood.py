"""How likely a network finds each answer after a prompt.

Every prompt runs alone and nothing is padded, so a text's score cannot depend on its neighbours.
"""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
import torch

from sjp_audit.models.chunking import Tokens
from sjp_audit.statistics.estimate import Floats

TOLERANCE = 1e-4  # Of a fast path, relative, on each answer. A label's share then moves by at most half of it.

# Given the start of an answer, the logits of the token that comes first and of the one after each of its own.
Continuation = Callable[[Tokens], torch.Tensor]


class Likelihoods(NamedTuple):
    answers: Floats
    first_tokens: Floats  # Over the whole vocabulary.


class Reader(ABC):
    def __init__(self, network: Any, answers: Collection[Tokens]) -> None:
        self._network, self._answers = network, answers

    @torch.inference_mode()
    def likelihoods(self, prompt: Tokens) -> Likelihoods:
        continuation = self._read(prompt)
        following: dict[Tokens, torch.Tensor] = {}
        # One pass over a long answer also serves all that begin like it.
        for stem in sorted((answer[:-1] for answer in self._answers), key=len, reverse=True):
            if stem not in following:
                rows = continuation(stem).cpu().double().log_softmax(dim=-1)
                following |= {stem[:length]: row for length, row in enumerate(rows)}
        logs = [sum(float(following[each[:at]][token]) for at, token in enumerate(each)) for each in self._answers]
        return Likelihoods(np.exp(logs), following[()].exp().numpy())

    @abstractmethod
    def _read(self, prompt: Tokens) -> Continuation: ...

    def _tensor(self, tokens: Tokens) -> torch.Tensor:
        return torch.tensor([tokens], device=self._network.device)


class SequenceToSequenceReader(Reader):
    def __init__(self, network: Any, answers: Collection[Tokens], start: Tokens) -> None:
        super().__init__(network, answers)
        self._start = start

    def _read(self, prompt: Tokens) -> Continuation:
        ids = self._tensor(prompt)
        given = {"attention_mask": torch.ones_like(ids)}
        encoded = self._network.get_encoder()(input_ids=ids, **given)

        def continuation(stem: Tokens) -> torch.Tensor:
            written = self._tensor(self._start + stem)
            output = self._network(encoder_outputs=encoded, decoder_input_ids=written, use_cache=False, **given)
            logits: torch.Tensor = output.logits[0, -len(stem) - 1 :]
            return logits

        return continuation


class CausalReader(Reader):
    """Reads the prompt again for each answer of several tokens."""

    def _read(self, prompt: Tokens) -> Continuation:
        return lambda stem: self._run(prompt + stem, last=len(stem) + 1, use_cache=False)[0]

    def _run(self, tokens: Tokens, *, last: int, **inputs: Any) -> tuple[torch.Tensor, Any]:
        # The logits of a whole prompt can take gigabytes.
        if self._takes("logits_to_keep"):
            inputs["logits_to_keep"] = last
        output = self._network(input_ids=self._tensor(tokens), **inputs)
        return output.logits[0, -last:], output

    def _takes(self, argument: str) -> bool:
        return argument in inspect.signature(self._network.forward).parameters


class CachedCausalReader(CausalReader):
    """Reads the prompt once."""

    def _read(self, prompt: Tokens) -> Continuation:
        first, cache = self._prefill(prompt)

        def continuation(stem: Tokens) -> torch.Tensor:
            return torch.cat([first, self._extend(copy.deepcopy(cache), stem, last=len(stem))[0]]) if stem else first

        return continuation

    def _prefill(self, prompt: Tokens) -> tuple[torch.Tensor, Any]:
        return self._extend(None, prompt, last=1)

    def _extend(self, cache: Any, tokens: Tokens, *, last: int) -> tuple[torch.Tensor, Any]:
        """The logits after the `last` tokens, and the cache, which may have been changed in place."""
        given = {"cache" if self._takes("cache") else "past_key_values": cache}  # Transformers is renaming it.
        logits, output = self._run(tokens, last=last, use_cache=True, **given)
        return logits, output["cache" if "cache" in output else "past_key_values"]
