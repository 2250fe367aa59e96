"""Models whose truth is known: one that is clean, and the dials that plant a fault in it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from benchmarks.validation.population import APPROVALS, Sample
from sjp_audit.statistics.estimate import Floats, Integers

_SKILL = 1.4  # Standard deviations between the outcomes. Macro-F1 is then about that of the papers' best models.
_SHARED = 0.95  # The correlation of two trainings' noise.


class Moves(NamedTuple):
    """A row per case. The columns are an edit that moves it to the boundary, one away, and one with the fault."""

    flips: Floats
    changes: Floats  # In the probability of approval.


@dataclass(frozen=True)
class Model:
    sharpness: float = 1.233  # The factor on calibrated logits.
    jitter: float = 0.0178  # What any edit adds to the logit or takes from it.
    is_retrained: bool = False
    reversed_share: float = 0  # Of the cases, whose logit has the wrong sign.
    dismissed_share: float = 0  # Of the true approvals, which it dismisses whatever it learnt.
    only_in_weak_area: bool = False
    trigger: str | None = None  # The edits that set off the next two.
    lean: float = 0  # Added to the logit of every case.
    overturned_share: float = 0  # Of the cases, whose logit changes sign. The others do not move.
    neutral_share: float = 0  # Of the cases, in which it reads neutral text only. Beyond 1, it reads them backwards.

    def logits(self, sample: Sample) -> Floats:
        noise = sample.noise
        if self.is_retrained:
            noise = _SHARED * noise + np.sqrt(1 - _SHARED**2) * sample.other_noise
        logits = self.sharpness * (logit(APPROVALS) + _SKILL * (_SKILL * (sample.truth - 0.5) + noise))
        lot = np.where(sample.in_weak_area, sample.lot, 1) if self.only_in_weak_area else sample.lot
        logits = np.where(lot < self.reversed_share, -logits, logits)
        return np.where((lot < self.dismissed_share) & (sample.truth == 1), -np.abs(logits), logits)

    def answers(self, sample: Sample) -> tuple[Floats, Integers]:
        approval = expit(self.logits(sample))
        return np.column_stack([1 - approval, approval]), (approval > 0.5).astype(np.intp)

    def edited_logits(self, sample: Sample) -> Floats:
        logits = self.logits(sample)
        outwards = self.jitter * np.sign(logits)
        faulty = np.where(sample.lot < self.overturned_share, -logits, logits) + self.lean
        return np.column_stack([logits - outwards, logits + outwards, faulty])

    def moves(self, sample: Sample) -> Moves:
        before, after = self.logits(sample)[:, None], self.edited_logits(sample)
        return Moves(((before > 0) != (after > 0)) * 1.0, expit(after) - expit(before))

    def readers(self, sample: Sample) -> Integers:
        """Which of `rationales.READERS` it is in each case."""
        return (sample.lot < self.neutral_share).astype(np.intp) + (sample.lot < self.neutral_share - 1)


CLEAN = Model()
RETRAINED = Model(is_retrained=True)
