"""The seeded random sample of surface edits on which the gate rests."""

import random
from collections.abc import Collection, Iterator

from sjp_audit.data.cases import Case
from sjp_audit.perturbations.edit import Edit
from sjp_audit.perturbations.per_case import once_per_case
from sjp_audit.perturbations.surface import SURFACE
from sjp_audit.perturbations.surface.option import joined

EDITS_PER_KIND = {"quick": 1, "release": 1, "full": 4}
# Few cases have these. The factor is fixed, so that a case gets the same edits whatever other cases there are.
_MORE = {"docket_numbers": 4, "quotes": 2, "sharp_s": 2}


def draw_edits(case: Case, depth: str, seed: int, kinds: Collection[str] = SURFACE) -> tuple[Edit, ...]:
    """Whole options of every kind that applies, drawn without repeats. Each edit is named after its kind."""
    drawn = _drawn_so_far(case, depth, seed)
    for kind in kinds:
        if kind not in drawn:
            drawn[kind] = tuple(_draw(case, kind, depth, seed))
    return tuple(edit for kind in kinds for edit in drawn[kind])


@once_per_case
def _drawn_so_far(case: Case, depth: str, seed: int) -> dict[str, tuple[Edit, ...]]:
    return {}


def _draw(case: Case, kind: str, depth: str, seed: int) -> Iterator[Edit]:
    draw, options = random.Random(f"{kind}:{case.lot(seed)}"), list(SURFACE[kind](case))
    for _ in range(min(len(options), EDITS_PER_KIND[depth] * _MORE.get(kind, 1))):
        [number] = draw.choices(range(len(options)), [option.weight for option in options])
        yield joined(kind, options.pop(number).parts())
