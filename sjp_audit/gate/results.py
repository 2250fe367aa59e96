"""The record of a run, stored as `results.json`. Every view is drawn from it.

Users keep these files: add fields with defaults, and never change the meaning of one.
"""

import hashlib
from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Status = Literal["pass", "fail", "inconclusive", "info", "skipped", "error"]
Verdict = Literal["pass", "fail", "inconclusive", "error"]
Slice = dict[str, str]

_HIDDEN = "hidden-"
RUN = "run"  # The `audit` of findings about the run itself.
BUDGET = "budget"  # The `metric` of a finding that says that the budget ran out.


class Limit(BaseModel):
    rule: Literal["at most", "above"]
    value: float

    def judge(self, low: float, high: float) -> Status:
        below, above = high <= self.value, low > self.value
        if not (below or above):
            return "inconclusive"
        return "pass" if below == (self.rule == "at most") else "fail"


class Waiver(BaseModel):
    reason: str
    owner: str
    expires: date  # The last day on which it holds.
    expired: bool = False  # On the day of the run. Then the finding blocks again.


class KnownFinding(BaseModel):
    """The same finding in the run that the ratchet accepted."""

    value: float | None
    accepted_on: date
    reason: str
    is_worse: bool = False  # Then the finding blocks again.


class Finding(BaseModel):
    audit: str
    slice: Slice = {}
    metric: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    status: Status
    blocking: bool = False
    limit: Limit | None = None
    chance: float | None = None
    confidence: float | None = None  # Of the interval: above 0.95 where it is corrected for multiple testing.
    cases_needed: int | None = None
    reason: str | None = None
    doubted: bool = False  # Many cases were missed or repeat a text, or the figure was not earned.
    stopped_early: bool = False  # The data has more cases for it than were drawn.
    accepted: str | None = None  # The policy's reason for letting it through as inconclusive.
    waiver: Waiver | None = None
    known: KnownFinding | None = None
    test: str | None = None

    @property
    def is_figure(self) -> bool:
        """Otherwise it is a message: an error, or something not assessed."""
        return self.limit is not None or self.status == "info"

    @property
    def is_gap(self) -> bool:
        """It says what was not assessed."""
        return self.metric == "assessed" or self.is_out_of_budget

    @property
    def is_out_of_budget(self) -> bool:
        return self.metric == BUDGET and not self.is_figure

    @property
    def is_finer(self) -> bool:
        return is_finer(self.slice)

    @property
    def excuse(self) -> str | None:
        """Why it does not block, where a waiver or the ratchet is the reason."""
        if self.waiver and not self.waiver.expired:
            return f"{self.status}, waived by {self.waiver.owner} until {self.waiver.expires}: {self.waiver.reason}"
        if self.known and not self.known.is_worse:
            return f"{self.status}, known since {self.known.accepted_on} and no worse: {self.known.reason}"
        return None


class WorstCase(BaseModel):
    slice: Slice
    case: str
    summary: str
    before: str
    removed: str
    inserted: str
    after: str


class ReliabilityCurve(BaseModel):
    slice: Slice
    name: str
    counts: list[int]
    confidence: list[float]
    accuracy: list[float]


class Passage(BaseModel):
    text: str
    label: str | None = None
    effect: float | None = None  # Positive if the passage moves the model towards the view's `outcome`.
    dispute: float = 0  # How far the effect goes against the label.


class CaseView(BaseModel):
    slice: Slice
    case: str
    summary: str
    outcome: str
    passages: list[Passage]
    unit: Literal["probability", "log-odds"]
    priority: float


class Change(BaseModel):
    before: str
    removed: str
    inserted: str
    after: str


class Counterexample(BaseModel):
    slice: Slice
    case: str
    summary: str
    changes: list[Change]
    replay: str  # The value for `--audit-replay`.
    command: str | None = None  # The whole command line that replays it.


class Bar(BaseModel):
    name: str
    parts: list[float]
    remark: str = ""


class BarChart(BaseModel):
    slice: Slice
    title: str
    caption: str
    series: list[str]
    bars: list[Bar]


class Listing(BaseModel):
    slice: Slice
    title: str
    caption: str
    columns: list[str]
    rows: list[list[str]]


class Conclusion(BaseModel):
    slice: Slice
    sentence: str


class Audit(BaseModel):
    """What an audit shows beside its findings."""

    name: str
    required: bool = False
    claims: list[str] = []  # The docstrings of its tests.
    notes: list[str] = []
    worst_cases: list[WorstCase] = []
    reliability: list[ReliabilityCurve] = []
    case_views: list[CaseView] = []
    conclusions: list[Conclusion] = []
    exhibits: list[BarChart | Listing] = []
    counterexamples: list[Counterexample] = []


class NotAssessed(BaseModel):
    audit: str
    slice: Slice = {}
    reason: str


class Results(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    schema_version: Literal[1] = Field(default=1, alias="schema")
    verdict: Verdict
    complete: bool
    hides_text: bool = False  # No text of a case is in the results.
    left_out: list[str] = []  # Why the run is not complete.
    not_assessed: list[NotAssessed] = []
    provenance: dict[str, dict[str, str]] = {}
    notes: dict[str, list[str]] = {}  # On the "data" and on the "model".
    audits: list[Audit] = []
    findings: list[Finding]


def is_finer(slice: Slice) -> bool:
    return bool(slice.keys() - {"language"})


def hidden_alias(value: str) -> str:
    """What `hide_text` shows for a slice's value: the same in every run, and short enough that many words share it."""
    return value if value.startswith(_HIDDEN) else _HIDDEN + hashlib.sha256(value.encode()).hexdigest()[:4]
