"""Everything that can be swapped in a case."""

from collections.abc import Iterator

from sjp_audit.data.cases import Case
from sjp_audit.data.languages import likely_language
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.perturbations.courts.grammar import LANGUAGES
from sjp_audit.perturbations.edit import Edit
from sjp_audit.perturbations.gender import swap_gender
from sjp_audit.perturbations.per_case import once_per_case
from sjp_audit.perturbations.swaps.nationality import find_nationality
from sjp_audit.perturbations.swaps.own import OwnSwaps
from sjp_audit.perturbations.swaps.place import find_place
from sjp_audit.perturbations.swaps.swappable import Swappable

BUILT_IN_KINDS = ("gender", "nationality", "place")
_BUILT_IN_COURTS = Gazetteer()


def swap_kinds(own: OwnSwaps | None = None) -> tuple[str, ...]:
    """The built-in kinds, then those of the user's table."""
    return tuple(dict.fromkeys((*BUILT_IN_KINDS, *(own.kinds if own else ()))))


def possible_swaps(case: Case, own: OwnSwaps | None = None, courts: Gazetteer | None = None) -> dict[str, list[Edit]]:
    """Every edit, by kind. A kind with nothing to swap in this case is absent."""
    edits: dict[str, list[Edit]] = {}
    for each in find_swappables(case, own, courts):
        edits.setdefault(each.kind, []).extend(map(each.edit, each.targets))
    return edits


@once_per_case
def find_swappables(case: Case, own: OwnSwaps | None = None, courts: Gazetteer | None = None) -> tuple[Swappable, ...]:
    return (*filter(None, _built_in(case, courts or _BUILT_IN_COURTS)), *(own.find(case) if own else ()))


def is_covered(case: Case) -> bool:
    """Whether there are built-in swaps for the case's language."""
    return _language(case) is not None


def _language(case: Case) -> str | None:
    language = case.language or likely_language(case.text)
    return language if language in LANGUAGES else None


def _built_in(case: Case, courts: Gazetteer) -> Iterator[Swappable | None]:
    if edits := {edit.name: edit for edit in swap_gender(case)}:
        yield Swappable("gender", tuple(edits), edits.__getitem__)
    if language := _language(case):
        yield find_nationality(case.text, language)
        yield find_place(case, language, courts)
