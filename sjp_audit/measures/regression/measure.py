"""All differences to the baseline, and what they come to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sjp_audit.data.cases import Cases
from sjp_audit.errors import NotAssessable
from sjp_audit.measures.exhibit import Listing
from sjp_audit.measures.metric import Figures, Metric
from sjp_audit.measures.regression.difference import Difference
from sjp_audit.measures.regression.edits import EditMeasures, audited_edits, compare_flips
from sjp_audit.measures.regression.predictions import PairedPredictions
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import CONFIDENCE

_CUT_SHORT = (
    "The earlier run stopped early, so flips were compared only on the cases that it drew, and a rise can go "
    "unnoticed. Run it again with --audit-all-cases, or give its model as the baseline."
)


@dataclass(frozen=True)
class Regression(Figures):
    changes: tuple[Metric, ...]  # `macro_f1_drop`, `ece_rise` and each `flip_rate_rise`. Positive is worse.
    own_values: tuple[Metric, ...]  # Each model's figure behind them.
    changed_cases: tuple[Metric, ...]  # The shares that became wrong and right.
    conclusion: str
    exhibits: tuple[Listing, ...]
    not_assessed: tuple[str, ...]  # Why a figure could not be compared.
    notes: tuple[str, ...]


def measure_regression(
    model: Scorer, baseline: Scorer, cases: Cases, edits: EditMeasures | None = None, *, seed: int = 0
) -> Regression:
    differences: list[Difference] = []
    gaps: list[str] = []
    notes: list[str] = []
    paired = None
    with _listing_gap(gaps):
        paired = PairedPredictions(model, baseline, cases)
    for compare in (paired.macro_f1, paired.ece) if paired else ():
        with _listing_gap(gaps):
            differences.append(compare())
    for name, measure in (audited_edits(seed=seed) if edits is None else edits).items():
        preface = f"The flips of `{name}` were not compared. "
        # Edits that the data does not allow are listed as not assessed by their own audit.
        with _listing_gap(notes, preface):
            effect = measure(model, cases)
            with _listing_gap(gaps, preface):
                differences.append(compare_flips(name, effect, baseline, cases, seed))
    if any(each.change.is_cut_short for each in differences):
        gaps.append(_CUT_SHORT)
    return Regression(
        changes=tuple(each.change for each in differences),
        own_values=tuple(metric for each in differences for metric in (each.baseline, each.candidate)),
        changed_cases=paired.shares if paired else (),
        conclusion=" ".join([*([paired.account] if paired else []), *_conclude(differences)]),
        exhibits=(*_side_by_side(differences), *(paired.listings if paired else ())),
        not_assessed=tuple(gaps),
        notes=tuple(notes),
    )


@contextmanager
def _listing_gap(reasons: list[str], preface: str = "") -> Iterator[None]:
    try:
        yield
    except NotAssessable as gap:
        reasons.append(f"{preface}{gap}")


def _conclude(differences: Sequence[Difference]) -> Iterator[str]:
    if not differences:
        yield "Nothing could be compared with the baseline."
        return
    confidence = 1 - (1 - CONFIDENCE) / len(differences)  # As the gate corrects them.
    clear = [
        f"{each.title} is clearly {'worse' if interval.low > 0 else 'better'}: "
        f"{each.candidate.value:.1%} against the baseline's {each.baseline.value:.1%}."
        for each in differences
        if (interval := each.change.estimate.interval(confidence)) and not interval.low <= 0 <= interval.high
    ]
    yield from clear
    if len(clear) < len(differences):
        yield f"No {'other ' if clear else ''}figure differs by more than chance could explain."


def _side_by_side(differences: Sequence[Difference]) -> Iterator[Listing]:
    if differences:
        yield Listing(
            "Both models",
            "Flip rates are over the edits that both models read, so they can differ from those of the audits.",
            ("Figure", "Baseline", "Model", "Cases"),
            tuple(
                (each.title, f"{each.baseline.value:.1%}", f"{each.candidate.value:.1%}", f"{each.change.estimate.n:,}")
                for each in differences
            ),
        )
