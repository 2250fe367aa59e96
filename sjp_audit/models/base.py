"""What the scorer needs of any model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from sjp_audit.models.cost import FUNCTION_SECONDS_PER_CHARACTER
from sjp_audit.models.identity import Identity
from sjp_audit.statistics.estimate import Floats

SUM_TOLERANCE = 0.011  # For a row of probabilities. Admits half precision, and rounding to two decimals.

LongText = Literal["chunk", "truncate", "vote", "weighted-vote", "summary", "hierarchical"]
Precision = Literal["float32", "bfloat16"]


@dataclass(frozen=True)
class ModelOptions:
    """How to run a model. See docs/models.md."""

    long_text: LongText | None = None  # By default, what the model's folder records, or else `chunk`.
    max_tokens: int | None = None
    device: str | None = None
    batch_size: int | None = None
    allow_pickle: bool = False
    precision: Precision = "float32"
    no_fast_paths: bool = False


class Decided(NamedTuple):
    """The answer of a model that need not predict its likeliest label. Both have one column per class."""

    probabilities: Floats
    votes: Floats  # The largest in a row is the prediction. A tie goes to the task's first label.

    @classmethod
    def at_threshold(cls, probabilities: Floats, threshold: float | None) -> Self:
        """The second of two columns wins above `threshold`. Without one, the likeliest does."""
        return cls(probabilities, probabilities - np.array([1 - threshold, threshold] if threshold else 0))


class NoGradients(Exception):
    """The message completes the sentence "Gradients cannot be used for this model, because ..."."""


@dataclass(frozen=True)
class TokenEffects:
    """One attribution for each token that the model reads. The other fields are those of an `Integral`."""

    offsets: Sequence[tuple[int, int]]
    attributions: Floats
    effect: float
    error: float
    misfit: float
    steps: float


class Gradients(ABC):
    blank: str
    """What stands in place of each token at the start of the path."""

    @abstractmethod
    def token_effects(self, text: str, weights: Floats, *, most_steps: int, tolerance: float) -> TokenEffects:
        """Integrated gradients of the text's logits times `weights`, which has one entry per column of the answer."""


class Model(ABC):
    classes: Sequence[object] | None
    """The model's names for its columns of probabilities, if it states them beforehand."""

    texts_per_call: int
    provenance: dict[str, str]
    identity: Identity | None = None  # Without one, no answer is kept from run to run.
    warnings: Sequence[str] = ()  # For the report's first screen.
    thresholds: Sequence[float] = ()  # Probabilities at which its prediction turns, other than a tie.
    rough: "Model | None" = None  # The same model in lower precision, if the user asked for that.
    noise = 0.005  # The mean difference in probability that rounding may cause between two identical calls.
    skips_passages = False  # It leaves out more than the end of a text, so `reads_alike` has to be asked.

    @abstractmethod
    def predict(self, texts: list[str]) -> object:
        """The model's answer, which the scorer checks."""

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        """How far into each text the model reads."""
        return [len(text) for text in texts]

    def reads_alike(self, original: str, edited: str) -> bool:
        """Whether the two texts differ only in passages that the model skips."""
        return False

    def note_language(self, text: str, language: str | None) -> None:  # noqa: B027
        """Called before a text of a known case is scored."""

    def language_of(self, text: str) -> str | None:
        """The language under which the model reads `text`, if that makes a difference to it."""
        return None

    def how_it_ran(self) -> dict[str, str]:
        """Provenance that is known only once the model has run. It has no bearing on the scores."""
        return {}

    def gradients(self) -> Gradients:
        raise NoGradients("it is given as a Python function or object")

    def nominal_seconds(self, text: str) -> float:
        """The estimated cost of scoring `text`, which is the same on every machine."""
        return FUNCTION_SECONDS_PER_CHARACTER * len(text)

    def describe_reading(self, texts: Sequence[str]) -> str:
        """A sentence for the report on what becomes of long texts."""
        return "Each text was handed to the model whole. Whether the model cuts long texts cannot be seen from outside."
