"""Cases, the unit of every audit."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sjp_audit.data.task import Task
from sjp_audit.grouping import grouped
from sjp_audit.tabular import Row, Tabular, beside

SpanLabel = Literal["supports", "opposes", "neutral", "lower court"]
RATIONALE_LABELS: tuple[SpanLabel, ...] = ("supports", "opposes", "neutral")


@dataclass(frozen=True, slots=True)
class Span:
    """A marked stretch of a case's text, in characters."""

    start: int
    end: int
    label: SpanLabel
    annotator: str | None = None


@dataclass(frozen=True, slots=True)
class Insertion:
    """A row of a published lower-court table: the case's text with `court` already in it."""

    court: str
    text: str


@dataclass(frozen=True, slots=True)
class Occlusion:
    """A row of a published occlusion table: the case's text with `removed` already taken out."""

    label: SpanLabel
    removed: str
    text: str
    source: str  # The file's name: sets 1 to 4 are published as separate files.
    size: int = 1  # Its set: the number of spans taken out.
    annotator: str | None = None
    weight: float = 1  # The rows of the whole set that it stands for, if the table is a sample.


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Case:
    id: str
    text: str
    label: str
    language: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict, hash=False)
    spans: tuple[Span, ...] = ()
    insertions: tuple[Insertion, ...] = ()
    occlusions: tuple[Occlusion, ...] = ()
    annotators: tuple[str, ...] = ()  # Everyone who read the case, those who marked nothing included.
    _lots: dict[int, int] = field(default_factory=dict, init=False, repr=False, compare=False)  # By seed.

    @property
    def has_rationales(self) -> bool:
        return any(each.label in RATIONALE_LABELS for marks in (self.spans, self.occlusions) for each in marks)

    @property
    def spans_by_annotator(self) -> dict[str | None, list[Span]]:
        """In order of name. Spans without an annotator are under `None`."""
        marked: dict[str | None, list[Span]] = {name: [] for name in self.annotators}
        for span in self.spans:
            marked.setdefault(span.annotator, []).append(span)
        return {name: marked[name] for name in sorted(marked, key=lambda name: name or "")}

    @property
    def key(self) -> str:
        """Language plus id, since ids repeat across languages."""
        return f"{self.language}/{self.id}" if self.language else self.id

    def lot(self, seed: int) -> int:
        """A random number that depends on the text alone, so that row order changes no draw."""
        if seed not in self._lots:
            self._lots[seed] = int.from_bytes(hashlib.blake2b(f"{seed}:{self.text}".encode(), digest_size=8).digest())
        return self._lots[seed]


@dataclass(frozen=True)
class Cases(Tabular):
    """Cases of one task."""

    task: Task
    items: tuple[Case, ...] = field(repr=False)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Hypothesis ignores `repr=False`, and would print every text when an audit fails."""
        printer.text(f"<{len(self):,} cases>")

    def _title(self) -> str:
        return f"{len(self):,} cases"

    def _rows(self) -> Iterator[Row]:
        for case in self:
            row = {"case": case.key, "id": case.id, "language": case.language, "label": case.label, "text": case.text}
            yield beside({**row, "spans": len(case.spans)}, case.metadata, "metadata_")

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Case]:
        return iter(self.items)

    def __getitem__(self, index: int) -> Case:
        return self.items[index]

    @property
    def texts(self) -> list[str]:
        return [case.text for case in self]

    @property
    def label_numbers(self) -> list[int]:
        return [self.task.labels.index(case.label) for case in self]

    @property
    def languages(self) -> list[str]:
        return sorted({case.language for case in self if case.language})

    def where(self, keep: Callable[[Case], object]) -> "Cases":
        return replace(self, items=tuple(filter(keep, self)))

    def in_language(self, language: str | None) -> "Cases":
        """One language's cases, or all for `None`."""
        return self if language is None else self.where(lambda case: case.language == language)

    def sample(self, per_language: int, *, seed: int = 0) -> "Cases":
        drawn = grouped(sorted(self, key=lambda case: (case.lot(seed), case.label)), lambda case: case.language)
        return replace(self, items=tuple(case for cases in drawn.values() for case in cases[:per_language]))
