"""Real pytest runs, each in a fork of one process that has done the imports which would take most of its time."""

import multiprocessing
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

_FORKS = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_FORKS.set_forkserver_preload(["warm_up"])
_SUPPORT = str(Path(__file__).parent)


@contextmanager
def started(arguments, folder, environment, log):
    """The process of `python -m pytest`, writing to the file `log`. It is waited for, or killed if the block fails."""
    process = _FORKS.Process(target=_run, args=(arguments, folder, environment, log))
    # The first start launches the server, which finds its modules by this variable only.
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), _SUPPORT]))
    with mock.patch.dict(os.environ, PYTHONPATH=path, OMP_NUM_THREADS="1"):
        process.start()
    try:
        yield process
        process.join()
    finally:
        process.kill()


def _run(arguments, folder, environment, log):
    with Path(log).open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, str(folder))
    sys.exit(int(pytest.main([*arguments, "-Wignore::pytest.PytestAssertRewriteWarning"])))
