"""The preflight as a whole: load what the gate would load, probe the model, and rehearse."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sjp_audit.errors import AuditError, ModelError
from sjp_audit.gate.policy import Policy
from sjp_audit.models.predictions.model import MissingScore
from sjp_audit.plugin import quick
from sjp_audit.plugin.inputs import Inputs
from sjp_audit.preflight.probe import Probe, probe
from sjp_audit.preflight.quotes import without_quotes
from sjp_audit.preflight.rehearsal import Plan, Rehearsal

CASES_TOKENIZED = 300


@dataclass(frozen=True)
class Preflight:
    inputs: Inputs
    probes: dict[str, Probe]  # For "model" and "baseline", where given.
    model_notes: dict[str, list[str]]
    plans: list[Plan]


def check(policy: Policy, other_audits: Collection[str] = ()) -> Preflight:
    """Raises `AuditError` where the gate could not start. The policy may name `other_audits` too."""
    inputs = Inputs(policy, workers=None)
    test = inputs.test
    policy.check_ratchet()
    _ = inputs.courts, inputs.lexicon  # The gate gives up if these cannot be read.

    # Loading a model tokenizes all of its test cases, to say how many are long.
    few = Inputs(policy, workers=None)
    drawn = sorted(test, key=lambda case: case.lot(policy.seed))[:CASES_TOKENIZED]
    few.dataset, few.test = inputs.dataset, replace(test, items=tuple(drawn))
    few.provenance = inputs.provenance
    try:
        roles = {"model": policy.model, "baseline": None if few.earlier_run else policy.baseline}
        probes = {role: probe(getattr(few, role), few.test) for role, source in roles.items() if source}
    except (ModelError, MissingScore) as error:
        raise AuditError(without_quotes(str(error), few.test.texts)) from None

    if policy.depth == "quick" and "model" in probes:
        size = quick.cases_per_language(few.model.model, test, inputs.annotated)
        inputs.test, inputs.annotated = (each.sample(size, seed=policy.seed) for each in (test, inputs.annotated))
        inputs.validation = inputs.validation and inputs.validation.sample(size, seed=policy.seed)
    plans = Rehearsal(inputs, probes.get("model") or Probe.of_no_model(test.task)).plans()
    policy.check_audit_names({*other_audits, "regression", *(plan.audit for plan in plans)})
    return Preflight(inputs, probes, few.notes, plans)
