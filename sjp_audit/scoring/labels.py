"""Matching a model's labels to the task's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sjp_audit.data.task import Task
from sjp_audit.errors import ModelError

_NUMBERED = re.compile(r"(?:label_)?(\d+)(?:\.0)?")


@dataclass(frozen=True)
class LabelMatch:
    labels: tuple[str, ...]  # The task's, then any that only the model has.
    columns: tuple[int, ...]  # The model's column for each of them.
    assumption: str | None  # What had to be taken on trust, for the report.


def match_labels(classes: Sequence[object], task: Task, renamed: Mapping[str, str]) -> LabelMatch:
    """Match by name. Only where one side has nothing but numbers do they stand for positions."""
    names = [renamed.get(str(name), str(name)) for name in classes]
    labels = [task.label_named(name) or name for name in names]
    assumption = None
    if not set(task.labels) <= set(labels):
        # A mapping that does not fit is a mistake, not a reason to go by index.
        labels = (not renamed and _by_number(names, task)) or labels
        pairs = ", ".join(f"{name} as {label}" for name, label in zip(names, labels, strict=True))
        assumption = f"The labels could not be matched by name, so the model's were read by index: {pairs}."
    extras = sorted(set(labels) - set(task.labels))
    if len(set(labels)) < len(labels) or not set(task.labels) <= set(labels) or (extras and task.is_swiss):
        raise ModelError(
            f"The model's labels ({', '.join(names)}) do not match the data's ({', '.join(task.labels)}). "
            f'Map them in audit.toml, as in `model_labels = {{ "{classes[0]}" = "{task.labels[0]}" }}`. '
            "If the data's labels are numbers of another task, name them in order with `labels = [...]`."
        )
    ordered = (*task.labels, *extras)
    return LabelMatch(ordered, tuple(labels.index(label) for label in ordered), assumption)


def _by_number(names: list[str], task: Task) -> list[str] | None:
    if len(names) != len(task.labels):
        return None
    if positions := _positions(names):
        return [(task.numbered or task.labels)[position] for position in positions]
    return list(task.labels) if _positions(task.labels) == list(range(len(names))) else None


def _positions(names: Sequence[str]) -> list[int] | None:
    """The numbers in `0`, `1.0`, `LABEL_2` or `True`, if they are exactly 0, 1, 2 and so on in some order."""
    spellings = [{"false": "0", "true": "1"}.get(name.casefold(), name.casefold()) for name in names]
    numbers = [int(match[1]) for spelling in spellings if (match := _NUMBERED.fullmatch(spelling))]
    return numbers if sorted(numbers) == list(range(len(names))) else None
