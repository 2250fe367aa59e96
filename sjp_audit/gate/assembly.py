"""Putting the records of single tests, from however many workers, together into one result."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from platform import python_version

from pydantic import BaseModel

from sjp_audit.gate.policy import Policy
from sjp_audit.gate.results import Audit, Finding, NotAssessed, Results
from sjp_audit.gate.upkeep import Upkeep
from sjp_audit.gate.verdict import findings_on_the_run, lets_through, not_assessed, run_error, verdict_of


class Selection(BaseModel):
    tests: list[str] = []  # The audit tests that the run set out to do, in order.
    other_audits: list[str] = []  # Audits that lie beside them and have no test in the run.
    skipped_files: list[Finding] = []  # For audit files that skipped themselves when imported.
    narrowed: bool = False  # Some tests of the selected audits may have been left out.


class Record(BaseModel):
    """All that one test knows. It travels as JSON, since an xdist controller sees nothing else of a worker."""

    test: str
    audit: Audit
    findings: list[Finding]
    selection: Selection
    provenance: dict[str, dict[str, str]]
    notes: dict[str, list[str]]
    counts: dict[str, int] = {}  # Of the texts that were scored, or found in the cache, during this test.


def assemble(records: Sequence[Record], errors: Sequence[str], policy: Policy) -> Results:
    """`errors` are what went wrong outside the audits' own tests."""
    selection = records[0].selection if records else Selection()
    position = {test: number for number, test in enumerate(selection.tests)}
    records = sorted(records, key=lambda record: position.get(record.test, len(position)))
    audits = _merge_audits(records)
    findings = [finding for record in records for finding in record.findings]
    findings += [*selection.skipped_files, *map(run_error, errors)]
    provenance = {"run": _describe_run(policy)}
    for subject, facts in (each for record in records for each in record.provenance.items()):
        provenance[subject] = provenance.get(subject, {}) | facts  # Only a worker that ran the model knows how.
    if counted := dict.fromkeys(name for record in records for name in record.counts):
        sums = {name: str(sum(record.counts.get(name, 0) for record in records)) for name in counted}
        provenance["cache"] = sums | provenance.get("cache", {})

    left_out = []
    if selection.other_audits:
        left_out.append(f"These audits were not selected: {', '.join(selection.other_audits)}.")
    if selection.narrowed:
        left_out.append("The selection was narrowed to some tests of an audit.")
    if unfinished := len(position.keys() - {record.test for record in records}):
        left_out.append(f"{unfinished} of {len(position)} selected tests did not finish.")
        if lets_through(verdict_of(findings), policy):
            findings.append(run_error("The run ended before all its audits had finished."))
    elif not records or verdict_of(findings) == "error":
        left_out.append("An error kept audits from finishing." if findings else "No audit was selected.")

    whole_audits, notes = not (selection.narrowed or unfinished), _merge_notes(records)
    if records and verdict_of(findings) != "error" and not policy.export_texts:
        upkeep = Upkeep(findings, policy, is_whole=whole_audits, left_out=selection.other_audits)
        if remarks := list(upkeep.notes(provenance)):
            notes["policy"] = _union(notes.get("policy", []), remarks)
        if accepted := policy.accepted_run:
            provenance["ratchet"] = {"file": str(policy.ratchet), "accepted_on": str(accepted.accepted_on)}
        findings += list(upkeep.findings())
    findings += findings_on_the_run(findings, audits, policy, whole_audits=whole_audits, loaded=provenance)
    return Results(
        verdict=verdict_of(findings),
        complete=not left_out,
        left_out=left_out,
        not_assessed=not_assessed(findings)
        + [NotAssessed(audit=name, reason="It was not selected.") for name in selection.other_audits],
        provenance=provenance,
        notes=notes,
        audits=audits,
        findings=findings,
    )


def _merge_audits(records: Sequence[Record]) -> list[Audit]:
    merged: dict[str, Audit] = {}
    for part in (record.audit for record in records):
        whole = merged.setdefault(part.name, Audit(name=part.name, required=part.required))
        whole.claims = _union(whole.claims, part.claims)
        whole.notes = _union(whole.notes, part.notes)
        whole.worst_cases += part.worst_cases
        whole.reliability += part.reliability
        whole.case_views += part.case_views
        whole.conclusions += part.conclusions
        whole.exhibits += part.exhibits
        whole.counterexamples += part.counterexamples
    return list(merged.values())


def _merge_notes(records: Sequence[Record]) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    for record in records:
        for subject, notes in record.notes.items():
            merged[subject] = _union(merged.get(subject, []), notes)
    return merged


def _union(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys(first + second))


def _describe_run(policy: Policy) -> dict[str, str]:
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "depth": policy.depth,
        "seed": str(policy.seed),
        "sjp_audit": version("sjp-audit"),
        "python": python_version(),
        **({"replay": "yes"} if policy.replay else {}),
    }
