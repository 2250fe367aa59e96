"""Two models' answers on the cases as they stand."""

from dataclasses import replace

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.errors import NotAssessable
from sjp_audit.measures.exhibit import Listing
from sjp_audit.measures.metric import WORST_CASES, Example, Metric, rate
from sjp_audit.measures.regression.difference import Difference
from sjp_audit.measures.worst_predictions import opening_of
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.calibration import equal_mass_bins, expected_calibration_error
from sjp_audit.statistics.classification import macro_f1
from sjp_audit.statistics.paired import ece_rise, macro_f1_drop

_LISTED_CASES = 50


class _Answers:
    def __init__(self, model: Scorer, cases: Cases) -> None:
        self.probabilities, self.predicted = model.score(cases)
        self.labels_only = model.gives_labels_only
        self.labels = np.array(model.labels)[self.predicted]
        self.is_right = self.predicted == cases.label_numbers
        self.of_truth = self.probabilities[np.arange(len(cases)), cases.label_numbers]

    def describe(self, row: int) -> str:
        confidence = self.probabilities[row, self.predicted[row]]
        return str(self.labels[row]) + ("" if self.labels_only else f" ({confidence:.1%})")


class PairedPredictions:
    def __init__(self, model: Scorer, baseline: Scorer, cases: Cases) -> None:
        self._cases, self._truth = cases, np.array(cases.label_numbers, dtype=np.intp)
        self._old, self._new = old, new = _Answers(baseline, cases), _Answers(model, cases)
        self._broken, self._mended = old.is_right & ~new.is_right, new.is_right & ~old.is_right
        self._lost = old.of_truth - new.of_truth
        self._changed = self._in_order(np.flatnonzero(old.labels != new.labels).tolist())

    def macro_f1(self) -> Difference:
        drop = macro_f1_drop(self._truth, self._old.predicted, self._new.predicted)
        if drop.value is None:
            raise NotAssessable("Macro-F1 needs cases of at least two labels.")
        examples = tuple(self._example(row) for row in self._changed[:WORST_CASES] if self._broken[row])
        return Difference(
            "Macro-F1",
            Metric("macro_f1_drop", drop, diagnosis=self.account, examples=examples, is_whole=True),
            Metric("baseline_macro_f1", macro_f1(self._truth, self._old.predicted)),
            Metric("candidate_macro_f1", macro_f1(self._truth, self._new.predicted)),
        )

    def ece(self) -> Difference:
        old, new = self._old, self._new
        if old.labels_only or new.labels_only:
            role = "model" if new.labels_only else "baseline"
            raise NotAssessable(f"The {role} gives labels only, so calibration could not be compared.")
        diagnosis = " ".join(
            f"The {role} claims {each.probabilities.max(axis=1).mean():.0%} confidence and is right in "
            f"{np.mean(each.probabilities.argmax(axis=1) == self._truth):.0%} of cases."
            for role, each in (("baseline", old), ("model", new))
        )
        before, after = (
            Metric("baseline_ece", expected_calibration_error(equal_mass_bins(each.probabilities, self._truth)))
            for each in (old, new)
        )
        estimate = ece_rise(self._truth, old.probabilities, new.probabilities)
        rise = Metric("ece_rise", estimate, diagnosis=diagnosis, is_whole=True)
        return Difference("Calibration error", rise, before, replace(after, name="candidate_ece"))

    @property
    def shares(self) -> tuple[Metric, ...]:
        return rate("newly_wrong", self._broken), rate("newly_right", self._mended)

    @property
    def account(self) -> str:
        if not self._changed:
            return f"Both models predict the same in all {len(self._cases):,} cases."
        return (
            f"The prediction differs from the baseline's in {len(self._changed):,} of {len(self._cases):,} cases: "
            f"{self._broken.sum():,} became wrong and {self._mended.sum():,} became right."
        )

    @property
    def listings(self) -> tuple[Listing, ...]:
        rows = tuple(
            (self._cases[row].key, self._cases[row].label, self._old.describe(row), self._new.describe(row))
            for row in self._changed[:_LISTED_CASES]
        )
        caption = f"{len(rows):,} of {len(self._changed):,}, from the most that was lost to the most that was gained."
        return (Listing("Cases that changed", caption, ("Case", "True label", "Baseline", "Model"), rows),) * bool(rows)

    def _in_order(self, rows: list[int]) -> list[int]:
        return sorted(rows, key=lambda row: (not self._broken[row], -self._lost[row], self._cases[row].key))

    def _example(self, row: int) -> Example:
        case = self._cases[row]
        summary = f"the baseline rightly predicted {self._old.describe(row)}; the model says {self._new.describe(row)}"
        return Example(case.key, summary, opening_of(case.text))
