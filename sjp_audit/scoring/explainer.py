"""How far each word of a text moves the model towards an outcome."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from sjp_audit.data.words import Word, split_words
from sjp_audit.errors import ModelError
from sjp_audit.models.base import NoGradients
from sjp_audit.models.path_integral import TOLERANCE
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.scoring.word_merging import merge_into_words
from sjp_audit.statistics.estimate import Floats

MOST_STEPS = 128
LARGE_ERROR = 0.15
USUAL_STEPS = 15
PASSES_PER_STEP = 2  # Forward and back.
_IN_PLACE_OF_ZERO = 1e-9  # Keeps log-odds finite. A smaller answer of the model's own takes its place.


@dataclass(frozen=True)
class Explanation:
    """`effects` are in log-odds of `outcome` against `rival`, one for each of the `words` that the model reads."""

    outcome: str
    rival: str  # The likeliest other label.
    words: tuple[Word, ...] = field(repr=False)
    effects: Floats = field(repr=False)
    unseen_words: int  # Beyond the cut. They have no effect, not one of zero.
    nominal_seconds: float
    # The rest applies to integrated gradients only.
    punctuation: float = 0  # The effect of all tokens outside words.
    total: float | None = None  # What `effects` and `punctuation` should add up to.
    error: float | None = None  # By how much they miss that, as a share of it.
    steps: float | None = None
    converged: bool = True


class Explainer:
    """Integrated gradients where the model has gradients, and word occlusion otherwise."""

    def __init__(self, model: Scorer) -> None:
        self._model = model
        self.blank: str | None = None  # As in `Gradients`, if the model has them.
        self.why_no_gradients: str | None = None
        try:
            # Cached, since finding out takes a trial run.
            self.blank = model.memory.phrase("blank", lambda: model.model.gradients().blank)
        except NoGradients as reason:
            self.why_no_gradients = str(reason)

    def expected_seconds(self, text: str) -> float:
        """The nominal cost of `explain`. That of gradients depends on the steps that turn out to be needed."""
        passes = USUAL_STEPS * PASSES_PER_STEP if self.blank else len(self._words_read(text)[0])
        return passes * self._model.model.nominal_seconds(text)

    def steps_within(self, text: str, seconds: float) -> int:
        step = PASSES_PER_STEP * self._model.model.nominal_seconds(text)
        return int(min(seconds / step, MOST_STEPS)) if step else MOST_STEPS

    def explain(
        self, text: str, outcome: str | None = None, *, most_steps: int = MOST_STEPS, tolerance: float = TOLERANCE
    ) -> Explanation:
        """A positive effect speaks for `outcome`, by default the predicted label."""
        [probabilities], [predicted] = self._model.probabilities([text]), self._model.predictions([text])
        by_likelihood = [self._model.labels[column] for column in np.argsort(-probabilities, kind="stable")]
        outcome = self._model.labels[predicted] if outcome is None else outcome
        if outcome not in by_likelihood:
            raise ValueError(f"The outcome {outcome!r} is none of the labels {', '.join(self._model.labels)}.")
        rival = next(label for label in by_likelihood if label != outcome)
        words, unseen = self._words_read(text)
        one_pass = self._model.model.nominal_seconds(text)
        if self.blank is None:
            effects = self._occlude(text, words, outcome, rival)
            return Explanation(outcome, rival, words, effects, unseen, len(words) * one_pass)

        # A difference of two logits is their log-odds, and is pooled over chunks just as the logits are.
        weights = np.zeros(len(by_likelihood))
        weights[self._model.model_column(outcome)], weights[self._model.model_column(rival)] = 1, -1

        def integrate() -> Floats:
            """Merged into words, since the tokens' offsets would tell of the text in the cache."""
            try:
                gradients = self._model.model.gradients()
            except NoGradients as reason:
                raise ModelError(f"The model's gradients cannot be used this time, because {reason}.") from reason
            tokens = gradients.token_effects(text, weights, most_steps=most_steps, tolerance=tolerance)
            effects, punctuation = merge_into_words(words, tokens.offsets, tokens.attributions)
            return np.concatenate([[punctuation, tokens.effect, tokens.error, tokens.misfit, tokens.steps], effects])

        numbers = self._model.recall(text, f"gradients {weights.tolist()} {most_steps} {tolerance}", integrate)
        punctuation, total, error, misfit, steps = numbers[:5].tolist()
        return Explanation(
            outcome,
            rival,
            words,
            numbers[5:],
            unseen,
            nominal_seconds=steps * PASSES_PER_STEP * one_pass,
            punctuation=punctuation,
            total=total,
            error=error,
            steps=steps,
            converged=misfit <= max(LARGE_ERROR, tolerance),
        )

    def _words_read(self, text: str) -> tuple[tuple[Word, ...], int]:
        [reach] = self._model.model.characters_read([text])
        words = split_words(text)
        read = tuple(word for word in words if word.start < reach)
        return read, len(words) - len(read)

    def _occlude(self, text: str, words: tuple[Word, ...], outcome: str, rival: str) -> Floats:
        texts = chain([text], (_without(text, word) for word in words))
        language = self._model.model.language_of(text)
        columns = [self._model.labels.index(label) for label in (outcome, rival)]
        probabilities = self._model.probabilities(self._model.in_language(texts, language), total=len(words) + 1)
        probabilities = probabilities[:, columns]
        logs = np.log(probabilities.clip(probabilities[probabilities > 0].min(initial=_IN_PLACE_OF_ZERO)))
        log_odds = logs[:, 0] - logs[:, 1]
        return np.asarray(log_odds[0] - log_odds[1:])


def _without(text: str, word: Word) -> str:
    """Leaves no double space, which some tokenizers would read as a marker."""
    before, after = text[: word.start], text[word.end :]
    return before + (after.removeprefix(" ") if not before or before[-1].isspace() else after)
