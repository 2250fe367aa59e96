"""What all networks share, whatever runs them: texts become windows, and the windows' outputs an answer."""

import hashlib
from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from sjp_audit.errors import AuditError, ErraticModel, ModelError, describe
from sjp_audit.models.base import Decided, LongText, Model, ModelOptions
from sjp_audit.models.card import CARD, Calibration, Card
from sjp_audit.models.chunking import Chunk, Tokens, window_size
from sjp_audit.models.cost import NetworkCost
from sjp_audit.models.reading import Reader, Splitter, reader_for
from sjp_audit.progress import still_working
from sjp_audit.statistics.estimate import Floats, Integers

_TEXTS_TOKENIZED_AT_ONCE = 256
_MOST_NOISE = 0.02  # In a logit, which is 0.005 in a probability near a half.
VOTES = {
    "vote": " The majority of a text's chunks decides, and a tie goes to the task's first label.",
    "weighted-vote": " A text's chunks vote, each weighted by its confidence.",
}


def choose_reading(
    network: Any, tokenizer: Any, card: Card, options: ModelOptions, sentences: Splitter, window: int | None = None
) -> tuple[LongText, Reader]:
    """The options come first, then the folder's card. `window` stands in for the network's own limit."""
    strategy = options.long_text or card.long_text or "chunk"
    window = window_size(network, tokenizer, options.max_tokens or card.max_tokens or window)
    return strategy, reader_for(strategy, tokenizer, window, sentences)


class WindowedModel(Model):
    """A text's logits are the mean of its windows' logits, weighted by their number of tokens."""

    _outputs_kept = 131_072  # An edit leaves the windows before it as they were. Their logits take 40 MB.

    def __init__(
        self, network: Any, strategy: LongText, reader: Reader, card: Card, *, device: str, batch_size: int | None
    ) -> None:
        self._network, self._strategy, self._reader, self._calibration = network, strategy, reader, card.calibration
        self._padding: int | None = getattr(self._encoder.config, "pad_token_id", None)
        self._asked_batch_size = batch_size
        self._trial_windows = self._make_trial_windows()
        self._tokens_per_batch = 2048 if device == "cpu" else 16384
        self._kept: OrderedDict[bytes, Floats] = OrderedDict()

        self.texts_per_call = 128 if device == "cpu" else 1024
        names = [network.config.id2label[number] for number in range(network.config.num_labels)]
        self.classes = names if len(names) > 1 else None
        self.thresholds = [card.calibration.threshold] if card.calibration.threshold else []
        self.skips_passages = reader.skips_passages
        self.warnings = [*card.warnings, *self._doubts_about_calibration(card)]
        self.provenance = card.provenance | {"device": device, "long_text": strategy, "max_tokens": str(reader.window)}
        if card.calibration.threshold and self.classes:
            self.provenance["threshold_applies_to"] = names[1]

    @abstractmethod
    def _forward(self, batch: list[Tokens]) -> Floats:
        """One row for each window."""

    def _forward_all(self, batches: list[list[Tokens]]) -> Iterable[Floats]:
        return map(self._forward, batches)

    def _pool(self, windows: list[list[Chunk]], outputs: list[Floats]) -> Floats:
        """Each text's logits, from what `_forward` gave for its windows."""
        shares = ([chunk.share for chunk in chunks] for chunks in windows)
        return np.array([np.dot(share, logits) for share, logits in zip(shares, outputs, strict=True)])

    def predict(self, texts: list[str]) -> Decided:
        windows: list[list[Chunk]] = []
        found: dict[Tokens, Floats] = {}
        for part in self._windows_ahead(texts):
            windows += part
            found |= self._outputs({chunk.tokens for chunks in part for chunk in chunks})
        outputs = [np.array([found[chunk.tokens] for chunk in chunks]) for chunks in windows]
        answer = self._answer(self._pool(windows, outputs))
        if self._strategy not in VOTES:
            return answer
        return answer._replace(votes=np.array([self._tally(logits) for logits in outputs]))

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return self._reader.characters_read(texts)

    def reads_alike(self, original: str, edited: str) -> bool:
        return self._reader.reads_alike(original, edited)

    def nominal_seconds(self, text: str) -> float:
        [chunks] = self._reader.windows([text])
        return self._cost.seconds(len(chunk.tokens) for chunk in chunks) + self._reader.nominal_seconds(text)

    def describe_reading(self, texts: Sequence[str]) -> str:
        return self._reader.describe(texts) + VOTES.get(self._strategy, "")

    @property
    def _encoder(self) -> Any:
        """The part of the network that reads tokens."""
        return self._network

    @cached_property
    def _cost(self) -> NetworkCost:
        return NetworkCost(self._encoder)

    def _answer(self, logits: Floats) -> Decided:
        # A single logit is the second label's, against 0 for the first.
        return self._calibration.answer(logits if self.classes else np.column_stack([np.zeros(len(logits)), logits]))

    def _tally(self, logits: Floats) -> Floats:
        """Each chunk is judged as a text of its own would be, threshold included."""
        support = self._answer(logits).votes
        ballots = support == support.max(axis=1, keepdims=True) if self._strategy == "vote" else support
        return np.asarray(ballots.sum(axis=0), dtype=np.float64)

    def _doubts_about_calibration(self, card: Card) -> list[str]:
        window = self._reader.window
        default = "hierarchical" if self._strategy == "hierarchical" else "chunk"
        fitted = (card.long_text or default, card.max_tokens or window)
        if card.calibration == Calibration() or fitted == (self._strategy, window):
            return []
        return [
            f"The calibration in {CARD} was fitted with long texts read by `{fitted[0]}` in {fitted[1]} tokens, but "
            f"this audit reads them by `{self._strategy}` in {window}. Its probabilities and threshold may be off."
        ]

    def _windows_ahead(self, texts: list[str]) -> Iterator[list[list[Chunk]]]:
        """A part at a time. The next is tokenized while the device works on this one."""
        if len(texts) <= _TEXTS_TOKENIZED_AT_ONCE:
            yield self._reader.windows(texts)
            return
        starts = range(0, len(texts), _TEXTS_TOKENIZED_AT_ONCE)
        with ThreadPoolExecutor(1) as pool:
            yield from pool.map(self._reader.windows, (texts[at : at + _TEXTS_TOKENIZED_AT_ONCE] for at in starts))

    def _outputs(self, windows: set[Tokens]) -> dict[Tokens, Floats]:
        keys = {tokens: hashlib.blake2b(np.array(tokens).tobytes(), digest_size=16).digest() for tokens in windows}
        found = {tokens: self._kept.pop(key) for tokens, key in keys.items() if key in self._kept}
        batches = list(self._batches(windows - found.keys()))
        for batch, outputs in zip(batches, self._forward_all(batches) if batches else (), strict=True):
            found.update(zip(batch, outputs, strict=True))
            still_working()
        self._kept.update((keys[tokens], output.copy()) for tokens, output in found.items())
        while len(self._kept) > self._outputs_kept:
            self._kept.popitem(last=False)
        return found

    @cached_property
    def _batch_size(self) -> int | None:
        if self._ignores_padding:
            return self._asked_batch_size
        # Chance fails that trial too, and the kept outputs would hide it from the scorer's repeats.
        first, second = (self._forward(self._trial_windows[1:]) for _ in range(2))
        if np.abs(first - second).max() > _MOST_NOISE:
            raise ErraticModel(
                "The model answers differently on a repeat. The usual cause is dropout left on: "
                "call `.eval()` before exporting it."
            )
        return 1

    @cached_property
    def _ignores_padding(self) -> bool:
        """Where it does not, as in XLNet or FNet, a text's score would depend on the others in its batch."""
        if self._padding is None:
            return False
        short, long = self._trial_windows
        try:
            return np.allclose(self._forward([short])[0], self._forward([long, short])[1], atol=1e-4)
        except AuditError:
            raise
        except Exception as error:
            raise ModelError(f"The model raised {describe(error)}. Check that the tokenizer is its own.") from error

    def _make_trial_windows(self) -> list[Tokens]:
        """A short one and a longer one."""
        chunker = self._reader.chunker
        [tokens] = chunker.tokens(["a b " * 16])
        return [chunk.tokens for chunk in chunker.fit([tokens[: min(8, chunker.room // 2)], tokens])]

    def _batches(self, windows: set[Tokens]) -> Iterator[list[Tokens]]:
        """Windows of like length go together, which wastes least on padding."""
        waiting = sorted(windows, key=lambda tokens: (-len(tokens), tokens))
        while waiting:
            size = self._batch_size or self._how_many_fit(waiting)
            yield waiting[:size]
            del waiting[:size]

    def _how_many_fit(self, longest_first: list[Tokens]) -> int:
        return max(1, self._tokens_per_batch // len(longest_first[0]))

    def _inputs(self, batch: list[Tokens], width: int | None = None) -> dict[str, Integers]:
        """Padded to `width`, or to the longest."""
        lengths = np.array([len(tokens) for tokens in batch])
        mask = np.arange(width or lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._padding or 0, dtype=np.int64)
        ids[mask] = np.concatenate(batch)
        inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
        if all(types := [self._reader.chunker.token_types(length, mask.shape[1]) for length in lengths]):
            inputs["token_type_ids"] = np.array(types, dtype=np.int64)
        return inputs
