"""What a run shows about the policy itself: limits and waivers that fit nothing, and a ratchet that is out of date."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from sjp_audit.gate.accepted_run import AcceptedFinding, AcceptedRun, key_of
from sjp_audit.gate.excuses import today
from sjp_audit.gate.places import LimitEntry, place_name
from sjp_audit.gate.policy import Policy
from sjp_audit.gate.ratchet import is_better
from sjp_audit.gate.results import RUN, Finding, is_finer
from sjp_audit.gate.verdict import run_error

_NAMES_SHOWN = 3


class Upkeep:
    """`is_whole` says that the selected audits ran all their tests; `left_out` are those not selected."""

    def __init__(self, findings: Sequence[Finding], policy: Policy, *, is_whole: bool, left_out: Collection[str]):
        self._findings, self._policy = findings, policy
        self._gated = [finding for finding in findings if finding.limit]
        self._is_whole = is_whole and not policy.is_sample
        self._left_out = {*left_out, *(finding.audit for finding in findings if finding.is_out_of_budget)}

    def findings(self) -> Iterator[Finding]:
        for entry in self._unused_limits():
            if not self._was_not_assessed(entry):
                yield run_error(
                    f"The policy sets a limit for {entry.name}, which matches no gated finding. "
                    "Compare it with the slices and metrics in results.json, or remove it."
                )
        if run := self._policy.accepted_run:
            measured = set(map(key_of, self._gated))
            known = (each for each in run.findings if each.status != "borderline" and not is_finer(each.slice))
            if lost := [each for each in known if self._ran(each.audit) and key_of(each) not in measured]:
                reason = (
                    f"This run did not measure {_names(lost)}, which did not pass in the accepted run. "
                    "Restore the cases or the audit, or accept this run with `sjp-audit accept`."
                )
                yield Finding(audit=RUN, metric="ratchet", status="inconclusive", blocking=True, reason=reason)

    def notes(self, provenance: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
        for entry in filter(self._was_not_assessed, self._unused_limits()):
            yield f"The limit for {entry.name} was not used, since that was not assessed."
        yield from self._on_waivers()
        if run := self._policy.accepted_run:
            yield from self._on_the_ratchet(run, provenance)

    def _ran(self, audit: str) -> bool:
        """Whether all of its findings are here, so that a missing one means something."""
        return self._is_whole and audit not in self._left_out

    def _unused_limits(self) -> Iterator[LimitEntry]:
        for entry in self._policy.limit:
            if self._ran(entry.audit) and not any(entry.covers(f.audit, f.slice, f.metric) for f in self._gated):
                yield entry

    def _was_not_assessed(self, entry: LimitEntry) -> bool:
        """A language that the data lacks does not count: it may be a slip of the pen."""
        own = [each for each in self._findings if each.audit == entry.audit]
        there = [each for each in own if entry.language in (None, each.slice.get("language"))]
        return all(each.metric == "assessed" for each in there or own)

    def _on_waivers(self) -> Iterator[str]:
        waived = [finding for finding in self._findings if finding.waiver]
        for entry in self._policy.waiver:
            name, count = f"The waiver for {entry.name} (owner: {entry.owner})", sum(map(entry.waives, waived))
            if entry.expires < today():
                yield f"{name} expired on {entry.expires}. Renew or remove it."
            elif count:
                yield f"{name} lets {_count(count)} through until {entry.expires}: {entry.reason}"
            elif self._ran(entry.audit):
                yield f"{name} is unused: nothing that it covers would block. Check or remove it."

    def _on_the_ratchet(self, run: AcceptedRun, provenance: Mapping[str, Mapping[str, str]]) -> Iterator[str]:
        held = sum(bool(each.known) and not each.blocking for each in self._gated)
        yield f"The ratchet lets {_count(held)} through as no worse than on {run.accepted_on}: {run.reason}"
        compared = {
            "data": (run.data_sha256, provenance.get("data", {}).get("sha256")),
            "depth": (run.depth, self._policy.depth),
            "seed": (run.seed, str(self._policy.seed)),
        }
        if changed := [name for name, (then, now) in compared.items() if then and now and then != now]:
            yield (
                f"This run differs from the accepted one in its {' and '.join(changed)}, "
                "so a figure may have moved for that reason and not because of the model."
            )
        known = ((finding, run.find(finding)) for finding in self._gated)
        better = [then for now, then in known if then and then.status != "borderline" and is_better(now, then)]
        if better and not self._policy.is_sample:
            yield f"Better than in the accepted run: {_names(better)}. `sjp-audit accept` tightens the ratchet."


def _names(findings: Sequence[AcceptedFinding]) -> str:
    shown = "; ".join(place_name(each.audit, each.slice, each.metric) for each in findings[:_NAMES_SHOWN])
    return shown + (f" and {len(findings) - _NAMES_SHOWN:,} more" if len(findings) > _NAMES_SHOWN else "")


def _count(findings: int) -> str:
    return f"{findings:,} finding{'' if findings == 1 else 's'}"
