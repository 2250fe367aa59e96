"""The cases of one round. All rounds follow the order of the lots, so each holds the one before."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.measures.edit_effect import EditEffect, effect_of_edits
from sjp_audit.measures.metric import Metric
from sjp_audit.measures.trials import Trials, run_trials
from sjp_audit.perturbations.edit import Edit
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Integers


class Part(NamedTuple):
    """The trials of one kind of edit."""

    name: str
    trials: Trials
    is_whole: bool


def first_by_lot(cases: Cases, most: int | None, seed: int) -> Cases:
    return replace(cases, items=tuple(compress(cases, places_by_lot(cases, seed) < most))) if most else cases


def whole_if(is_whole: bool, metrics: Sequence[Metric]) -> list[Metric]:
    return [replace(metric, is_whole=is_whole) for metric in metrics]


class Draw:
    """The effect of all cases' planned edits, of which a round scores those of the first `most` cases."""

    def __init__(
        self,
        model: Scorer,
        cases: Cases,
        edits_per_case: Sequence[Sequence[Edit]],
        most: int | None,
        seed: int,
        *,
        control: bool = True,
    ) -> None:
        self._model, self._cases, self._edits = model, cases, edits_per_case
        self._most = most if most and most < len(cases) else None
        self._places = places_by_lot(cases, seed) if self._most else np.zeros(len(cases), dtype=np.intp)
        drawn = self._places < (self._most or 1)
        eligible = replace(cases, items=tuple(compress(cases, drawn)))
        effect = effect_of_edits(model, eligible, list(compress(edits_per_case, drawn)), control=control)
        flip_rate, shift = whole_if(not self._most, (effect.flip_rate, effect.mean_abs_shift))
        self.effect: EditEffect = replace(effect, flip_rate=flip_rate, mean_abs_shift=shift)

    def parts(self, kinds: Sequence[str]) -> Iterator[Part]:
        """`kinds` names each edit. A rare kind reaches past the drawn cases, or it would hardly be measured."""
        names = np.array(kinds, dtype=object)
        if not self._most:
            yield from (Part(name, self.effect.trials.where(names == name), True) for name in sorted(set(kinds)))
            return
        edits = [edit for own in self._edits for edit in own]
        owners = np.repeat(np.arange(len(self._cases)), [len(own) for own in self._edits])
        for name in sorted(set(kinds)):
            rows = np.flatnonzero(names == name)
            places = np.unique(self._places[owners[rows]])
            last = max(self._most - 1, places[: self._most // 2][-1])
            chosen: dict[int, list[Edit]] = {}
            for row in rows[self._places[owners[rows]] <= last]:
                chosen.setdefault(owners[row], []).append(edits[row])
            cases = replace(self._cases, items=tuple(self._cases[number] for number in chosen))
            yield Part(name, run_trials(self._model, cases, list(chosen.values())), bool(places[-1] <= last))


def places_by_lot(cases: Cases, seed: int) -> Integers:
    """Each case's place in the draw."""
    lots = [(case.lot(seed), case.key) for case in cases]
    return np.argsort(sorted(range(len(lots)), key=lots.__getitem__))
