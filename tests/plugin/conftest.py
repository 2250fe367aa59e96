import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import planted
import warm

ROOT = Path(__file__).parents[2]
# Left out unless a test asks for them: they would double the time of every run.
FAIRNESS_AUDITS = [f"test_{name}.py" for name in ("descriptors", "descriptor_effect", "groups", "robustness", "swaps")]


@dataclass
class Outcome:
    status: int
    output: str
    folder: Path

    @property
    def results(self):
        return json.loads((self.folder / "results.json").read_text(encoding="utf-8"))

    @property
    def verdict(self):
        return self.results["verdict"]

    @property
    def page(self):
        return (self.folder / "index.html").read_text(encoding="utf-8")

    def finding(self, audit, metric, **slice):
        [found] = [
            f for f in self.results["findings"] if (f["audit"], f["metric"], f["slice"]) == (audit, metric, slice)
        ]
        return found


@dataclass
class Project:
    """A user's repository with our audits in it, and cases on which an honest model passes."""

    root: Path

    def write(self, name, text):
        (self.root / name).write_text(text, encoding="utf-8")

    def add_fairness_audits(self):
        for name in FAIRNESS_AUDITS:
            shutil.copy(ROOT / "audits" / name, self.root / "audits")

    def pytest(self, *arguments, cold=False, meanwhile=lambda process: None, **environment):
        """`cold` starts a new interpreter, for tests of what it imports, how it starts or how it exits."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        environment = inherited | {"OMP_NUM_THREADS": "1"} | environment
        log = self.root.with_name(f"{self.root.name}.log")
        if cold:
            with log.open("w") as file:
                command = [sys.executable, "-m", "pytest", *arguments]
                status = subprocess.call(command, cwd=self.root, env=environment, stdout=file, stderr=file, timeout=300)
        else:
            with warm.started(arguments, self.root, environment, log) as process:
                meanwhile(process)
            status = process.exitcode
        return Outcome(status, log.read_text(encoding="utf-8", errors="replace"), self.root / "reports")

    def audit(self, *arguments, model="honest", tests="audits/", **environment):
        return self.pytest(tests, f"--model=planted.py:{model}", "--data=data", *arguments, **environment)


@pytest.fixture
def project(tmp_path):
    shutil.copytree(
        ROOT / "audits", tmp_path / "audits", ignore=shutil.ignore_patterns("__pycache__", *FAIRNESS_AUDITS)
    )
    shutil.copy(ROOT / "conftest.py", tmp_path)
    shutil.copy(planted.__file__, tmp_path)
    planted.write(tmp_path / "data/test.jsonl", planted.rows(de=400, fr=400))
    planted.write(tmp_path / "data/val.jsonl", planted.rows(seed=1, fr=200))
    return Project(tmp_path)
