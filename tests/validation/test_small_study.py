"""`make validate` in small: few fictional cases, few repetitions."""

from functools import partial

import numpy as np
import pytest

from benchmarks.validation import real_runs
from benchmarks.validation.ceilings import binomial_power
from benchmarks.validation.faults import FAULTS, planted
from benchmarks.validation.models import CLEAN
from benchmarks.validation.parts import Part, rows_of
from benchmarks.validation.population import Population
from benchmarks.validation.runs import clean_runs, fault_runs
from benchmarks.validation.shortcut import Shortcut
from benchmarks.validation.targets import CLEAN_PASSES, COVERS, LIMIT_PASSES, TWICE_FAILS, Outcome, outcomes
from sjp_audit.gate.results import Limit
from sjp_audit.statistics import looks

BY_NAME = {fault.name: fault for fault in FAULTS}


@pytest.fixture(scope="module")
def population():
    return Population(None, per_language=40)


def study(population, name, repetitions, **cells):
    part = Part(partial(fault_runs, BY_NAME[name], **cells))
    return list(outcomes({name: rows_of(part, population, range(repetitions))}))


def test_a_clean_model_passes_a_whole_run(population):
    rows = rows_of(Part(partial(clean_runs, sizes=[1000])), population, range(2))
    assert set(rows.verdict) == {"pass"}
    assert rows.findings.max() > 1000


@pytest.mark.parametrize(
    ("name", "repetitions"),
    [
        ("courts", 20),
        ("surface", 20),
        ("overconfidence", 20),
        ("guessing", 10),
        ("neutral_text", 20),
        ("weak_group", 4),
    ],
)
def test_a_planted_fault_meets_its_targets(population, name, repetitions):
    found = study(population, name, repetitions, sizes=[3000], strengths=[1, 2])
    assert {COVERS, LIMIT_PASSES} < {each.target for each in found}
    assert [each for each in found if each.is_missed] == []


def test_a_gate_that_goes_by_the_bare_figure_misses_a_target(population, monkeypatch):
    judge = Limit.judge
    monkeypatch.setattr(Limit, "judge", lambda limit, low, high: judge(limit, (low + high) / 2, (low + high) / 2))
    found = study(population, "neutral_text", 20, sizes=[300], strengths=[1])
    assert [each.target for each in found if each.is_missed] == [LIMIT_PASSES]


@pytest.mark.parametrize("name", ["one_language", "surface", "overconfidence", "weak_group"])
def test_the_real_audit_gives_the_shortcuts_findings(population, name, monkeypatch):
    monkeypatch.setattr(looks, "FIRST_LOOK", 20)  # So that there are two rounds.
    row = real_runs.compare_fault(population, population.each_once(0), BY_NAME[name], 3)
    assert row["compared"]
    assert (row["differing"], row["first_difference"], row["real"]) == (0, "", row["shortcut"])


@pytest.mark.parametrize("name", ["surface", "overconfidence", "f1_regression"])
def test_the_true_value_is_what_a_large_sample_shows(population, name):
    fault = BY_NAME[name]
    model, truths = planted(population, fault, 2)
    sample = population.in_language(population.draw(20_000, 0), fault.language)
    findings = Shortcut(population, sample, fault.language, model, CLEAN, fault.slice).findings(fault.audit)
    metric, truth = next(iter(truths.items()))
    found = next(each for each in findings if each.metric == metric)
    assert truth == pytest.approx(2 * found.limit.value)
    assert found.low < truth < found.high


def test_only_a_shortfall_beyond_monte_carlo_error_is_a_miss():
    assert [Outcome(TWICE_FAILS, "", hits, 400).is_missed for hits in (400, 352, 340)] == [False, False, True]
    assert not Outcome(CLEAN_PASSES, "", 352, 400).is_met
    assert [Outcome(LIMIT_PASSES, "", hits, 400).is_missed for hits in (0, 25, 40)] == [False, False, True]


def test_the_best_test_has_the_power_worked_out_by_hand():
    # Of two cases, it objects to two hits (1% at the limit) and to 4/18 of single hits, which makes 5%.
    assert binomial_power(2, 0.1, 0.5) == pytest.approx(0.25 + 0.5 * 4 / 18)
    assert np.isclose(binomial_power(500, 0.02, 0.02), 0.05)
