"""Writing the tables, all or none."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sjp_audit.data.cases import Cases
from sjp_audit.drafts import drafts_for
from sjp_audit.errors import AuditError, NotAssessable
from sjp_audit.export.tables import Layout, Table, lower_court_table, occlusion_tables
from sjp_audit.perturbations.courts import Gazetteer
from sjp_audit.progress import progress


@dataclass(frozen=True)
class Export:
    rows: dict[Path, int]
    notes: tuple[str, ...]


def export_sets(
    cases: Cases, folder: str | Path, *, courts: Gazetteer | None = None, depth: str = "release", seed: int = 0
) -> Export:
    """Build the sets from the cases' spans and courts, and write them into `folder`. No file is overwritten."""
    folder = Path(folder).expanduser()
    if any(case.insertions or case.occlusions for case in cases):
        raise AuditError("The data consists of such sets already. Give the cases that they are to be built from.")
    layout = Layout(cases)
    tables: list[Table] = []
    notes = []
    try:
        tables += occlusion_tables(cases, layout, depth, seed)
    except NotAssessable:
        notes.append("No occlusion sets: no case has `supports`, `opposes` or `neutral` spans.")
    try:
        tables.append(lower_court_table(cases, layout, courts or Gazetteer(), depth, seed))
    except NotAssessable as gap:
        notes.append(f"No lower-court set. {str(gap).replace('--audit-', '--')}")
    if not tables:
        raise NotAssessable(" ".join(["There is nothing to export.", *notes]))
    if samples := [table.name for table in tables if table.is_sample]:
        notes.append(f"Weighted samples: {', '.join(samples)}. Depth `full` writes every combination.")
    _write(tables, folder)
    return Export({folder / table.name: table.size for table in tables}, tuple(notes))


def _write(tables: Sequence[Table], folder: Path) -> None:
    # Any set left from another export would be read back along with these.
    if taken := sorted(path for pattern in ("test_occ_*", "test_lci*") for path in folder.glob(pattern)):
        raise AuditError(f"{taken[0]} is there already. Choose another folder, or delete the earlier sets.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with drafts_for(folder) as drafts, progress("Writing", sum(each.size for each in tables), "rows") as advance:
            for table in tables:
                with (drafts / table.name).open("w", encoding="utf-8", newline="\n") as file:
                    for row in table.rows:
                        file.write(f"{json.dumps(row, ensure_ascii=False)}\n")
                        advance(1)
    except OSError as error:
        raise AuditError(f"The sets cannot be written to {folder}: {error.strerror}. Choose another folder.") from error
