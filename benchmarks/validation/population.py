"""The cases with their structure, and the test sets that are drawn from them."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import special

from benchmarks.validation.layouts import SEED, lay_out
from benchmarks.validation.rationales import occlude
from benchmarks.validation.texts import LANGUAGES, study_cases
from sjp_audit.data.lexicon import load_lexicon
from sjp_audit.measures.draw import places_by_lot
from sjp_audit.measures.groups.groupings import USUAL_COLUMNS, groupings_by
from sjp_audit.statistics.estimate import Floats, Integers

APPROVALS = 0.24
WEAK_AREA = "penal law"


@dataclass(frozen=True, eq=False)
class Sample:
    """A test set in the order of its lots. Outcomes and luck are drawn anew for each case, whatever its text."""

    rows: Integers  # In the population.
    in_weak_area: Integers
    truth: Integers
    noise: Floats  # In what a model learns of the outcome,
    other_noise: Floats  # and in what a retrained one learns instead.
    lot: Floats  # A fault that hits a share of the cases hits those with the lowest.

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, keep: np.ndarray) -> "Sample":
        return Sample(*(getattr(self, field.name)[keep] for field in fields(self)))


class Population:
    def __init__(self, real_french: Path | None, per_language: int) -> None:
        self.cases = cases = study_cases(real_french, per_language)
        self.layouts = lay_out(cases)
        self.rationales = occlude(per_language)
        self.in_weak_area = np.array([case.metadata["legal_area"] == WEAK_AREA for case in cases])
        self.language_of = np.array([LANGUAGES.index(case.language) for case in cases])
        self.rows = {name: np.flatnonzero(self.language_of == number) for number, name in enumerate(LANGUAGES)}
        self.groupings = {
            name: [each for column in USUAL_COLUMNS for each in groupings_by(column, cases.in_language(name))]
            for name in (None, *LANGUAGES)
        }

    def draw(self, per_language: int, repetition: int) -> Sample:
        """With replacement. All models meet the same samples, so that their differences are not luck."""
        random = np.random.default_rng([per_language, repetition])
        rows = np.concatenate([random.choice(own, per_language) for own in self.rows.values()])
        return self._with_luck(random.permutation(rows), random)

    def each_once(self, repetition: int) -> Sample:
        """A sample that can be written out as texts."""
        return self._with_luck(places_by_lot(self.cases, SEED).argsort(), np.random.default_rng(repetition))

    def in_language(self, sample: Sample, language: str | None) -> Sample:
        return sample.where(self.language_of[sample.rows] == LANGUAGES.index(language)) if language else sample

    def mean(self, per_case: np.ndarray, language: str | None) -> Floats:
        """What a sample's mean comes to. Languages weigh alike, as they do in a sample."""
        return np.mean([per_case[self.rows[name]].mean(axis=0) for name in ([language] if language else LANGUAGES)], 0)

    @cached_property
    def occurrences(self) -> Floats:
        """How often each French case holds each descriptor that occurs."""
        lexicon, columns = load_lexicon(), {}
        for row in self.rows["fr"]:
            for match in lexicon.find(self.cases[row].text, "fr"):
                columns.setdefault(match.descriptor, np.zeros(len(self.cases)))[row] += 1
        return np.column_stack([*columns.values()])

    def _with_luck(self, rows: Integers, random: np.random.Generator) -> Sample:
        truth = (random.random(len(rows)) < APPROVALS).astype(np.intp)
        return Sample(
            rows, self.in_weak_area[rows], truth, *random.normal(size=(2, len(rows))), random.random(len(rows))
        )


def census(size: int = 100_000) -> Sample:
    """Evenly spaced luck, on which a figure is its true value. Nobody is hit by lot."""
    parts = round(size * (1 - APPROVALS)), round(size * APPROVALS)
    noise = np.concatenate([special.ndtri((np.arange(part) + 0.5) / part) for part in parts])
    ones = np.ones(size)
    return Sample(np.zeros(size, np.intp), ones > 0, np.repeat([0, 1], parts), noise, noise, ones)
