"""How often surface edits flip a prediction, on a seeded random sample. Only these figures gate."""

from collections import Counter
from dataclasses import dataclass, replace

from sjp_audit.data.cases import Cases
from sjp_audit.errors import NotAssessable
from sjp_audit.measures.draw import Draw, fewest_per_kind, first_by_lot
from sjp_audit.measures.edit_effect import MOST_MISSED, EditEffect, doubting_unseen, flip_and_shift
from sjp_audit.measures.excerpts import worst_edits
from sjp_audit.measures.metric import Metric
from sjp_audit.measures.trials import Trials
from sjp_audit.perturbations.edit import Edit
from sjp_audit.perturbations.surface import SURFACE
from sjp_audit.perturbations.surface.languages import LANGUAGES
from sjp_audit.perturbations.surface.sample import draw_edits
from sjp_audit.progress import progress
from sjp_audit.scoring.scorer import Scorer

KIND_NAMES = {
    "white_space": "white space",
    "apostrophes": "the style of apostrophes",
    "quotes": "the style of quotation marks",
    "sharp_s": "ß and ss",
    "docket_numbers": "docket numbers",
    "party_letters": "the parties' letters",
    "dates": "dates",
}


@dataclass(frozen=True)
class Robustness(EditEffect):
    by_kind: tuple[Metric, ...]  # Flip rate and shift for each kind, over the cases that it applies to.
    notes: tuple[str, ...]


def measure_robustness(
    model: Scorer, cases: Cases, *, depth: str = "release", seed: int = 0, most_cases: int | None = None
) -> Robustness:
    edits, sought_in_all = _plan(cases, depth, seed, most_cases)
    if not any(edits):
        raise NotAssessable("None of the surface edits applies to any of the cases.")
    draw = Draw(model, cases, edits, most_cases, seed, control=False)
    effect = doubting_unseen(draw.effect, draw.effect.trials.seen, "edits")
    parts = {part.name: part for part in draw.parts([edit.name for own in edits for edit in own])}
    by_kind = {
        kind: _of_kind(kind, part.trials, part.is_whole and kind in sought_in_all)
        for kind in SURFACE
        if (part := parts.get(kind))
    }
    flip_rate, shift = (
        replace(overall, diagnosis=_worst([pair[column] for pair in by_kind.values()]))
        for column, overall in enumerate((effect.flip_rate, effect.mean_abs_shift))
    )
    return Robustness(
        **vars(replace(effect, flip_rate=flip_rate, mean_abs_shift=shift)),
        by_kind=tuple(metric for pair in by_kind.values() for metric in pair),
        notes=tuple(
            f"Dates were not shifted in the language {language}: it is not covered."
            for language in cases.languages
            if language not in LANGUAGES
        ),
    )


def _plan(cases: Cases, depth: str, seed: int, most_cases: int | None) -> tuple[list[tuple[Edit, ...]], list[str]]:
    """Each case's edits, and the kinds that were sought in all. Beyond a round, those are only the ones rare in it."""
    drawn = first_by_lot(cases, most_cases, seed)
    edits: dict[int, tuple[Edit, ...]] = {}
    with progress("Editing", len(cases), "cases") as advance:
        for case in drawn:
            edits[id(case)] = draw_edits(case, depth, seed)
            advance(1)
        holders = Counter(kind for own in edits.values() for kind in {edit.name for edit in own})
        rare = [kind for kind in SURFACE if len(drawn) == len(cases) or holders[kind] < fewest_per_kind(len(drawn))]
        for case in cases:
            if id(case) not in edits:
                edits[id(case)] = draw_edits(case, depth, seed, rare)
                advance(1)
    return [edits[id(case)] for case in cases], rare


def _of_kind(kind: str, trials: Trials, is_whole: bool) -> list[Metric]:
    """A kind that few cases have can fail alone, and then needs examples of its own."""
    flip_rate, shift = flip_and_shift(trials, {"edit": kind})
    examples = worst_edits(trials.where(trials.flipped))[:1]
    unseen = trials.case_count - flip_rate.estimate.n
    doubt = f"In {unseen:,} of {trials.case_count:,} cases, these edits lie beyond what the model reads."
    doubted = doubt if unseen > MOST_MISSED * trials.case_count else None
    return [
        replace(metric, diagnosis=_worst([metric]), doubt=doubted, examples=examples, is_whole=is_whole)
        for metric in (flip_rate, shift)
    ]


def _worst(by_kind: list[Metric]) -> str | None:
    """By the lower end of the interval, so that one flip among three cases does not take the blame."""
    moved = [
        (interval.low, metric.value, metric) for metric in by_kind if metric.value and (interval := metric.interval)
    ]
    if not moved:
        return None
    *_, worst = max(moved, key=lambda each: each[:2])
    effect = "flip {:.1%} of the predictions" if worst.name == "flip_rate" else "shift the probability by {:.1%}"
    most = ", the clearest effect of any kind of edit" if len(by_kind) > 1 else ""
    return (
        f"Changes to {KIND_NAMES[worst.slice['edit']]} {effect.format(worst.value)} "
        f"in the {worst.estimate.n:,} cases that have them{most}."
    )
