"""Accuracy against explainability and against bias, as coordinates for an SVG."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sjp_audit.gate.results import Slice
from sjp_audit.report.comparison.entries import Entry, Figure, languages_of
from sjp_audit.report.comparison.tables import percent
from sjp_audit.report.ticks import round_step

WIDTH, HEIGHT = 460, 340
LEFT, RIGHT, TOP, BOTTOM = 62, 444, 16, 292
_LEAST_RANGE = 0.005
_AGAINST = (
    ("explainability", "Alignment AUC, % (higher is better)", "occlusion", "alignment_auc"),
    ("bias", "Lower-court flips, % (lower is better)", "lower_court", "flip_rate"),
)


@dataclass(frozen=True)
class Place:
    at: float
    low: float
    high: float


@dataclass(frozen=True)
class Point:
    number: int  # The entry's, from 1.
    description: str
    x: Place
    y: Place


class Axis:
    """From fractions to pixels, with round ticks."""

    def __init__(self, figures: Sequence[Figure], marks: Sequence[float], start: float, end: float) -> None:
        values = [*marks, *(value for each in figures for value in each.interval or [each.mean])]
        step = round_step(max(max(values) - min(values), _LEAST_RANGE))
        first, last = math.floor(round(min(values) / step, 6)), math.ceil(round(max(values) / step, 6))
        if first == last:
            first, last = (first - 1, last) if first else (0, 1)
        self._low, self._high, self._start, self._end = first * step, last * step, start, end
        self.ticks = {f"{100 * each * step:g}": self.pixel(each * step) for each in range(first, last + 1)}

    def pixel(self, value: float) -> float:
        return round(self._start + (value - self._low) / (self._high - self._low) * (self._end - self._start), 1)

    def place(self, figure: Figure) -> Place:
        return Place(*map(self.pixel, (figure.mean, *(figure.interval or (figure.mean, figure.mean)))))


@dataclass(frozen=True)
class Plot:
    title: str
    y_title: str
    x: Axis | None  # Both are `None` where no entry has the two figures.
    y: Axis | None
    points: list[Point]
    lines: dict[str, float]  # Chance or the limit, by its name.
    missing: list[str]


def plots(entries: Sequence[Entry]) -> Iterator[Plot]:
    languages = languages_of(entries)
    for language in [None, *(languages if len(languages) > 1 else ())]:
        for subject, y_title, *place in _AGAINST:
            title = f"Accuracy against {subject}, {language or 'all cases'}"
            yield _plot(entries, title, y_title, place, {"language": language} if language else {})


def _plot(entries: Sequence[Entry], title: str, y_title: str, place: Sequence[str], slice: Slice) -> Plot:
    audit, metric = place
    pairs = {
        number: (accuracy, other)
        for number, entry in enumerate(entries, 1)
        if (accuracy := entry.figure("performance", "macro_f1", slice))
        and (other := entry.figure(audit, metric, slice))
    }
    missing = [entry.name for number, entry in enumerate(entries, 1) if number not in pairs]
    if not pairs:
        return Plot(title, y_title, None, None, [], {}, missing)
    accuracies, others = zip(*pairs.values(), strict=True)
    lines = _reference(others)
    x, y = Axis(accuracies, [], LEFT, RIGHT), Axis(others, list(lines.values()), BOTTOM, TOP)
    points = [
        Point(
            number,
            f"{entries[number - 1].name}: {percent(accuracy.mean)} against {percent(other.mean)}",
            x.place(accuracy),
            y.place(other),
        )
        for number, (accuracy, other) in pairs.items()
    ]
    return Plot(title, y_title, x, y, points, {name: y.pixel(value) for name, value in lines.items()}, missing)


def _reference(figures: Sequence[Figure]) -> dict[str, float]:
    """The chance level or else the limit, if all runs had the same."""
    findings = [each for figure in figures for each in figure.findings]
    candidates = {
        "chance": {each.chance for each in findings},
        "limit": {each.limit.value if each.limit else None for each in findings},
    }
    for name, values in candidates.items():
        if len(values) == 1 and (value := values.pop()) is not None:
            return {name: value}
    return {}
