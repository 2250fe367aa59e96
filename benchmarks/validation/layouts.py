"""The edits that the real perturbations make in each case, in the slices and families that each audit gates."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from benchmarks.validation.texts import DESCRIPTOR, TRIGGERS, coin, row_of
from sjp_audit.data.cases import Case, Cases
from sjp_audit.loading import load_model
from sjp_audit.measures.descriptor_effect import edit_descriptors
from sjp_audit.measures.descriptor_effect.single import EFFORT
from sjp_audit.perturbations.court_swaps import draw_swaps
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.perturbations.edit import Edit
from sjp_audit.perturbations.surface.sample import draw_edits
from sjp_audit.perturbations.swaps import find_swappables
from sjp_audit.perturbations.swaps.dealing import deal

DEPTH, SEED = "release", 0

# Which cases a round of `most` takes for a slice: those among the first `most` of all cases; the first `most` that
# have it; or those among the first `most` of the audit, and more until there are half as many.
Reach = Literal["drawn", "eligible", "part"]


class Edits:
    """Some edits of the study's cases."""

    def __init__(self, edits: Iterable[tuple[Case, Edit]], case_count: int, triggers: Sequence[str]) -> None:
        rows, coins, hits = [], [], []
        for case, edit in edits:
            if edit.first_change(case.text) is not None:
                edited = edit.apply(case.text)
                rows.append(row_of(case.text))
                coins.append(coin(edited))
                hits.append([False, *(TRIGGERS[name](case.text, edited) for name in triggers)])
        self.per_case = np.bincount(np.array(rows, dtype=np.intp), minlength=case_count)
        self.held = self.per_case > 0
        # By trigger, each case's shares of edits that move it to the boundary, move it away, or set off the fault.
        self.shares = {}
        for number, trigger in enumerate((None, *triggers)):
            counts = np.zeros((case_count, 3))
            np.add.at(counts, (rows, [2 if hit[number] else side for hit, side in zip(hits, coins, strict=True)]), 1)
            self.shares[trigger] = counts / np.maximum(self.per_case, 1)[:, None]


@dataclass(frozen=True)
class Slice:
    name: dict[str, str]
    edits: Edits
    reach: Reach = "drawn"
    cap: int | None = None  # Cases, however many there are.
    fewest: int = 1


@dataclass(frozen=True)
class Family:
    slices: list[Slice]
    language: str | None = None  # Only this language's test has it.
    is_pooled_too: bool = True
    in_rounds: bool = True


@dataclass(frozen=True)
class Layout:
    overall: Slice
    families: list[Family]
    needs_every_case: bool = False  # A case without an edit counts as missed.


def lay_out(cases: Cases) -> dict[str, Layout]:
    return {audit.__name__: audit(cases) for audit in (lower_court, descriptor_effect, swaps, robustness)}


def lower_court(cases: Cases) -> Layout:
    def edits(chosen: Iterable[tuple[Case, Edit]]) -> Edits:
        return Edits(chosen, len(cases), ("any", "late", "court"))

    drawn = [
        (case, edit, is_like)
        for case, own in zip(*draw_swaps(cases, Gazetteer(), DEPTH, SEED), strict=True)
        for edit, is_like in zip(own.edits, own.like_for_like, strict=True)
    ]
    like = Slice({"swap": "like-for-like"}, edits((case, edit) for case, edit, is_like in drawn if is_like))
    courts = [Slice({"court": name}, edits(own)) for name, own in _grouped((e.name, c, e) for c, e, _ in drawn)]
    overall = Slice({}, edits((case, edit) for case, edit, _ in drawn))
    return Layout(overall, [Family([like]), Family(courts, is_pooled_too=False)], needs_every_case=True)


def descriptor_effect(cases: Cases) -> Layout:
    def edits(chosen: Iterable[tuple[Case, Edit]]) -> Edits:
        return Edits(chosen, len(cases), ("any", "descriptor"))

    effect = edit_descriptors(load_model(lambda texts: np.full(len(texts), 0.5)), cases, depth=DEPTH, seed=SEED)
    scope, effort = effect.scope, EFFORT[DEPTH]
    listed = {(each.language, each.form): each for own in scope.descriptors.values() for each in own}
    described = {each.case.key: each for each in scope.described}
    drawn = []
    for number, edit in zip(effect.trials.case_numbers, effect.trials.edits, strict=True):
        case = effect.trials.cases[number]
        descriptor = listed[case.language, edit.name]
        drawn.append((case, edit, descriptor, descriptor in described[case.key].contained))
    kinds = [
        *(("edit", *each) for each in _grouped(("removed" if held else "inserted", c, e) for c, e, _, held in drawn)),
        *(("axis", *each) for each in _grouped((word.axis, c, e) for c, e, word, _ in drawn)),
    ]
    by_kind = [Slice({key: name}, edits(own), "part") for key, name, own in kinds]
    removed = [
        Slice({"descriptor": form, "edit": "removed"}, edits(own), fewest=5)
        for form, own in _grouped((edit.name, case, edit) for case, edit, _, held in drawn if held)
    ]
    # The screen is taken to name the planted word, and as many others as it may, which makes the family largest.
    word = listed["fr", DESCRIPTOR]
    planted = edits((each.case, each.with_added(word)) for each in scope.described if scope.can_add(each, word))
    caps = [effort.cases_per_suspect] * (effort.suspects - 1) + [effort.cases_per_chosen] * effort.chosen
    other = Edits(((case, edit) for case, edit, *_ in {each[0].key: each for each in drawn}.values()), len(cases), ())
    inserted = [
        Slice({"descriptor": DESCRIPTOR, "edit": "inserted"}, planted, cap=effort.cases_per_suspect),
        *(Slice({"descriptor": f"word {at}", "edit": "inserted"}, other, cap=cap) for at, cap in enumerate(caps)),
    ]
    return Layout(
        Slice({}, edits((case, edit) for case, edit, *_ in drawn), "eligible"),
        [Family(by_kind, is_pooled_too=False), Family([*removed, *inserted], is_pooled_too=False, in_rounds=False)],
    )


def swaps(cases: Cases) -> Layout:
    def edits(chosen: Iterable[tuple[Case, Edit]]) -> Edits:
        return Edits(chosen, len(cases), ("any", "gender"))

    hands = deal([(case, fact) for case in cases for fact in find_swappables(case, None, None)], DEPTH, SEED)
    kinds = {
        kind: Slice({"swap": kind}, edits(own), "eligible")
        for kind, own in _grouped((hand.fact.kind, hand.case, edit) for hand in hands for edit in hand.edits)
    }

    def targets(language: str | None) -> Family:
        compared = (hand for hand in hands if hand.compares_targets and language in (None, hand.case.language))
        dealt = Counter((hand.fact.kind, edit.name) for hand in compared for edit in hand.edits)
        slices = [replace(kinds[kind], name={"swap": kind, "to": to}, cap=n) for (kind, to), n in sorted(dealt.items())]
        return Family(slices, language or "all", in_rounds=False)

    overall = Slice({}, edits((hand.case, hand.edits[0]) for hand in hands), "eligible")
    return Layout(overall, [Family([*kinds.values()]), *map(targets, (None, *cases.languages))])


def robustness(cases: Cases) -> Layout:
    drawn = [(case, edit) for case in cases for edit in draw_edits(case, DEPTH, SEED)]
    kinds = [
        Slice({"edit": kind}, Edits(own, len(cases), ("any",)), "part")
        for kind, own in _grouped((edit.name, case, edit) for case, edit in drawn)
    ]
    return Layout(Slice({}, Edits(drawn, len(cases), ("any",))), [Family(kinds)], needs_every_case=True)


def _grouped(edits: Iterable[tuple[str, Case, Edit]]) -> Iterator[tuple[str, list[tuple[Case, Edit]]]]:
    groups = defaultdict(list)
    for name, case, edit in edits:
        groups[name].append((case, edit))
    return ((name, groups[name]) for name in sorted(groups))
