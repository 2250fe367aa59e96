import csv
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from sjp_audit.errors import AuditError
from sjp_audit.gate.assembly import assemble
from sjp_audit.gate.policy import Policy
from sjp_audit.plugin.outputs import Outputs
from sjp_audit.report import files, scores
from sjp_audit.report.scores import Row, ScoreSpool
from sjp_audit.run_ids import new_run_id

ROW = Row("lower_court", "1", "de", "approval", None, True, "t0", "approval", [0.25, 0.75], 7)
LABELS = ["dismissal", "approval"]
STORED_ROWS = [ROW, ROW._replace(edit="Kantonsgericht Luzern", seen=False, key="t1", characters_read=None)]


@pytest.fixture
def spool(tmp_path):
    return ScoreSpool(tmp_path / "spool")


def report_of(run_id):
    return {
        "results.json": json.dumps({"schema": 1, "verdict": "pass", "provenance": {"run": {"id": run_id}}}),
        "index.html": run_id,
    }


def visible(folder):
    return {path.name for path in folder.glob("[!.]*")}


def test_the_stored_format_is_the_one_written(spool, tmp_path):
    spool.add(STORED_ROWS, LABELS)
    spool.write_parquet(tmp_path / "new.parquet", "stored")
    stored = Path(__file__).parent / "stored/scores-1.parquet"
    old = pd.read_parquet(stored)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "new.parquet")[old.columns], old)


def test_rows_are_written_once_and_in_batches(spool, tmp_path, monkeypatch):
    monkeypatch.setattr(scores, "_ROWS_AT_A_TIME", 3)
    rows = [ROW._replace(case=str(number), language=None, probabilities=[]) for number in range(10)]
    spool.add(rows[::-1], [])
    spool.add(rows, [])
    spool.write_parquet(tmp_path / "scores.parquet", "run")
    table = pd.read_parquet(tmp_path / "scores.parquet")
    assert table.case.tolist() == list("0123456789")
    assert table.language.isna().all()
    assert not table.filter(like="p_").shape[1]


def test_no_cell_of_the_csv_is_a_formula(spool, tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\r=1", "＝1"]
    spool.add([ROW._replace(case=each, edit=each, label=each) for each in [*formulas, 'Zürich, "a"']], LABELS)
    spool.write_csv(tmp_path / "scores.csv")
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for column in ("case", "edit", "label"):
        assert {row[column] for row in rows} == {*(f"'{each}" for each in formulas), 'Zürich, "a"'}


def test_the_last_runs_files_go_and_the_users_stay(spool, tmp_path):
    folder, first = tmp_path / "reports", new_run_id()
    spool.add([ROW], LABELS)
    extras = {"scores.csv": spool.write_csv, "scores.parquet": partial(spool.write_parquet, run_id=first)}
    files.publish(report_of(first) | extras | {"summary.md": files.SUMMARY_MARK}, folder, first)
    files.publish(report_of(second := new_run_id()), folder, second)
    assert visible(folder) == {"results.json", "index.html"}

    for name in (*extras, "summary.md"):
        (folder / name).write_text("mine")
    files.publish(report_of(second), folder, second)
    with pytest.raises(AuditError, match="not from an earlier report"):
        files.publish(report_of(second) | extras, folder, second)
    with pytest.raises(AuditError, match="not from an earlier report"):
        files.begin(report_of(second), folder, second, ["scores.csv"])
    assert {(folder / name).read_text() for name in (*extras, "summary.md")} == {"mine"}


def test_runs_at_the_same_time_are_never_mixed(tmp_path):
    ids = [new_run_id() for _ in range(8)]
    files.publish(report_of(ids[-1]), tmp_path, ids[-1])
    with ThreadPoolExecutor(8) as pool:
        folders = list(pool.map(lambda each: files.publish(report_of(each), tmp_path, each), ids))
    assert folders == [*(tmp_path / f"run-{each}" for each in ids[:-1]), tmp_path]
    for each, folder in zip(ids, folders, strict=True):
        assert {name: (folder / name).read_text() for name in report_of(each)} == report_of(each)


def test_a_report_from_a_wrong_clock_is_replaced(tmp_path):
    files.publish(report_of(future := "29990101T000000.000000Z-0"), tmp_path, future)
    assert files.publish(report_of(now := new_run_id()), tmp_path, now) == tmp_path


def test_a_logo_that_goes_missing_during_the_run_costs_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "missing/step.md"))
    policy = Policy(logo=tmp_path / "gone.png")
    outputs = Outputs(policy, tmp_path, new_run_id())
    step_summary, page, report = outputs.finish(outputs.shown(assemble([], [], policy)))
    assert visible(tmp_path) == {"results.json", "index.html", "summary.md"}
    assert "GITHUB_STEP_SUMMARY" in step_summary
    assert "gone.png" in page
    assert report == f"Report: {tmp_path / 'index.html'}"
