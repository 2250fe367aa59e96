"""Texts repeated between splits, as figures and sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sjp_audit.data.cases import Case
from sjp_audit.data.dataset import Dataset
from sjp_audit.measures.descriptors.account import Account, counted, tallies
from sjp_audit.measures.descriptors.cache import UNCACHED, StudyCache
from sjp_audit.measures.descriptors.repeats import NEAR, SHINGLE_WORDS, Repeat, TextIndex
from sjp_audit.measures.exhibit import Listing
from sjp_audit.measures.metric import Metric
from sjp_audit.statistics.estimate import Estimate

_MOST_ROWS = 10
_CONSEQUENCES = {
    ("test", "training"): "A model trained on this data has seen them, so its test scores can be too high.",
    ("test", "validation"): "Whatever was tuned on the validation cases was tuned on them too.",
    ("validation", "training"): "A model trained on this data has seen them, which can mislead its calibration.",
}


@dataclass(frozen=True)
class Overlap:
    """The cases of `split` whose text is also in `other`."""

    split: str
    other: str
    cases: Sequence[Case]
    repeats: Sequence[Repeat]


def find_overlaps(dataset: Dataset, *, cache: StudyCache = UNCACHED) -> list[Overlap]:
    splits: dict[str, Sequence[Case]] = {
        "test": dataset.test.items,
        "validation": (*(dataset.validation or ()), *dataset.validation_repeats),
        "training": tuple(dataset.train or ()),
    }
    pairs = [(split, other) for split, other in _CONSEQUENCES if splits[split] and splits[other]]
    found = cache.recall("repeats", [*splits.values()], lambda: _twins(splits, pairs)) if pairs else []
    overlaps = []
    for (split, other), twins in zip(pairs, found, strict=True):
        repeats = [Repeat(splits[split][row], splits[other][twin], *likeness) for row, twin, likeness in twins]
        overlaps.append(Overlap(split, other, splits[split], repeats))
    return overlaps


def _twins(
    splits: dict[str, Sequence[Case]], pairs: list[tuple[str, str]]
) -> list[list[tuple[int, int, tuple[bool, float]]]]:
    """Each pair's repeats, by their rows."""
    indexes = {name: TextIndex(splits[name]) for name in ("training", "validation")}
    rows = {name: {id(case): row for row, case in enumerate(cases)} for name, cases in splits.items()}
    return [
        [
            (rows[split][id(each.case)], rows[other][id(each.twin)], (each.is_exact, each.similarity))
            for each in indexes[other].repeats(splits[split])
        ]
        for split, other in pairs
    ]


def repeat_accounts(dataset: Dataset, *, cache: StudyCache = UNCACHED) -> list[Account]:
    """One for all cases, then one for each language."""
    if not (overlaps := find_overlaps(dataset, cache=cache)):
        return [Account(notes=("The data has test cases only, so texts could not be compared between splits.",))]
    repeating = [overlap for overlap in overlaps if overlap.repeats]
    conclusions = [_conclusion(overlap) for overlap in repeating]
    if not repeating:
        conclusions.append("No text is repeated between the splits, word for word or nearly.")
    if not dataset.train:
        conclusions.append("The data has no training cases, so whether test cases were trained on is not known.")
    languages = sorted({case.language for overlap in overlaps for case in overlap.cases if case.language})
    return [
        Account(None, tuple(_figures(overlaps, None)), tuple(conclusions), tuple(map(_listing, repeating))),
        *(Account(language, tuple(_figures(overlaps, language))) for language in languages),
    ]


def _figures(overlaps: Sequence[Overlap], language: str | None) -> Iterator[Metric]:
    for overlap in overlaps:
        repeats = [each for each in overlap.repeats if language in (None, each.case.language)]
        if cases := sum(language in (None, case.language) for case in overlap.cases):
            slice, exact = {"overlap": f"{overlap.split} in {overlap.other}"}, sum(each.is_exact for each in repeats)
            yield from tallies(
                cases,
                slice,
                repeats_exact=exact,
                repeats_near=len(repeats) - exact,
                repeats_conflicting=sum(each.conflicts for each in repeats),
            )
            yield Metric("repeated_share", Estimate(len(repeats) / cases, cases), slice, is_fraction=True)


def _conclusion(overlap: Overlap) -> str:
    repeats, total = overlap.repeats, len(overlap.cases)
    exact, conflicts = sum(each.is_exact for each in repeats), sum(each.conflicts for each in repeats)
    return (
        f"{len(repeats):,} of {counted(total, f'{overlap.split} case')} ({len(repeats) / total:.2%}) "
        f"{'is' if len(repeats) == 1 else 'are'} also among the {overlap.other} cases: {exact:,} word for word and "
        f"{len(repeats) - exact:,} nearly, {f'{conflicts:,}' if conflicts else 'none'} with another outcome there. "
        + _CONSEQUENCES[overlap.split, overlap.other]
    )


def _listing(overlap: Overlap) -> Listing:
    shown = sorted(overlap.repeats, key=lambda each: (not each.conflicts, -each.similarity, each.case.key))[:_MOST_ROWS]
    return Listing(
        f"{overlap.split.capitalize()} cases that are also among the {overlap.other} cases",
        f"{len(shown)} of {len(overlap.repeats):,}, those with conflicting outcomes first. Letter case and white space "
        f"are ignored. Texts are nearly the same if they share {NEAR:.0%} of their runs of {SHINGLE_WORDS} words.",
        (f"{overlap.split.capitalize()} case", "Outcome", f"{overlap.other.capitalize()} case", "Outcome", "In common"),
        tuple(
            (
                each.case.key,
                each.case.label,
                each.twin.key,
                each.twin.label,
                "word for word" if each.is_exact else f"{each.similarity:.0%}",
            )
            for each in shown
        ),
    )
