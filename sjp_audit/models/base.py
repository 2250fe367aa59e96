"""What the scorer needs of any model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

LongText = Literal["chunk", "truncate"]


@dataclass(frozen=True)
class ModelOptions:
    """How to run a model. See docs/models.md."""

    long_text: LongText = "chunk"
    max_tokens: int | None = None
    device: str | None = None
    batch_size: int | None = None
    allow_pickle: bool = False


class Model(ABC):
    classes: Sequence[object] | None
    """The model's names for its columns of probabilities, if it states them beforehand."""

    texts_per_call: int
    provenance: dict[str, str]

    @abstractmethod
    def predict(self, texts: list[str]) -> object:
        """The model's answer, which the scorer checks."""

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        """How far into each text the model reads."""
        return [len(text) for text in texts]

    def describe_reading(self, texts: Sequence[str]) -> str:
        """A sentence for the report on what becomes of long texts."""
        return "Each text was handed to the model whole. Whether the model cuts long texts cannot be seen from outside."
