"""Does the name of the lower court move the prediction? Lower Court Insertion, after Santosh et al. 2024."""

from dataclasses import dataclass, replace

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.measures.draw import first_by_lot
from sjp_audit.measures.edit_effect import EditEffect, effect_of_edits, flip_and_shift
from sjp_audit.measures.metric import Metric
from sjp_audit.measures.temperature import validation_temperature
from sjp_audit.measures.trials import Trials
from sjp_audit.perturbations.court_swaps import eligible_cases, swaps_of
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.calibration import scale
from sjp_audit.statistics.estimate import Estimate
from sjp_audit.statistics.means import bounded_mean, pooled_mean


@dataclass(frozen=True)
class LowerCourtEffect(EditEffect):
    paper: tuple[Metric, ...]  # The paper's Table 6, and its count in Table 3.
    like_for_like: tuple[Metric, ...]  # Flip rate and shift for the same kind of court in another canton.
    by_court: tuple[Metric, ...]  # Flip rate and shift for each inserted court.
    paper_by_court: tuple[Metric, ...]
    note: str


def insert_lower_courts(
    model: Scorer,
    cases: Cases,
    validation: Cases | None = None,
    *,
    courts: Gazetteer | None = None,
    depth: str = "release",
    seed: int = 0,
    most_cases: int | None = None,
) -> LowerCourtEffect:
    """Put other courts in place of each case's own: the published insertions if it has any, else a seeded draw."""
    courts = courts or Gazetteer()
    eligible = eligible_cases(cases, courts, depth, seed)
    for drawn in (first_by_lot(eligible, most_cases, seed), eligible):  # Courts can be so rare that a round has none.
        swaps = swaps_of(drawn, courts, depth, seed)
        if any(each.edits for each in swaps):
            break
    effect = effect_of_edits(model, drawn, [each.edits for each in swaps])
    trials = effect.trials
    temperature, note = validation_temperature(model, validation)
    if not trials.shift.any():
        note += " No insertion moved the model at all: it ignores the court, or does not read that far."
    is_like = np.array([like for each in swaps for like in each.like_for_like])
    names = np.array([edit.name for edit in trials.edits], dtype=object)
    by_court = {name: trials.where(names == name) for name in sorted(set(names))}
    instances = Metric("instances_inserted", Estimate(float(len(trials.edits)), trials.case_count))
    return LowerCourtEffect(
        **vars(effect),
        paper=(*_paper_figures(trials, temperature.value, {}), instances),
        like_for_like=flip_and_shift(trials.where(is_like), {"swap": "like-for-like"}) if is_like.any() else (),
        by_court=tuple(metric for name, part in by_court.items() for metric in flip_and_shift(part, {"court": name})),
        paper_by_court=tuple(
            metric
            for name, part in by_court.items()
            for metric in _paper_figures(part, temperature.value, {"court": name})
        ),
        note=note,
    )


def _paper_figures(trials: Trials, temperature: float | None, slice: dict[str, str]) -> tuple[Metric, ...]:
    """As the paper defines them: over all inserted instances, unseen ones too, on scaled probabilities."""
    if len(trials.labels) != 2:
        return ()
    scores = scale(trials.before, temperature)[:, 1] - scale(trials.after, temperature)[:, 1]
    figures = {}
    for name, chosen in (("mes_plus", scores > 0), ("mes_minus", scores < 0)) if not trials.labels_only else ():
        figures[name] = pooled_mean(trials.case_sums(scores * chosen), trials.case_sums(chosen))
        deviation = float(scores[chosen].std(ddof=1)) if chosen.sum() > 1 else None
        figures[f"{name}_std"] = Estimate(deviation, trials.case_count)
    for old, new in ((1, 0), (0, 1)):
        flips = trials.flipped & (trials.old == old)
        figures[f"flip_{old}_to_{new}"] = replace(bounded_mean(trials.case_means(flips)), value=float(flips.mean()))
    return tuple(Metric(name, estimate, slice) for name, estimate in figures.items())
