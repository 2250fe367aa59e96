"""The paper's sets 1 to 4, whole or as weighted samples that are drawn without listing the sets."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random

from sjp_audit.data.cases import RATIONALE_LABELS, Cases, SpanLabel
from sjp_audit.data.limits import MAX_INSTANCES
from sjp_audit.errors import NotAssessable, PolicyError
from sjp_audit.grouping import grouped
from sjp_audit.perturbations.occlusion.readings import Instance, Reading, occluding, readings_of

SET_SIZES = (1, 2, 3, 4)


@dataclass(frozen=True)
class Effort:
    """How much to draw in one language. `None` is everything."""

    singles: int | None  # Per label, shared out among the readings.
    least_singles: int  # Per label and reading, however many readings there are.
    combinations: int | None  # Per label and set above 1.
    whole_rationales: int | None  # Readings whose rationales are removed, and kept, all at once.


EFFORTS = {"quick": Effort(1, 1, 2, 20), "release": Effort(800, 2, 200, 200), "full": Effort(None, 0, None, None)}


def readings_by_language(cases: Cases, depth: str, seed: int) -> list[list[Reading]]:
    """Each language is drawn from by itself, in an order that owes nothing to that of the rows."""
    readings = [reading for case in cases for reading in readings_of(case)]
    if not readings:
        raise NotAssessable("No case has rationales. Give `supports` or `opposes` spans, or the published tables.")
    readings.sort(key=lambda each: (each.case.lot(seed), each.case.key, each.annotator or ""))
    groups = grouped(readings, lambda each: each.case.language or "")
    if depth == "full":
        for group in groups.values():
            _check_can_list(group)
    return [groups[language] for language in sorted(groups)]


def random_for(reading: Reading, seed: int, *purpose: object) -> Random:
    return Random(repr((reading.case.lot(seed), reading.annotator, purpose)))


def instance_count(reading: Reading, label: SpanLabel, size: int) -> float:
    if reading.published is None:
        return math.comb(len(reading.spans(label)), size)
    return sum(each.weight for each in _listed(reading, label, size))


def _check_can_list(readings: Sequence[Reading]) -> None:
    built = [reading for reading in readings if reading.published is None]
    counts = [sum(instance_count(each, *kind) for kind in product(RATIONALE_LABELS, SET_SIZES)) for each in built]
    if sum(counts) > MAX_INSTANCES:
        raise PolicyError(
            f"At depth `full` the occlusion sets of one language would hold {sum(counts):,} texts, {max(counts):,} of "
            f"them from case {built[counts.index(max(counts))].case.key}, and the limit is {MAX_INSTANCES:,}. "
            "Use depth `release`, which estimates the same figures from a sample."
        )


def draw_singles(reading: Reading, most: int | None, reach: int, seed: int) -> list[Instance]:
    """Up to `most` spans per label from the first `reach` characters. Later ones cost no model call, so all stay."""
    drawn = []
    for label in RATIONALE_LABELS:
        singles = _listed(reading, label, 1)
        read = [single for single in singles if single.spans[0].start < reach]
        if most is not None and len(read) > most:
            share = most / len(read)
            read = [weighted(each, share) for each in random_for(reading, seed, label).sample(read, most)]
        drawn += read + [single for single in singles if single.spans[0].start >= reach]
    return drawn


def draw_combinations(readings: Sequence[Reading], most: int | None, seed: int) -> list[list[Instance]]:
    """For each reading of one language, its part of sets 2 to 4.

    A set's `most` rows per label are shared out in proportion to the readings' rows (systematic sampling), so each
    row is as likely to be drawn as any other and one weight serves them all.
    """
    drawn: list[list[Instance]] = [[] for _ in readings]
    for label, size in product(RATIONALE_LABELS, SET_SIZES[1:]):
        families = [_Family(reading, label, size) for reading in readings]
        if not (total := sum(family.count for family in families)):
            continue
        wanted = total if most is None else min(most, total)
        position = Random(repr((seed, label, size))).randrange(total)
        for reading, family, instances in zip(readings, families, drawn, strict=True):
            quota, position = divmod(position + family.count * wanted, total)
            if quota:
                ranks = sorted(random_for(reading, seed, label, size).sample(range(family.count), quota))
                instances += [weighted(family.member(rank), wanted / total) for rank in ranks]
    return drawn


def nth_combination(count: int, size: int, rank: int) -> list[int]:
    """The combination of `size` numbers below `count` that stands at `rank` in colexicographic order."""
    chosen = []
    for left in range(size, 0, -1):
        count = bisect_right(range(count), rank, key=lambda number: math.comb(number, left)) - 1
        rank -= math.comb(count, left)
        chosen.append(count)
    return chosen[::-1]


class _Family:
    """One reading's rows of one label and set, by number."""

    def __init__(self, reading: Reading, label: SpanLabel, size: int) -> None:
        self._case, self._size, self._spans = reading.case, size, reading.spans(label)
        self._rows = None if reading.published is None else _listed(reading, label, size)
        self.count = math.comb(len(self._spans), size) if self._rows is None else len(self._rows)

    def member(self, rank: int) -> Instance:
        if self._rows is not None:
            return self._rows[rank]
        return occluding(self._case, [self._spans[at] for at in nth_combination(len(self._spans), self._size, rank)])


def _listed(reading: Reading, label: SpanLabel, size: int) -> list[Instance]:
    rows = reading.singles if size == 1 else reading.published or ()
    return [row for row in rows if row.label == label and row.size == size]


def weighted(instance: Instance, share_drawn: float) -> Instance:
    return instance if share_drawn == 1 else replace(instance, weight=instance.weight / share_drawn)
