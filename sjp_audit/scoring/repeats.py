"""Does the model give a text the same answer when it is asked again?"""

from collections.abc import Callable, Sequence

import numpy as np

from sjp_audit.errors import ErraticModel
from sjp_audit.statistics.estimate import Floats

# A label shows a difference only now and then, so more are needed.
_PROBABILITIES, _LABELS = 4, 64
_BETWEEN_BATCHES = 0.05  # In bfloat16, padding alone can move a language model's answer by a few points.
_CHANGED_LABELS = 0.05  # Near a tie, rounding is enough.
_GROWTH = 8


class Repeats:
    """Asks again after the first call, and each time that the number of texts has grown eightfold.

    It picks the least certain answers, since a probability near 0 or 1 hides any noise.
    """

    def __init__(self, ask: Callable[[list[str]], Floats], texts_per_call: int, noise: float) -> None:
        """`noise` is the mean difference in probability that the same call may show twice."""
        self._ask, self._texts_per_call, self._noise = ask, texts_per_call, noise
        self._picked: list[tuple[str, Floats]] = []
        self._seen = self._due = 0

    def check(self, texts: Sequence[str], probabilities: Floats, *, labels_only: bool) -> None:
        most = texts_to_repeat(labels_only=labels_only)
        least_certain = np.argsort(probabilities.max(axis=1), kind="stable")[:most]
        self._picked += [(texts[row], probabilities[row]) for row in least_certain]
        self._picked = sorted(self._picked, key=lambda each: each[1].max())[:most]
        self._seen += len(texts)
        if self._seen < self._due:
            return
        picked, self._picked, self._due = self._picked, [], _GROWTH * self._seen
        again, first = [text for text, _ in picked], np.array([row for _, row in picked])
        # Sums, so that fewer texts than wanted have to differ by more.
        allowed = most * max(self._noise, _CHANGED_LABELS if labels_only else 0)
        second = self._answers(again)
        if (moved := _moved(first, second)) <= allowed:
            return
        if (at_random := _moved(second, self._answers(again))) > (0 if labels_only else allowed):
            raise ErraticModel(
                f"The model answers differently on a repeat: {_size(at_random, len(again), labels_only)} between two "
                "identical calls. The usual causes are dropout left on (call `.eval()`) and sampling (set the "
                "temperature to 0). If it calls a server whose arithmetic is that rough, raise `noise`."
            )
        if moved > max(allowed, most * _BETWEEN_BATCHES):
            raise ErraticModel(
                f"The model answers differently on a repeat: {_size(moved, len(again), labels_only)} beside other "
                "texts. The usual causes are padding without an attention mask, a softmax or normalisation across "
                "the batch, rows in another order than the texts, and state that is kept between calls."
            )

    def _answers(self, texts: list[str]) -> Floats:
        step = self._texts_per_call
        return np.concatenate([self._ask(texts[start : start + step]) for start in range(0, len(texts), step)])


def texts_to_repeat(*, labels_only: bool) -> int:
    return _LABELS if labels_only else _PROBABILITIES


def _moved(first: Floats, second: Floats) -> float:
    return float(np.abs(first - second).sum() / 2)


def _size(moved: float, texts: int, labels_only: bool) -> str:
    if labels_only:
        return f"{moved:.0f} of {texts} labels changed"
    return f"the probabilities of {texts} texts moved by {moved / texts:.3f} on average"
