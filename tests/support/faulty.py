"""Models that are as honest as `planted.honest` until something goes wrong."""

import ctypes
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import planted

_RANDOM = np.random.default_rng(0)


def _on_edits(fault):
    """The cases themselves are answered, so that there are finished scores to keep."""

    def predict(texts):
        if any(text.startswith("Cas") and "Genève" not in text for text in texts):
            Path("stuck").touch()
            fault()
        return planted.honest(texts)

    return predict


def _retry_for_ever():
    while True:
        try:
            time.sleep(600)
        except Exception:
            continue


def _wait_in_compiled_code(library):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])  # As code that resumes its waits.
    library(None).sleep(600)


def _wait_for_a_thread():
    ThreadPoolExecutor().submit(threading.Event().wait).result()


retries = _on_edits(_retry_for_ever)
waits_for_a_thread = _on_edits(_wait_for_a_thread)
waits_in_c = _on_edits(lambda: _wait_in_compiled_code(ctypes.CDLL))
keeps_the_lock = _on_edits(lambda: _wait_in_compiled_code(ctypes.PyDLL))


def uses_a_pool(texts):
    process = get_context("fork").Process(target=time.sleep, args=[600])
    process.start()
    time.sleep(0.05)
    process.terminate()
    process.join()
    assert process.exitcode == -signal.SIGTERM
    return planted.honest(texts)


def loses_a_row(texts):
    return planted.honest(texts)[: 100 if texts[0].startswith("Cas") else None]


def drops_out(texts):
    """Only beyond its first answers, so that a cache has had some."""
    drops_out.asked += len(texts)
    noise = _RANDOM.normal(0, 0.05, len(texts)) * (drops_out.asked > 30)
    return (planted.honest(texts) + noise).clip(0, 1)


drops_out.asked, drops_out.cache_version = 0, "1"


def fills_the_disk(texts):
    """From its first call on, no file can grow beyond the size that the test names."""
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (int(os.environ["ROOM"]), resource.RLIM_INFINITY))
    return planted.honest(texts)


def constant_in_french(texts):
    return np.where([text.startswith("Cas") for text in texts], 0.3, planted.honest(texts))
