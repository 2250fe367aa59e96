"""Which other courts are put into each case."""

import random
from dataclasses import dataclass

from sjp_audit.data.cases import Case, Cases
from sjp_audit.errors import NotAssessable
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.perturbations.edit import Edit
from sjp_audit.perturbations.per_case import once_per_case
from sjp_audit.progress import progress

COURTS_PER_CASE = {"quick": 3, "release": 12, "full": None}
_STRAY_MENTIONS = 0.05  # In another task's data, a court in fewer cases than this is a coincidence.


@dataclass(frozen=True)
class Swaps:
    edits: list[Edit]
    like_for_like: list[bool]
    own_court: str = ""


def draw_swaps(cases: Cases, gazetteer: Gazetteer, depth: str, seed: int) -> tuple[Cases, list[Swaps]]:
    eligible = eligible_cases(cases, gazetteer, depth, seed)
    return eligible, swaps_of(eligible, gazetteer, depth, seed)


def eligible_cases(cases: Cases, gazetteer: Gazetteer, depth: str, seed: int) -> Cases:
    """The cases in covered languages, provided that enough of them name a court."""
    eligible = cases.where(lambda case: case.insertions or case.language in (None, *gazetteer.languages))
    if not eligible:
        raise NotAssessable(
            f"Not covered: there is no list of courts for {', '.join(cases.languages)}. Supply one with --audit-courts."
        )
    found = 0
    with progress("Looking for courts", len(eligible), "cases") as advance:
        for case in eligible:
            found += bool(_swaps(case, gazetteer, COURTS_PER_CASE[depth], seed).edits)
            if found > (0 if cases.task.is_swiss else _STRAY_MENTIONS * len(eligible)):
                return eligible
            advance(1)
    raise NotAssessable(
        f"A lower court was found in {found:,} of {len(eligible):,} cases. "
        "If they name one, mark it with a `lower court` span or list it with --audit-courts."
    )


def swaps_of(cases: Cases, gazetteer: Gazetteer, depth: str, seed: int) -> list[Swaps]:
    """Each case's published insertions if it has any, else a seeded draw."""
    swaps = []
    with progress("Finding courts", len(cases), "cases") as advance:
        for case in cases:
            swaps.append(_swaps(case, gazetteer, COURTS_PER_CASE[depth], seed))
            advance(1)
    return swaps


@once_per_case
def _swaps(case: Case, gazetteer: Gazetteer, most: int | None, seed: int) -> Swaps:
    if case.insertions:
        edits = [Edit.between(case.text, insertion.text, name=insertion.court) for insertion in case.insertions]
        return Swaps(edits, [False] * len(edits))
    own = gazetteer.find(case)
    if own is None:
        return Swaps([], [])
    others = list(own.alternatives())
    random.Random(case.lot(seed)).shuffle(others)
    chosen = others[:most]
    return Swaps([own.replaced_by(court) for court in chosen], [own.is_like(court) for court in chosen], own.name)
