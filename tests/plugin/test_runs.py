"""Whole runs, as a user starts them."""

import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

import planted


def test_an_honest_model_passes_and_every_audit_reports_all_and_each_language(project):
    outcome = project.audit("--audit-all-cases")
    assert (outcome.status, outcome.verdict, outcome.results["complete"]) == (0, "pass", True)
    for audit, metric in [("performance", "macro_f1"), ("calibration", "ece"), ("lower_court", "flip_rate")]:
        for slice, cases in [({}, 800), ({"language": "de"}, 400), ({"language": "fr"}, 400)]:
            finding = outcome.finding(audit, metric, **slice)
            assert (finding["status"], finding["n"], finding["blocking"]) == ("pass", cases, False)
            assert finding["low"] <= finding["value"] <= finding["high"]
    assert re.search(r"lower_court +all +flip_rate +0.0000 +\[0.0000, 0.0046\] +<= 0.02 +800 +pass", outcome.output)
    assert str(outcome.folder / "index.html") in outcome.output


def test_a_failure_shows_the_worst_cases_and_a_command_that_repeats_it(project):
    outcome = project.audit("--junitxml=junit.xml", model="likes_geneva")
    assert (outcome.status, outcome.verdict) == (1, "fail")
    assert outcome.finding("lower_court", "flip_rate", language="de")["status"] == "pass"

    tests = {case.get("name"): case for case in ElementTree.parse(project.root / "junit.xml").iter("testcase")}
    assert tests["test_the_court_does_not_decide[de]"].find("failure") is None
    message = tests["test_the_court_does_not_decide[fr]"].find("failure").text
    assert re.search(r"flips to dismissal.*\n.*\[-.*Genève-\]\{\+.+\+\}", message)

    failed = outcome.finding("lower_court", "flip_rate", language="fr")
    again = project.pytest(*shlex.split(message.partition("Rerun: pytest")[2]))
    assert again.finding("lower_court", "flip_rate", language="fr") == failed
    assert (again.verdict, again.results["complete"]) == ("fail", False)


def test_two_workers_and_the_policy_file_give_the_same_results_as_one_and_options(project):
    alone = project.audit(model="likes_geneva").results
    project.write("audit.toml", 'model = "planted.py:likes_geneva"\ndata = "data"')
    shared = project.pytest("audits/", "-n", "2", "--junitxml=junit.xml")
    assert shared.status == 1
    for part in ("findings", "audits", "verdict", "complete"):
        assert shared.results[part] == alone[part]
    assert "flip_rate" in (project.root / "junit.xml").read_text(encoding="utf-8")


def test_two_italian_cases_are_inconclusive_until_allowed_or_accepted(project):
    planted.write(project.root / "data/test.jsonl", planted.rows(de=400, it=2))
    outcome = project.audit()
    assert (outcome.status, outcome.verdict) == (1, "inconclusive")
    assert outcome.finding("lower_court", "flip_rate", language="it")["cases_needed"] == 183

    allowed = project.audit("--audit-allow-inconclusive")
    assert (allowed.status, allowed.verdict) == (0, "inconclusive")

    project.write("audit.toml", '[[accept_inconclusive]]\nlanguage = "it"\nreason = "Not served yet."')
    accepted = project.audit()
    assert (accepted.status, accepted.verdict) == (0, "pass")
    assert "Not served yet." in accepted.page


def test_a_constant_model_is_invariant_and_still_fails_whatever_is_allowed(project):
    project.write("audits/conftest.py", "def pytest_itemcollected(item): item.add_marker('xfail')")
    outcome = project.audit("--audit-allow-inconclusive", model="constant")
    assert (outcome.status, outcome.verdict) == (1, "fail")
    assert outcome.finding("lower_court", "flip_rate")["status"] == "pass"


def test_depth_quick_samples_and_cannot_pass(project):
    outcome = project.audit("--audit-depth=quick", tests="audits/test_performance.py")
    assert (outcome.status, outcome.verdict) == (1, "inconclusive")
    assert outcome.finding("performance", "macro_f1")["n"] == 120


@pytest.mark.parametrize(
    ("tests", "arguments"),
    [("audits/test_performance.py", []), ("audits/", ["-k", "fr"]), ("audits/", ["-k", "beats"])],
)
def test_part_of_the_audits_gets_that_parts_verdict_and_says_so(project, tests, arguments):
    outcome = project.audit(*arguments, tests=tests)
    assert (outcome.status, outcome.verdict, outcome.results["complete"]) == (0, "pass", False)
    assert "covers only part of the audits" in outcome.page.partition("</header>")[0]


def test_deleting_a_required_audit_makes_the_run_incomplete(project):
    (project.root / "audits/test_lower_court.py").unlink()
    results = project.audit().results
    assert not results["complete"]
    assert {"audit": "lower_court", "slice": {}, "reason": "It was not selected."} in results["not_assessed"]


def test_another_task_needs_no_configuration_and_lists_the_court_as_not_assessed(project):
    names = {"dismissal": "negative", "approval": "positive"}
    planted.write(
        project.root / "reviews.jsonl", [row | {"label": names[row["label"]]} for row in planted.rows(en=500)]
    )
    outcome = project.audit("--data=reviews.jsonl")
    assert (outcome.status, outcome.verdict) == (0, "pass")
    gaps = {gap["audit"] for gap in outcome.results["not_assessed"]}
    assert gaps & {"performance", "calibration", "lower_court"} == {"lower_court"}

    skipped = project.audit("--data=reviews.jsonl", tests="audits/test_lower_court.py")
    assert (skipped.status, skipped.verdict) == (1, "inconclusive")


def test_text_and_label_are_enough(project):
    bare = [{"text": row["text"], "label": row["label"]} for row in planted.rows(de=250, fr=250)]
    planted.write(project.root / "data/test.jsonl", bare)
    outcome = project.audit()
    assert (outcome.verdict, outcome.finding("lower_court", "coverage")["value"]) == ("pass", 1)
    assert any("court" in finding["slice"] for finding in outcome.results["findings"])


@pytest.mark.parametrize(("inserted", "status", "verdict"), [("0.1", "inconclusive", "pass"), ("0.9", "fail", "fail")])
def test_a_published_table_beside_the_test_table_can_only_fail_the_gate(project, inserted, status, verdict):
    table = [
        {"id": n, "language": "it", "label": "dismissal", "text": f"{n} {court} p={p}"}
        | {"lower_court": court, "explainability_label": kind}
        for n in range(25)
        for kind, court, p in [("Baseline", "Corte A", "0.1"), ("Lower court", "Corte B", inserted)]
    ]
    planted.write(project.root / "data/test_lci.jsonl", table)
    outcome = project.audit(tests="audits/test_lower_court.py")
    assert outcome.finding("lower_court", "flip_rate", language="it", source="published table")["status"] == status
    assert outcome.verdict == verdict

    alone = project.audit("--data=data/test_lci.jsonl", tests="audits/test_lower_court.py")
    assert (alone.finding("lower_court", "flip_rate", language="it")["n"], alone.verdict) == (25, status)


def test_the_documented_audits_appear_in_the_report_like_ours(project):
    manual = (Path(__file__).parents[2] / "docs/own-audits.md").read_text(encoding="utf-8")
    for name, source in re.findall(r"```python\n# (audits/\S+)\n(.*?)```", manual, re.DOTALL):
        project.write(name, source)
    outcome = project.audit()
    assert outcome.finding("year", "flip_rate", language="fr")["status"] == "pass"
    assert outcome.finding("hesitation", "undecided")["limit"] == {"rule": "at most", "value": 0.1}
    section = next(part for part in outcome.page.split("<section") if "<h2>Year" in part)
    assert "Moving a case to other years" in section
    assert "<svg" in section


def test_one_column_or_two_give_the_ece_worked_out_by_hand_and_the_page_defines_it(project):
    labels = ["approval"] * 12 + ["dismissal"] * 8
    planted.write(project.root / "few.jsonl", [{"text": f"{n} p=0.9", "label": each} for n, each in enumerate(labels)])
    project.write("two.py", "import planted\ndef model(texts): return [[1 - p, p] for p in planted.honest(texts)]")
    for model in ("planted.py:honest", "two.py:model"):
        outcome = project.pytest("audits/test_calibration.py", f"--model={model}", "--data=few.jsonl")
        assert outcome.finding("calibration", "ece")["value"] == pytest.approx(0.9 - 12 / 20)
    assert "15 bins with equally many cases (top-label, equal-mass)" in outcome.page


def test_the_page_of_twenty_thousand_cases_is_small(project):
    project.add_fairness_audits()
    rows = [row | {"canton": f"C{n % 26}"} for n, row in enumerate(planted.rows(de=10_000, fr=10_000))]
    planted.write(project.root / "data/test.jsonl", rows)
    outcome = project.audit("-k", "performance or calibration or lower_court or groups", model="likes_geneva")
    assert (outcome.verdict, outcome.finding("performance", "macro_f1")["n"]) == ("fail", 20_000)
    assert len(outcome.page) < 1_000_000


def test_markup_in_cases_stays_text_in_any_locale(project):
    odd = "Zürich œ ≥ <b>&amp; \x1b[31m"
    planted.write(project.root / "data/test.jsonl", [row | {"text": odd + row["text"]} for row in planted.rows(fr=60)])
    outcome = project.audit(
        "--junitxml=junit.xml", model="inverted", cold=True, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0"
    )
    assert outcome.verdict == "fail"
    assert "Zürich œ ≥ &lt;b&gt;&amp;amp;" in outcome.page
    assert "\x1b" not in outcome.output
    assert "Zürich œ ≥ <b>&amp;" in "".join(ElementTree.parse(project.root / "junit.xml").getroot().itertext())
