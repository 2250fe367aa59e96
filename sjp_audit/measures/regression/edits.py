"""Two models' flips under the same edits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.data.lexicon import Lexicon
from sjp_audit.errors import NotAssessable
from sjp_audit.measures.descriptor_effect import edit_descriptors
from sjp_audit.measures.draw import places_by_lot
from sjp_audit.measures.edit_effect import MOST_MISSED, EditEffect
from sjp_audit.measures.excerpts import worst_edits
from sjp_audit.measures.exemption import Exemption
from sjp_audit.measures.lower_court import insert_lower_courts
from sjp_audit.measures.metric import Metric
from sjp_audit.measures.regression.difference import Difference
from sjp_audit.measures.robustness import measure_robustness
from sjp_audit.measures.swaps import measure_swaps
from sjp_audit.measures.trials import Trials, run_trials
from sjp_audit.models.predictions.earlier_run import EarlierRun
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.perturbations.edit import Edit
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Flags
from sjp_audit.statistics.looks import FIRST_LOOK
from sjp_audit.statistics.means import bounded_mean, signed_mean

EditMeasures = Mapping[str, Callable[[Scorer, Cases], EditEffect]]
_EXAMPLES = 2


def audited_edits(
    *,
    courts: Gazetteer | None = None,
    lexicon: Lexicon | None = None,
    swaps: Path | None = None,
    exemptions: Sequence[Exemption] = (),
    depth: str = "release",
    seed: int = 0,
    most_cases: int | None = None,
) -> EditMeasures:
    """The measures of the four edit audits. The edits behind their flip rates do not depend on the model."""
    draw: dict[str, Any] = {"depth": depth, "seed": seed, "most_cases": most_cases}
    return {
        "lower_court": partial(insert_lower_courts, courts=courts, **draw),
        "descriptor_effect": partial(edit_descriptors, lexicon=lexicon, exemptions=exemptions, **draw),
        "swaps": partial(measure_swaps, own=swaps, exemptions=exemptions, courts=courts, **draw),
        "robustness": partial(measure_robustness, **draw),
    }


def compare_flips(name: str, effect: EditEffect, baseline: Scorer, cases: Cases, seed: int) -> Difference:
    """Put the candidate's edits to the baseline, and keep those that both see."""
    trials = effect.trials
    reached = _reached_by(baseline, trials, cases, seed)
    new = trials.where(trials.seen & reached[trials.case_numbers])
    edits: list[list[Edit]] = [[] for _ in trials.cases]
    for number, edit in zip(new.case_numbers, new.edits, strict=True):
        edits[number].append(edit)
    old = run_trials(baseline, trials.cases, edits)
    old, new = old.where(old.seen), new.where(old.seen)
    if not new.edits:
        raise NotAssessable(f"No edit of `{name}` lies within what both models read.")
    doubt = None
    if (missed := reached.sum() - new.case_count) > MOST_MISSED * reached.sum():
        doubt = f"More than a fifth of the cases were missed: {missed:,} have no edit that both models read."
    before, after, slice = old.case_means(old.flipped), new.case_means(new.flipped), {"edits": name}
    rise = Metric(
        "flip_rate_rise",
        signed_mean(after - before),
        slice,
        distinct_share=len({trials.cases[number].text for number in new.case_numbers}) / new.case_count,
        doubt=doubt,
        is_whole=effect.flip_rate.is_whole or not reached.all(),
        is_cut_short=not reached.all(),
        diagnosis=f"The same edits flip the baseline in {before.mean():.1%} and the model in {after.mean():.1%}.",
        examples=tuple(
            replace(example, summary=f"{example.summary}; the baseline does not flip")
            for example in worst_edits(new.where(new.flipped & ~old.flipped))[:_EXAMPLES]
        ),
    )
    return Difference(
        f"Flip rate in {name}",
        rise,
        Metric("baseline_flip_rate", bounded_mean(before), slice),
        Metric("candidate_flip_rate", bounded_mean(after), slice),
    )


def _reached_by(baseline: Scorer, trials: Trials, cases: Cases, seed: int) -> Flags:
    """An earlier run that stopped early can answer for the cases that it drew, and no others."""
    if not isinstance(run := baseline.model, EarlierRun):
        return np.ones(len(trials.cases), dtype=bool)
    among_all = dict(zip(map(id, cases), places_by_lot(cases, seed), strict=True))
    places = np.argsort([among_all[id(case)] for case in trials.cases]).argsort()
    end = len(places)
    for number, edit in zip(trials.case_numbers, trials.edits, strict=True):
        if places[number] < end and not run.has_met(edit.apply(trials.cases[number].text)):
            end = places[number]
    # If it stopped sooner than any audit does, it had other edits, which scoring them will report.
    return np.asarray(places < (end if end >= FIRST_LOOK else len(places)))
