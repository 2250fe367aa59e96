"""The strategies for long texts: which windows of tokens a network gets. Training and auditing share them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from sjp_audit.data import long_texts
from sjp_audit.errors import ModelError
from sjp_audit.models.base import LongText
from sjp_audit.models.chunking import Chunk, Chunker
from sjp_audit.models.cost import SUMMARY_SECONDS_PER_CHARACTER

Span = tuple[int, int]
Splitter = Callable[[str, str | None], list[Span]]  # From a text and its language to its sentences' places.

_TEXTS_AT_ONCE = 128  # Tokens take far more memory than their text, so never hold a whole corpus's.
_SUMMARIES_KEPT = 4096


def reader_for(strategy: LongText, tokenizer: Any, window: int, sentences: Splitter) -> "Reader":
    """`window` counts special tokens too; see `chunking.window_size`."""
    match strategy:
        case "chunk":
            return ConsecutiveReader(tokenizer, window)
        case "truncate":
            return ConsecutiveReader(tokenizer, window, 1)
        case "vote" | "weighted-vote":
            return WordChunkReader(tokenizer, window)
        case "summary":
            return SummaryReader(tokenizer, window, sentences)
        case "hierarchical":
            raise ModelError(
                "`long_text` is `hierarchical`, but this model has no stage that combines blocks. "
                "Choose chunk, truncate, vote, weighted-vote or summary."
            )


class Reader(ABC):
    skips_passages = False

    def __init__(self, tokenizer: Any, window: int) -> None:
        self.tokenizer, self.window = tokenizer, window
        self.chunker = Chunker(tokenizer, window)
        self._reaches: dict[tuple[str, int], int] = {}  # Every edit audit asks about the same cases.

    @abstractmethod
    def windows(self, texts: Sequence[str]) -> list[list[Chunk]]:
        """At least one for each text, with special tokens and without padding."""

    @abstractmethod
    def offsets(self, text: str) -> list[Span]:
        """Where in the text each token of its windows stands, special ones aside. This needs a fast tokenizer."""

    @abstractmethod
    def describe(self, texts: Sequence[str]) -> str:
        """For the report: the strategy, and the share of the test cases' tokens that it leaves out."""

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return [len(text) for text in texts]

    def reads_alike(self, original: str, edited: str) -> bool:
        """An edit that the tokenizer evens out, such as a doubled space, is read: it just has no effect."""
        before, after = self.windows([original, edited])
        if before != after:
            return False
        tokens_before, tokens_after = self.chunker.tokens([original, edited])
        return tokens_before != tokens_after

    def nominal_seconds(self, text: str) -> float:
        """What choosing the windows costs, beyond tokenizing."""
        return 0

    def token_counts(self, texts: Sequence[str]) -> list[int]:
        return [len(tokens) for part in _in_parts(texts) for tokens in self.chunker.tokens(part)]

    def characters_within(self, texts: Sequence[str], tokens: int) -> list[int]:
        """How far each text's first `tokens` reach."""
        if not self.tokenizer.is_fast or self.tokenizer.truncation_side != "right":
            raise ModelError(
                "Truncation needs a fast tokenizer that keeps the start of a text, to tell which edits the model sees. "
                "Read long texts in chunks, or wrap the model in a function."
            )
        for part in _in_parts([text for text in texts if (text, tokens) not in self._reaches]):
            for text, offsets in zip(part, self.chunker.offsets(part), strict=True):
                self._reaches[text, tokens] = len(text) if len(offsets) <= tokens else offsets[tokens - 1][1]
        return [self._reaches[text, tokens] for text in texts]


class ConsecutiveReader(Reader):
    """One window after another, from the start: all of them, or the first `most`."""

    def __init__(self, tokenizer: Any, window: int, most: int | None = None) -> None:
        super().__init__(tokenizer, window)
        self._most = most
        self._reach = most and most * self.chunker.room

    def windows(self, texts: Sequence[str]) -> list[list[Chunk]]:
        return [self.chunker.cut(tokens[: self._reach]) for tokens in self.chunker.tokens(texts)]

    def offsets(self, text: str) -> list[Span]:
        return self.chunker.offsets([text])[0][: self._reach]

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return self.characters_within(texts, self._reach) if self._reach else super().characters_read(texts)

    def describe(self, texts: Sequence[str]) -> str:
        counts = np.array(self.token_counts(texts))
        beyond = np.maximum(counts - (self._reach or self.chunker.room), 0)
        is_blocks = self._most not in (None, 1)
        limit = f"{self._most} blocks of {self.window} tokens" if is_blocks else f"window of {self.window} tokens"
        if self._most is None:
            method, lost = "Long texts are read whole, in chunks.", 0
        else:
            method = "The model is hierarchical." if is_blocks else "Long texts are truncated."
            lost = beyond.sum()
        return f"{method} {exceeding(np.count_nonzero(beyond), len(texts), limit)} {never_seen(lost, counts.sum())}"


class WordChunkReader(Reader):
    """Chunks of 300 words. One that has more tokens than the window loses its end, as in Wehnert et al. 2024."""

    skips_passages = True

    def windows(self, texts: Sequence[str]) -> list[list[Chunk]]:
        return [self.chunker.fit(self.chunker.tokens(long_texts.chunks(text))) for text in texts]

    def offsets(self, text: str) -> list[Span]:
        found: list[Span] = []
        chunks, place = long_texts.chunks(text), 0
        for chunk, offsets in zip(chunks, self.chunker.offsets(chunks), strict=True):
            place = text.index(chunk, place)
            found.extend((place + start, place + end) for start, end in offsets[: self.chunker.room])
            place += len(chunk)
        return found

    def describe(self, texts: Sequence[str]) -> str:
        counts = np.array([count for text in texts for count in self.token_counts(long_texts.chunks(text))])
        beyond = np.maximum(counts - self.chunker.room, 0)
        return (
            f"Texts are read in chunks of {long_texts.CHUNK_WORDS} words. {np.count_nonzero(beyond):,} of "
            f"{len(counts):,} chunks were cut at the window of {self.window} tokens. "
            f"{never_seen(beyond.sum(), counts.sum())}"
        )


class SummaryReader(Reader):
    """A text that fits the window is read as it is, and any other as its most central sentences."""

    skips_passages = True

    def __init__(self, tokenizer: Any, window: int, sentences: Splitter) -> None:
        super().__init__(tokenizer, window)
        self._sentences = sentences
        self._passages = lru_cache(_SUMMARIES_KEPT)(self._choose_passages)
        long_texts.summary(["a", "b"], limit=1)  # A missing extra shows now, not at the first long text.

    def windows(self, texts: Sequence[str]) -> list[list[Chunk]]:
        return [self.chunker.fit([tokens]) for tokens in self.chunker.tokens([self._summary(text) for text in texts])]

    def offsets(self, text: str) -> list[Span]:
        # The place in the text of each of the summary's characters. A joining space goes with the next passage.
        places = [place for start, end in self._passages(text) for place in (start, *range(start, end))][1:]
        places.append(len(text))
        [offsets] = self.chunker.offsets([self._summary(text)])
        return [(places[start], places[end - 1] + 1 if end > start else places[start]) for start, end in offsets]

    def describe(self, texts: Sequence[str]) -> str:
        counts = np.array(self.token_counts(texts))
        kept = np.array(self.token_counts([self._summary(text) for text in texts]))
        long = exceeding(np.count_nonzero(counts > self.chunker.room), len(texts), f"window of {self.window} tokens")
        return f"Long texts are read as LexRank summaries. {long} {never_seen((counts - kept).sum(), counts.sum())}"

    def nominal_seconds(self, text: str) -> float:
        return 0 if self._passages(text) == [(0, len(text))] else SUMMARY_SECONDS_PER_CHARACTER * len(text)

    def _summary(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self._passages(text))

    def _choose_passages(self, text: str) -> list[Span]:
        if self._length(text) <= self.chunker.room:
            return [(0, len(text))]
        # Without the case's language, a text has the same summary wherever it turns up.
        places = self._sentences(text, None)
        summary = long_texts.summary([text[start:end] for start, end in places], self._length, self.chunker.room)
        return _sources(summary, text, places)

    def _length(self, text: str) -> int:
        return self.token_counts([text])[0]


def _sources(summary: str, text: str, sentences: Sequence[Span]) -> list[Span]:
    """The sentences that make up the summary, or else the start of the one from which it was cut."""
    padded = summary + " "
    covered: dict[int, list[Span]] = {0: []}  # By how many of the summary's characters they account for.
    for start, end in sentences:
        sentence = text[start:end] + " "
        for length, spans in list(covered.items()):
            if padded.startswith(sentence, length):
                covered.setdefault(length + len(sentence), [*spans, (start, end)])
    cut = [(start, start + len(summary)) for start, _ in sentences if text.startswith(summary, start)]
    return covered.get(len(padded), cut[:1])


def _in_parts(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts), _TEXTS_AT_ONCE))


def exceeding(long: int | np.integer, cases: int, limit: str) -> str:
    return f"{long:,} of {cases:,} test cases exceed the {limit}." if long else f"Every test case fits the {limit}."


def never_seen(lost: int, tokens: int) -> str:
    if lost <= 0:
        return "The model saw all of the text."
    share = lost / tokens
    return f"The model never saw {'under 1%' if share < 0.01 else format(min(share, 0.99), '.0%')} of the text."
