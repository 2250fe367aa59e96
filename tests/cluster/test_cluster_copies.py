"""Everything but Dask: here a task is a plain call. tests/plugin/test_on_cluster.py has a real cluster."""

import json
import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from sjp_audit.cluster import connection, worker
from sjp_audit.cluster.model import on_cluster
from sjp_audit.data.task import SWISS
from sjp_audit.errors import AuditError, ModelError, UnusableModel
from sjp_audit.gate.policy import read_policy
from sjp_audit.loading import Scheduler, ScoreCache, load_model
from sjp_audit.models.base import Decided, Model, ModelOptions
from sjp_audit.models.by_language import ModelsByLanguage
from sjp_audit.scoring.scorer import Scorer

SCHEDULER = Scheduler("inproc://never-contacted")
TEXTS = [f"Fictional case {number}" for number in range(10, 50)]
SHARES = [number / 100 for number in range(10, 50)]
HEAD = "import pandas\ndef share(text): return int(text[-2:]) / 100\n"


@pytest.fixture(autouse=True)
def sent(monkeypatch):
    """The arguments of all tasks, on a cluster of three workers."""
    sent = []

    def run(function, calls):
        for each in calls:
            sent.append(each)
            yield function(*each)

    monkeypatch.setattr(connection, "Connection", lambda _: SimpleNamespace(workers=lambda: 3, run=run))
    monkeypatch.setattr(sys, "path", sys.path.copy())
    worker._changed_at.clear()
    return sent


def function(folder, answer, rest=""):
    (folder / "model.py").write_text(f"{HEAD}def predict(texts): return {answer}\n{rest}")
    return f"{folder}/model.py:predict"


@pytest.mark.parametrize(
    "answer",
    [
        "[share(text) for text in texts]",
        "[min(1, 4 * share(text)) for text in texts]",
        "[{'approval': share(text), 'dismissal': 1 - share(text)} for text in texts]",
        "pandas.DataFrame({'approval': [*map(share, texts)], 'dismissal': [1 - share(text) for text in texts]})",
        "['approval' if share(text) > 0.3 else 'dismissal' for text in texts]",
    ],
)
def test_each_form_of_answer_arrives_in_order_from_all_workers(tmp_path, sent, answer):
    name = function(tmp_path, answer)
    here, there = load_model(name).score(TEXTS), load_model(name, scheduler=SCHEDULER).score(TEXTS)

    np.testing.assert_allclose(there.probabilities, here.probabilities, atol=1e-15)
    assert there.predicted.tolist() == here.predicted.tolist()
    assert len(sent) >= 6
    assert "Fictional" not in repr(sent)


def test_a_worker_loads_once_a_run_and_keeps_to_the_batch_size(tmp_path):
    loads = tmp_path / "loads"
    name = function(tmp_path, "[share(text) for text in texts[:2]]", f"open({str(loads)!r}, 'a').write('x')")
    scorer = load_model(name, options=ModelOptions(batch_size=2), scheduler=SCHEDULER)
    found = [scorer.probabilities(half)[:, 1] for half in (TEXTS[:20], TEXTS[20:])]

    np.testing.assert_allclose(np.concatenate(found), SHARES)
    assert loads.read_text() == "xx"
    assert scorer.model.how_it_ran() == {"scored_on": "Dask workers"}


def test_a_second_run_comes_from_the_cache_without_a_cluster(tmp_path, sent):
    name, cache = function(tmp_path, "[*map(share, texts)]", "predict.cache_version = 1"), ScoreCache(tmp_path)
    load_model(name, scores=cache, scheduler=SCHEDULER).score(TEXTS)
    sent.clear()
    np.testing.assert_allclose(load_model(name, scores=cache, scheduler=SCHEDULER).probabilities(TEXTS)[:, 1], SHARES)
    assert not sent


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("[1 / (text[-2:] != '33') for text in texts]", r"^The model raised ZeroDivisionError.*py, l"),
        ("[share(text) for text in texts if text[-2:] != '33']", r"^The model returned \d+ rows for"),
        ("[0.5 if texts[0][-2:] < '20' else 'approval' for text in texts]", "changed their form"),
    ],
)
def test_a_models_fault_is_the_usual_error(tmp_path, answer, message):
    with pytest.raises(ModelError, match=message):
        load_model(function(tmp_path, answer), scheduler=SCHEDULER).score(TEXTS)


def test_a_worker_with_other_code_weights_or_version_is_refused(tmp_path, monkeypatch):
    weights = tmp_path / "weights"
    weights.write_text("0.5")
    name = function(tmp_path, "[WEIGHT] * len(texts)", f"WEIGHT = float(open({str(weights)!r}).read())")
    one, other = load_model(name, scheduler=SCHEDULER), load_model(name, scheduler=SCHEDULER)

    weights.write_text("0.51")
    with pytest.raises(UnusableModel, match="answers differ from those of the model on this machine"):
        one.score(TEXTS)
    worker._copy_of.cache_clear()
    function(tmp_path, "[0.5] * len(texts)")
    with pytest.raises(UnusableModel, match="holds another model: `source_sha256`"):
        other.score(TEXTS)
    assert f"has sjp-audit {worker.VERSION}, and this machine has 0.0" in worker.score("0.0", b"").message


def test_a_module_that_changed_under_a_running_worker_is_noticed(tmp_path):
    helper = tmp_path / "cluster_helper.py"
    helper.write_text("SHARE = 0.5")
    name = function(tmp_path, "[SHARE] * len(texts)", "from cluster_helper import SHARE")
    load_model(name, scheduler=SCHEDULER).score(TEXTS)
    worker._copy_of.cache_clear()
    os.utime(helper, (0, 0))
    with pytest.raises(UnusableModel, match=r"cluster_helper\.py has changed since the worker imported it"):
        load_model(name, scheduler=SCHEDULER).score(TEXTS)
    del sys.modules["cluster_helper"]


class Fixed(Model):
    """Votes against its probabilities, and warns once it has answered."""

    classes, texts_per_call = SWISS.labels, 8

    def __init__(self, share, device):
        self._share, self.provenance, self.warnings = share, {"sha256": str(share), "device": device}, []

    def predict(self, texts):
        self.warnings[:] = ["It doubts."]
        rows = np.array([[1 - self._share, self._share]] * len(texts))
        return Decided(rows, 1 - rows)


def by_language(_):
    return ModelsByLanguage({"de": Fixed(0.2, "cuda"), "fr": Fixed(0.7, "cuda")}, lambda _: None)


def with_a_rough_copy(_):
    model = Fixed(0.2, "cuda")
    model.rough = Fixed(0.21, "cuda")
    return model


def test_languages_and_votes_reach_and_leave_the_workers():
    scorer = Scorer(on_cluster(by_language(""), "name", by_language, SCHEDULER), SWISS)
    scores = scorer.score([*scorer.in_language(TEXTS[:3], "fr"), *scorer.in_language(TEXTS[3:6], "de")])
    assert scores.probabilities[:, 1] == pytest.approx([0.7] * 3 + [0.2] * 3)
    assert scores.predicted.tolist() == [0] * 3 + [1] * 3


def test_a_worker_has_its_own_device_and_reports_it_with_its_warnings():
    local = Fixed(0.2, "cpu")
    local.rough = Fixed(0.21, "cpu")
    model = on_cluster(local, "name", with_a_rough_copy, SCHEDULER)

    assert [each.predict(TEXTS).probabilities[-1, 1] for each in (model, model.rough)] == pytest.approx([0.2, 0.21])
    assert (model.how_it_ran()["device"], model.warnings) == ("cuda", ["It doubts."])
    with pytest.raises(UnusableModel, match=r"`sha256` is 0\.2 there and 0\.3 here"):
        on_cluster(Fixed(0.3, "cpu"), "name", with_a_rough_copy, SCHEDULER).predict(TEXTS)


def test_a_run_that_needed_no_worker_still_states_its_number_format():
    local = with_a_rough_copy("")
    local.how_it_ran = lambda: {"number_format": "bfloat16 + float32"}
    assert on_cluster(local, "name", with_a_rough_copy, SCHEDULER).how_it_ran() == local.how_it_ran()


def test_the_wrapper_passes_on_all_that_a_model_can_say():
    model = on_cluster(with_a_rough_copy(""), "name", with_a_rough_copy, SCHEDULER)
    said = {name for name in vars(Model) if not name.startswith("_")}
    assert said <= {*vars(model), *vars(type(model))}


def test_an_object_without_a_name_is_refused():
    with pytest.raises(ModelError, match="load a model by its name"):
        load_model(lambda texts: [0.5] * len(texts), scheduler=SCHEDULER)


def test_a_scheduler_file_counts_from_the_policy_and_no_fault_quotes_the_name(tmp_path):
    (tmp_path / "audit.toml").write_text('scheduler = "hunter2.json"')
    policy = read_policy(tmp_path / "audit.toml", {})

    def message(attempt):
        with pytest.raises(AuditError) as raised:
            attempt()
        assert "hunter2" not in f"{raised.value} {policy!r} {policy.model_dump_json()} {policy.cluster!r}"
        return str(raised.value)

    assert "cannot be read: No such file" in message(policy.cluster.address)
    (tmp_path / "hunter2.json").write_text("[]")
    assert "names no address" in message(policy.cluster.address)
    assert "no user name or password" in message(lambda: Scheduler("tcp://me:hunter2@127.0.0.1:1"))
    (tmp_path / "hunter2.json").write_text(json.dumps({"address": "tcp://127.0.0.1:1"}))
    assert policy.cluster.address() == "tcp://127.0.0.1:1"
