"""Hangs, cancellation, erratic and constant models, a full disk and mistyped commands, in real runs."""

import os
import shutil
import signal
import time

import pandas as pd
import pytest

import faulty
import planted

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the faults are planted with POSIX calls")
TWO_AUDITS = ("audits/test_calibration.py", "audits/test_lower_court.py")


@pytest.fixture
def run(project):
    shutil.copy(faulty.__file__, project.root)
    planted.write(project.root / "data/test.jsonl", planted.rows(fr=100))
    (project.root / "data/val.jsonl").unlink()
    (temporary := project.root / "temporary").mkdir()

    def run(model, *arguments, tests=TWO_AUDITS, **settings):
        project.write("audit.toml", f'model = "{model if ":" in model else f"faulty.py:{model}"}"\ndata = "data"')
        return project.pytest(*tests, *arguments, "--junitxml=junit.xml", TMPDIR=str(temporary), **settings)

    return run


def assert_ended_in_order(outcome, status, cause):
    assert (outcome.status, outcome.verdict, outcome.results["complete"]) == (status, "error", False), outcome.output
    assert any(cause in (finding["reason"] or "") for finding in outcome.results["findings"]), outcome.output
    assert cause in outcome.output
    assert outcome.page.rstrip().endswith("</html>")
    assert not list(outcome.folder.glob(".draft*"))
    assert not list(outcome.folder.parent.glob("temporary/sjp-audit*"))
    assert "<failure" in (outcome.folder.parent / "junit.xml").read_text(encoding="utf-8")


def assert_calibration_is_kept(outcome):
    assert outcome.finding("calibration", "ece")["n"] == 100
    assert (pd.read_parquet(outcome.folder / "scores.parquet").audit == "calibration").sum() == 100


def cancel_once_stuck(project):
    def send(process):
        while process.is_alive() and not (project.root / "stuck").exists():
            time.sleep(0.02)
        os.kill(process.pid, signal.SIGTERM)

    return send


@pytest.mark.parametrize(("model", "cold"), [("retries", False), ("waits_in_c", False), ("waits_for_a_thread", True)])
def test_a_hang_ends_the_process_with_a_report(run, model, cold):
    outcome = run(model, "--audit-timeout=1", cold=cold)
    assert_ended_in_order(outcome, 1, "The model hangs: it did not finish a call in 1 s")
    assert_calibration_is_kept(outcome)


def test_a_hang_in_a_worker_ends_the_run(run):
    outcome = run("waits_in_c", "--audit-timeout=1", "-n1")
    assert_ended_in_order(outcome, 2, "The model hangs")
    assert_calibration_is_kept(outcome)
    assert "replacing crashed worker" not in outcome.output


def test_a_hang_while_loading_names_the_line(run, project):
    project.write("slow.py", "import time\ntime.sleep(600)")
    outcome = run("slow.py:model", "--audit-timeout=0.5")
    assert (outcome.status, outcome.verdict) == (1, "error")
    assert f"did not finish loading in 0.5 s ({project.root / 'slow.py'}, line 2)" in outcome.output


def test_a_hang_that_keeps_the_interpreters_lock_still_ends(run):
    outcome = run("keeps_the_lock", "--audit-timeout=0.5")
    assert (outcome.status, outcome.verdict) == (1, "error")
    assert "_wait_in_compiled_code" in outcome.output


@pytest.mark.parametrize("model", ["retries", "waits_in_c"])
def test_a_cancelled_run_keeps_what_was_finished(run, project, model):
    outcome = run(model, meanwhile=cancel_once_stuck(project))
    assert_ended_in_order(outcome, 2, "The run was interrupted by SIGTERM.")
    assert_calibration_is_kept(outcome)


def test_a_model_may_end_its_own_child_processes(run):
    assert run("uses_a_pool", tests=["audits/test_performance.py"]).status == 0


def test_a_fault_in_a_later_call_keeps_the_earlier_scores(run, project):
    planted.write(project.root / "data/test.jsonl", planted.rows(de=150, fr=150))
    outcome = run("loses_a_row", "--audit-batch-size=150", "-x", tests=["audits/test_performance.py"])
    assert_ended_in_order(outcome, 1, "The model returned 100 rows for 150 texts")
    assert pd.read_parquet(outcome.folder / "scores.parquet").language.tolist() == ["de"] * 150


def test_an_erratic_model_is_named_and_leaves_nothing_in_the_cache(run, default_cache):
    assert_ended_in_order(run("drops_out"), 1, "dropout left on")
    assert (default_cache / "scores").is_dir()
    assert not list(default_cache.glob("scores/*"))


def test_a_model_that_is_constant_in_one_language_fails_an_edit_audit_alone(run, project):
    planted.write(project.root / "data/test.jsonl", planted.rows(de=30, fr=30))
    project.write("own.toml", "required = []\n[limits.lower_court]\nflip_rate = 0.5\nmean_abs_shift = 0.5")
    options = ["--audit-policy=own.toml", "--data=data", "--audit-allow-inconclusive", "--audit-report-language=de"]
    outcome = run("", "--model=faulty.py:constant_in_french", "-k", "court", *options)
    assert (outcome.status, outcome.verdict) == (1, "fail")
    [blocking] = [each for each in outcome.results["findings"] if each["blocking"]]
    assert (blocking["metric"], blocking["slice"], blocking["value"]) == ("spread", {"language": "fr"}, 0)
    assert "in jedem Fall dieselbe Antwort" in outcome.page


def test_a_disk_that_fills_up_leaves_an_error_and_no_half_file(run):
    outcome = run("fills_the_disk", ROOM="20000")
    assert (outcome.status, outcome.verdict) == (1, "error")
    assert "The scores cannot be kept" in outcome.output
    assert outcome.page.rstrip().endswith("</html>")
    assert not list(outcome.folder.glob(".draft*"))


def test_an_earlier_pass_outlives_neither_a_full_disk_nor_a_mistyped_command(run, project):
    def passing(*arguments, **settings):
        return run("planted.py:honest", *arguments, tests=["audits/test_performance.py"], **settings)

    before = passing().results
    assert before["verdict"] == "pass"
    assert passing("--audit-baselin=reports").results == before
    mistyped = passing("--audit-dept=full")
    assert (mistyped.status, mistyped.verdict) == (4, "error")
    assert "unrecognized arguments: --audit-dept=full" in mistyped.page
    assert (mistyped.folder / f"run-{before['provenance']['run']['id']}/scores.parquet").exists()

    assert passing().verdict == "pass"
    assert run("planted.py:honest", tests=["audits/test_preformance.py"]).verdict == "error"

    assert passing().verdict == "pass"
    project.write("full.py", "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (8000, -1))")
    full = passing("-p", "full")
    assert full.status == 1
    assert "The report cannot be written" in full.output
    assert not list(full.folder.glob("*.*ml")) + list(full.folder.glob("*.json"))


def test_rerunning_the_last_failures_is_a_part_of_the_audits(run):
    assert run("planted.py:inverted", tests=["audits/test_performance.py"]).verdict == "fail"
    again = run("planted.py:honest", "--lf", tests=["audits/"])
    assert (again.status, again.verdict, again.results["complete"]) == (0, "pass", False)
    assert {finding["audit"] for finding in again.results["findings"]} == {"performance"}
    assert "covers only part of the audits" in again.page
