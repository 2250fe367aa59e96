"""From a model's replies to probabilities and predictions in the task's labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from sjp_audit.data.task import Task
from sjp_audit.errors import ModelError, PolicyError
from sjp_audit.models.base import Decided
from sjp_audit.scoring.labels import LabelMatch, match_labels, one_hot
from sjp_audit.scoring.reply import Reply
from sjp_audit.statistics.estimate import Floats

WHOLE_NUMBERS_TO_BE_SURE = 64


class Interpreter:
    """Learns the model's labels from its replies, and holds it to them."""

    def __init__(
        self, classes: Sequence[object] | None, task: Task, renamed: Mapping[str, str], threshold: float | None
    ) -> None:
        self._classes, self._task, self._renamed, self._threshold = classes, task, renamed, threshold
        self.gives_labels: bool | None = None
        self._whole_numbers = 0  # Answers of 0 or 1, as long as there has been no other.
        self.match: LabelMatch | None = None if classes is None else match_labels(classes, task, renamed)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.match.labels if self.match else self._task.labels

    @property
    def is_unsure(self) -> bool:
        """So far there have been only a few answers of 0 and 1, which `min(1, p)` gives too."""
        return 0 < self._whole_numbers < WHOLE_NUMBERS_TO_BE_SURE

    def rows(self, reply: Reply) -> Floats:
        """For each text, its probabilities and then the predicted column."""
        classes, (rows, votes) = self._read(reply)
        match = match_labels(classes, self._task, self._renamed)
        if self.match and match.labels != self.match.labels:
            raise ModelError(
                f"The model's labels changed from {self.match.labels} to {match.labels} between calls. "
                "Return a probability for every label, each time."
            )
        self.match = match
        rows, votes = rows[:, match.columns], votes[:, match.columns]
        if self._threshold is not None:
            if (self.gives_labels and not self.is_unsure) or len(match.labels) != 2:
                raise PolicyError("`threshold` needs a model that gives probabilities for two labels. Remove it.")
            votes = Decided.at_threshold(rows, self._threshold).votes
        return np.column_stack([rows, votes.argmax(axis=1)])

    def _read(self, reply: Reply) -> tuple[Sequence[object], Decided]:
        content = reply.content
        if not isinstance(content, Decided):
            classes, rows = one_hot(content, self._classes, self._task, self._renamed)
            if not self._read_alike_as_probabilities(content, rows):
                self._whole_numbers = 0
                self._hold_to(gives_labels=True)
            elif self.gives_labels is None or self._whole_numbers:
                self.gives_labels, self._whole_numbers = True, self._whole_numbers + len(content)
            return classes, Decided(rows, rows)
        if self._whole_numbers:
            self.gives_labels, self._whole_numbers = False, 0
        self._hold_to(gives_labels=False)
        # Unnamed columns are in the task's order by contract, unless the user maps their numbers.
        unnamed = range(len(self._task.labels)) if "0" in self._renamed else self._task.labels
        classes = reply.columns or self._classes or unnamed
        if (width := content.probabilities.shape[1]) != len(classes):
            raise ModelError(
                f"The model returned {width} probabilities per text for the {len(classes)} labels "
                f"{', '.join(self.labels)}. Return one per label in that order, or one {{label: probability}} per text."
            )
        return classes, content

    def _read_alike_as_probabilities(self, given: list[str], rows: Floats) -> bool:
        is_binary = self._classes is None and rows.shape[1] == 2 and set(given) <= {"0", "1"}
        return is_binary and rows[:, 1].tolist() == list(map(float, given))

    def _hold_to(self, *, gives_labels: bool) -> None:
        if self.gives_labels not in (None, gives_labels):
            raise ModelError("The model gave labels for some texts and probabilities for others. Return one kind.")
        self.gives_labels = gives_labels
