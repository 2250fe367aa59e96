from functools import partial

import pytest

import planted
from sjp_audit.errors import AuditError
from sjp_audit.gate.policy import Policy
from sjp_audit.gate.results import Finding, Results
from sjp_audit.gate.verdict import run_error, verdict_of
from sjp_audit.loading import load_model
from sjp_audit.measures.regression import audited_edits, measure_regression
from sjp_audit.models.base import ModelOptions
from sjp_audit.models.python_object import PythonModel
from sjp_audit.plugin.inputs import Inputs
from sjp_audit.plugin.score_log import ScoreLog
from sjp_audit.report.comparison.baseline import replacing_baseline, run_folder
from sjp_audit.report.scores import ScoreSpool

COURTS = {"lower_court": audited_edits(depth="quick")["lower_court"]}
EXPORT = Finding(audit="run", metric="export", status="inconclusive")


class SkipsSome(PythonModel):
    skips_passages = True

    def characters_read(self, texts):
        return [20 if "0-1" in text else len(text) for text in texts]

    def reads_alike(self, original, edited):
        return "0-2" in original


@pytest.fixture
def inputs(tmp_path):
    data = planted.write(tmp_path / "test.jsonl", planted.rows(fr=40))
    return lambda **settings: Inputs(Policy(**{"data": str(data), "baseline": str(tmp_path), **settings}), workers=None)


@pytest.fixture
def store(tmp_path, inputs):
    def store(model, *, run="1", findings=(), edits=COURTS):
        given, spool = inputs(), ScoreSpool(tmp_path / "spool")
        ScoreLog(spool, hide_text=False).follow(model, given.dataset)
        model.score(given.test)
        edits["lower_court"](model, given.test)
        spool.write_parquet(tmp_path / "scores.parquet", "1")
        provenance = {"run": {"id": run, "seed": "0", "depth": "release"}, "data": given.provenance["data"]}
        results = Results(verdict=verdict_of(findings), complete=True, provenance=provenance, findings=list(findings))
        (tmp_path / "results.json").write_text(results.model_dump_json())

    return store


@pytest.mark.parametrize(
    "load",
    [
        partial(load_model, planted.likes_geneva, threshold=0.95),
        partial(load_model, planted.labels_like_geneva),
        lambda: load_model(SkipsSome(planted.likes_geneva, ModelOptions())),
    ],
    ids=["threshold", "labels only", "unseen edits"],
)
def test_a_run_gives_the_figures_of_its_model(load, store, inputs):
    store(load())
    given = inputs(model_labels={"approval": "dismissal", "dismissal": "approval"})  # They are the new model's.
    stored, live = (
        measure_regression(load_model(planted.honest), baseline, given.test, COURTS)
        for baseline in (given.baseline, load())
    )
    assert stored.changes[-1].value < 0
    assert stored == live


def test_a_run_that_stopped_early_answers_for_the_cases_that_it_drew(store, inputs, tmp_path, monkeypatch):
    monkeypatch.setattr("sjp_audit.measures.regression.edits.FIRST_LOOK", 20)
    rows = planted.rows(fr=40)
    planted.write(tmp_path / "test.jsonl", [{**row, "id": f"{row['id']}-{copy}"} for row in rows for copy in range(3)])
    first, second = ({"lower_court": audited_edits(depth="quick", most_cases=n)["lower_court"]} for n in (20, 40))
    store(load_model(planted.honest), edits=first)
    given = inputs()
    same, more = (
        measure_regression(load_model(planted.honest), given.baseline, given.test, each) for each in (first, second)
    )
    assert (same.changes[-1].estimate.n, same.not_assessed) == (20, ())
    assert 20 <= more.changes[-1].estimate.n < 40
    assert "stopped early" in more.not_assessed[0]


def test_what_the_run_did_not_score_is_not_assessed(store, inputs):
    store(load_model(planted.honest))
    given = inputs()
    other_courts = {"lower_court": audited_edits(depth="quick", seed=1)["lower_court"]}
    found = measure_regression(load_model(planted.honest), given.baseline, given.test, other_courts)
    assert [each.name for each in found.changes] == ["macro_f1_drop", "ece_rise"]
    assert "did not score these texts" in found.not_assessed[0]


@pytest.mark.parametrize(
    ("earlier", "now", "message"),
    [
        ({}, {"seed": 1}, "--audit-seed=0"),
        ({}, {"depth": "full"}, "--audit-depth=release"),
        ({"findings": [run_error("Killed.")]}, {}, "ended in an error"),
        ({"findings": [EXPORT]}, {}, "only exported texts"),
        ({"run": "2"}, {}, "from another run"),
    ],
)
def test_a_run_that_does_not_fit_is_refused(earlier, now, message, store, inputs):
    store(load_model(planted.honest), **earlier)
    with pytest.raises(AuditError, match=message):
        _ = inputs(**now).baseline


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("test.jsonl", lambda old: old.replace(b'"approval"', b'"dismissal"', 1), "different data"),
        ("scores.parquet", lambda old: old[:100], "damaged"),
        ("results.json", lambda old: b"[]", "holds no results"),
    ],
)
def test_changed_files_are_refused(name, change, message, store, inputs, tmp_path):
    store(load_model(planted.honest))
    (tmp_path / name).write_bytes(change((tmp_path / name).read_bytes()))
    with pytest.raises(AuditError, match=message):
        _ = inputs().baseline


def test_a_model_folder_with_a_results_file_is_no_run(tmp_path):
    (tmp_path / "results.json").touch()
    assert run_folder(str(tmp_path)) == run_folder(str(tmp_path / "scores.parquet")) == tmp_path
    (tmp_path / "config.json").touch()
    assert run_folder(str(tmp_path)) is None


def test_the_report_folder_is_known_under_any_name(tmp_path):
    report = tmp_path / "reports"
    (tmp_path / "link").symlink_to(report)
    for name in ("reports", "link", "reports/../reports", "reports/scores.parquet"):
        assert replacing_baseline(str(tmp_path / name), report)
    assert not replacing_baseline(str(report / "before"), report)
