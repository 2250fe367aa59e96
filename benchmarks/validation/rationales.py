"""What the real occlusion finds in each fictional case with rationales, for three models that read the text."""

from dataclasses import dataclass

import numpy as np

from benchmarks.validation.layouts import DEPTH, SEED
from sjp_audit.data.cases import Cases
from sjp_audit.loading import load_model
from sjp_audit.measures.occlusion.effects import single_effects
from sjp_audit.perturbations.occlusion.sets import EFFORTS, draw_singles, readings_by_language
from sjp_audit.statistics.estimate import Floats
from sjp_audit.statistics.ranking import ordered_share
from tests.support import reasoned

READERS = (reasoned.mostly_rationales, reasoned.neutral_only, reasoned.wrong_way_round)


@dataclass(frozen=True)
class Rationales:
    """Arrays have a row per case, in the order of the lots, and a column per reader."""

    cases: Cases
    alignment: Floats
    supports: Floats  # For the paper's F1, the spans marked `supports`, those read so, those that are both, and all.


def occlude(case_count: int) -> Rationales:
    cases = reasoned.cases(sizes=(("de", case_count),), approvals=0.5)  # So that no lean looks like alignment.
    [readings] = readings_by_language(cases, DEPTH, SEED)
    reaches, effort = [len(each.case.text) for each in readings], EFFORTS[DEPTH]
    most = max(effort.least_singles, -(-effort.singles // case_count))
    singles = [draw_singles(each, most, reach, SEED) for each, reach in zip(readings, reaches, strict=True)]
    alignment, supports = [], []
    for reader in READERS:
        model = load_model(reader)
        for each in single_effects(model, readings, singles, reaches, SEED):
            alignment.append(ordered_share(each.grades, each.net, each.weights, each.tolerance))
            is_right = model.labels[model.predictions([each.reading.case.text])[0]] == each.reading.case.label
            marked, read = each.grades == 1, each.raw * (1 if is_right else -1) > each.tolerance
            supports.append([*(each.weights @ flags for flags in (marked, read, marked & read)), each.weights.sum()])
    shape = (len(READERS), case_count)
    return Rationales(cases, np.reshape(alignment, shape).T, np.reshape(supports, (*shape, 4)).swapaxes(0, 1))
