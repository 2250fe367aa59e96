"""The ways in which a scores file may name the labels."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sjp_audit.data.labels import BOOLEANS, label_spelling
from sjp_audit.data.tables import snake_case
from sjp_audit.data.task import Task


@dataclass(frozen=True)
class Naming:
    classes: tuple[str, ...]  # The scorer matches these to the task's labels, as it does for any model.
    spellings: Mapping[str, int]  # In snake case, as the table reader gives headers.
    task: Task

    def column_of(self, name: str) -> int | None:
        for spelling in (name, label_spelling(name)):
            if spelling in self.classes:  # Snake case cannot tell `A+` from `A-`.
                return self.classes.index(spelling)
        if re.fullmatch(r"[-−.]\d+", name):  # Nor -1 from 1.
            return None
        return self.spellings.get(snake_case(self.task.label_named(name) or name))

    def fit(self, names: Collection[str]) -> int:
        return sum(self.column_of(name) is not None for name in names)


def namings(task: Task, renamed: Mapping[str, str]) -> list[Naming]:
    """By `model_labels`, by the task's labels, and by number."""
    mapped = {task.label_named(label) or label for label in renamed.values()}
    own = (*renamed, *(label for label in task.labels if label not in mapped))
    numbers = tuple(map(str, range(len(task.labels))))
    return [_naming(classes, task) for classes in dict.fromkeys([own, task.labels, numbers])]


def _naming(classes: tuple[str, ...], task: Task) -> Naming:
    spellings = {snake_case(name): column for column, name in enumerate(classes)}
    for number, column in [(int(name), column) for name, column in spellings.items() if name.isdecimal()]:
        spellings[f"label_{number}"] = column
    if sorted(classes) == ["0", "1"]:
        spellings |= {name: classes.index(str(number)) for name, number in BOOLEANS.items()}
    return Naming(classes, spellings, task)
