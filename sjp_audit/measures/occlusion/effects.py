"""What single spans do to the probability of the true outcome."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sjp_audit.data.cases import Case, Cases, SpanLabel
from sjp_audit.measures.trials import Trials, run_trials
from sjp_audit.perturbations.edit import Edit
from sjp_audit.perturbations.occlusion.like_length import Control, LikeLength
from sjp_audit.perturbations.occlusion.readings import Instance, Reading
from sjp_audit.perturbations.occlusion.sets import random_for
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Floats, Integers

GRADES: dict[SpanLabel, int] = {"supports": 1, "neutral": 0, "opposes": -1}
CHANCE = 0.5  # Of one effect lying above another.
EXACT = 1e-12  # Below this a difference of probabilities is rounding.
_LOGIT_NOISE = 1e-5  # By how much float32 logits vary with a text's place in a batch.


@dataclass(frozen=True)
class Effects:
    """One reading's drawn spans that the model saw. An effect is the fall in P(true outcome) when text is removed."""

    reading: Reading
    singles: list[Instance]
    raw: Floats
    controls: Floats  # Per span, the effects of removing as many words and as many characters elsewhere.
    tolerance: float  # Effects closer than this are equal.
    unseen_share: float  # Of the supporting and opposing spans.

    @property
    def grades(self) -> Integers:
        return np.array([GRADES[single.label] for single in self.singles], dtype=np.intp)

    @property
    def weights(self) -> Floats:
        return np.array([single.weight for single in self.singles], dtype=np.float64)

    @property
    def net(self) -> Floats:
        """The part of each effect that neither its number of words nor of characters explains."""
        net = self.raw - self.raw.clip(self.controls.min(axis=1), self.controls.max(axis=1))
        return np.where(np.abs(net) > self.tolerance, net, 0)


def single_effects(
    model: Scorer, readings: Sequence[Reading], drawn: Sequence[Sequence[Instance]], reaches: Sequence[int], seed: int
) -> list[Effects]:
    seen = [
        [single for single in singles if _is_seen(single, reading, reach)]
        for reading, singles, reach in zip(readings, drawn, reaches, strict=True)
    ]
    removals = [list(_with_controls(*each, seed)) for each in zip(readings, seen, reaches, strict=True)]
    trials = trials_of(model, readings, [[each.edit for each in own] for own in removals])
    factors = np.array([each.factor for own in removals for each in own])
    truth = np.array(trials.cases.label_numbers, dtype=np.intp)[trials.case_numbers]
    before, after = (side[np.arange(len(truth)), truth] for side in (trials.before, trials.after))
    effects, start = [], 0
    for reading, singles, reach in zip(readings, seen, reaches, strict=True):
        rows = slice(start, start := start + 3 * len(singles))
        falls = ((before[rows] - after[rows]) * factors[rows]).reshape(-1, 3)
        tolerance = EXACT + _LOGIT_NOISE * (before[rows] * (1 - before[rows])).max(initial=0)
        unseen = [span.start >= reach for span in reading.spans("supports", "opposes")]
        effects.append(
            Effects(reading, singles, falls[:, 0], falls[:, 1:], tolerance, sum(unseen) / max(len(unseen), 1))
        )
    return effects


def trials_of(
    model: Scorer, readings: Sequence[Reading], edits: Sequence[Sequence[Edit]], *, exact: bool = True
) -> Trials:
    """The trials' `case_numbers` count readings."""
    return run_trials(model, Cases(model.task, tuple(reading.case for reading in readings)), edits, exact=exact)


def case_means(values: Iterable[tuple[Reading, float | None]]) -> dict[Case, float]:
    """Each case's mean over those of its annotators for whom the figure is defined."""
    by_case: dict[int, tuple[Case, list[float]]] = {}
    for reading, value in values:
        if value is not None:
            by_case.setdefault(id(reading.case), (reading.case, []))[1].append(value)
    return {case: sum(own) / len(own) for case, own in by_case.values()}


def case_numbers(readings: Sequence[Reading]) -> Integers:
    """The same number for the readings of one case."""
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(id(reading.case), len(numbers)) for reading in readings], dtype=np.intp)


def _is_seen(single: Instance, reading: Reading, reach: int) -> bool:
    change = single.edit.first_change(reading.case.text)
    return change is not None and max(change, single.spans[0].start) < reach


def _with_controls(reading: Reading, singles: Sequence[Instance], reach: int, seed: int) -> Iterable[Control]:
    like_length = LikeLength(reading, reach)
    for single in singles:
        yield Control(single.edit, 1)
        yield from like_length.controls(single, random_for(reading, seed, single.spans[0].start, single.spans[0].end))
