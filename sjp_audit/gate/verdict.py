"""From all tests' findings to the verdict on a run."""

from collections.abc import Container, Iterable, Iterator, Sequence

from sjp_audit.gate.policy import Policy
from sjp_audit.gate.results import RUN, Audit, Finding, NotAssessed, Verdict

_WORST_FIRST: tuple[Verdict, ...] = ("error", "fail", "inconclusive")


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    blocking = {finding.status for finding in findings if finding.blocking}
    return next((status for status in _WORST_FIRST if status in blocking), "pass")


def lets_through(verdict: Verdict, policy: Policy) -> bool:
    return verdict == "pass" or (verdict == "inconclusive" and policy.allow_inconclusive)


def run_error(message: str) -> Finding:
    return Finding(audit=RUN, metric="error", status="error", blocking=True, reason=message)


def findings_on_the_run(
    findings: Sequence[Finding], audits: Sequence[Audit], policy: Policy, *, whole_audits: bool, loaded: Container[str]
) -> Iterator[Finding]:
    """What keeps the gate shut although no single finding does."""

    def unproven(metric: str, reason: str, audit: str = RUN) -> Finding:
        return Finding(audit=audit, metric=metric, status="inconclusive", blocking=True, reason=reason)

    verdict = verdict_of(findings)
    if verdict == "error":
        return
    for audit in audits:
        own = [finding for finding in findings if finding.audit == audit.name]
        gated = {finding.metric for finding in own if finding.limit}
        if audit.required and all(f.status == "info" or (f.is_finer and not (f.blocking or f.excuse)) for f in own):
            yield unproven("assessed", "This audit is required, but checked nothing that could block.", audit.name)
        if whole_audits and gated and (unused := sorted(policy.limits.get(audit.name, {}).keys() - gated)):
            yield run_error(
                f"The policy sets `limits.{audit.name}.{unused[0]}`, but it gates on {', '.join(sorted(gated))}."
            )
    if verdict == "pass" and not any(map(_is_settled, findings)):
        yield unproven("assessed", "Nothing was shown to be within a limit, so nothing speaks for the model.")
    for role, given in (("model", policy.model), ("baseline", policy.baseline)):
        if given and role not in loaded:
            yield unproven(role, f"A {role} was given, but no audit that ran has used it.")
    if policy.replay and verdict == "pass":
        yield unproven("replay", "A replay shows one edit and cannot pass a model. Run without it.")
    if policy.depth == "quick" and verdict != "fail":
        yield unproven("depth", "Depth `quick` can find a failure but cannot pass a model. Run at depth `release`.")


def _is_settled(finding: Finding) -> bool:
    """A failure that someone answers for is a result too. Waiving only the lack of one is not."""
    return finding.status == "pass" or bool(finding.excuse and (finding.status == "fail" or finding.known))


def not_assessed(findings: Iterable[Finding]) -> list[NotAssessed]:
    return [
        NotAssessed(audit=finding.audit, slice=finding.slice, reason=finding.reason or "")
        for finding in findings
        if finding.is_gap and finding.audit != RUN
    ]
