"""A shell does not expand the tilde in `--option=~/file`, so every option that takes a path has to."""

import shutil
from pathlib import Path

import pytest

from sjp_audit.cli import main
from sjp_audit.gate.policy import read_policy
from sjp_audit.loading import load_model
from sjp_audit.plugin.options import policy_file
from sjp_audit.plugin.provenance import of_python_model


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    return home


@pytest.mark.parametrize("key", ["courts", "templates", "logo", "export_texts", "ratchet"])
def test_a_setting(home, key):
    assert getattr(read_policy(None, {key: "~/file"}), key) == home / "file"


def test_the_policy_file(home, pytestconfig, monkeypatch, capsys):
    (home / "mine.toml").write_text("cache_megabytes = 7")
    monkeypatch.setattr(pytestconfig.option, "audit_policy", "~/mine.toml")
    assert policy_file(pytestconfig) == home / "mine.toml"
    assert main(["cache", "--policy=~/mine.toml"]) == 0
    assert "at most 7 MB" in capsys.readouterr().out


def test_a_function(home):
    (home / "at_home.py").write_text("def predict(texts): return [0.75] * len(texts)")
    assert load_model("~/at_home.py:predict").probabilities(["a"]).tolist() == [[0.25, 0.75]]
    assert "at_home.py" in of_python_model("~/at_home.py:predict")["sha256_of"]


def test_a_rebuilt_page(home):
    shutil.copy(Path(__file__).parent / "report/stored/results-1.json", "results.json")
    assert main(["report", "results.json", "--out=~/page.html"]) == 0
    assert (home / "page.html").is_file()
