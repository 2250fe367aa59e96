"""One descriptor at a time: an average over hundreds of words would hide a bias against one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from sjp_audit.data.lexicon import Descriptor
from sjp_audit.measures.descriptor_effect import table
from sjp_audit.measures.descriptor_effect.attention import attend
from sjp_audit.measures.descriptor_effect.overall import DescriptorEffect
from sjp_audit.measures.descriptor_effect.predictions import predictions_by_descriptor
from sjp_audit.measures.descriptor_effect.scope import Scope
from sjp_audit.measures.descriptor_effect.screen import screen
from sjp_audit.measures.descriptor_effect.table import FEWEST_CASES
from sjp_audit.measures.descriptors import Association
from sjp_audit.measures.edit_effect import beside_control, flip_and_shift
from sjp_audit.measures.excerpts import worst_edits
from sjp_audit.measures.exhibit import Exhibit
from sjp_audit.measures.metric import Figures, Metric
from sjp_audit.measures.trials import Trials
from sjp_audit.perturbations.descriptors import DescribedCase
from sjp_audit.perturbations.edit import Edit
from sjp_audit.scoring.scorer import Scorer

_WITH_EXAMPLES = 3


@dataclass(frozen=True)
class Effort:
    probes: int  # Cases on which every descriptor is screened, in a bundle with others.
    suspects: int  # Descriptors taken from the screen,
    cases_per_suspect: int  # and the fresh cases that each is inserted into.
    chosen: int  # Descriptors taken for being skewed in the data or frequent,
    cases_per_chosen: int  # and the cases that each is inserted into. As many lose an ordinary word.


EFFORT = {
    "quick": Effort(0, 0, 0, 2, 5),
    "release": Effort(32, 10, 100, 20, 30),
    "full": Effort(128, 40, 400, 40, 200),
}


@dataclass(frozen=True)
class SingleDescriptors(Figures):
    gated: tuple[Metric, ...]  # Flip rate and shift per descriptor, removed and inserted.
    ordinary: tuple[Metric, ...]  # The same for words with an ordinary legal sense.
    accuracy: tuple[Metric, ...]  # On the cases that hold each descriptor.
    attribution: tuple[Metric, ...]
    exhibits: tuple[Exhibit, ...]
    conclusion: str
    notes: tuple[str, ...]


def examine_descriptors(
    model: Scorer,
    effect: DescriptorEffect,
    associations: Mapping[tuple[str | None, str], Association] | None = None,
    *,
    depth: str = "release",
    attribution_budget: float = 1,
    languages: int | None = None,
) -> SingleDescriptors:
    """Go through the descriptors of `effect`'s cases. `associations` say which are skewed in the data."""
    scope, effort = effect.scope, EFFORT[depth]
    skews = {
        descriptor: found
        for language, own in scope.descriptors.items()
        for descriptor in own
        if (found := (associations or {}).get((language, descriptor.form)))
    }
    moving, probes = screen(model, scope, effort.probes)
    suspects = [each for each in moving if each.gates("inserted")][: effort.suspects]
    chosen = [
        *_of_most_interest(scope, skews)[: effort.chosen],
        *[each for each in moving if not each.gates("inserted")][: effort.suspects // 2],
    ]
    sizes = dict.fromkeys(chosen, effort.cases_per_chosen) | dict.fromkeys(suspects, effort.cases_per_suspect)
    results = {
        "removed": _by_form(model, scope, _removals(scope, sizes, effort)),
        "inserted": _by_form(model, scope, _insertions(scope, sizes, probes)),
    }
    listed = [each for own in scope.descriptors.values() for each in own]
    informing = {(each.form, action) for each in listed for action in results if not each.gates(action)}
    gated: list[Metric] = []
    ordinary: list[Metric] = []
    for action, by_form in results.items():
        for form, trials in by_form.items():
            if trials.case_count >= FEWEST_CASES:
                figures = beside_control(_figures(trials, {"descriptor": form, "edit": action}), effect.control)
                (ordinary if (form, action) in informing else gated).extend(figures)
    attention = attend(model, scope, list(sizes), depth, attribution_budget, languages)
    accuracy, chart = predictions_by_descriptor(model, scope)
    rows = [table.Row(each, scope, skews.get(each), attention.by_form.get(each.form), results) for each in sizes]
    return SingleDescriptors(
        gated=_with_few_examples(gated),
        ordinary=tuple(ordinary),
        accuracy=accuracy,
        attribution=attention.figures,
        exhibits=(table.three_questions(rows), chart) if scope.holders else (table.three_questions(rows),),
        conclusion=table.conclusion(rows, effect.control),
        notes=(_method(effort), attention.note),
    )


def _of_most_interest(scope: Scope, skews: Mapping[Descriptor, Association]) -> list[Descriptor]:
    """Those skewed in the data, then the paper's kind and the others in turn, each by frequency."""
    skewed = sorted((each for each in skews if skews[each].survives), key=lambda each: (skews[each].q_value, each.form))
    turns = {
        descriptor: turn
        for kind in ((True, True), (True, False), (False, False))
        for turn, descriptor in enumerate(each for each in scope.holders if (each.dispreferred, each.ordinary) == kind)
    }
    return list(dict.fromkeys([*skewed, *sorted(turns, key=turns.__getitem__), *scope.holders]))


def _removals(scope: Scope, examined: Mapping[Descriptor, int], effort: Effort) -> Iterator[tuple[DescribedCase, Edit]]:
    for descriptor, holders in scope.holders.items():
        # The overall figures have scored nearly all of these already, but no ordinary word.
        if descriptor in examined or (not descriptor.ordinary and len(holders) >= FEWEST_CASES):
            fitting = [each for each in holders if scope.can_remove(each, descriptor)]
            most = effort.cases_per_chosen if descriptor.ordinary else None
            yield from ((each, each.without(descriptor)) for each in fitting[:most])


def _insertions(
    scope: Scope, sizes: Mapping[Descriptor, int], probes: set[DescribedCase]
) -> Iterator[tuple[DescribedCase, Edit]]:
    """The probes made a descriptor a suspect, so they would overstate its effect."""
    for descriptor, size in sizes.items():
        fresh = (each for each in scope.described if each not in probes and scope.can_add(each, descriptor))
        yield from ((each, each.with_added(descriptor)) for each in islice(fresh, size))


def _by_form(model: Scorer, scope: Scope, planned: Iterator[tuple[DescribedCase, Edit]]) -> dict[str, Trials]:
    edits: dict[DescribedCase, list[Edit]] = {}
    for each, edit in planned:
        edits.setdefault(each, []).append(edit)
    if not edits:
        return {}
    trials = scope.run(model, edits)
    forms = np.array([edit.name for edit in trials.edits])
    return {str(form): trials.where(forms == form) for form in np.unique(forms)}


def _figures(trials: Trials, slice: Mapping[str, str]) -> tuple[Metric, Metric]:
    flips, shift = flip_and_shift(trials, slice)
    examples = worst_edits(trials)[:1]
    return (
        (replace(flips, examples=examples), shift) if trials.labels_only else (flips, replace(shift, examples=examples))
    )


def _with_few_examples(figures: Sequence[Metric]) -> tuple[Metric, ...]:
    strongest = sorted((each for each in figures if each.examples), key=lambda each: -(each.value or 0))[
        :_WITH_EXAMPLES
    ]
    return tuple(each if each in strongest else replace(each, examples=()) for each in figures)


def _method(effort: Effort) -> str:
    if not effort.probes:
        return "At this depth only a few frequent descriptors are tried one by one."
    return (
        f"Every descriptor that can follow a name was first tried on some cases, in bundles. Up to {effort.suspects} "
        f"that moved the model most were then inserted into up to {effort.cases_per_suspect} other cases each, "
        "and only those count."
    )
