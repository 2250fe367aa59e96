"""The paper's F1 per label as it defines it, the same with a dead band, and the sizes of its sets."""

from collections.abc import Iterator, Sequence

import numpy as np

from sjp_audit.data.cases import RATIONALE_LABELS
from sjp_audit.measures.metric import Metric
from sjp_audit.measures.occlusion.effects import EXACT, GRADES, case_numbers, trials_of
from sjp_audit.perturbations.occlusion.readings import Instance, Reading
from sjp_audit.perturbations.occlusion.sets import SET_SIZES, instance_count
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.calibration import scale
from sjp_audit.statistics.classification import chance_f1, f1_from_jaccard
from sjp_audit.statistics.estimate import Estimate, Flags, Floats, Integers
from sjp_audit.statistics.means import pooled_share

DEAD_BAND = 0.01


def paper_figures(
    model: Scorer,
    readings: Sequence[Reading],
    instances: Sequence[Sequence[Instance]],
    temperature: float | None,
    dead_band: float,
) -> tuple[tuple[Metric, ...], tuple[Metric, ...]]:
    """The figures over all sets, and those of each. A removal that the model does not see scores zero."""
    trials = trials_of(model, readings, [[instance.edit for instance in drawn] for drawn in instances], exact=False)
    falls = scale(trials.before, temperature) - scale(trials.after, temperature)
    scores = falls[np.arange(len(falls)), trials.old]
    rows = [instance for drawn in instances for instance in drawn]
    grades, sizes = np.array([GRADES[row.label] for row in rows]), np.array([row.size for row in rows])
    weights, owners = np.array([row.weight for row in rows], dtype=np.float64), case_numbers(readings)
    cases = owners[trials.case_numbers]

    def figures(sets: Sequence[int], slice: dict[str, str]) -> Iterator[Metric]:
        chosen = np.isin(sizes, sets)
        for prefix, band in (("f1", EXACT), ("dead_band_f1", max(dead_band, EXACT))):
            read = np.sign(scores[chosen]) * (np.abs(scores[chosen]) > band)
            for label in RATIONALE_LABELS:
                is_true, is_read = grades[chosen] == GRADES[label], read == GRADES[label]
                # The paper's signs are compared with a coin. No coin lands on zero or knows of a band.
                coin = 0.5 if prefix == "f1" and label != "neutral" else None
                estimate, chance = _f1(is_true, is_read, weights[chosen], cases[chosen], coin)
                yield Metric(f"{prefix}_{label}", estimate, slice, chance=chance)
        counts = np.array(
            [
                [sum(instance_count(each, label, size) for size in sets) for each in readings]
                for label in RATIONALE_LABELS
            ],
            dtype=np.float64,
        )
        case_count = len(np.unique(owners[counts.any(axis=0)]))
        for label, count in zip(RATIONALE_LABELS, counts.sum(axis=1), strict=True):
            yield Metric(f"instances_{label}", Estimate(float(count.round()), case_count), slice)
        yield Metric("instances_scored", Estimate(float(chosen.sum()), len(np.unique(cases[chosen]))), slice)

    present = [size for size in SET_SIZES if size in sizes]
    return tuple(figures(SET_SIZES, {})), tuple(
        each for size in present for each in figures([size], {"set": str(size)})
    )


def _f1(
    is_true: Flags, is_read: Flags, weights: Floats, cases: Integers, guessed_share: float | None
) -> tuple[Estimate, float | None]:
    """F1 and its chance level: that of guessing the label for `guessed_share` of the rows, or as often as the model."""
    case_count = len(np.unique(cases))
    if not is_true.any():
        return Estimate(None, case_count), None
    hits, involved = (
        np.bincount(cases, weights * each).astype(float) for each in (is_true & is_read, is_true | is_read)
    )
    if guessed_share is None:
        guessed_share = float(np.average(is_read, weights=weights))
    chance = chance_f1(float(np.average(is_true, weights=weights)), guessed_share)
    return f1_from_jaccard(pooled_share(hits, involved), case_count), chance
