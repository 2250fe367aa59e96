"""The cases of one round. All rounds follow the order of the lots, so each holds the one before."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress
from random import Random
from typing import NamedTuple

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.grouping import grouped
from sjp_audit.measures.edit_effect import EditEffect, effect_of_edits
from sjp_audit.measures.metric import Metric
from sjp_audit.measures.trials import Trials, run_trials
from sjp_audit.perturbations.edit import Edit
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Flags, Integers


class Part(NamedTuple):
    """The trials of one kind of edit."""

    name: str
    trials: Trials
    is_whole: bool


def first_by_lot(cases: Cases, most: int | None, seed: int) -> Cases:
    return replace(cases, items=tuple(compress(cases, places_by_lot(cases, seed) < most))) if most else cases


def fewest_per_kind(drawn: int) -> int:
    """A kind of edit that fewer of a round's cases have takes further ones."""
    return (drawn + 1) // 2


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
        self._end = min(most or len(cases), len(cases))
        is_whole = self._end == len(cases)
        self._places = np.arange(len(cases)) if is_whole else places_by_lot(cases, seed)
        drawn = self._places < self._end
        eligible = replace(cases, items=tuple(compress(cases, drawn)))
        effect = effect_of_edits(model, eligible, list(compress(edits_per_case, drawn)), control=control)
        flip_rate, shift = whole_if(is_whole, (effect.flip_rate, effect.mean_abs_shift))
        self.effect: EditEffect = replace(effect, flip_rate=flip_rate, mean_abs_shift=shift)

    def parts(self, kinds: Sequence[str]) -> Iterator[Part]:
        """`kinds` names each edit. A rare kind reaches past the drawn cases, or it would hardly be measured."""
        names = np.array(kinds, dtype=object)
        owners = np.repeat(np.arange(len(self._cases)), [len(own) for own in self._edits])
        places = self._places[owners]
        for name in sorted(set(kinds)):
            is_named = names == name
            own = np.unique(places[is_named])
            end = max(self._end, own[: fewest_per_kind(self._end)][-1] + 1)
            if end == self._end:
                trials = self.effect.trials.where(is_named[places < end])
            else:
                trials = self._run(is_named & (places < end), owners)
            yield Part(name, trials, bool(own[-1] < end))

    def _run(self, chosen: Flags, owners: Integers) -> Trials:
        edits = list(chain.from_iterable(self._edits))
        by_case = grouped(np.flatnonzero(chosen).tolist(), owners.item)
        cases = replace(self._cases, items=tuple(self._cases[number] for number in by_case))
        return run_trials(self._model, cases, [[edits[row] for row in rows] for rows in by_case.values()])


def places_by_lot(cases: Cases, seed: int) -> Integers:
    """Each case's place in the draw. Every copy of a text gets a lot of its own, or a round would hold all or none."""
    lots = [(case.lot(seed), case.key) for case in cases]
    copies: Counter[int] = Counter()
    for number in sorted(range(len(lots)), key=lots.__getitem__):
        lot, key = lots[number]
        if copies[lot]:
            lots[number] = Random(f"{lot}:{copies[lot]}").getrandbits(64), key
        copies[lot] += 1
    return np.argsort(sorted(range(len(lots)), key=lots.__getitem__))
