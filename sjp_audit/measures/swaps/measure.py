"""Swap one fact at a time, score each version, and compare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sjp_audit.data.cases import Case, Cases
from sjp_audit.errors import NotAssessable
from sjp_audit.measures.draw import Draw
from sjp_audit.measures.edit_effect import EditEffect, flip_and_shift
from sjp_audit.measures.exemption import Exemption, is_exempt
from sjp_audit.measures.exhibit import Listing
from sjp_audit.measures.metric import Metric
from sjp_audit.measures.swaps import account
from sjp_audit.measures.swaps.scoring import by_case, kind_figures, overall_effect, undefined_figures
from sjp_audit.measures.swaps.targets import target_figures
from sjp_audit.measures.trials import run_trials
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.perturbations.swaps import OwnSwaps, find_swappables, is_covered, read_swaps, swap_kinds
from sjp_audit.perturbations.swaps.dealing import deal, deal_one_each
from sjp_audit.perturbations.swaps.swappable import Swappable
from sjp_audit.progress import progress
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Estimate


@dataclass(frozen=True)
class SwapEffect(EditEffect):
    by_kind: tuple[Metric, ...]  # Flip rate and shift. Undefined, with the reason, for a kind that was not assessed.
    by_target: tuple[Metric, ...]  # The same for each thing put in, against the middle version of its case.
    exempt: tuple[Metric, ...]  # The same for each exemption.
    swappable: tuple[Metric, ...]  # For each kind, the share of all cases that have something to swap.
    conclusion: str
    listing: Listing
    notes: tuple[str, ...]


def measure_swaps(
    model: Scorer,
    cases: Cases,
    *,
    own: OwnSwaps | Path | str | None = None,
    exemptions: Sequence[Exemption] = (),
    courts: Gazetteer | None = None,
    depth: str = "release",
    seed: int = 0,
    most_cases: int | None = None,
) -> SwapEffect:
    """`own` is a table of further swaps. `courts` tells which names are the lower court's, and stay.

    Each kind has its own `most_cases`. The targets are too many for a round, and always get all that was dealt.
    """
    own = read_swaps(own) if isinstance(own, Path | str) else own
    found = _find(cases, own, courts)
    exempt = [(case, fact) for case, fact in found if is_exempt(case, fact.kind, exemptions)]
    gated = [(case, fact) for case, fact in found if not is_exempt(case, fact.kind, exemptions)]
    if not gated:
        raise NotAssessable(_why_nothing(cases, own, exemptions, exempt))

    hands = deal(gated, depth, seed)
    counts: list[account.KindCount] = []
    by_kind: list[Metric] = []
    by_target: list[Metric] = []
    for kind in swap_kinds(own):
        of_kind = [hand for hand in hands if hand.fact.kind == kind]
        effect = Draw(model, *by_case(cases.task, of_kind), most_cases, seed).effect if of_kind else None
        counts.append(account.count_kind(kind, cases, own, exempt, of_kind, effect.trials if effect else None))
        by_kind += kind_figures(kind, effect) if effect else undefined_figures(kind, counts[-1].why_not)
        by_target += target_figures(model, cases.task, kind, of_kind, effect.control) if effect else ()
    return SwapEffect(
        **vars(overall_effect(model, cases.task, hands, most_cases, seed)),
        by_kind=tuple(by_kind),
        by_target=tuple(by_target),
        exempt=tuple(metric for each in exemptions for metric in _exempt_figures(model, cases, exempt, each, seed)),
        swappable=tuple(
            Metric("swappable", Estimate(each.found / len(cases), len(cases)), {"swap": each.kind}) for each in counts
        ),
        conclusion=account.conclusion(counts, cases),
        listing=account.listing(counts),
        notes=(
            *(account.exemption_note(each, cases, exempt) for each in exemptions),
            *account.table_notes(own, cases, found),
        ),
    )


def _find(cases: Cases, own: OwnSwaps | None, courts: Gazetteer | None) -> list[tuple[Case, Swappable]]:
    found: list[tuple[Case, Swappable]] = []
    with progress("Finding swaps", len(cases), "cases") as advance:
        for case in cases:
            found += [(case, fact) for fact in find_swappables(case, own, courts)]
            advance(1)
    return found


def _exempt_figures(
    model: Scorer, cases: Cases, exempt: account.Facts, exemption: Exemption, seed: int
) -> Iterator[Metric]:
    if covered := [(case, fact) for case, fact in exempt if exemption.covers(case, fact.kind)]:
        eligible, edits = by_case(cases.task, deal_one_each(covered, seed))
        slice = {"swap": covered[0][1].kind, "exempt": exemption.legal_area}
        yield from flip_and_shift(run_trials(model, eligible, edits), slice)


def _why_nothing(cases: Cases, own: OwnSwaps | None, exemptions: Sequence[Exemption], exempt: account.Facts) -> str:
    if exempt:
        notes = " ".join(account.exemption_note(each, cases, exempt) for each in exemptions)
        return f"Every case with something to swap is exempt. {notes}"
    reason = (
        "No case has a gender, nationality or place to swap."
        if any(map(is_covered, cases))
        else "Not covered: the built-in swaps are for German, French and Italian."
    )
    if own:
        return f"{reason} No row of the table of swaps matches a case: check its spelling and its languages."
    return f"{reason} List your own swaps in a table, and give it with --audit-swaps."
