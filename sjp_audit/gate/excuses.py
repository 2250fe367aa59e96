"""What lets a finding through although it did not pass. None of it changes a status."""

from datetime import UTC, date, datetime

from sjp_audit.gate.accepted_run import AcceptedRun
from sjp_audit.gate.policy import Policy
from sjp_audit.gate.ratchet import is_worse, lost_evidence
from sjp_audit.gate.results import Finding, KnownFinding, Waiver


def today() -> date:
    return datetime.now(UTC).date()


def apply_excuses(finding: Finding, policy: Policy) -> None:
    """A waiver goes before the ratchet, or accepting a run would do away with its expiry."""
    if finding.status not in ("fail", "inconclusive") or finding.is_out_of_budget:
        return
    accepted_run = policy.accepted_run if finding.limit else None
    if accepted_run and _hides_a_known_failure(finding, accepted_run, policy):
        finding.blocking = True
    if finding.blocking and finding.status == "inconclusive":
        finding.accepted = policy.acceptance(finding.audit, finding.slice)
        finding.blocking = finding.accepted is None
    if finding.blocking:
        _waive(finding, policy)
    if finding.blocking and accepted_run and not finding.waiver:
        _compare(finding, accepted_run, policy)


def _hides_a_known_failure(finding: Finding, run: AcceptedRun, policy: Policy) -> bool:
    """Where only a failure blocks, as in `groups`, less evidence would otherwise open the gate."""
    accepted = run.find(finding)
    if not accepted or accepted.status != "fail" or finding.is_finer:
        return False
    return lost_evidence(finding, accepted, is_sample=policy.is_sample) is not None


def _waive(finding: Finding, policy: Policy) -> None:
    entry = max((each for each in policy.waiver if each.waives(finding)), key=lambda each: each.expires, default=None)
    if entry:
        finding.blocking = entry.expires < today()
        finding.waiver = Waiver(reason=entry.reason, owner=entry.owner, expires=entry.expires, expired=finding.blocking)
        if finding.blocking:
            _explain(finding, f"Its waiver expired on {entry.expires}.")


def _compare(finding: Finding, run: AcceptedRun, policy: Policy) -> None:
    if not (accepted := run.find(finding)):
        return
    objection = lost_evidence(finding, accepted, is_sample=policy.is_sample)
    if not objection and is_worse(finding, accepted):
        objection = f"It is worse than the {accepted.value:.4f} accepted on {run.accepted_on}."
    finding.blocking = objection is not None
    finding.known = KnownFinding(
        value=accepted.value, accepted_on=run.accepted_on, reason=run.reason, is_worse=finding.blocking
    )
    if objection:
        _explain(finding, objection)


def _explain(finding: Finding, sentence: str) -> None:
    finding.reason = f"{sentence} {finding.reason or ''}".strip()
