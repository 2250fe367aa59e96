"""Whatever breaks, the exit status and the report tell the truth."""

import pytest

WAITING_FOR_ALL_DEATHS = """
def pytest_testnodedown(node):
    for each in node.config.pluginmanager.get_plugin("dsession").sched.nodes:
        each.gateway.join(60)
        each._down = False
"""


def assert_broke(outcome, cause):
    assert outcome.status != 0
    assert (outcome.verdict, outcome.results["complete"]) == ("error", False)
    assert cause in outcome.output
    assert any(cause in (finding["reason"] or "") for finding in outcome.results["findings"])
    assert "<h1>Error" in outcome.page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "No model was given"),
        (["--data=data"], "No model was given"),
        (["--model=planted.py:honest"], "No data was given"),
        (["--model=planted.py:absent", "--data=data"], "defines no `absent`"),
        (["--model=planted.py:not_a_number", "--data=data"], "NaN"),
        (["--model=planted.py:honest", "--data=absent.csv"], "absent.csv"),
        (["--model=planted.py:honest", "--data=absent.csv", "-n", "2"], "absent.csv"),
        (["--model=demo", "--audit-policy=absent.toml"], "absent.toml"),
        (["--model=demo", "--audit-cache=planted.py"], "Choose another --audit-cache"),
        (["--model=demo", "--audit-depth=deep"], "`depth`"),
    ],
)
def test_bad_input_gives_a_report_and_the_cause_without_a_traceback(project, arguments, cause):
    outcome = project.pytest("audits/", *arguments)
    assert_broke(outcome, cause)
    assert "Traceback" not in outcome.output
    assert "During handling" not in outcome.output
    assert "\nE  " not in outcome.output


@pytest.mark.parametrize(("policy", "cause"), [("dept = 1", "unknown key `dept`"), ('required = ["x"]', "audit `x`")])
def test_a_typo_in_the_policy_is_an_error(project, policy, cause):
    project.write("audit.toml", policy)
    assert_broke(project.audit(), cause)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_module", "absent_module"),
        ("def test_it(gate): 1 / 0", "ZeroDivisionError"),
        ("def test_it(gate, absent_fixture): pass", "absent_fixture"),
        ("def test_it(): assert 1 == 2", "1 == 2"),
    ],
)
def test_a_broken_audit_shuts_the_gate(project, source, cause):
    project.write("audits/test_mine.py", source)
    assert_broke(project.audit("-k", "mine or beats"), cause)


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_dead_worker_shuts_the_gate(project, workers):
    project.write("audit.toml", 'model = "planted.py:dies"\ndata = "data"')
    if workers == "2":  # As on a busy machine, both are dead when the controller has heard of only one.
        project.write("conftest.py", WAITING_FOR_ALL_DEATHS)
    assert_broke(project.pytest("audits/", "-n", workers, "--max-worker-restart=0"), "crashed")


def test_ctrl_c_shuts_the_gate(project):
    assert_broke(project.audit(model="interrupted"), "interrupted")


def test_a_killed_run_leaves_no_earlier_pass_behind_but_a_listing_does(project):
    assert project.audit("-k", "beats").verdict == "pass"
    assert project.audit("--collect-only", model="dies").verdict == "pass"
    assert project.audit(model="dies").verdict == "error"


def test_stopping_at_the_first_failure_is_an_incomplete_run(project):
    outcome = project.audit("-x", model="constant")
    assert (outcome.status, outcome.results["complete"]) == (1, False)
    assert "did not finish" in outcome.page


def test_selecting_nothing_does_not_pass(project):
    outcome = project.audit("-k", "nothing")
    assert (outcome.status, outcome.verdict) == (5, "inconclusive")


def test_skipping_a_required_audit_does_not_pass(project):
    project.write("audits/test_calibration.py", "import pytest\n@pytest.mark.skip\ndef test_it(gate): pass")
    outcome = project.audit("-k", "not court")
    assert (outcome.status, outcome.verdict) == (1, "inconclusive")


def test_an_unwritable_report_folder_shuts_the_gate(project):
    project.write("reports", "a file in the way")
    outcome = project.audit()
    assert outcome.status == 1
    assert "The report cannot be written" in outcome.output
    assert "Verdict: ERROR" in outcome.output


def test_a_projects_own_model_fixture_is_never_audited_in_place_of_the_one_given(project):
    project.write(
        "audits/conftest.py",
        "import pytest, planted\nfrom sjp_audit.loading import load_model\n"
        "@pytest.fixture\ndef model(): return load_model(planted.honest)",
    )
    assert_broke(project.audit(model="constant"), "gets `model` from your project")


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_required_audit_that_skips_itself_on_import_does_not_pass(project, workers):
    project.write("audits/test_lower_court.py", "import pytest\npytest.importorskip('absent_module')")
    outcome = project.audit("-n", workers, "--junitxml=junit.xml")
    assert (outcome.status, outcome.verdict) == (1, "inconclusive")
    assert any("absent_module" in gap["reason"] for gap in outcome.results["not_assessed"])
    assert 'failures="1"' in (project.root / "junit.xml").read_text(encoding="utf-8")


def test_a_run_from_the_policy_alone_reports_audits_that_cannot_be_imported(project):
    project.write("audit.toml", 'model = "demo"')
    project.write("audits/test_mine.py", "import absent_module")
    assert_broke(project.pytest("audits/test_mine.py"), "absent_module")


def test_the_policy_beside_the_audits_holds_from_another_folder(project):
    (project.root / "gate").mkdir()
    (project.root / "audits").rename(project.root / "gate/audits")
    project.write("gate/audit.toml", "[limits.performance]\nmacro_F1 = 0.99")
    outcome = project.audit(tests="gate/audits/test_performance.py")
    assert (outcome.status, outcome.verdict) == (1, "error")
    assert "limits.performance.macro_F1" in outcome.output
