"""The object that audits call `model`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.data.task import Task
from sjp_audit.errors import AuditError, NotAssessable
from sjp_audit.models.base import Model
from sjp_audit.models.predictions.model import ScoredElsewhere
from sjp_audit.scoring.budget import Budget
from sjp_audit.scoring.cache.memory import Memory, key_of
from sjp_audit.scoring.instance import Instance
from sjp_audit.scoring.interpreter import WHOLE_NUMBERS_TO_BE_SURE, Interpreter
from sjp_audit.scoring.lookup import Lookup
from sjp_audit.scoring.supervision import Supervision
from sjp_audit.statistics.estimate import Floats, Integers

LABELS_ONLY = "The model gives labels only, and this needs probabilities."


class Scores(NamedTuple):
    probabilities: Floats  # For a model that gives labels only, 1 for its label and 0 for the others.
    predicted: Integers  # Columns. With a threshold or a vote, not always the likeliest.


class Scorer:
    """Scores each distinct text once, in batches, and checks every answer."""

    def __init__(
        self,
        model: Model,
        task: Task,
        *,
        model_labels: Mapping[str, str] | None = None,
        threshold: float | None = None,
        memory: Memory | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.model, self.task, self.memory = model, task, memory or Memory()
        self.on_scored: Callable[[Iterable[Instance]], None] | None = None  # Is told of cases and their edits.
        self._most_cases = Cases(task, ())  # The largest set that it has been told of.
        self._interpreter = Interpreter(model.classes, task, model_labels or {}, threshold)
        self._lookup = Lookup(model, self._interpreter, self.memory, budget)
        self.thresholds = model.thresholds if threshold is None else [threshold]
        self.rough: Scorer | None = None  # Only `close_calls` uses it.
        if model.rough:
            self.rough = Scorer(
                model.rough, task, model_labels=model_labels, threshold=threshold, memory=memory, budget=budget
            )
            self.rough._lookup.variant = "/rough"  # So that no rough score is ever taken for an exact one.

    @property
    def calls(self) -> int:
        """The texts that this process really sent to the model, to be scored or explained."""
        return self._lookup.caller.calls + (self.rough.calls if self.rough else 0)

    @property
    def warnings(self) -> list[str]:
        """The model's, with those that it raised when it gave answers that now came from the cache."""
        return list(dict.fromkeys([*self.model.warnings, *self._lookup.warnings]))

    @property
    def labels(self) -> tuple[str, ...]:
        """The columns of `probabilities`: the task's labels, then any that only the model has."""
        return self._interpreter.labels

    @property
    def label_assumption(self) -> str | None:
        return match.assumption if (match := self._interpreter.match) else None

    @property
    def gives_labels_only(self) -> bool:
        """Known only once the model has answered."""
        return bool(self._interpreter.gives_labels)

    def supervise(self, supervision: Supervision) -> None:
        """From now on calls have a time limit, and a few texts are asked again."""
        if not isinstance(self.model, ScoredElsewhere):
            self._lookup.supervise(supervision)
        if self.rough:  # Its noise is no fault: `close_calls` measures it against the exact scores.
            self.rough.supervise(replace(supervision, repeats=False))

    def scored_among(self, cases: Cases) -> Cases:
        return replace(cases, items=tuple(compress(cases, self._lookup.knows(cases.texts))))

    def describe_reading(self, cases: Cases) -> str:
        """What becomes of long texts. It is cached, since it takes tokenizing them all."""
        self.note_languages(cases)
        question = b"".join(sorted(key_of(case.text, case.language or "") for case in cases)).hex()
        return self.memory.phrase(f"reading of {question}", lambda: self.model.describe_reading(cases.texts))

    def model_column(self, label: str) -> int:
        """Where `label` stands in the model's own answers. For some models, that is known only once one was read."""
        assert self._interpreter.match is not None
        return self._interpreter.match.columns[self.labels.index(label)]

    def probabilities(self, texts: Iterable[str] | Cases, *, total: int | None = None) -> Floats:
        """One row per text. For a model that gives labels only, the audit that asks is not assessed."""
        probabilities = self.score(texts, total=total).probabilities
        if self.gives_labels_only:
            raise NotAssessable(LABELS_ONLY)
        return probabilities

    def require_probabilities(self, cases: Cases) -> None:
        """Raises `NotAssessable` for a model that gives labels only, which one case shows."""
        self.note_languages(cases)
        self.score(sorted(cases.texts)[:1] if self._interpreter.gives_labels is None else [])
        self._settle_kind()
        self.probabilities([])

    def require_live_model(self) -> None:
        """For a step that picks text after text by the answers. Raises `NotAssessable` for a file of scores."""
        if isinstance(self.model, ScoredElsewhere):
            raise NotAssessable("The scores come from a file, and this would take an exchange of files for each step.")

    def predictions(self, texts: Iterable[str] | Cases) -> Integers:
        """For each text, the place in `labels` of the model's prediction."""
        return self.score(texts).predicted

    def in_language(self, texts: Iterable[str], language: str | None) -> Iterator[str]:
        """The same texts. A set of models by language learns where they go, and need not guess."""
        for text in texts:
            self.model.note_language(text, language)
            yield text

    def note_languages(self, cases: Cases) -> None:
        self._most_cases = max(self._most_cases, cases, key=len)
        for case in cases:
            self.model.note_language(case.text, case.language)

    def score(self, texts: Iterable[str] | Cases, *, total: int | None = None) -> Scores:
        """`texts` may be a generator, whose length `total` gives for the progress bar."""
        if isinstance(texts, Cases):
            self.note_languages(texts)
            try:
                scores = self.score(texts.texts)
            except BaseException:
                with suppress(AuditError):  # Its own fault is the one to report.
                    self._tell_of(finished := self.scored_among(texts), self.score(finished.texts))
                raise
            self._settle_kind()
            self._tell_of(texts, scores)
            return scores
        rows = self._lookup.rows(texts, total)
        return Scores(rows[:, :-1], rows[:, -1].astype(np.intp))

    def recall(self, text: str, question: str, compute: Callable[[], Floats]) -> Floats:
        """Numbers other than scores that the model gives for `text`. `question` states all else that decides them."""
        return self._lookup.numbers(text, question, compute)

    def _tell_of(self, cases: Cases, scores: Scores) -> None:
        if self.on_scored:
            self.on_scored(map(Instance, cases, cases.texts, *scores))

    def _settle_kind(self) -> None:
        """A few answers of 0 and 1 may be labels or probabilities."""
        if self._interpreter.is_unsure and not isinstance(self.model, ScoredElsewhere):
            cases = self._most_cases.items
            self.score([case.text for case in cases[:: max(1, len(cases) // WHOLE_NUMBERS_TO_BE_SURE)]])
