"""The model whose answers are looked up."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from sjp_audit.data.files import digest_of
from sjp_audit.data.task import SWISS, Task
from sjp_audit.errors import AuditError, ModelError, NotAssessable
from sjp_audit.models.base import Decided, Gradients, Model, ModelOptions
from sjp_audit.models.predictions.keys import key_of
from sjp_audit.models.predictions.rows import Score
from sjp_audit.models.predictions.scores import read_scores, scores_files


class MissingScore(AuditError):
    """No `ModelError`, which a step that only informs would turn into a note."""


class ScoredElsewhere(Model):
    """Each question to such a model costs an exchange of files."""

    texts_per_call = 256

    def gradients(self) -> Gradients:
        # Not `NoGradients`, on which each word would be removed in turn.
        raise NotAssessable("The scores come from a file, and explaining a case would take a text for every word.")


class PredictionsFile(ScoredElsewhere):
    """`path` may have a `*`, for several files. `model_labels` are needed to tell which columns name labels."""

    def __init__(
        self, path: Path, options: ModelOptions, task: Task = SWISS, model_labels: Mapping[str, str] | None = None
    ) -> None:
        if options.long_text not in (None, "chunk") or options.max_tokens or options.device:
            raise ModelError(
                "`long_text`, `max_tokens` and `device` do not apply to a file of scores. Remove them. "
                "If the model cuts texts, say so in a column characters_read."
            )
        if not (files := scores_files(path)):
            raise ModelError(
                f"There is no file {path}. Check the path, or add --audit-export-texts=texts.jsonl to get the texts "
                "that have to be scored."
            )
        scores = read_scores(files, task, model_labels or {})
        self._path = path
        self._scores = {other: scores.by_key[key] for other, key in scores.other_keys.items()} | scores.by_key
        self.classes: tuple[str, ...] = scores.layout.naming.classes
        self.text_count = len(scores.by_key)
        self.warnings = list(dict.fromkeys(scores.notes))
        self.provenance = {
            "kind": "predictions file",
            "files": ", ".join(map(str, files)),
            "sha256": digest_of(files),
            "texts": str(self.text_count),
        }

    def __contains__(self, key: str) -> bool:
        return key in self._scores

    def predict(self, texts: list[str]) -> object:
        return self._answer([self._score_of(text) for text in texts])

    def predict_or_invent(self, keys: Sequence[str]) -> object:
        """For `StandIn`: a text without a row gets an answer of the same kind, which says nothing."""
        probabilities, predicted, _ = example = next(iter(self._scores.values()))
        blank = example._replace(
            probabilities=tuple(1 / len(probabilities) for _ in probabilities),
            predicted=None if predicted is None else 0,
        )
        return self._answer([self._scores.get(key, blank) for key in keys])

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        """A text without a row is reported once its score is asked for."""
        scores = (self._scores.get(key_of(text)) for text in texts)
        return [
            int(min(score.characters_read, len(text))) if score else len(text)
            for score, text in zip(scores, texts, strict=True)
        ]

    def describe_reading(self, texts: Sequence[str]) -> str:
        origin = "The scores were read from a file, and nothing here can check which model gave them."
        if unread := 1 - sum(self.characters_read(texts)) / sum(map(len, texts)):
            return f"{origin} By its own account, the model never saw {unread:.0%} of the text."
        return f"{origin} Each text is taken to have been read whole."

    def _score_of(self, text: str) -> Score:
        if (key := key_of(text)) not in self._scores:
            raise MissingScore(
                f"{self._path} has no row for the text {key}, which starts {text[:60]!r}. Run the same command with "
                "--audit-export-texts=more-texts.jsonl, have those texts scored, and add the rows with their keys."
            )
        return self._scores[key]

    def _answer(self, scores: Sequence[Score]) -> object:
        probabilities = np.array([score.probabilities for score in scores])
        predicted = [score.predicted for score in scores if score.predicted is not None]
        if not probabilities.size:
            return [self.classes[column] for column in predicted]
        return Decided(probabilities, np.eye(len(self.classes))[predicted]) if predicted else probabilities
