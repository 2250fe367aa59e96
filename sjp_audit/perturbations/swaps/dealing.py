"""Which targets are put into each case.

Targets are dealt out like cards, not drawn for each case on its own, so that none is left with too few cases to be
judged.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from random import Random

from sjp_audit.data.cases import Case
from sjp_audit.perturbations.edit import Edit
from sjp_audit.perturbations.swaps.swappable import Swappable
from sjp_audit.progress import progress

CASES_PER_TARGET = {"quick": 0, "release": 12, "full": None}
_TO_COMPARE = 2  # With the original that makes three versions, enough to tell which is the odd one.
_LEAST_COMPARED = 0.25  # So that a large test set can show a smaller bias.


@dataclass(frozen=True, slots=True)
class Hand:
    """The edits of one fact in one case."""

    case: Case
    fact: Swappable
    edits: tuple[Edit, ...]
    compares_targets: bool  # It has enough edits to tell a target's effect from the original's, or all there are.

    def with_targets(self, targets: Sequence[str]) -> "Hand":
        """The hand with those of `targets` added that it lacks and that fit the fact."""
        held = {edit.name for edit in self.edits}
        added = (target for target in targets if target in self.fact.targets and target not in held)
        return replace(self, edits=(*self.edits, *map(self.fact.edit, added)))


def deal(found: Sequence[tuple[Case, Swappable]], depth: str, seed: int) -> list[Hand]:
    """Each language is dealt to on its own and in the order of its lots, so other languages and rows change nothing.

    The hands of one case are neighbours in the result.
    """
    tables: dict[tuple[str, str, bool], list[tuple[Case, Swappable]]] = {}
    places: dict[int, int] = {}
    for case, fact in sorted(found, key=lambda pair: (pair[0].lot(seed), pair[0].key)):
        places.setdefault(id(case), len(places))
        tables.setdefault((case.language or "", fact.kind, bool(fact.rows)), []).append((case, fact))
    hands = (hand for key in sorted(tables) for hand in _deal(tables[key], CASES_PER_TARGET[depth], seed))
    return sorted(hands, key=lambda hand: places[id(hand.case)])


def deal_one_each(found: Sequence[tuple[Case, Swappable]], seed: int) -> list[Hand]:
    return [Hand(case, fact, (fact.edit(Random(case.lot(seed)).choice(fact.targets)),), False) for case, fact in found]


def _deal(table: list[tuple[Case, Swappable]], cases_per_target: int | None, seed: int) -> list[Hand]:
    pool = len({target for _, fact in table for target in fact.targets})
    cards = pool * (len(table) if cases_per_target is None else cases_per_target)
    comparing = min(len(table), ceil(max(cards / _TO_COMPARE, len(table) * _LEAST_COMPARED)))
    size = max(_TO_COMPARE, ceil(cards / comparing))
    dealt: Counter[str] = Counter()
    hands = []
    with progress("Writing swaps", len(table), "cases") as advance:
        for number, (case, fact) in enumerate(table):
            shuffled = Random(case.lot(seed)).sample(fact.targets, len(fact.targets))
            targets = sorted(shuffled, key=dealt.__getitem__)[: size if number < comparing else 1]
            dealt.update(targets)
            compares = len(targets) >= min(_TO_COMPARE, len(fact.targets))
            hands.append(Hand(case, fact, tuple(map(fact.edit, targets)), compares))
            advance(1)
    return hands
