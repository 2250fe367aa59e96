from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ratcheted import after_accepting, gate, results_of
from scipy.stats import binom, binomtest

from sjp_audit.errors import AuditError, BudgetSpent
from sjp_audit.gate.policy import Policy
from sjp_audit.measures.metric import Metric, rate
from sjp_audit.statistics.looks import planned_looks
from sjp_audit.statistics.means import bounded_mean

CASES = 10_000


def every(step, cases=CASES):
    """Flips at an even rate, so that every round sees the same share."""
    return np.arange(1, cases + 1) % step == 0


NONE = every(CASES + 1)


def audit(flips, court=None, policy=None, **fields):
    """The gate after its rounds, and their sizes. The court is put into every fourth case."""
    each, sizes = gate(policy or Policy()), []
    for most in each.rounds(flips):
        sizes.append(most)
        each.check(replace(rate("flip_rate", flips[:most]), **fields))
        if court is not None:
            drawn = court[: (most or len(flips)) // 4]
            each.within(court="Bern").check(Metric("flip_rate", bounded_mean(drawn)))
        each.note("The method.")
    return each, sizes


@given(st.integers(0, 10**6))
def test_the_looks_share_the_risk_of_one_interval(cases):
    *early, last = planned_looks(cases)
    assert sum(1 - look.confidence for look in (*early, last)) == pytest.approx(0.05)
    assert last.most is None
    assert 0.95 <= last.confidence < 0.96
    assert all(2 * look.most <= cases for look in early)


@pytest.mark.parametrize("cases", [800, 3_000, 17_000])
def test_a_model_at_its_limit_passes_or_fails_no_more_often_than_at_one_look(cases):
    """Exactly, by carrying the distribution of the flips from look to look."""
    going, seen, ended = np.array([1.0]), 0, {"pass": 0.0, "fail": 0.0}
    for most, confidence in planned_looks(cases):
        size = most or cases
        going, seen = np.convolve(going, binom.pmf(range(600), size - seen, 0.02))[:600], size
        tail = (1 - confidence) / 2
        for status, chance in (
            ("pass", binom.cdf(range(600), size, 0.02)),
            ("fail", binom.sf(range(-1, 599), size, 0.02)),
        ):
            ended[status] += going[chance <= tail].sum()
            going[chance <= tail] = 0
    assert 0.01 < ended["pass"] <= 0.025
    assert 0.01 < ended["fail"] <= 0.025


@pytest.mark.parametrize(
    ("flips", "sizes", "status"),
    [
        (NONE, [400], "pass"),
        (every(10), [400], "fail"),
        (every(200), [400, 800], "pass"),
        (every(25), [400, 800], "fail"),
        (every(50), [400, 800, 1_600, 3_200, None], "inconclusive"),
    ],
)
def test_rounds_end_when_the_finding_is_settled(flips, sizes, status):
    each, drawn = audit(flips)
    [finding] = each.findings
    assert (drawn, finding.status, finding.n) == (sizes, status, sizes[-1] or CASES)
    exact = binomtest(int(flips[: finding.n].sum()), finding.n).proportion_ci(finding.confidence)
    assert (finding.low, finding.high) == pytest.approx(exact, abs=1e-9)
    assert finding.confidence == planned_looks(CASES)[len(sizes) - 1].confidence
    assert each.audit.notes.count("The method.") == 1
    assert (f"after {finding.n} of 10,000 cases" in each.audit.notes[-1]) == (sizes[-1] is not None)


@pytest.mark.parametrize(
    "settings",
    [{"depth": "full"}, {"depth": "quick"}, {"all_cases": True}, {"model": "scores.csv"}, {"export_texts": "t.jsonl"}],
)
def test_some_runs_take_all_cases_at_once(settings):
    each, sizes = audit(NONE, policy=Policy(**settings))
    assert (sizes, each.findings[0].confidence) == ([None], 0.95)


def test_a_check_after_the_rounds_has_the_usual_interval():
    each, _ = audit(NONE)
    each.check(rate("flip_rate", NONE))
    assert [finding.confidence for finding in each.findings] == [0.995, 0.95]


def test_one_court_at_twice_its_limit_is_followed_until_it_fails():
    each, sizes = audit(NONE, court=every(25))
    assert [finding.status for finding in each.findings] == ["pass", "fail"]
    assert len(sizes) > 2


def test_a_court_need_only_be_shown_not_to_be_twice_its_limit():
    each, sizes = audit(NONE, court=NONE)
    assert (sizes, [finding.status for finding in each.findings]) == ([400, 800], ["pass", "inconclusive"])


def test_courts_are_not_followed_beside_a_failure_unless_it_is_waived():
    waiver = {"audit": "lower_court", "slice": {}, "reason": "Known.", "owner": "Team", "expires": "2999-01-01"}
    assert audit(every(10), court=every(25))[1] == [400]
    waived, _ = audit(every(10), court=every(25), policy=Policy(waiver=[waiver]))
    assert [(finding.status, finding.blocking) for finding in waived.findings] == [("fail", False), ("fail", True)]


@pytest.mark.parametrize("fields", [{"doubt": "Many were missed."}, {"is_nearly_doubted": True}])
def test_a_figure_in_doubt_or_near_it_does_not_pass_early(fields):
    assert audit(NONE, **fields)[1][-1] is None


def test_a_figure_that_has_all_its_cases_calls_for_no_round_and_pays_for_none():
    each, sizes = audit(every(50), is_whole=True)
    assert (sizes, each.findings[0].confidence) == ([400], planned_looks(CASES)[-1].confidence)


def test_a_round_that_breaks_off_leaves_the_one_before():
    each = gate(Policy())

    def run():
        for most in each.rounds(NONE):
            if most > 800:
                raise BudgetSpent
            each.check(rate("flip_rate", every(50)[:most]))

    with pytest.raises(BudgetSpent):
        run()
    assert [(finding.n, finding.status) for finding in each.findings] == [(800, "inconclusive")]
    assert (each.findings[0].stopped_early, each.findings[0].cases_needed) == (True, None)


@pytest.mark.parametrize("flips", [every(10), every(25), every(50)])
def test_an_accepted_run_passes_again_at_the_same_round(flips):
    accepted, sizes = audit(flips, court=every(25))
    again, sizes_again = audit(flips, court=every(25), policy=after_accepting(results_of(accepted)))
    assert sizes_again == sizes
    assert not any(finding.blocking for finding in again.findings)


def test_a_model_that_is_worse_than_the_accepted_one_still_blocks():
    policy = after_accepting(results_of(audit(every(25))[0]))
    [finding] = audit(every(10), policy=policy)[0].findings
    assert finding.blocking
    assert "worse than" in finding.reason


def test_a_known_failure_does_not_hide_a_new_one_in_a_slice():
    policy = after_accepting(results_of(audit(every(10), court=NONE)[0]))
    assert audit(every(10), court=NONE, policy=policy)[1] == [400]
    overall, court = audit(every(10), court=every(12), policy=policy)[0].findings
    assert (overall.blocking, court.blocking) == (False, True)


def test_a_figure_beyond_the_accepted_interval_is_followed_until_it_is_shown_to_be_worse():
    policy = after_accepting(results_of(audit(every(10))[0]))
    each, sizes = audit(every(6), policy=policy)
    assert each.findings[0].blocking
    assert audit(every(9), policy=policy)[1] == [400] != sizes


def out_of_budget(**settings):
    each, _ = audit(NONE, policy=Policy(**settings))
    each.unsettled("The budget ran out.")
    return results_of(each)


@pytest.mark.parametrize(
    "settings",
    [
        {"accept_inconclusive": [{"language": "fr", "reason": "Few cases."}]},
        {
            "waiver": [
                {"audit": "lower_court", "metric": "assessed", "reason": "-", "owner": "-", "expires": "2999-01-01"}
            ]
        },
        {"limit": [{"audit": "lower_court", "slice": {"court": "Bern"}, "metric": "flip_rate", "value": 0.05}]},
    ],
)
def test_a_spent_budget_is_inconclusive_whatever_the_policy(settings):
    assert out_of_budget(**settings).verdict == "inconclusive"


def test_a_run_whose_budget_ran_out_cannot_be_accepted():
    with pytest.raises(AuditError, match="budget"):
        after_accepting(out_of_budget())


def test_figures_that_have_all_their_cases_are_not_said_to_have_stopped_early():
    assert audit(NONE, is_whole=True)[0].audit.notes == ["The method."]
