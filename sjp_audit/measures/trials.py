"""Edit a case, score it, compare with the original: the core of every edit audit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from sjp_audit.data.cases import Cases
from sjp_audit.perturbations.edit import Edit
from sjp_audit.progress import progress
from sjp_audit.scoring.close_calls import score_edits
from sjp_audit.scoring.instance import Instance
from sjp_audit.scoring.scorer import Scorer
from sjp_audit.statistics.estimate import Flags, Floats, Integers
from sjp_audit.tabular import Row, Tabular


@dataclass(frozen=True)
class Trials(Tabular):
    """One entry per edit. It is `seen` if it changed text that the model reads; otherwise `after` equals `before`."""

    cases: Cases
    labels: tuple[str, ...]
    edits: tuple[Edit, ...]
    case_numbers: Integers
    changed: Flags
    seen: Flags
    before: Floats
    after: Floats
    old: Integers  # The predictions.
    new: Integers
    labels_only: bool  # Then `before` and `after` are zeros and ones, and a shift is a flip.

    @property
    def flipped(self) -> Flags:
        return np.asarray(self.old != self.new)

    @property
    def shift(self) -> Floats:
        """The probability that moved between labels. With two labels, the absolute change in either."""
        return np.asarray(np.abs(self.after - self.before).sum(axis=1) / 2).clip(0, 1)

    @property
    def case_count(self) -> int:
        return len(np.unique(self.case_numbers))

    def where(self, keep: Flags) -> "Trials":
        return replace(
            self,
            edits=tuple(compress(self.edits, keep)),
            case_numbers=self.case_numbers[keep],
            changed=self.changed[keep],
            seen=self.seen[keep],
            before=self.before[keep],
            after=self.after[keep],
            old=self.old[keep],
            new=self.new[keep],
        )

    def _rows(self) -> Iterator[Row]:
        for at, (edit, flipped, shift) in enumerate(zip(self.edits, self.flipped, self.shift, strict=True)):
            case = self.cases[self.case_numbers[at]]
            row = {"case": case.key, "language": case.language, "label": case.label, "edit": edit.name}
            outcome = {"old": self.labels[self.old[at]], "new": self.labels[self.new[at]], "flipped": flipped}
            moved = {
                f"{when}_{label}": probabilities[at, column]
                for column, label in enumerate(self.labels)
                for when, probabilities in (("before", self.before), ("after", self.after))
            }
            yield {**row, "seen": self.seen[at], **outcome, **({} if self.labels_only else {"shift": shift, **moved})}

    def case_sums(self, per_edit: Floats | Flags) -> Floats:
        """One sum for each case that has an edit."""
        _, positions = np.unique(self.case_numbers, return_inverse=True)
        return np.bincount(positions, weights=per_edit).astype(np.float64)

    def case_means(self, per_edit: Floats | Flags) -> Floats:
        return self.case_sums(per_edit) / self.case_sums(np.ones(len(self.edits)))


def run_trials(model: Scorer, cases: Cases, edits_per_case: Sequence[Sequence[Edit]], *, exact: bool = False) -> Trials:
    """Edits that will be compared with each other need to be `exact`, whatever precision the user allows."""
    edits = tuple(edit for case_edits in edits_per_case for edit in case_edits)
    case_numbers = np.repeat(np.arange(len(cases)), [len(case_edits) for case_edits in edits_per_case])
    edited_cases, positions = np.unique(case_numbers, return_inverse=True)
    originals = [cases[number].text for number in edited_cases]
    model.note_languages(cases)

    # An addition at the very end is seen if the text is read to its end.
    read = model.model.characters_read(originals)
    reach = np.array([count + (count == len(text)) for count, text in zip(read, originals, strict=True)])
    starts = np.fromiter((edit.first_change(originals[at]) for edit, at in zip(edits, positions, strict=True)), float)
    changed, seen = ~np.isnan(starts), starts < reach[positions]
    if model.model.skips_passages:
        with progress("Finding what the model reads", int(seen.sum()), "edits") as advance:
            for row in np.flatnonzero(seen):
                original = originals[positions[row]]
                seen[row] = not model.model.reads_alike(original, edits[row].apply(original))
                advance(1)

    def edited_texts(among_seen: Integers | slice = slice(None)) -> Iterator[str]:
        for row in np.flatnonzero(seen)[among_seen]:
            case = cases[case_numbers[row]]
            yield from model.in_language([edits[row].apply(case.text)], case.language)

    scores = model.score(replace(cases, items=tuple(cases[number] for number in edited_cases)))
    before, old = scores.probabilities[positions], scores.predicted[positions]
    after, new = before.copy(), old.copy()
    after[seen], new[seen] = (
        model.score(edited_texts(), total=int(seen.sum())) if exact else score_edits(model, edited_texts, before[seen])
    )
    trials = Trials(
        cases, model.labels, edits, case_numbers, changed, seen, before, after, old, new, model.gives_labels_only
    )
    if model.on_scored:
        with progress("Recording scores", len(edits), "edits") as advance:
            model.on_scored(_instances(trials, advance))
    return trials


def _instances(trials: Trials, advance: Callable[[int], object]) -> Iterator[Instance]:
    rows = zip(trials.case_numbers, trials.edits, trials.after, trials.new, trials.seen, strict=True)
    for number, edit, after, new, seen in rows:
        case = trials.cases[number]
        yield Instance(case, edit.apply(case.text), after, new, edit.name, seen)
        advance(1)
