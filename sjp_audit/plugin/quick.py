"""How many cases a run at depth `quick` can afford."""

from statistics import fmean

from sjp_audit.data.cases import Cases
from sjp_audit.models.base import Model

MOST_PER_LANGUAGE = 60
_FEWEST_PER_LANGUAGE = 3
_NOMINAL_SECONDS = 1_100  # Two real cores need about a sixth of that.
# Texts that the audits score at this depth, and those that `occlusion` adds where there are rationales.
_PER_CASE, _PER_LANGUAGE = 17, 25
_PER_ANNOTATED_CASE, _PER_ANNOTATED_LANGUAGE = 15, 25


def cases_per_language(model: Model, test: Cases, annotated: Cases) -> int:
    """By the model's nominal cost and not by the clock, so that every machine draws the same cases."""
    texts = _NOMINAL_SECONDS / fmean(map(model.nominal_seconds, test.texts)) / (len(test.languages) or 1)
    is_annotated = any(case.has_rationales for case in annotated)
    fixed = _PER_LANGUAGE + is_annotated * _PER_ANNOTATED_LANGUAGE
    cases = int((texts - fixed) / (_PER_CASE + is_annotated * _PER_ANNOTATED_CASE))
    return min(max(cases, _FEWEST_PER_LANGUAGE), MOST_PER_LANGUAGE)
