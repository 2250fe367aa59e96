"""Arranging an audit's findings into charts and tables."""

import math
from dataclasses import dataclass
from functools import cached_property

from sjp_audit.gate.results import Audit, CaseView, Finding, ReliabilityCurve, Results, Status, WorstCase
from sjp_audit.grouping import grouped
from sjp_audit.report.ticks import round_step
from sjp_audit.report.wording import is_p_value, places, slice_name

_LARGEST_OPEN_FAMILY = 8
_MOST_URGENT_FIRST = ("error", "fail", "inconclusive", "pass", "info", "skipped")
_MOST_COLUMNS = 6  # More would not fit the width of a page.
_MOST_UNREMARKABLE = 10  # Rows of a chart. These bounds keep the page small, however many slices the data has.
_MOST_FAILURES = 60
_MOST_ROWS = 30
_MOST_CASES = 20
_LOWER_IS_WORSE = ("macro_f1", "f1", "accuracy", "precision", "recall", "alignment_auc")


@dataclass(frozen=True)
class Chart:
    """Findings of one metric on one axis."""

    metric: str
    findings: list[Finding]
    ticks: list[float]
    total: int  # Before it was cut to the worst.

    @property
    def has_one_limit(self) -> bool:
        return all(finding.limit == self.findings[0].limit for finding in self.findings)

    def x(self, value: float) -> str:
        return f"{100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2f}%"


@dataclass(frozen=True)
class Table:
    """Figures for information: metrics across, slices down."""

    metrics: list[str]
    rows: dict[str, dict[str, Finding]]
    total: int  # Rows before it was cut to the most notable.

    @cached_property
    def longest_bar(self) -> float:
        """Zero unless the table is one column of figures that bars can show."""
        values = [finding.value or 0 for cells in self.rows.values() for finding in cells.values()]
        return max(values) if len(self.metrics) == 1 and min(values) >= 0 else 0


@dataclass(frozen=True)
class Group:
    """The findings of one test whose slices are cut the same way."""

    test: str
    keys: tuple[str, ...]  # Beyond the language.
    charts: list[Chart]
    tables: list[Table]
    is_open: bool
    failures: int


@dataclass(frozen=True)
class Section:
    audit: Audit
    status: Status
    deciding: Finding | None  # The one finding that best explains the status.
    findings: list[Finding]
    groups: list[Group]
    diagrams: dict[str, list[ReliabilityCurve]]
    worst_cases: list[WorstCase]
    views: dict[bool, list[CaseView]]  # By whether they carry experts' labels.

    @property
    def conclusions(self) -> dict[str, str]:
        """Each sentence once, with the slices that it holds for unless that is just all cases."""
        return {
            sentence: places([each.slice for each in alike])
            for sentence, alike in grouped(self.audit.conclusions, lambda each: each.sentence).items()
        }

    @property
    def problems(self) -> dict[tuple[Status, str], str]:
        """Errors and what was not assessed, each once, with its slices."""
        messages = grouped((f for f in self.findings if not f.is_figure), lambda f: (f.status, f.reason or ""))
        return {message: places([each.slice for each in alike]) for message, alike in messages.items()}

    @property
    def excuse(self) -> str | None:
        return excuse_of(self.deciding) if self.deciding else None

    @property
    def is_unsettled(self) -> bool:
        """An audit that only a failure can block has neither failed nor passed."""
        return self.status == "inconclusive" and not (self.blocks or self.excuse)

    @property
    def blocks(self) -> bool:
        return bool(self.deciding and self.deciding.blocking)


def sections(results: Results) -> list[Section]:
    by_audit = grouped(results.findings, lambda finding: finding.audit)
    found = (_section(audit, by_audit.get(audit.name, [])) for audit in results.audits)
    return sorted(
        found,
        key=lambda each: (not each.blocks, _MOST_URGENT_FIRST.index("info" if each.is_unsettled else each.status)),
    )


def excuse_of(finding: Finding) -> str | None:
    """Why a finding that did not pass leaves the gate open, if the policy is why."""
    if finding.blocking or finding.status not in ("fail", "inconclusive"):
        return None
    if finding.waiver and not finding.waiver.expired:
        return "waived"
    if finding.known and not finding.known.is_worse:
        return "known"
    return "accepted" if finding.accepted else None


def _section(audit: Audit, findings: list[Finding]) -> Section:
    measured = [finding for finding in findings if finding.is_figure]
    groups = grouped(measured, lambda f: (_test_name(f), tuple(key for key in f.slice if key != "language")))
    deciding = min(findings, key=_least_telling, default=None)
    return Section(
        audit,
        deciding.status if deciding else "skipped",
        deciding,
        findings,
        groups=[_group(test, keys, members) for (test, keys), members in sorted(groups.items(), key=_coarsest_first)],
        diagrams=grouped(audit.reliability, lambda curve: slice_name(curve.slice)),
        worst_cases=list({(case.case, case.summary): case for case in audit.worst_cases}.values())[:_MOST_CASES],
        views=grouped(
            sorted(audit.case_views, key=lambda view: -view.priority)[:_MOST_CASES],
            lambda view: any(passage.label for passage in view.passages),
        ),
    )


def _least_telling(finding: Finding) -> tuple[bool, bool, bool, bool, int, bool, bool, float]:
    """What blocks, then what would but for the policy, then what has a limit: the gravest, over the most cases."""
    is_fault = finding.blocking or finding.status == "fail" or bool(excuse_of(finding))
    return (
        not finding.blocking,
        not is_fault,
        not (is_fault or finding.limit),
        finding.is_finer and not is_fault,
        _MOST_URGENT_FIRST.index(finding.status),
        finding.is_finer,
        bool(finding.slice),
        -_excess(finding) if is_fault and finding.slice else 0,
    )


def _excess(finding: Finding) -> float:
    """How far the end of the interval that is kindest to the model lies beyond the limit."""
    if not finding.limit or finding.low is None or finding.high is None:
        return 0
    return finding.low - finding.limit.value if finding.limit.rule == "at most" else finding.limit.value - finding.high


def _coarsest_first(group: tuple[tuple[str, tuple[str, ...]], list[Finding]]) -> tuple[bool, int]:
    (_, keys), members = group
    return bool(keys), len(members) if keys else 0


def _group(test: str, keys: tuple[str, ...], findings: list[Finding]) -> Group:
    gated = grouped((finding for finding in findings if finding.limit), lambda finding: finding.metric)
    is_large = len({slice_name(finding.slice) for finding in findings}) > _LARGEST_OPEN_FAMILY
    failures = sum(finding.status == "fail" for finding in findings)
    return Group(
        test,
        keys,
        charts=[_chart(metric, members, is_cut=bool(keys) and is_large) for metric, members in gated.items()],
        tables=_tables([finding for finding in findings if not finding.limit], _MOST_COLUMNS if keys else None),
        is_open=bool(failures) or not (keys and is_large),
        failures=failures,
    )


def _chart(metric: str, findings: list[Finding], *, is_cut: bool) -> Chart:
    shown = findings
    if is_cut:
        failures = sum(finding.status == "fail" for finding in findings)
        ranked = sorted(findings, key=lambda each: (each.status != "fail", *worst_first(each)))
        shown = ranked[: min(max(failures, _MOST_UNREMARKABLE), _MOST_FAILURES)]
    return Chart(metric, shown, _ticks(shown), len(findings))


def _tables(findings: list[Finding], most_metrics: int | None) -> list[Table]:
    metrics = list(dict.fromkeys(finding.metric for finding in findings))
    rows = {
        row: {each.metric: each for each in members}
        for row, members in grouped(findings, lambda each: slice_name(each.slice)).items()
    }
    if len(rows) > _MOST_ROWS:
        rows = dict(sorted(rows.items(), key=lambda row: _most_notable_first(row[1], metrics[0])))
    step = most_metrics or len(metrics) or 1
    tables = []
    for part in (metrics[start : start + step] for start in range(0, len(metrics), step)):
        cut = [(row, own) for row, cells in rows.items() if (own := {key: cells[key] for key in part if key in cells})]
        tables.append(Table(part, dict(cut[:_MOST_ROWS]), len(cut)))
    return tables


def _most_notable_first(cells: dict[str, Finding], leading: str) -> tuple[float, ...]:
    """By the sound test if there is one, then by any p-value, else by the table's first column."""
    values = {metric: each.value for metric, each in cells.items() if each.value is not None}
    if p_values := [value for metric, value in values.items() if is_p_value(metric)]:
        return 0, values.get("q_value", 1), min(p_values)
    if leading not in values:
        return (2,)
    return 1, values[leading] if leading in _LOWER_IS_WORSE else -abs(values[leading])


def worst_first(finding: Finding) -> tuple[bool, float]:
    sign = 1 if finding.limit and finding.limit.rule == "above" else -1
    return not finding.blocking, sign * (finding.value or 0)


def _ticks(findings: list[Finding]) -> list[float]:
    """At most six round numbers that span zero, every interval and every limit."""
    values = [
        0,
        *(
            end
            for finding in findings
            for end in (finding.low, finding.high, finding.value, finding.chance)
            if end is not None
        ),
        *(finding.limit.value * 1.1 for finding in findings if finding.limit),
    ]
    low, high = min(values), max(values) or 1
    step = round_step(high - low)
    return [number * step for number in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _test_name(finding: Finding) -> str:
    return (finding.test or "").rpartition("::")[2].partition("[")[0]
