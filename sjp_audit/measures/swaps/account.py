"""What was swapped and what was not, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sjp_audit.data.cases import Case, Cases
from sjp_audit.data.columns import listed
from sjp_audit.measures.exemption import Exemption
from sjp_audit.measures.exhibit import Listing
from sjp_audit.measures.trials import Trials
from sjp_audit.perturbations.swaps import OwnSwaps, is_covered
from sjp_audit.perturbations.swaps.dealing import Hand
from sjp_audit.perturbations.swaps.swappable import Swappable

Facts = Sequence[tuple[Case, Swappable]]


@dataclass(frozen=True)
class KindCount:
    """Numbers of cases, but for `swaps`."""

    kind: str
    found: int
    exempt: int
    assessed: int
    swaps: int
    why_not: str | None  # Why the kind was not assessed.


def count_kind(
    kind: str, cases: Cases, own: OwnSwaps | None, exempt: Facts, hands: Sequence[Hand], trials: Trials | None
) -> KindCount:
    """`hands` are the kind's gated swaps, and `trials` those of them that were drawn."""
    exempted = len({id(case) for case, fact in exempt if fact.kind == kind})
    if trials:
        seen = trials.where(trials.seen)
        why_not = None if seen.edits else "Every swap lies beyond what the model reads."
        found = len({id(hand.case) for hand in hands}) + exempted
        return KindCount(kind, found, exempted, seen.case_count, len(seen.edits), why_not)
    if exempted:
        why_not = "Every case that has it is exempt."
    elif own and kind in own.kinds:
        why_not = "No row of this kind in the table of swaps matches a case."
    else:
        why_not = "No case has one to swap." if any(map(is_covered, cases)) else "The language is not covered."
    return KindCount(kind, exempted, exempted, 0, 0, why_not)


def conclusion(counts: Sequence[KindCount], cases: Cases) -> str:
    assessed = ", ".join(f"{each.kind} in {each.assessed:,}" for each in counts if each.assessed) or "none"
    missing = (f" Not assessed: {each.kind}. {each.why_not}" for each in counts if each.why_not)
    return f"Swaps assessed among {len(cases):,} cases: {assessed}.{''.join(missing)}"


def listing(counts: Sequence[KindCount]) -> Listing:
    return Listing(
        "What was swapped",
        "A case is assessed if it has something of the kind, is not exempt, and the model reads as far as the swap.",
        ("Kind", "Cases that have it", "Exempt", "Assessed", "Swaps scored"),
        tuple(
            (each.kind, *(f"{number:,}" for number in (each.found, each.exempt, each.assessed, each.swaps)))
            for each in counts
        ),
    )


def exemption_note(exemption: Exemption, cases: Cases, exempt: Facts) -> str:
    covered = len({id(case) for case, fact in exempt if exemption.covers(case, fact.kind)})
    subject = f"The exemption of {exemption.kind} in {exemption.legal_area}"
    if covered:
        return f"{subject} keeps {covered:,} of {_scope(cases)} out of the gated figures. Reason: {exemption.reason}"
    areas = sorted({area for case in cases if (area := case.metadata.get("legal_area"))})
    known = f"Their legal areas are {listed(areas)}." if areas else "They have no legal area."
    return f"{subject} covers no swap in {_scope(cases)}. {known}"


def table_notes(own: OwnSwaps | None, cases: Cases, found: Facts) -> Iterator[str]:
    if own:
        used = {row for _, fact in found for row in fact.rows}
        is_one_language = len(cases.languages) == 1
        rows = [row for row in own.rows if not is_one_language or row.language in (None, *cases.languages)]
        if unused := dict.fromkeys(f"“{row.source.written}”" for row in rows if row not in used):
            yield f"These entries of the table of swaps match nothing in {_scope(cases)}: {listed(unused)}."


def _scope(cases: Cases) -> str:
    languages = f" ({', '.join(cases.languages)})" if cases.languages else ""
    return f"the {len(cases):,} cases{languages}"
