"""Checkpoints from the code of Niklaus et al. (JoelNiklaus/SwissJudgementPrediction), run as that code runs them."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein

from sjp_audit.errors import ModelError
from sjp_audit.models import checkpoint
from sjp_audit.models.base import Gradients, ModelOptions
from sjp_audit.models.card import Card
from sjp_audit.models.chunking import Chunk
from sjp_audit.models.hierarchical.adapter import HierarchicalModel
from sjp_audit.models.hierarchical.network import HierarchicalConfig
from sjp_audit.models.reading import Reader, Span, exceeding, never_seen
from sjp_audit.statistics.estimate import Floats

_SETTINGS = ("max_segments", "max_segment_length", "segment_encoder_type")
_SEGMENTATION = re.compile(r"^\s*segmentation_type:\s*(\w+)", re.MULTILINE)


def is_by_the_authors(folder: Path, config: Any, *, allow_pickle: bool) -> bool:
    """Their code writes the same settings into the config of a model that is not hierarchical."""
    if not any(hasattr(config, name) for name in _SETTINGS):
        return False
    return any(name.startswith("Hier") for name in config.architectures or ()) or any(
        name.startswith("segment_encoder.") for name in checkpoint.weight_names(folder, allow_pickle=allow_pickle)
    )


def load(folder: Path, config: Any, *, allow_pickle: bool) -> tuple[Any, Any]:
    """A `HierarchicalClassifier` with their weights, and the tokenizer."""
    if missing := [name for name in _SETTINGS if getattr(config, name, None) is None]:
        raise ModelError(f"{folder} holds a hierarchical model, but its config.json lacks `{missing[0]}`. Add it.")
    _check_segmentation(folder)
    ours = HierarchicalConfig(
        config,
        **{name: getattr(config, name) for name in _SETTINGS},
        id2label=config.id2label,
        problem_type=config.problem_type,
    )
    network, tokenizer = checkpoint.load(
        folder,
        allow_pickle=allow_pickle,
        config=ours,
        key_mapping={r"^bert\.": "backbone.", r"^roberta\.": "backbone."},
    )
    if tokenizer.pad_token_id is None:
        raise ModelError(f"The tokenizer in {folder} has no padding token, which this model needs. Give it its own.")
    return network, tokenizer


def _check_segmentation(folder: Path) -> None:
    """The run's settings lie in its output folder, which also holds the `checkpoint-N` folders."""
    for place in (folder, folder.absolute().parent):
        if (file := place / "experiment_params.yaml").is_file():
            found = _SEGMENTATION.search(file.read_text(encoding="utf-8", errors="replace"))
            if found and found[1] != "block":
                raise ModelError(
                    f"{file} says that the model reads texts by {found[1]}, and only blocks are supported. "
                    "Wrap the model's own code in a function and give `path/file.py:name`."
                )
            return


class RetokenizingReader(Reader):
    """Cuts blocks that leave no room for special tokens, turns each back into text, and tokenizes that again.

    So a full block loses its last tokens, and one that starts within a word starts with the letters `##`.
    """

    skips_passages = True

    def __init__(self, tokenizer: Any, config: HierarchicalConfig) -> None:
        super().__init__(tokenizer, config.max_segment_length)
        self._blocks = config.max_segments
        self._reach = self._blocks * self.window

    def windows(self, texts: Sequence[str]) -> list[list[Chunk]]:
        return [self.chunker.fit(self._retokenized(tokens)) for tokens in self.chunker.tokens(texts)]

    def offsets(self, text: str) -> list[Span]:
        [tokens], [places] = self.chunker.tokens([text]), self.chunker.offsets([text])
        found: list[Span] = []
        for number, block in enumerate(self._retokenized(tokens)):
            first = number * self.window
            source = tokens[first : first + self.window]
            origins = [
                min(step.src_start + (0 if step.tag == "insert" else offset), len(source) - 1)
                for step in Levenshtein.opcodes(source, block)
                for offset in range(step.dest_end - step.dest_start)
            ]
            found.extend(places[first + origin] for origin in origins[: self.chunker.room])
        return found

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return self.characters_within(texts, self._reach)

    def describe(self, texts: Sequence[str]) -> str:
        counts, cut_off = np.array(self.token_counts(texts)), 0
        for text in texts:
            blocks = self._retokenized(self.chunker.tokens([text])[0])
            cut_off += sum(len(block[self.chunker.room :]) for block in blocks)
        beyond = np.maximum(counts - self._reach, 0)
        long = exceeding(np.count_nonzero(beyond), len(texts), f"{self._blocks} blocks of {self.window} tokens")
        lost = never_seen(beyond.sum() + cut_off, counts.sum())
        return f"The model is hierarchical, and reads as the code of Niklaus et al. does. {long} {lost}"

    def _retokenized(self, tokens: list[int]) -> list[list[int]]:
        pieces = self.tokenizer.convert_ids_to_tokens(tokens[: self._reach])
        blocks = (pieces[start : start + self.window] for start in range(0, len(pieces), self.window))
        return self.chunker.tokens([self.tokenizer.convert_tokens_to_string(block) for block in blocks] or [""])


class AuthorsModel(HierarchicalModel):
    """A short text is filled up with blocks of padding, which take part in the result."""

    def __init__(self, network: Any, tokenizer: Any, card: Card, options: ModelOptions) -> None:
        super().__init__(network, RetokenizingReader(tokenizer, network.config), card, options)

    @cached_property
    def _empty_block(self) -> Floats:
        # Their Transformers masked by adding -10000, so masking every token is the same as masking none.
        return self._forward([(self._reader.tokenizer.pad_token_id,) * self._reader.window])

    def gradients(self) -> Gradients:
        _ = self._empty_block  # Now, since the hook that takes gradients would meet it too.
        return super().gradients()

    def _classify(self, vectors: torch.Tensor) -> torch.Tensor:
        texts, filled, _ = vectors.shape
        blocks = self._network.config.max_segments
        empty = self._on_device(self._empty_block).expand(texts, blocks - filled, -1)
        positions = torch.arange(1, blocks + 1, device=vectors.device)
        if self._notices_empty_blocks:
            positions[filled:] = 0
        logits: torch.Tensor = self._network.classify(
            torch.cat([vectors, empty], dim=1), vectors.new_ones(texts, blocks), positions
        )
        return logits

    @property
    def _notices_empty_blocks(self) -> bool:
        """They tell one by the sum of its ids, a test that works only where the padding token is number 0."""
        encoder = self._encoder.config
        expected = 0 if encoder.model_type == "bert" else encoder.pad_token_id
        return bool(self._reader.tokenizer.pad_token_id * self._reader.window == expected)
