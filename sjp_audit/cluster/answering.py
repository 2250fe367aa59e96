"""What a copy of the model says of itself and of texts, in a form that can travel, be compared and be joined."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sjp_audit.errors import AuditError, ModelError, describe
from sjp_audit.models.base import Decided, Model
from sjp_audit.scoring.answers import read_answer, read_labels

TOLERANCE = 0.005  # Between devices. A quarter of the default limit on shifts.
_SAME_EVERYWHERE = ("sha256", "kind", "long_text", "max_tokens")  # Ends of keys in a model's provenance.

Answer = Decided | list[Any]  # Otherwise one label, one {label: probability} or one list of numbers per text.


@dataclass(frozen=True)
class Texts:
    texts: list[str] = field(repr=False)
    languages: list[str | None]


def facts_of(model: Model) -> dict[str, str]:
    """What must be equal in two copies of a model, on any machine."""
    facts = {key: value for key, value in model.provenance.items() if key.endswith(_SAME_EVERYWHERE)}
    return facts | {"labels": str(model.classes and list(map(str, model.classes)))}


def ask(model: Model, asked: Texts) -> Answer:
    for text, language in zip(asked.texts, asked.languages, strict=True):
        model.note_language(text, language)
    try:
        answer = model.predict(asked.texts.copy())
    except AuditError:
        raise
    except (Exception, SystemExit) as error:
        raise ModelError(f"The model raised {describe(error)}") from error
    if isinstance(answer, Decided):
        read_answer(answer.probabilities, asked.texts)
        return answer
    # Each part is checked alone: joined, a row too many in one could hide a row too few in another.
    if (labels := read_labels(answer, asked.texts)) is not None:
        return labels
    names, rows = read_answer(answer, asked.texts)
    return [row if names is None else dict(zip(map(str, names), row, strict=True)) for row in rows.tolist()]


def join(answers: Sequence[Answer]) -> Answer:
    if isinstance(answers[0], Decided):
        return Decided(*map(np.concatenate, zip(*answers, strict=True)))
    return [row for answer in answers for row in answer]


def are_alike(one: Answer, other: Answer) -> bool:
    first, second = _figures(one), _figures(other)
    return first.keys() == second.keys() and all(abs(first[key] - second[key]) <= TOLERANCE for key in first)


def _figures(answer: Answer) -> dict[tuple[int, object], float]:
    rows = answer.probabilities.tolist() if isinstance(answer, Decided) else answer
    named = (
        {row: 1} if isinstance(row, str) else row if isinstance(row, dict) else dict(enumerate(row)) for row in rows
    )
    return {(number, label): value for number, row in enumerate(named) for label, value in row.items()}
