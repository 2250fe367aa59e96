"""Reading a stored `results.json`."""

import json
from pathlib import Path

from pydantic import ValidationError

from sjp_audit.errors import AuditError, first_problem
from sjp_audit.gate.results import Results
from sjp_audit.gate.verdict import verdict_of

_REMEDY = "Restore it, or run the audits again."


def read_results(file: Path) -> Results:
    try:
        stored = json.loads(file.read_bytes())
    except OSError as error:
        raise AuditError(f"{file} cannot be read: {error.strerror}. Give the report folder of a run.") from error
    except (ValueError, RecursionError) as error:
        raise AuditError(f"{file} is damaged, or is no JSON: {error}. {_REMEDY}") from error
    if not isinstance(stored, dict) or "schema" not in stored:
        raise AuditError(f"{file} holds no results of an audit. Give the results.json of a report folder.")
    if isinstance(schema := stored["schema"], int) and schema > Results.model_fields["schema_version"].default:
        raise AuditError(f"{file} has schema {schema}, which is newer than this version reads. Upgrade sjp-audit.")
    try:
        results = Results.model_validate(stored)
    except ValidationError as error:
        raise AuditError(f"{file} is damaged at {first_problem(error)}. {_REMEDY}") from error
    if results.verdict != (earned := verdict_of(results.findings)):
        raise AuditError(f"{file} has the verdict {results.verdict}, but its findings give {earned}. {_REMEDY}")
    return results
