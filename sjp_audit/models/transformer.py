"""Transformers sequence classifiers."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from scipy import special

from sjp_audit.errors import ModelError
from sjp_audit.models import checkpoint
from sjp_audit.models.base import Model, ModelOptions
from sjp_audit.models.chunking import Chunker, window_size
from sjp_audit.statistics.estimate import Floats

Tokens = tuple[int, ...]


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


class TransformerModel(Model):
    """A text's logits are the mean of its chunks' logits, weighted by their number of tokens."""

    def __init__(self, folder: Path, options: ModelOptions) -> None:
        network, tokenizer = checkpoint.load(folder, allow_pickle=options.allow_pickle)
        config, device = network.config, options.device or best_device()
        try:
            self._network = network.to(device)
        except (RuntimeError, AssertionError, ImportError) as error:
            raise ModelError(f"The model cannot run on `{device}`: {error}. Choose another --audit-device.") from error
        self._truncates = options.long_text == "truncate"
        self._window = window_size(network, tokenizer, options.max_tokens)
        self._chunker = Chunker(tokenizer, self._window, truncate=self._truncates)
        # Padding changes the answer of a model that has no padding token or reads its last position.
        self._padding: int | None = config.pad_token_id if tokenizer.padding_side == "right" else None
        self._batch_size = 1 if self._padding is None else options.batch_size
        self._tokens_per_batch = 2048 if device == "cpu" else 16384

        self.texts_per_call = 128 if device == "cpu" else 1024
        names = [config.id2label[number] for number in range(config.num_labels)]
        self.classes = names if len(names) > 1 else None
        self.provenance = {
            "kind": type(network).__name__,
            "sha256": checkpoint.digest(folder),
            "device": device,
            "long_text": options.long_text,
            "max_tokens": str(self._window),
        }

    def predict(self, texts: list[str]) -> Floats:
        chunked = self._chunker.chunks(texts)
        logits: dict[Tokens, Floats] = {}
        for batch in self._batches({chunk.tokens for chunks in chunked for chunk in chunks}):
            logits.update(zip(batch, self._forward(batch), strict=True))
        pooled = np.array([sum(chunk.share * logits[chunk.tokens] for chunk in chunks) for chunks in chunked])
        return special.softmax(pooled, axis=1) if self.classes else special.expit(pooled[:, 0])

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return self._in_parts(self._chunker.characters_read, texts)

    def describe_reading(self, texts: Sequence[str]) -> str:
        counts = np.array(self._in_parts(self._chunker.token_counts, texts))
        beyond = np.maximum(counts - self._chunker.room, 0)
        if not beyond.any():
            return f"Every test case fits the model's window of {self._window} tokens."
        long = f"{np.count_nonzero(beyond):,} of {len(texts):,} test cases exceed the window of {self._window} tokens."
        if self._truncates:
            return (
                f"{long} They were cut as asked, so the model never saw {beyond.sum() / counts.sum():.0%} of the text."
            )
        return f"{long} They were read whole, in chunks."

    def _in_parts(self, count: Callable[[Sequence[str]], list[int]], texts: Sequence[str]) -> list[int]:
        """Tokens take far more memory than their text, so never hold a whole corpus's."""
        step = self.texts_per_call
        return [number for start in range(0, len(texts), step) for number in count(texts[start : start + step])]

    def _batches(self, chunks: set[Tokens]) -> Iterator[list[Tokens]]:
        """Chunks of like length go together, which wastes least on padding."""
        waiting = sorted(chunks, key=lambda tokens: (-len(tokens), tokens))
        while waiting:
            size = self._batch_size or max(1, self._tokens_per_batch // len(waiting[0]))
            yield waiting[:size]
            del waiting[:size]

    @torch.inference_mode()
    def _forward(self, batch: list[Tokens]) -> Floats:
        lengths = np.array([len(tokens) for tokens in batch])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._padding or 0, dtype=np.int64)
        ids[mask] = np.concatenate(batch)
        device = self._network.device
        output = self._network(
            input_ids=torch.from_numpy(ids).to(device), attention_mask=torch.from_numpy(mask).long().to(device)
        )
        return np.asarray(output.logits.cpu(), dtype=np.float64)
