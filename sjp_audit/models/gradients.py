"""Layer integrated gradients for a Transformers classifier, at its word embeddings."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from captum.attr import IntegratedGradients
from torch.nn.functional import pad

from sjp_audit.errors import ModelError, describe
from sjp_audit.models.base import Gradients, NoGradients, TokenEffects
from sjp_audit.models.chunking import Chunk, Tokens
from sjp_audit.models.path_integral import TOLERANCE, integrate
from sjp_audit.models.reading import Reader
from sjp_audit.progress import progress
from sjp_audit.statistics.estimate import Floats

# By a network or its twin, for a number of copies of windows that are read together.
Logits = Callable[[Any, Sequence[Tokens], int], torch.Tensor]


class EmbeddingGradients(Gradients):
    """Each token has a dial that turns its embedding from the blank's (0) to its own (1).

    The gradient at a dial is the layer's gradient times the change in the embedding, summed over its dimensions.
    The network still gets the real ids, so special tokens, positions and the token that a decoder pools stay in place.
    """

    def __init__(
        self,
        network: Any,
        reader: Reader,
        logits: Logits,
        *,
        faster: Callable[[], Any],
        classes: int,
        jointly: bool,
        tokens_per_batch: int,
        batch_size: int | None,
    ) -> None:
        tokenizer = reader.tokenizer
        if network.config.is_encoder_decoder:
            raise NoGradients("it reads each text twice, in an encoder and a decoder")
        if not tokenizer.is_fast:
            raise NoGradients("its tokenizer does not tell where in the text a token stands")
        self._reader, self._chunker, self._logits = reader, reader.chunker, logits
        self._jointly, self._tokens_per_batch, self._batch_size = jointly, tokens_per_batch, batch_size
        self._network, self._faster = network, faster
        try:
            self._layer = network.get_input_embeddings()
            # Of the usual blanks, the unknown token converges most evenly across models. See docs/attribution.md.
            blanks = {"the unknown token": tokenizer.unk_token_id, "the padding token": tokenizer.pad_token_id}
            self.blank, token = next((each for each in blanks.items() if each[1] is not None), ("zeros", None))
            with torch.inference_mode(False):
                embedding: torch.Tensor = self._layer(torch.tensor([token or 0], device=network.device))[0]
                self._blank = torch.zeros_like(embedding) if token is None else embedding
            self._try_out(classes)
        except Exception as error:
            raise NoGradients(f"a trial run raised {describe(error)}") from error

    def token_effects(
        self, text: str, weights: Floats, *, most_steps: int, tolerance: float = TOLERANCE
    ) -> TokenEffects:
        offsets = self._reader.offsets(text)
        if not offsets:
            return TokenEffects([], np.zeros(0), effect=0, error=0, misfit=0, steps=0)
        [chunks] = self._reader.windows([text])
        # Where the windows' logits add up, each gets a path of its own, with the steps that it needs.
        groups = [chunks] if self._jointly else [[chunk] for chunk in chunks if chunk.share]
        try:
            self._network = self._faster()  # Not before, since the trial run needs no speed.
            with progress("Integrating gradients", None, "steps") as advance:
                probes = [partial(self._probe, group, weights, advance) for group in groups]
                found = integrate(probes, most_steps=most_steps, tolerance=tolerance)
        except Exception as error:
            raise ModelError(f"Computing the model's gradients raised {describe(error)}") from error
        attributions = np.concatenate(found.attributions)
        if not np.isfinite(attributions).all():
            raise ModelError("The model's gradients are NaN or infinite.")
        return TokenEffects(offsets, attributions, found.effect, found.error, found.misfit, found.steps)

    def _try_out(self, classes: int) -> None:
        self._reader.offsets("a b c d e")
        [[chunk, *_]] = self._reader.windows(["a b c d e"])
        self._probe([chunk], np.eye(classes)[1], lambda _: None, [0.5, 1])

    def _probe(
        self, chunks: Sequence[Chunk], weights: Floats, advance: Callable[[int], object], points: Sequence[float]
    ) -> tuple[Floats, Floats]:
        tokens = len(chunks) * max(len(chunk.tokens) for chunk in chunks)
        size = min(max(1, self._tokens_per_batch // tokens), self._batch_size or len(points))
        batches = [self._step(chunks, weights, points[start : start + size]) for start in range(0, len(points), size)]
        advance(len(points))
        share = sum(chunk.share for chunk in chunks)
        outputs, slopes = (share * np.concatenate(part) for part in zip(*batches, strict=True))
        return outputs, slopes

    def _step(self, chunks: Sequence[Chunk], weights: Floats, points: Sequence[float]) -> tuple[Floats, Floats]:
        outputs = []

        def margin(dials: torch.Tensor) -> torch.Tensor:
            logits = self._dialled_logits(chunks, dials)
            # A single logit is the second label's, against 0 for the first.
            output = logits @ logits.new_tensor(weights[-logits.shape[1] :])
            outputs.append(output.detach())
            return output

        with torch.inference_mode(False), torch.enable_grad():
            dials = self._blank.new_tensor(points)[:, None].expand(-1, sum(map(self._chunker.text_tokens, chunks)))
            # Captum's rules start afresh for each number of steps. One step over a unit stretch around each point
            # gives a term of the integral that stays valid when more points are added.
            slopes = IntegratedGradients(margin).attribute(dials + 0.5, dials - 0.5, n_steps=1, method="gausslegendre")
        return np.asarray(outputs[0].cpu(), np.float64), np.asarray(slopes.detach().cpu(), np.float64)

    def _dialled_logits(self, chunks: Sequence[Chunk], dials: torch.Tensor) -> torch.Tensor:
        parts = dials.split([self._chunker.text_tokens(chunk) for chunk in chunks], dim=1)  # type: ignore[no-untyped-call]

        def dial(_layer: object, _ids: object, embeddings: torch.Tensor) -> torch.Tensor:
            # Some models, such as Longformer, pad their input further.
            before = self._chunker.text_start
            after = [embeddings.shape[1] - before - part.shape[1] for part in parts]
            if embeddings.dim() != 3 or len(embeddings) != len(dials) * len(chunks) or min(after) < 0:
                raise ValueError("the embeddings do not have one row per text and token")
            padded = [pad(part, (before, rest), value=1.0) for part, rest in zip(parts, after, strict=True)]
            settings = torch.stack(padded, dim=1).flatten(0, 1)
            return self._blank + settings[..., None].to(embeddings.dtype) * (embeddings - self._blank)

        with self._layer.register_forward_hook(dial):
            return self._logits(self._network, [chunk.tokens for chunk in chunks], len(dials))
