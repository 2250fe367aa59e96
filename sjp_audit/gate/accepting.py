"""From a finished run to what the ratchet stores of it."""

from collections import Counter

from sjp_audit.errors import AuditError
from sjp_audit.gate.accepted_run import DECIMALS, AcceptedFinding, AcceptedRun, key_of
from sjp_audit.gate.excuses import today
from sjp_audit.gate.results import RUN, Finding, Results

# Its figures are changes against a baseline that moves on, so one accepted drop would be allowed in every release.
_NEVER_ACCEPTED = "regression"
_NEAR = 0.75
_CASES_TO_COMPARE_A_ZERO = 30  # Against fewer, hardly any later failure could be shown to be worse.


def accept(results: Results, reason: str) -> AcceptedRun:
    if objection := _objection(results):
        raise AuditError(f"This run cannot be accepted. {objection}")
    gated = [finding for finding in results.findings if finding.limit and finding.audit != _NEVER_ACCEPTED]
    uses = Counter(map(key_of, gated))
    faulty = {
        _language_key(each) for each in gated if not each.is_finer and _counts(each) and _is_near_or_beyond_limit(each)
    }
    run = results.provenance.get("run", {})
    return AcceptedRun(
        ratchet=1,
        accepted_on=today(),
        reason=reason,
        data_sha256=results.provenance.get("data", {}).get("sha256"),
        depth=run.get("depth"),
        seed=run.get("seed"),
        findings=[
            stored
            for each in gated
            if uses[key_of(each)] == 1 and (stored := _stored(each, in_faulty_language=_language_key(each) in faulty))
        ],
    )


def _objection(results: Results) -> str | None:
    run = results.provenance.get("run", {})
    on_the_run = {each.metric for each in results.findings if each.audit == RUN}
    if results.verdict == "error":
        return "It ended in an error, or has not finished. Mend that and run the audits again."
    if "replay" in run or "replay" in on_the_run:
        return "It replayed one edit. Run the audits without --audit-replay."
    if run.get("depth") == "quick":
        return "Its depth is `quick`. Run the audits at depth `release`."
    if any(each.is_out_of_budget for each in results.findings):
        return "Its budget ran out. Raise it, and run the audits again."
    if not results.complete:
        return " ".join(["It is incomplete.", *results.left_out, "Run all the audits."])
    if "model" in on_the_run or not any(each.status in ("pass", "fail") for each in results.findings):
        return "It showed nothing about the model, good or bad. Run the audits on more cases."
    return None


def _stored(finding: Finding, *, in_faulty_language: bool) -> AcceptedFinding | None:
    if finding.status == "pass" or finding.value is None or finding.low is None or finding.high is None:
        return None
    status: str = finding.status
    if not _counts(finding):
        # A slice with no sign of a fault is left out, so that its failure is a new one.
        shares_the_fault = in_faulty_language and (finding.low > 0 or finding.n >= _CASES_TO_COMPARE_A_ZERO)
        if not (shares_the_fault or (finding.low > 0 and _is_near_or_beyond_limit(finding))):
            return None
        status = "borderline"
    figures = {name: round(getattr(finding, name), DECIMALS) for name in ("value", "low", "high")}
    return AcceptedFinding.model_validate(finding.model_dump() | figures | {"status": status})


def _counts(finding: Finding) -> bool:
    """It blocks, or would without the policy's leave."""
    return finding.blocking or bool(finding.accepted or finding.excuse)


def _is_near_or_beyond_limit(finding: Finding) -> bool:
    value, limit = finding.value, finding.limit
    if limit is None or value is None:
        return False
    return value > _NEAR * limit.value if limit.rule == "at most" else _NEAR * value < limit.value


def _language_key(finding: Finding) -> tuple[str, str | None, str]:
    return finding.audit, finding.slice.get("language"), finding.metric
