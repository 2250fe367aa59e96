"""What a classifier is asked to predict."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Task:
    """The labels, in the order that unnamed columns of probabilities refer to."""

    labels: tuple[str, ...]
    numbered: tuple[str, ...] = field(default=(), compare=False)  # What 0, 1, ... mean, if not `labels` in order.

    @property
    def is_swiss(self) -> bool:
        return self == SWISS

    def label_named(self, name: object) -> str | None:
        """The label that `name` spells, in any letter case or, for the Swiss task, language. Numbers are not names."""
        spelling = str(name).strip().casefold()
        if self.is_swiss:
            return _SWISS_SPELLINGS.get(spelling)
        return next((label for label in self.labels if label.casefold() == spelling), None)


SWISS = Task(("dismissal", "approval"))

_SWISS_SPELLINGS = {
    **dict.fromkeys(
        ("dismissal", "dismissed", "abweisung", "abgewiesen", "rejet", "rejeté", "rigetto", "respinto"), "dismissal"
    ),
    **dict.fromkeys(
        ("approval", "approved", "gutheissung", "gutgeheissen", "admission", "admis", "accoglimento", "accolto"),
        "approval",
    ),
}
