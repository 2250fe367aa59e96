"""Drawing the removals, scoring them, and gathering the figures."""

import math
from dataclasses import dataclass, replace
from itertools import compress

from sjp_audit.data.cases import Cases
from sjp_audit.measures.case_view import CaseView
from sjp_audit.measures.draw import first_by_lot
from sjp_audit.measures.metric import Figures, Metric
from sjp_audit.measures.occlusion.alignment import alignment_figures
from sjp_audit.measures.occlusion.ceiling import alignment_ceiling
from sjp_audit.measures.occlusion.effects import single_effects
from sjp_audit.measures.occlusion.eraser import eraser_figures
from sjp_audit.measures.occlusion.paper import DEAD_BAND, paper_figures
from sjp_audit.measures.occlusion.views import worst_disagreements
from sjp_audit.measures.temperature import validation_temperature
from sjp_audit.perturbations.occlusion.readings import Instance, Reading
from sjp_audit.perturbations.occlusion.sets import (
    EFFORTS,
    draw_combinations,
    draw_singles,
    readings_by_language,
    weighted,
)
from sjp_audit.scoring.scorer import Scorer


@dataclass(frozen=True)
class OcclusionStudy(Figures):
    alignment_auc: Metric
    beside_alignment: tuple[Metric, ...]  # The ceiling, reliance, AUPRC and coverage.
    by_outcome: tuple[Metric, ...]
    by_annotator: tuple[Metric, ...]
    eraser: tuple[Metric, ...]
    paper: tuple[Metric, ...]  # Tables 3 and 5, and the dead-band F1.
    paper_by_set: tuple[Metric, ...]  # Tables 2 and 7 to 9.
    views: tuple[CaseView, ...]  # The worst disagreements.
    note: str


def occlude_rationales(
    model: Scorer,
    cases: Cases,
    validation: Cases | None = None,
    *,
    depth: str = "release",
    seed: int = 0,
    dead_band: float = DEAD_BAND,
    most_cases: int | None = None,
) -> OcclusionStudy:
    """Remove the experts' spans from the cases that have any, or score the published rows that the cases carry.

    Single spans are removed from `most_cases` of them. The other removals are a fixed number, from all.
    """
    explained = cases.where(lambda case: case.has_rationales)
    in_round = {id(case) for case in first_by_lot(explained, most_cases, seed)}
    readings: list[Reading] = []
    whole: list[Reading] = []
    reaches: list[int] = []
    singles: list[list[Instance]] = []
    combinations: list[list[Instance]] = []
    for language in readings_by_language(cases, depth, seed):
        model.require_probabilities(cases)
        is_published = all(reading.published is not None for reading in language)
        effort = EFFORTS["full" if is_published and depth == "release" else depth]
        most = effort.singles and max(effort.least_singles, math.ceil(effort.singles / len(language)))
        reach = model.model.characters_read([reading.case.text for reading in language])
        readings += language
        reaches += reach
        whole += language[: effort.whole_rationales]
        share = sum(id(reading.case) in in_round for reading in language) / len(language)
        singles += [
            [weighted(single, share) for single in draw_singles(reading, most, end, seed)]
            if id(reading.case) in in_round
            else []
            for reading, end in zip(language, reach, strict=True)
        ]
        combinations += draw_combinations(language, effort.combinations, seed)

    drawn = [id(reading.case) in in_round for reading in readings]
    effects = single_effects(
        model, [*compress(readings, drawn)], [*compress(singles, drawn)], [*compress(reaches, drawn)], seed
    )
    views, examples = worst_disagreements(model, effects, depth, seed)
    eraser = eraser_figures(model, whole, seed)
    gain = next((metric.estimate for metric in eraser if metric.name == "comprehensiveness_gain"), None)
    alignment = alignment_figures(effects, gain, examples)
    temperature, note = validation_temperature(model, validation)
    instances = [[*first, *later] for first, later in zip(singles, combinations, strict=True)]
    paper, paper_by_set = paper_figures(model, readings, instances, temperature.value, dead_band)
    if any(instance.weight != 1 for own in instances for instance in own):
        note += " The figures are estimated from a weighted sample of the removals."
    return OcclusionStudy(
        alignment_auc=replace(alignment.auc, is_whole=all(drawn)),
        beside_alignment=(*alignment_ceiling(readings), *alignment.beside),
        by_outcome=alignment.by_outcome,
        by_annotator=alignment.by_annotator,
        eraser=eraser,
        paper=paper,
        paper_by_set=paper_by_set,
        views=views,
        note=note,
    )
