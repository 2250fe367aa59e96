"""A finished run, for a notebook. See docs/notebook.md."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sjp_audit.gate.results import Finding, Results
from sjp_audit.report.files import results_file
from sjp_audit.report.reading import read_results
from sjp_audit.report.text import verdict_with_caveats
from sjp_audit.tabular import Row, Tabular, beside, number

_WORST_FIRST = ("error", "fail", "inconclusive", "pass", "skipped", "info")


@dataclass(frozen=True)
class FinishedRun(Tabular):
    results: Results = field(repr=False)

    def _title(self) -> str:
        return f"Verdict: {verdict_with_caveats(self.results)}"

    def _rows(self) -> Iterator[Row]:
        """What blocks comes first, so that the start of the table cannot look better than the whole."""
        return map(_row, sorted(self.results.findings, key=_urgency))


def load_run(path: str | Path = "reports") -> FinishedRun:
    """`path` is a report folder, or its `results.json`."""
    return FinishedRun(read_results(results_file(Path(path).expanduser())))


def _urgency(finding: Finding) -> tuple[bool, int, int]:
    return not finding.blocking, _WORST_FIRST.index(finding.status), len(finding.slice)


def _row(finding: Finding) -> Row:
    limit = finding.limit
    row = {
        **{name: getattr(finding, name) for name in ("audit", "metric", "status", "blocking")},
        "language": finding.slice.get("language"),
        **{name: number(getattr(finding, name)) for name in ("value", "low", "high", "chance")},
        "n": finding.n,
        "rule": limit and limit.rule,
        "limit": number(limit.value if limit else None),
        "cases_needed": number(finding.cases_needed),
        "reason": finding.reason,
    }
    return beside(row, {key: value for key, value in finding.slice.items() if key != "language"}, "slice_")
