"""Which stored runs can be compared."""

from collections.abc import Mapping
from pathlib import Path

from sjp_audit.errors import AuditError
from sjp_audit.gate.results import RUN, Results
from sjp_audit.report.files import results_file
from sjp_audit.report.reading import read_results

_DATA_KEYS = {"sha256": "files with another content", "labels": "other labels", "test_cases": "another number of cases"}


def read_finished(path: Path) -> Results:
    results = read_results(results_file(path))
    if any((finding.audit, finding.metric) == (RUN, "export") for finding in results.findings):
        raise AuditError(f"The run in {path} only exported texts. Run it again with their scores.")
    if results.verdict == "error":
        raise AuditError(f"The run in {path} ended in an error, or has not finished. Run it again.")
    if "sha256" not in results.provenance.get("data", {}):
        raise AuditError(f"The run in {path} does not say which data it audited. Run it again.")
    return results


def other_data(one: Mapping[str, str], other: Mapping[str, str]) -> str | None:
    """How two runs' provenance of their data differs. Its path may, since files get moved."""
    return next((words for key, words in _DATA_KEYS.items() if one.get(key) != other.get(key)), None)
