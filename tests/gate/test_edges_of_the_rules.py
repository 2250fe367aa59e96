"""Each documented rule of the gate, just inside and just outside. `make mutants` showed where that was missing."""

from dataclasses import replace

import numpy as np
import pytest
from ratcheted import after_accepting, gate, results_of

from sjp_audit.errors import PolicyError
from sjp_audit.gate.accepting import accept
from sjp_audit.gate.policy import Policy, read_policy
from sjp_audit.gate.results import Limit, hidden_alias
from sjp_audit.gate.verdict import lets_through
from sjp_audit.measures.case_view import CaseView
from sjp_audit.measures.counterexample import Counterexample
from sjp_audit.measures.exhibit import BarChart, Listing
from sjp_audit.measures.metric import Example, Metric, rate
from sjp_audit.statistics.calibration import Bins
from sjp_audit.statistics.estimate import Estimate, Interval
from sjp_audit.statistics.looks import planned_looks

COURT = {"court": "A"}
WAIVER = {"audit": "lower_court", "reason": "Known.", "owner": "Team", "expires": "2999-01-01"}


def flips(events, cases=300, **fields):
    return replace(rate("flip_rate", np.arange(cases) < events), **fields)


def figure(value, below=0.001, above=None, n=300, name="flip_rate", **fields):
    ends = Interval(value - below, value + (below if above is None else above))
    return Metric(name, Estimate(value, n, lambda tail, cases: ends), **fields)


def checked(*metrics, policy=None, required=False, **how):
    (each := gate(policy or Policy(), required=required)).check(*metrics, **how)
    return each


def run(each):
    (sound := gate(each.policy, "robustness")).check(flips(0))
    return results_of(each, sound)


def again(before, after, **how):
    return run(checked(after, policy=after_accepting(run(checked(before, **how))), **how))


@pytest.mark.parametrize("allowed", [False, True])
def test_allowing_inconclusive_lets_nothing_else_through(allowed):
    verdicts = ("pass", "inconclusive", "fail", "error")
    through = [lets_through(verdict, Policy(allow_inconclusive=allowed)) for verdict in verdicts]
    assert through == [True, allowed, False, False]


@pytest.mark.parametrize("exports", [False, True])
def test_an_export_never_allows_inconclusive(exports):
    options = {"allow_inconclusive": True} | ({"export_texts": "texts.jsonl"} if exports else {})
    policy = read_policy(None, options)
    assert (policy.allow_inconclusive, policy.is_sample) == (not exports, exports)


@pytest.mark.parametrize(("events", "verdict"), [(0, "inconclusive"), (50, "fail")])
def test_a_replay_cannot_pass(events, verdict):
    assert run(checked(flips(events), policy=Policy(replay="token"))).verdict == verdict


def test_what_the_budget_left_unmeasured_blocks():
    (each := checked(flips(0))).within(**COURT).unsettled("The budget ran out.")
    results = run(each)
    assert (results.verdict, results.not_assessed[0].reason) == ("inconclusive", "The budget ran out.")


@pytest.mark.parametrize(
    ("metric", "settings", "is_assessed"),
    [
        (flips(0), {}, True),
        (flips(0, slice=COURT), {}, False),
        (flips(50, slice=COURT), {}, True),
        (flips(50, slice=COURT), {"waiver": [WAIVER]}, True),
    ],
)
def test_a_required_audit_must_check_something_that_could_block(metric, settings, is_assessed):
    (each := checked(metric, policy=Policy(**settings), required=True)).inform(flips(0, name="coverage"))
    results = run(each)
    assert (results.not_assessed == []) == is_assessed


@pytest.mark.parametrize(("slice", "statuses"), [({}, ["skipped"]), (COURT, [])])
def test_a_figure_that_the_model_lacks_is_never_judged(slice, statuses):
    lacking = flips(0, slice=slice, unassessable="It gives labels only.")
    (each := checked(lacking)).inform(lacking)
    assert [finding.status for finding in each.findings] == statuses


def test_an_interval_that_touches_the_limit_is_not_beyond_it():
    ceiling, floor = Limit(rule="at most", value=0.5), Limit(rule="above", value=0.5)
    assert [ceiling.judge(0.4, 0.5), ceiling.judge(0.5, 0.6)] == ["pass", "inconclusive"]
    assert [floor.judge(0.4, 0.5), floor.judge(0.5, 0.6)] == ["fail", "inconclusive"]


def test_the_default_limits_are_the_documented_ones():
    names = {
        0.1: ["ece", "macro_f1_gap", "false_positive_gap", "false_negative_gap", "error_rate_gap"],
        0.02: ["flip_rate", "mean_abs_shift", "macro_f1_drop"],
        0.01: ["ece_rise", "flip_rate_rise"],
    }
    for limit, own in names.items():
        assert {each.limit.value for each in checked(*(figure(0.5, name=name) for name in own)).findings} == {limit}


def test_a_limit_of_one_is_refused_and_one_of_zero_is_not():
    with pytest.raises(PolicyError, match="below 1"):
        checked(flips(0), at_most=1)
    entry = {"audit": "swaps", "metric": "flip_rate", "value": 1}
    with pytest.raises(PolicyError, match="below 1"):
        read_policy(None, {"limit": [entry], "limits": {"lower_court": {"flip_rate": 0.5}}})
    assert checked(flips(1), policy=Policy(limits={"lower_court": {"flip_rate": 0}})).findings[0].status == "fail"


@pytest.mark.parametrize("order", [1, -1])
def test_of_equally_specific_floors_the_highest_holds(order):
    entries = [{"audit": "lower_court", "metric": "flip_rate", "value": value} for value in (0.3, 0.6)]
    assert checked(flips(150), policy=Policy(limit=entries[::order]), above=0).findings[0].limit.value == 0.6


@pytest.mark.parametrize(("distinct_share", "status"), [(0.8, "pass"), (0.79, "inconclusive")])
def test_a_fifth_of_the_cases_may_be_repeats(distinct_share, status):
    [finding] = checked(flips(0, 183, distinct_share=distinct_share)).findings
    assert (finding.status, finding.doubted) == (status, status != "pass")


@pytest.mark.parametrize(("events", "is_given"), [(3, False), (9, True), (30, True)])
def test_a_diagnosis_is_given_once_the_figure_is_beyond_the_limit(events, is_given):
    assert ("Check the labels." in checked(flips(events, diagnosis="Check the labels.")).findings[0].reason) == is_given


def test_the_looks_double_from_400_up_to_half_the_cases():
    assert [[look.most for look in planned_looks(cases)] for cases in (799, 800, 3200)] == [
        [None],
        [400, None],
        [400, 800, 1600, None],
    ]


@pytest.mark.parametrize(
    ("before", "unharmed", "worse", "how"),
    [
        pytest.param(figure(0.1), figure(0.124), figure(0.126), {}, id="a quarter more"),
        pytest.param(figure(0.4), figure(0.449), figure(0.451), {}, id="at most 0.05 more"),
        pytest.param(figure(0.6), figure(0.581), figure(0.579), {"above": 0.9}, id="at most 0.02 less"),
        pytest.param(
            *(figure(value, slice=COURT) for value in (0.4, 0.549, 0.551)), {}, id="three times that in a slice"
        ),
        pytest.param(figure(0.4, 0.06), figure(0.499, 0.08), figure(0.501, 0.08), {}, id="margins in quadrature"),
        pytest.param(
            figure(0.4, 0.01, 0.6, n=400),
            *(figure(value, 0.03, n=900) for value in (0.494, 0.496)),  # 0.095 is the hypotenuse of 0.03 and 0.09.
            {},
            id="a margin that reaches one is capped",
        ),
        pytest.param(figure(0.1), figure(0.1, n=200), figure(0.1, n=199), {}, id="two thirds of the cases"),
        pytest.param(*(figure(0.1, n=n, slice=COURT) for n in (300, 100, 99)), {}, id="a third in a slice"),
        pytest.param(
            figure(0.1, 0.05, 0.2, n=200), *(figure(0.2, 0.1, n=n) for n in (199, 200)), {}, id="doubled on 200 cases"
        ),
        pytest.param(
            figure(0.1, 0.05, 0.11, n=100),
            *(figure(value, 0.15, n=100) for value in (0.21, 0.22)),
            {},
            id="doubled and out of the interval",
        ),
        pytest.param(
            figure(0.01, 0.01, 0.02), *(figure(value, 0.025) for value in (0.025, 0.035)), {}, id="doubled unsettled"
        ),
    ],
)
def test_what_the_ratchet_calls_worse(before, unharmed, worse, how):
    kept, blocked = (again(before, after, **how) for after in (unharmed, worse))
    assert (kept.verdict, blocked.verdict != "pass") == ("pass", True)
    assert "known since" in kept.findings[0].excuse
    assert blocked.findings[0].excuse is None


@pytest.mark.parametrize(("slice", "verdict"), [({}, "inconclusive"), (COURT, "pass")])
def test_a_known_failure_on_too_few_cases_blocks_unless_it_is_a_finer_slice(slice, verdict):
    assert again(flips(60, slice=slice), flips(0, 20, slice=slice), only_failure_blocks=True).verdict == verdict


def test_fewer_cases_are_no_improvement():
    assert "tightens" not in " ".join(again(flips(150), flips(1, 20)).notes["policy"])


@pytest.mark.parametrize(
    ("whole", "court", "how", "stored"),
    [
        (figure(0.001), figure(0.014, 0.013), {}, None),
        (figure(0.001), figure(0.016, 0.015), {}, "borderline"),
        (figure(0.001), figure(0.016, 0.016), {}, None),
        (figure(0.1), figure(0, 0, 0.1, n=29), {}, None),
        (figure(0.1), figure(0, 0, 0.1, n=30), {}, "borderline"),
        (figure(0.1), figure(0.01, 0.005, 0.1, n=29), {}, "borderline"),
        (figure(0.1), figure(0.001), {}, None),
        (figure(0.9), figure(0.67, 0.2), {"above": 0.5}, None),
        (figure(0.9), figure(0.66, 0.2), {"above": 0.5}, "borderline"),
    ],
)
def test_which_courts_the_ratchet_stores(whole, court, how, stored):
    accepted = accept(run(checked(whole, replace(court, slice=COURT), **how)), "Day one.")
    assert next((each.status for each in accepted.findings if "court" in each.slice), None) == stored


def test_a_waived_failure_is_stored_as_a_failure():
    accepted = accept(run(checked(flips(50), policy=Policy(waiver=[WAIVER]))), "Day one.")
    assert [each.status for each in accepted.findings] == ["fail"]


def rounds(policy, *metrics, **how):
    """The gate after its rounds, and how many they were."""
    each, count = gate(policy), 0
    for _ in each.rounds(range(2000)):
        each.check(*metrics, **how)
        count += 1
    return each, count


def test_one_unsettled_figure_among_settled_ones_calls_for_all_rounds():
    settled = figure(0.001, name="mean_abs_shift")
    assert rounds(Policy(), settled)[1] == 1
    assert rounds(Policy(), settled, figure(0.02))[1] == 3
    assert rounds(Policy(), settled, figure(0.001, slice={"court": "B"}), figure(0.03, 0.02, slice=COURT))[1] == 3


@pytest.mark.parametrize(
    ("court", "count"), [(figure(0.1), 1), (figure(0.3), 3), (figure(0.03, 0.02, name="mean_abs_shift"), 3)]
)
def test_beside_a_known_failure_a_court_that_looks_worse_or_new_gets_more_rounds(court, count):
    others = figure(0.5), figure(0.1, slice={"court": "B"})
    policy = after_accepting(results_of(rounds(Policy(), *others, figure(0.1, slice=COURT))[0]))
    assert rounds(policy, *others, replace(court, slice=COURT))[1] == count


@pytest.mark.parametrize(("value", "count"), [(0.61, 1), (0.59, 3)])
def test_under_a_floor_it_is_a_lower_figure_that_gets_more_rounds(value, count):
    policy = after_accepting(results_of(rounds(Policy(), figure(0.6), above=0.9)[0]))
    assert rounds(policy, figure(value), above=0.9)[1] == count


def test_an_alias_is_its_own_alias_and_stays_the_same_between_releases():
    assert hidden_alias(hidden_alias("abc")) == "hidden-ba78"  # SHA-256's published test vector.


def test_all_that_each_test_shows_reaches_the_results():
    gates = [gate(Policy(), language=language) for language in ("de", "fr")]
    for each in gates:
        for case in "12":
            each.check(flips(0, examples=(Example(case, "Flipped.", "Text"),) * 2))
            each.conclude("Sound.")
            each.show(CaseView(case, "Shown.", "approval", ()))
            each.show_counterexamples(Counterexample(case, "Flipped.", (), "token"))
            each.draw_reliability({case: Bins(*np.ones((3, 1), dtype=int))})
        each.exhibit(BarChart("Chart", "", (), ()), Listing("Table", "", (), ()))
    [audit] = results_of(*gates).audits
    for shown in ("worst_cases", "conclusions", "case_views", "counterexamples", "reliability", "exhibits"):
        assert [each.slice["language"] for each in getattr(audit, shown)] == ["de", "de", "fr", "fr"]
