"""A real Dask scheduler and workers on 127.0.0.1. Starting them takes seconds, so one test uses them up in turn."""

import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import dask
import pytest

import planted
from sjp_audit.errors import ModelError, UnusableModel
from sjp_audit.loading import Scheduler, load_model

MODELS = """
import os, signal, sys
from pathlib import Path
from planted import likes_geneva

ON_A_WORKER = "worker" in sys.argv
calls = 0

def once_deadly(texts):
    global calls
    calls += 1
    if ON_A_WORKER and calls == 12:
        try:
            Path(__file__).with_name("killed").touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        except FileExistsError:
            pass
    return likes_geneva(texts)

def raising(texts):
    if "Fall 9" in texts[-1]:
        raise ValueError(texts[-1])
    return likes_geneva(texts)

def deadly(texts):
    if ON_A_WORKER:
        os.kill(os.getpid(), signal.SIGKILL)
    return likes_geneva(texts)
"""
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
TEXT = ["Fall 1, Wert p=0.5."]


@pytest.fixture
def cluster(tmp_path_factory, monkeypatch):
    """Its scheduler file, its log, and its processes with the scheduler first."""
    folder = tmp_path_factory.mktemp("cluster")
    file, log = folder / "scheduler.json", folder / "log"
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "1")
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(folder))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with ExitStack() as stack:
        output = stack.enter_context(log.open("a"))

        def start(*arguments):
            command = [Path(sys.executable).with_name("dask"), *arguments, *LOOPBACK, "--scheduler-file", file]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=output, stderr=output))
            stack.callback(process.kill)
            return process

        processes = [start("scheduler", "--port", "0")]
        processes += [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(3)]
        while log.read_text().count("Registered to:") < 3:
            assert all(process.poll() is None for process in processes), log.read_text()
            time.sleep(0.05)
        yield file, log, processes


def test_a_dead_worker_changes_no_finding_and_a_dead_cluster_is_an_error(project, cluster):
    file, log, (scheduler, *workers) = cluster
    project.write("models.py", MODELS)
    planted.write(project.root / "data/test.jsonl", planted.rows(de=60, fr=60))
    address = Scheduler(str(file)).address()

    def audit(*arguments):
        outcome = project.pytest(
            "audits/", "-k", "not attribution", "--model=models.py:once_deadly", "--data=data", *arguments
        )
        return outcome.results, outcome.output + outcome.page

    here, _ = audit()
    there, shown = audit(f"--audit-scheduler={address}")
    assert [worker.poll() for worker in workers].count(-signal.SIGKILL) == 1
    assert there["verdict"] == here["verdict"] == "fail"
    assert there["findings"] == here["findings"]
    assert there["provenance"]["model"] == here["provenance"]["model"] | {"scored_on": "Dask workers"}
    assert address.removeprefix("tcp://") not in shown + str(there)

    def model(name):
        return load_model(f"{project.root}/models.py:{name}", scheduler=Scheduler(str(file)))

    with pytest.raises(ModelError, match=r"^The model raised ValueError: Fall 9"):
        model("raising").score([f"Fall {number}, Wert p=0.5." for number in range(10)])
    with pytest.raises(UnusableModel, match="ended one Dask worker after another"):
        model("deadly").score(TEXT)
    unserved, shown = audit(f"--audit-scheduler={file}", "--audit-scheduler-wait=0.2")
    assert unserved["verdict"] == "error"
    assert "no running worker for 0.2 s" in shown
    assert "Wert" not in log.read_text()

    with dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        scheduler.send_signal(signal.SIGSTOP)
        with pytest.raises(UnusableModel, match="scheduler cannot be reached"):
            model("once_deadly").score(TEXT)
