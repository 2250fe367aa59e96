"""The audit, a replay and the snippets of the docs, as a user runs them."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import fictional_dockets as fictional
import pytest

import planted
import warm

ROOT = Path(__file__).parents[2]
OWN_AUDIT, WITHOUT_PYTEST = re.findall(r"```python\n(.*?)```", (ROOT / "docs/robustness.md").read_text("utf-8"), re.S)
PASSING_AUDIT = """
from sjp_audit.measures.metric import rate

def test_passes(gate):
    gate.check(rate("faults", [False] * 200), at_most=0.1)
"""


def set_up(folder, own_audit=""):
    shutil.copy(ROOT / "audits/test_robustness.py", folder)
    shutil.copy(fictional.__file__, folder / "toys.py")
    (folder / "test_letters.py").write_text(own_audit, "utf-8")
    planted.write(folder / "cases.jsonl", fictional.rows(200, docket_every=2))
    return folder


def run(folder, *arguments):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "HYPOTHESIS_"))}
    with warm.started(arguments, folder, inherited, folder / "output.log") as process:
        pass
    return process.exitcode, json.loads((folder / "reports/results.json").read_text("utf-8"))


def audit(folder, model, *arguments):
    return run(folder, f"--audit-model=toys.py:{model}", "--audit-data=cases.jsonl", *arguments)


def counterexamples(results):
    return [found for each in results["audits"] for found in each["counterexamples"]]


@pytest.fixture(scope="module")
def caught(tmp_path_factory):
    """One run on a docket shortcut, of our audit and of the documented one turned to docket numbers."""
    folder = set_up(
        tmp_path_factory.mktemp("caught"), OWN_AUDIT.replace('"party_letters", "dates"', '"docket_numbers"')
    )
    _, results = audit(folder, "odd_docket", "--audit-depth=quick", "-k", "fr")
    return folder, results, (folder / "reports/index.html").read_text("utf-8")


def test_a_shortcut_fails_and_is_shown_as_a_diff(caught):
    _, results, page = caught
    failed = {finding["slice"].get("edit") for finding in results["findings"] if finding["status"] == "fail"}
    assert failed == {None, "docket_numbers"}
    [found] = counterexamples(results)
    [change] = found["changes"]
    assert f"4A_<del>{change['removed']}</del><ins>{change['inserted']}</ins>/2015" in page
    assert f"--audit-replay={found['replay']}" in page


def test_a_users_audit_shuts_the_gate_and_shows_only_the_edit(caught):
    [finding] = [finding for finding in caught[1]["findings"] if finding["audit"] == "letters"]
    assert finding["blocking"]
    assert re.search(r"with other docket numbers: '\d+' -> '\d*[13579]'", finding["reason"])
    assert "loyer" not in finding["reason"]


def test_hypothesis_stores_no_case(caught):
    store = caught[0] / ".hypothesis"
    assert not [file for file in store.rglob("*") if file.is_file() and re.search(rb"est de \d", file.read_bytes())]
    assert not (store / "examples").exists()


def test_the_replay_command_reproduces_the_flip(caught):
    folder, results, _ = caught
    [found] = counterexamples(results)
    status, replayed = run(folder, *shlex.split(found["command"])[1:])
    assert (status, replayed["verdict"]) == (1, "inconclusive")
    [again] = counterexamples(replayed)
    assert (again["summary"], again["changes"]) == (found["summary"], found["changes"])
    assert {finding["value"] for finding in replayed["findings"]} == {None}


def test_a_token_left_in_the_policy_keeps_the_gate_shut(caught, tmp_path):
    """Even with a mended model, another audit that passes, and `inconclusive` accepted."""
    [found] = counterexamples(caught[1])
    accepted = '[[accept_inconclusive]]\naudit = "robustness"\nreason = "Few cases"'
    (tmp_path / "audit.toml").write_text(f'replay = "{found["replay"]}"\n{accepted}')
    status, results = audit(set_up(tmp_path, PASSING_AUDIT), "blind")
    assert (status, results["verdict"]) == (1, "inconclusive")
    assert "the prediction stays approval" in counterexamples(results)[0]["summary"]


def test_what_the_search_finds_enters_no_rate(tmp_path):
    """The sample makes one kind of edit at a time, so only the search can flip this model."""
    status, results = audit(set_up(tmp_path, OWN_AUDIT), "curly_and_quoted", "-k", "fr")
    assert (status, results["verdict"]) == (0, "pass")
    assert counterexamples(results)
    assert {finding["value"] for finding in results["findings"] if finding["metric"] == "flip_rate"} == {0}


def test_the_documented_script_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(set_up(tmp_path))
    script = WITHOUT_PYTEST.replace('load_data("demo"', 'load_data("cases.jsonl"')
    exec(script.replace('load_model("demo"', 'load_model("toys.py:letter_x"'), {})
    assert "With other letters for the parties, the prediction flips" in capsys.readouterr().out
