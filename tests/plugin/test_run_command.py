import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import planted
from sjp_audit.cli import main
from sjp_audit.cli.commands import run
from sjp_audit.plugin.options import OPTIONS, SWITCHES


def typed(line, folder):
    program, *arguments = shlex.split(line)
    done = subprocess.run(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        env=os.environ | {"OMP_NUM_THREADS": "1", "PYTEST_ADDOPTS": "--unknown", "PYTEST_PLUGINS": "absent"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (folder / "out/results.json").exists(), done.stdout + done.stderr
    return done, json.loads((folder / "out/results.json").read_text(encoding="utf-8"))


def test_a_run_reads_the_policy_ignores_the_users_pytest_and_prints_a_replay_that_works(tmp_path):
    shutil.copy(planted.__file__, tmp_path)
    planted.write(tmp_path / "my cases.jsonl", planted.rows(fr=12))
    (tmp_path / "audit.toml").write_text('model = "planted.py:likes_geneva"\nreport = "out"\n')
    (tmp_path / "conftest.py").write_text("raise SystemExit('the conftest.py was read')")
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --unknown\n")

    line = "sjp-audit run --data 'my cases.jsonl' -k 'robustness or lower_court' -v -n 1 --junitxml junit.xml"
    done, results = typed(line, tmp_path)
    assert (done.returncode, results["verdict"]) == (1, "fail")
    assert {audit["name"] for audit in results["audits"]} == {"robustness", "lower_court"}
    assert len(ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase")) == 4
    assert "Rerun: sjp-audit run '--only=lower_court::test_the_court_does_not_decide[fr]'" in done.stdout

    replay = re.search(r"Replay: (sjp-audit run .*)", done.stdout)[1]
    _, replayed = typed(replay, tmp_path)
    [audit] = replayed["audits"]
    [counterexample] = audit["counterexamples"]
    assert counterexample["replay"] in replay


@pytest.fixture
def given_to_pytest(monkeypatch):
    given = []
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(pytest, "main", lambda arguments: given.extend(arguments) or pytest.ExitCode.NO_TESTS_COLLECTED)
    return given


def test_each_option_has_a_short_form_and_the_status_is_pytests(given_to_pytest):
    flags = [f"{key.replace('_', '-')}=a b" for key in OPTIONS] + [key.replace("_", "-") for key in SWITCHES]
    assert main(["run", *(f"--{flag}" for flag in flags), "--co", "--audit-seed", "3"]) == 5
    assert {f"--audit-{flag}" for flag in flags} <= set(given_to_pytest)
    assert given_to_pytest[-3:] == ["--co", "--audit-seed", "3"]


@pytest.mark.parametrize(
    ("option", "remedy"), [("--only=lower-court", "lower_court, occlusion"), ("-n2", "pip install pytest-xdist")]
)
def test_a_run_that_cannot_start_names_the_remedy(option, remedy, given_to_pytest, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    (earlier := tmp_path / "reports/results.json").parent.mkdir()
    earlier.write_text('{"schema": 1, "verdict": "pass"}')
    monkeypatch.setattr(run, "find_spec", lambda name: None)
    assert main(["run", option]) == 1
    assert remedy in capsys.readouterr().err
    assert json.loads(earlier.read_bytes())["verdict"] == "error"
    assert not given_to_pytest
