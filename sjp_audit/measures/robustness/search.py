"""The search for flipped predictions. It gives no `Metric`, so nothing that it finds can enter a rate or block."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from statistics import fmean

import numpy as np

from sjp_audit.data.cases import Case, Cases
from sjp_audit.errors import NotAssessable
from sjp_audit.measures.counterexample import Counterexample
from sjp_audit.measures.robustness.counterexamples import counterexample_of
from sjp_audit.measures.robustness.hunt import SHRINKING, TRIES, Hunt
from sjp_audit.measures.trials import Trials
from sjp_audit.perturbations.surface.catalogue import Catalogue
from sjp_audit.progress import progress
from sjp_audit.scoring.scorer import Scorer

BUDGETS = {"quick": 75, "release": 300, "full": 1500}  # Edited texts that one search may score.
ENOUGH = {"quick": 1, "release": 3, "full": 10}
_QUICK_NOMINAL_SECONDS = 20


@dataclass(frozen=True)
class Search:
    found: tuple[Counterexample, ...]
    cases_tried: int
    texts_scored: int
    note: str


def search_for_flips(
    model: Scorer,
    cases: Cases,
    edits: Catalogue | None = None,
    *,
    leads: Trials | None = None,
    depth: str = "release",
    seed: int = 0,
) -> Search:
    """Try the cases nearest the decision boundary, in turn with those that flipped in the sample's trials, `leads`."""
    model.require_live_model()
    edits, budget = edits or Catalogue(), affordable_search(model, cases, depth)
    in_turn = zip_longest(_nearest_the_boundary(model, cases, edits, seed), _flipped_in(leads, edits, seed))
    found: dict[str, Counterexample] = {}
    tried: set[Case] = set()
    spent = 0
    with progress("Searching for flips", budget, "texts") as advance:
        for case, its_edits in filter(None, chain.from_iterable(in_turn)):
            # A flip found with the last few calls could not be shrunk.
            if len(found) == ENOUGH[depth] or budget - spent < TRIES + SHRINKING // 2:
                break
            if case.text in found or not its_edits.options(case):
                continue
            hunt = Hunt(model, case, its_edits, budget - spent)
            hunt.run(seed)
            tried.add(case)
            spent += hunt.texts_scored
            advance(hunt.texts_scored)
            if hunt.smallest:
                found[case.text] = counterexample_of(model, hunt.smallest)
    outcome = f"a flip in {len(found)} of them" if found else "no flip, which does not show that there is none"
    note = (
        f"The search in {', '.join(cases.languages) or 'all cases'} scored {spent:,} edited texts (of at most "
        f"{budget:,}) from {len(tried):,} of the {len(cases):,} cases, and found {outcome}."
    )
    return Search(tuple(found.values()), len(tried), spent, note)


def affordable_search(model: Scorer, cases: Cases, depth: str) -> int:
    """A shorter search would find nothing, so a costly model gets none at depth `quick`."""
    budget = BUDGETS[depth]
    if depth == "quick" and budget * fmean(map(model.model.nominal_seconds, cases.texts)) > _QUICK_NOMINAL_SECONDS:
        raise NotAssessable("At depth `quick`, this model is too costly for it.")
    return budget


def _nearest_the_boundary(model: Scorer, cases: Cases, edits: Catalogue, seed: int) -> Iterator[tuple[Case, Catalogue]]:
    ranked = np.sort(model.score(cases).probabilities, axis=1)
    # Rounded, so that the last digits, which vary with the batch, do not decide the order.
    margins = (ranked[:, -1] - ranked[:, -2]).round(4)
    for _, case in sorted(zip(margins, cases, strict=True), key=lambda pair: (pair[0], pair[1].lot(seed), pair[1].key)):
        yield case, edits


def _flipped_in(trials: Trials | None, edits: Catalogue, seed: int) -> Iterator[tuple[Case, Catalogue]]:
    """A shortcut flips confident predictions too. The largest shifts come first, each with only its kind of edit."""
    if trials is None:
        return
    flipped = trials.where(trials.flipped)
    leads = zip(flipped.shift.round(4), (flipped.cases[n] for n in flipped.case_numbers), flipped.edits, strict=True)
    ordered = sorted(leads, key=lambda lead: (-lead[0], lead[1].lot(seed), lead[1].key))
    for case, kind in dict.fromkeys((case, edit.name) for _, case, edit in ordered):
        if kind in edits.kinds:
            yield case, replace(edits, kinds=(kind,))
