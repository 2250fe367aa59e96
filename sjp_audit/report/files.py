"""Writing the report folder."""

import os
from pathlib import Path

from sjp_audit.errors import AuditError
from sjp_audit.gate.results import Results
from sjp_audit.report.html import render


def write_report(results: Results, folder: Path) -> Path:
    """Write `results.json` and `index.html`, each whole or not at all, and return the page's path."""
    contents = {"results.json": results.model_dump_json(indent=1), "index.html": render(results)}
    drafts = {name: folder / f".{name}.{os.getpid()}" for name in contents}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for name, draft in drafts.items():
                draft.write_text(contents[name], encoding="utf-8")
            for name, draft in drafts.items():
                draft.replace(folder / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise AuditError(
            f"The report cannot be written to {folder}: {error.strerror}. Choose another --audit-report."
        ) from error
    return folder / "index.html"
