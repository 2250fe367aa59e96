import json
import signal

import planted
from sjp_audit.gate.policy import Policy
from sjp_audit.preflight.check import check

# Notes each text once it has been answered. Past `KILL_AFTER` texts, it is killed within a call that is no repeat.
NOTING = """
import json, os, signal
import planted

answered = 0

def predict(texts):
    global answered
    if answered > float(os.environ.get("KILL_AFTER", "inf")) and len(texts) > 4:
        os.kill(os.getpid(), signal.SIGKILL)
    answered += len(texts)
    with open(f"asked-{os.getpid()}.jsonl", "a") as file:
        file.write(json.dumps(texts) + "\\n")
    return planted.honest(texts)

predict.cache_version = os.environ.get("VERSION")
"""
ARGUMENTS = ("audits/test_lower_court.py", "--model=noting.py:predict", "--data=data")


def prepare(project):
    project.write("noting.py", NOTING)
    planted.write(project.root / "data/test.jsonl", planted.rows(de=30, fr=30))


def asked(project):
    """Since this was last called."""
    texts = []
    for file in project.root.glob("asked-*.jsonl"):
        texts += [text for line in file.read_text().splitlines() for text in json.loads(line)]
        file.unlink()
    return texts


def counts(outcome):
    return tuple(int(outcome.results["provenance"]["cache"][key]) for key in ("texts_scored", "texts_from_cache"))


def test_a_killed_run_is_resumed_and_a_finished_one_needs_no_call(project):
    prepare(project)
    assert project.pytest(*ARGUMENTS, VERSION="1", KILL_AFTER="300").status == -signal.SIGKILL
    before = asked(project)
    resumed = project.pytest(*ARGUMENTS, VERSION="1")
    after = asked(project)
    assert counts(resumed) == (len(after), len(set(before)))
    assert len(before) > 300
    assert set(before).isdisjoint(after)

    project.write("audit.toml", "[limits.lower_court]\nflip_rate = 0.5")
    again = project.pytest(*ARGUMENTS, VERSION="1")
    assert (asked(project), counts(again)) == ([], (0, len({*before, *after})))
    assert "Texts sent to the model: 0;" in again.output

    cold = project.pytest(*ARGUMENTS, "--audit-no-cache", VERSION="1")
    assert set(asked(project)) == {*before, *after}
    assert cold.results["findings"] == again.results["findings"]


def test_two_workers_ask_an_unversioned_function_for_each_text_once(project, default_cache, tmp_path):
    prepare(project)
    (temporary := tmp_path / "temporary").mkdir()
    outcome = project.pytest(*ARGUMENTS, "-n2", TMPDIR=str(temporary))
    texts = asked(project)
    assert counts(outcome) == (len(texts), 0)
    assert len(set(texts)) > 600
    assert len(texts) - len(set(texts)) <= 2 * 13  # What each worker asks again on purpose.
    assert not default_cache.exists()
    assert not list(temporary.glob("sjp-audit*"))


def test_the_preflight_keeps_nothing(project, default_cache, monkeypatch):
    prepare(project)
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("VERSION", "1")
    check(Policy(model="noting.py:predict", data="data"))
    assert asked(project)
    assert not default_cache.exists()
