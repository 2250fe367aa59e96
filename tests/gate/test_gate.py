from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sjp_audit.errors import PolicyError
from sjp_audit.gate.assembly import Record, Selection, assemble
from sjp_audit.gate.gate import Gate
from sjp_audit.gate.policy import Policy
from sjp_audit.gate.results import Audit
from sjp_audit.measures.metric import Metric, rate
from sjp_audit.statistics.estimate import Estimate


def flips(events, cases, **fields):
    return replace(rate("flip_rate", np.arange(cases) < events), **fields)


def gate(required=False, language="fr", **policy):
    return Gate(Audit(name="lower_court", required=required), Policy(**policy), {"language": language})


def checked(*metrics, **settings):
    (each := gate(**settings)).check(*metrics)
    return each


def run(*gates, unfinished=(), errors=()):
    selection = Selection(tests=[*map(str, range(len(gates))), *unfinished])
    records = [
        Record(test=str(n), audit=each.audit, findings=each.findings, selection=selection, provenance={}, notes={})
        for n, each in enumerate(gates)
    ]
    return assemble(records, errors, gates[0].policy if gates else Policy())


@pytest.mark.parametrize(
    ("events", "cases", "status"),
    [(0, 183, "pass"), (0, 182, "inconclusive"), (9, 300, "inconclusive"), (12, 300, "fail"), (3, 27, "fail")],
)
def test_the_whole_interval_decides(events, cases, status):
    [finding] = checked(flips(events, cases)).findings
    assert (finding.status, finding.blocking) == (status, status != "pass")


def test_without_a_flip_183_cases_are_needed():
    assert checked(flips(0, 27)).findings[0].cases_needed == 183


@pytest.mark.parametrize(("events", "settled"), [(1, "pass"), (3, "fail")])
def test_the_cases_said_to_be_needed_do_settle_it(events, settled):
    hundreds = -(-checked(flips(events, 100)).findings[0].cases_needed // 100)
    assert checked(flips(events * hundreds, 100 * hundreds)).findings[0].status == settled
    assert checked(flips(events * (hundreds - 1), 100 * (hundreds - 1))).findings[0].status == "inconclusive"


@given(st.integers(0, 40), st.integers(40, 400), st.floats(0, 0.99), st.sampled_from(["at_most", "above"]))
def test_the_status_agrees_with_the_reported_interval(events, cases, limit, rule):
    (each := gate()).check(flips(events, cases), **{rule: limit})
    [finding] = each.findings
    good, bad = (finding.high <= limit, finding.low > limit)[:: 1 if rule == "at_most" else -1]
    assert finding.status == ("pass" if good else "fail" if bad else "inconclusive")


def test_doubt_stops_a_pass_but_not_a_failure():
    findings = checked(flips(0, 900, doubt="Missed many."), flips(90, 900, doubt="Missed many.")).findings
    assert [finding.status for finding in findings] == ["inconclusive", "fail"]


@pytest.mark.parametrize("estimate", [Estimate(None, 900), Estimate(0.0, 900)])
def test_no_interval_is_no_evidence(estimate):
    assert run(checked(Metric("flip_rate", estimate))).verdict == "inconclusive"


@pytest.mark.parametrize(("distinct_share", "status"), [(0.05, "inconclusive"), (0.5, "pass")])
def test_copies_of_a_few_texts_are_not_evidence(distinct_share, status):
    (each := replace(gate(), distinct_share=distinct_share)).check(flips(0, 540))
    assert each.findings[0].status == status


def test_finer_slices_block_only_on_failure_after_correction():
    courts = [flips(events, 300, slice={"court": str(n)}) for n, events in enumerate([12, 30, *[0] * 28])]
    borderline, clear, *_ = checked(*courts).findings
    assert (borderline.status, borderline.blocking) == ("inconclusive", False)
    assert (clear.status, clear.blocking) == ("fail", True)
    assert clear.confidence == pytest.approx(1 - 0.05 / 30)


def test_the_policys_limit_beats_the_audits():
    (each := gate(limits={"lower_court": {"flip_rate": 0.2}})).check(flips(9, 300), at_most=0.01)
    assert (each.findings[0].limit.value, each.findings[0].status) == (0.2, "pass")


def test_a_metric_without_any_limit_is_an_error():
    with pytest.raises(PolicyError, match="no default limit"):
        gate().check(rate("mine", [0, 1]))


def test_a_limit_that_nothing_uses_is_an_error():
    results = run(checked(flips(0, 300), limits={"lower_court": {"flip_rat": 0.001}}))
    assert results.verdict == "error"
    assert "limits.lower_court.flip_rat" in results.findings[-1].reason


def test_the_verdict_is_the_worst_blocking_status():
    gates = [checked(flips(0, 300)), checked(flips(0, 20)), checked(flips(50, 300)), gate()]
    gates[-1].error("It broke.")
    assert [run(*gates[:count]).verdict for count in (1, 2, 3, 4)] == ["pass", "inconclusive", "fail", "error"]


@pytest.mark.parametrize(
    ("language", "events", "verdict"), [("it", 0, "pass"), ("de", 0, "inconclusive"), ("it", 9, "fail")]
)
def test_acceptance_covers_only_inconclusive_findings_in_its_place(language, events, verdict):
    policy = {"accept_inconclusive": [{"language": "Italian", "reason": "Few cases."}]}
    assert (
        run(checked(flips(0, 300), **policy), checked(flips(events, 20), language=language, **policy)).verdict
        == verdict
    )


def test_accepting_everything_does_not_make_a_pass():
    accepted = checked(flips(0, 20), accept_inconclusive=[{"audit": "lower_court", "reason": "Few cases."}])
    assert run(accepted).verdict == "inconclusive"


@pytest.mark.parametrize(("required", "verdict"), [(False, "pass"), (True, "inconclusive")])
def test_what_was_not_assessed_is_listed_and_blocks_if_required(required, verdict):
    (gap := gate(required, "en")).not_assessed("No courts.")
    results = run(checked(flips(0, 300)), gap)
    assert results.verdict == verdict
    assert [(each.audit, each.slice) for each in results.not_assessed] == [("lower_court", {"language": "en"})]


def test_a_required_audit_that_only_informs_is_inconclusive():
    (informing := Gate(Audit(name="calibration", required=True))).inform(rate("brier", [0.1]))
    assert run(checked(flips(0, 300)), informing).verdict == "inconclusive"


@pytest.mark.parametrize(("events", "verdict"), [(0, "inconclusive"), (50, "fail")])
def test_depth_quick_cannot_pass(events, verdict):
    assert run(checked(flips(events, 300), depth="quick")).verdict == verdict


@pytest.mark.parametrize("role", ["model", "baseline"])
def test_a_model_that_no_audit_used_is_inconclusive(role):
    assert run(checked(flips(0, 300), **{role: "unused"})).verdict == "inconclusive"


def test_an_empty_or_unfinished_run_does_not_pass():
    assert (run().verdict, run().complete) == ("inconclusive", False)
    unfinished = run(checked(flips(0, 300)), unfinished=["never ran"])
    assert (unfinished.verdict, unfinished.complete) == ("error", False)


def test_a_limit_that_a_fraction_cannot_cross_is_an_error():
    with pytest.raises(PolicyError, match="below 1"):
        gate().check(rate("mine", [1] * 50), at_most=5)


def test_numbers_in_slices_and_notes_become_text():
    (each := gate()).within(year=2018).check(flips(0, 300))
    each.note(1)
    assert (each.findings[0].slice["year"], each.audit.notes) == ("2018", ["1"])


def test_allowing_inconclusive_does_not_let_an_unfinished_run_through():
    assert run(checked(flips(0, 20), allow_inconclusive=True), unfinished=["never ran"]).verdict == "error"
