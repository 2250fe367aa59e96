"""One model per language, audited as one."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import TypeVar

import numpy as np

from sjp_audit.errors import ModelError
from sjp_audit.grouping import grouped
from sjp_audit.models.base import Decided, Gradients, Model, TokenEffects
from sjp_audit.statistics.estimate import Floats

Result = TypeVar("Result")


class ModelsByLanguage(Model):
    """A case and its edits go to the model of the case's language. Only a text of no known case is guessed at."""

    def __init__(
        self, parts: Mapping[str, Model], guess: Callable[[str], str | None], warnings: Sequence[str] = ()
    ) -> None:
        self._parts, self._guess = parts, guess
        self._languages: dict[int, str] = {}
        first = next(iter(parts.values()))
        if any(part.classes is None or part.classes != first.classes for part in parts.values()):
            raise ModelError(f"The models for {', '.join(parts)} must have the same labels, in the same order.")
        self.classes, self.texts_per_call = first.classes, first.texts_per_call
        self.skips_passages = any(part.skips_passages for part in parts.values())
        own = (f"{language}: {each}" for language, part in parts.items() for each in part.warnings)
        self.warnings = [*warnings, *own]
        digests = "".join(language + part.provenance["sha256"] for language, part in parts.items())
        self.provenance = {"kind": "one model per language", "sha256": hashlib.sha256(digests.encode()).hexdigest()} | {
            f"{language}_{key}": value for language, part in parts.items() for key, value in part.provenance.items()
        }
        self.thresholds = [each for part in parts.values() for each in part.thresholds]
        if any(part.rough for part in parts.values()):
            self.rough = rough = copy(self)  # It shares what is known of the texts' languages.
            rough._parts = {language: part.rough or part for language, part in parts.items()}
            rough.rough = None

    def how_it_ran(self) -> dict[str, str]:
        parts = self._parts.items()
        return {f"{language}_{key}": value for language, part in parts for key, value in part.how_it_ran().items()}

    def note_language(self, text: str, language: str | None) -> None:
        if language:
            self._languages[hash(text)] = language

    def predict(self, texts: list[str]) -> Decided:
        def rows(part: Model, own: list[str]) -> list[tuple[Floats, Floats]]:
            answer = part.predict(own)
            assert isinstance(answer, Decided)
            return list(zip(*answer, strict=True))

        probabilities, votes = zip(*self._routed(texts, rows), strict=True)
        return Decided(np.array(probabilities), np.array(votes))

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return self._routed(texts, lambda part, own: part.characters_read(own))

    def reads_alike(self, original: str, edited: str) -> bool:
        return self.part_for(original).reads_alike(original, edited)

    def nominal_seconds(self, text: str) -> float:
        return self.part_for(text).nominal_seconds(text)

    def gradients(self) -> Gradients:
        return _RoutedGradients(self, {part.gradients().blank for part in self._parts.values()})

    def describe_reading(self, texts: Sequence[str]) -> str:
        own = {language: [text for text in texts if self.language_of(text) == language] for language in self._parts}
        guessed = sum(hash(text) not in self._languages for text in texts)
        readings = (f"{name}: {self._parts[name].describe_reading(part)}" for name, part in own.items() if part)
        doubt = f", which for {guessed:,} cases had to be guessed from the text" if guessed else ""
        return " ".join([f"Each case went to the model of its language{doubt}.", *readings])

    def part_for(self, text: str) -> Model:
        return self._parts[self.language_of(text)]

    def language_of(self, text: str) -> str:
        only = next(iter(self._parts)) if len(self._parts) == 1 else None
        language = self._languages.get(hash(text)) or only or self._guess(text)
        if language is None or language not in self._parts:
            cause = f"is in `{language}`" if language else "has no `language`, and none can be guessed"
            raise ModelError(
                f"There are models for {', '.join(self._parts)}, but the text that starts {text[:60]!r} {cause}. "
                "Give each case one of those languages."
            )
        return language

    def _routed(self, texts: Sequence[str], ask: Callable[[Model, list[str]], list[Result]]) -> list[Result]:
        rows = grouped(range(len(texts)), lambda row: self.language_of(texts[row]))
        results: dict[int, Result] = {}
        for language, own in rows.items():
            results.update(zip(own, ask(self._parts[language], [texts[row] for row in own]), strict=True))
        return [results[row] for row in range(len(texts))]


class _RoutedGradients(Gradients):
    def __init__(self, models: ModelsByLanguage, blanks: set[str]) -> None:
        self._models, self.blank = models, " or ".join(sorted(blanks))

    def token_effects(self, text: str, weights: Floats, *, most_steps: int, tolerance: float) -> TokenEffects:
        gradients = self._models.part_for(text).gradients()
        return gradients.token_effects(text, weights, most_steps=most_steps, tolerance=tolerance)
