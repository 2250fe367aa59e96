"""A model that gives every case the same answer is moved by no edit and treats all groups alike, and proves nothing."""

from dataclasses import replace

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.measures.metric import Metric
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Estimate, Interval

LEAST_SPREAD = 0.01
_ROUNDING = 1e-6
_FEWEST_TEXTS = 20
_FEWEST_MISTAKES = 5  # A confident model may rightly say much the same of cases that all went one way.
_FIRST_LOOK = 256


def constancy(model: Scorer, cases: Cases) -> Metric | None:
    """The largest difference between two answers, if it is next to none. Only cases that were scored already count."""
    for part in (replace(cases, items=cases.items[:_FIRST_LOOK]), cases):  # The first spares most models the second.
        scored = model.scored_among(part)
        probabilities, predicted = model.score(scored.texts)
        if (spread := float(np.ptp(probabilities, axis=0).max()) if len(scored) else 0.0) > LEAST_SPREAD:
            return None
    is_fixed = spread < _ROUNDING and not model.gives_labels_only
    mistakes = int((predicted != np.array(scored.label_numbers)).sum())
    if len(set(scored.texts)) < _FEWEST_TEXTS or not (is_fixed or mistakes >= _FEWEST_MISTAKES):
        return None
    return Metric(
        "spread",
        Estimate(spread, len(scored), lambda *_: Interval(spread, spread)),
        diagnosis="The model gives every case the same answer, so passing this audit says nothing for it.",
    )
