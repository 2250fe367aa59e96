"""An earlier run's folder as the baseline."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from sjp_audit.errors import AuditError, PolicyError
from sjp_audit.gate.policy import Policy
from sjp_audit.loading import is_model_folder
from sjp_audit.models.predictions.earlier_run import COLUMNS, EarlierRun
from sjp_audit.report.comparison.finished import other_data, read_finished
from sjp_audit.report.files import CSV, PARQUET, RESULTS
from sjp_audit.report.scores import FORMAT, MARK

if TYPE_CHECKING:
    import pandas as pd


def run_folder(source: str | None) -> Path | None:
    """The folder of the run that `source` names, if it names one."""
    path = Path(source or "").expanduser()
    folder = path.parent if path.name in (RESULTS, PARQUET) else path
    return folder if source and (folder / RESULTS).is_file() and not is_model_folder(folder) else None


def replacing_baseline(source: object, report: Path) -> PolicyError | None:
    path = Path(str(source)).expanduser().resolve()
    if not source or (path.parent if path.name in (RESULTS, PARQUET, CSV) else path) != report.resolve():
        return None
    return PolicyError(
        f"The baseline {source} is this run's own report, which a run replaces when it starts. It was left as it is. "
        "Copy it to another folder and give that as the baseline, or choose another --audit-report."
    )


def load_earlier_run(folder: Path, data: Mapping[str, str], policy: Policy) -> EarlierRun:
    """`data` is this run's provenance of its data."""
    provenance = read_finished(folder).provenance
    if difference := other_data(provenance["data"], data):
        raise PolicyError(
            f"The run in {folder} audited different data ({provenance['data'].get('source')}: {difference}). "
            "Run its model on this data, or give that model as the baseline."
        )
    run = provenance.get("run", {})
    for key, ours in (("seed", str(policy.seed)), ("depth", policy.depth)):
        if run.get(key) != ours:
            raise PolicyError(
                f"The run in {folder} had the {key} {run.get(key)} and this one has {ours}, so their edits differ. "
                f"Pass --audit-{key}={run.get(key)}, or give its model as the baseline."
            )
    model = provenance.get("model", {})
    described = {
        "kind": "earlier run",
        "run": run.get("id"),
        "model": model.get("source"),
        "sha256": model.get("sha256"),
    }
    scores = _read_scores(folder / PARQUET, run.get("id"))
    return EarlierRun(scores, {key: value for key, value in described.items() if value})


def _read_scores(file: Path, run_id: str | None) -> "pd.DataFrame":
    remedy = "Run it again, or give its model as the baseline."
    if not file.is_file():
        raise AuditError(f"The run in {file.parent} has no {PARQUET}. {remedy}")
    try:
        with pq.ParquetFile(file) as stored:
            schema = stored.schema_arrow
            mark = json.loads((schema.metadata or {})[MARK])
            if mark["format"] > FORMAT:
                raise AuditError(f"{file} was written by a later version of sjp-audit. Upgrade it.")
            if mark["run"] != run_id:
                raise AuditError(f"{file} is from another run than the {RESULTS} beside it. {remedy}")
            columns = [*COLUMNS, *(name for name in schema.names if name.startswith("p_"))]
            scores: pd.DataFrame = stored.read(columns).to_pandas()[columns]
    except (OSError, pa.ArrowException, LookupError, ValueError) as error:
        raise AuditError(f"{file} is damaged, or was changed after the run. {remedy}") from error
    return scores
