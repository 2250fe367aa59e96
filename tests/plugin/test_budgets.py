import pytest

import planted
from sjp_audit.errors import BudgetSpent
from sjp_audit.loading import load_model
from sjp_audit.plugin.quick import cases_per_language
from sjp_audit.scoring import budget
from sjp_audit.scoring.budget import Budget

COUNTED = """
import planted

def predict(texts):
    with open("calls", "a") as log:
        log.write("." * len(texts))
    return planted.{model}(texts)
"""


def counted_run(project, model, *arguments, tests="audits/"):
    project.write("counted.py", COUNTED.format(model=model))
    project.write("calls", "")
    outcome = project.pytest(tests, "--model=counted.py:predict", "--data=data", *arguments)
    return outcome, len((project.root / "calls").read_text())


def test_the_model_and_the_baseline_share_the_calls_to_the_last_one():
    shared, texts = Budget(calls=30), planted.cases(fr=20).texts
    model, baseline = (load_model(planted.honest, budget=shared) for _ in range(2))
    model.score(texts)
    with pytest.raises(BudgetSpent, match="30 model calls"):
        baseline.score(texts)
    assert model.calls + baseline.calls == 30
    assert len(model.score(texts).predicted) == 20


def test_a_budget_of_time_ends_between_calls(monkeypatch):
    calls = []
    monkeypatch.setattr(budget, "monotonic", lambda: 25 * len(calls))
    model = load_model(lambda texts: calls.append(texts) or planted.honest(texts), budget=Budget(minutes=1))
    with pytest.raises(BudgetSpent, match="1 minutes"):
        model.score(planted.cases(fr=500))
    assert len(calls) == 3


def test_what_the_budget_leaves_unsettled_shuts_the_gate(project):
    outcome, calls = counted_run(project, "honest", "--audit-max-calls=2000")
    assert (outcome.status, outcome.verdict) == (1, "inconclusive")
    assert 2_000 - 4 <= calls <= 2_000  # Room is left for one repeat.
    assert outcome.finding("performance", "macro_f1")["status"] == "pass"
    unsettled = outcome.finding("lower_court", "budget", language="fr")
    assert unsettled["blocking"]
    assert "The budget of 2,000 model calls ran out" in unsettled["reason"]
    assert not any(each["blocking"] for each in outcome.results["findings"] if each["audit"] == "attribution")


@pytest.mark.parametrize(("model", "verdict"), [("honest", "pass"), ("likes_geneva", "fail")])
def test_a_clear_case_is_settled_on_a_part_of_a_large_test_set(project, model, verdict):
    planted.write(project.root / "data/test.jsonl", planted.rows(fr=8_000))
    outcome, calls = counted_run(project, model, tests="audits/test_lower_court.py")
    assert outcome.verdict == verdict
    assert outcome.finding("lower_court", "flip_rate", language="fr")["n"] <= 800
    assert calls < 8_000 * 14 / 8


@pytest.mark.parametrize(("seconds", "cases"), [(0.01, 60), (2.5, 7), (1_000, 3)])
def test_a_costlier_model_gets_fewer_cases_at_depth_quick(seconds, cases):
    model, test = load_model(planted.honest).model, planted.cases(de=5, fr=5, it=5)
    model.nominal_seconds = lambda text: seconds
    assert cases_per_language(model, test, test) == cases
