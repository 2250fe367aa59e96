"""Cases to read: where model and experts disagree most or, without experts, which sentences drive a prediction."""

import math
from collections.abc import Sequence
from textwrap import shorten

import numpy as np

from sjp_audit.data.cases import Case, Cases
from sjp_audit.measures.case_view import CaseView, Mark, passages_of
from sjp_audit.measures.metric import Example
from sjp_audit.measures.occlusion.effects import Effects, single_effects
from sjp_audit.measures.trials import run_trials
from sjp_audit.perturbations.occlusion.removal import removal
from sjp_audit.perturbations.sentences import sentences
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Floats

VIEWS = {"quick": 1, "release": 3, "full": 3}
_MOST_PASSAGES = {"quick": 12, "release": 60, "full": 60}
_NOTICEABLE = 0.0005  # The report shows effects to a tenth of a point.
_ROLES = {"supports": "supporting", "opposes": "opposing", "neutral": "neutral"}


def worst_disagreements(
    model: Scorer, effects: Sequence[Effects], depth: str, seed: int
) -> tuple[tuple[CaseView, ...], tuple[Example, ...]]:
    """The cases in which a drawn span goes furthest against its label, with their other spans scored too."""
    chosen: dict[int, Effects] = {}
    for each in sorted(effects, key=lambda each: -round(_disputes(each).max(initial=0), 4)):
        if each.singles and len(chosen) < VIEWS[depth]:
            chosen.setdefault(id(each.reading.case), each)
    shown = [_disagreement(model, _completed(model, each, _MOST_PASSAGES[depth], seed)) for each in chosen.values()]
    shown.sort(key=lambda pair: -pair[0].priority)
    return tuple(view for view, _ in shown), tuple(example for view, example in shown if view.priority)


def driving_sentences(model: Scorer, cases: Cases, *, depth: str = "release", seed: int = 0) -> tuple[CaseView, ...]:
    """A few cases of each language, with what each sentence does to the predicted label's probability."""
    model.require_probabilities(cases)
    return tuple(_sentence_view(model, case, _MOST_PASSAGES[depth]) for case in cases.sample(VIEWS[depth], seed=seed))


def _own_effects(effects: Effects) -> Floats:
    """Net effects, but never beyond the raw ones: a strong neighbour must not lend its effect to an idle span."""
    return effects.net.clip(np.minimum(effects.raw, 0), np.maximum(effects.raw, 0))


def _disputes(effects: Effects) -> Floats:
    """By how much a rationale pulls the wrong way, or a neutral span outweighs every rationale."""
    own, grades = _own_effects(effects), effects.grades
    excess = np.where(grades == 0, np.abs(own) - np.abs(own[grades != 0]).max(initial=0), -grades * own)
    return np.where(excess > _NOTICEABLE, excess, 0)


def _completed(model: Scorer, effects: Effects, most: int, seed: int) -> Effects:
    reading, drawn = effects.reading, {single.spans for single in effects.singles}
    ranked = sorted(reading.singles, key=lambda single: (single.spans not in drawn, single.label == "neutral"))
    reach = model.model.characters_read([reading.case.text])
    return single_effects(model, [reading], [ranked[: max(most, len(drawn))]], reach, seed)[0]


def _disagreement(model: Scorer, effects: Effects) -> tuple[CaseView, Example]:
    reading, case = effects.reading, effects.reading.case
    before = model.probabilities([case.text])[0, model.labels.index(case.label)]
    disputes = _disputes(effects)
    worst = int(disputes.argmax())
    span = effects.singles[worst].spans[0]

    summary = f"The true outcome is {case.label}, to which the model gives {before:.1%}. "
    if disputes[worst]:
        summary += f"Removing one {_ROLES[span.label]} passage makes that {before - effects.raw[worst]:.1%}."
    else:
        summary += "No passage goes against its label."
    if reading.annotator:
        summary += f" Labels by {reading.annotator}."

    figures = zip(_own_effects(effects).tolist(), disputes.tolist(), strict=True)
    measured = dict(zip((single.spans[0] for single in effects.singles), figures, strict=True))
    spans = (single.spans[0] for single in reading.singles)
    marks = [Mark(each.start, each.end, each.label, *measured.get(each, (None, 0))) for each in spans]
    view = CaseView(case.key, summary, case.label, passages_of(case.text, marks), priority=float(disputes[worst]))
    return view, Example(case.key, summary, shorten(case.text[span.start : span.end][:400], 240, placeholder=" …"))


def _sentence_view(model: Scorer, case: Case, most: int) -> CaseView:
    found = sentences(case.text, case.language)
    step = math.ceil(len(found) / most) or 1
    stretches = [(found[at][0], found[at : at + step][-1][1]) for at in range(0, len(found), step)]
    stretches = stretches if len(stretches) > 1 else []  # Removing the only sentence would say nothing about it.
    probabilities = model.probabilities([case.text])[0]
    outcome = int(model.predictions([case.text])[0])
    trials = run_trials(model, Cases(model.task, (case,)), [[removal(case.text, [each]) for each in stretches]])
    falls = (probabilities[outcome] - trials.after[:, outcome]).tolist()

    summary = (
        f"The model predicts {model.labels[outcome]} with {probabilities[outcome]:.1%}; the label is {case.label}."
    )
    if len(falls) >= 8 and abs(np.median(falls)) > max(_NOTICEABLE, np.abs(falls).max() / 2):
        summary += " Most sentences move it alike, which points to length or chunk boundaries rather than content."
    marks = [
        Mark(*stretch, effect=fall if is_seen else None)
        for stretch, fall, is_seen in zip(stretches, falls, trials.seen, strict=True)
    ]
    return CaseView(case.key, summary, model.labels[outcome], passages_of(case.text, marks))
