"""Workers that share a run, the size of calls, and the table in memory."""

import os
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import joblib
import numpy as np
import pytest
import threadpoolctl
from counted import TEXTS, Counted, truth

from sjp_audit.errors import ModelError
from sjp_audit.loading import ScoreCache, load_model
from sjp_audit.plugin.cores import share_cores
from sjp_audit.scoring import table
from sjp_audit.scoring.cache import memory
from sjp_audit.scoring.cache.memory import key_of
from sjp_audit.scoring.cache.pace import Pace
from sjp_audit.scoring.cache.store import Store


def test_workers_score_each_text_once_and_count_each_hit_once(tmp_path):
    load_model(Counted(), scores=ScoreCache()).score(TEXTS[:100])
    all_at_work = threading.Barrier(3, timeout=60)

    def worker(_):
        def answer(texts):
            if len(function.calls) == 1:
                all_at_work.wait()
            return truth(texts)

        model = load_model(function := Counted(answer), scores=ScoreCache(shared=tmp_path))
        assert model.probabilities(TEXTS)[:, 1] == pytest.approx(truth(TEXTS))
        return function.asked, model.memory.hits

    with ThreadPoolExecutor(3) as pool:
        asked, hits = zip(*pool.map(worker, range(3)), strict=True)
    assert sorted(text for own in asked for text in own) == sorted(TEXTS[100:])
    assert sum(hits) == 100


@pytest.mark.skipif(os.name != "posix", reason="the modes are POSIX's")
def test_other_users_cannot_read_what_the_workers_share(tmp_path):
    load_model(Counted(), scores=ScoreCache(keeps=False, shared=(shared := tmp_path / "run"))).score(TEXTS[:1])
    assert shared.stat().st_mode & 0o777 == 0o700


def test_a_worker_whose_model_fails_gives_up_its_claims(tmp_path):
    scores = ScoreCache(keeps=False, shared=tmp_path)
    failing = load_model(Counted(lambda texts: 1 / 0), scores=scores)
    with pytest.raises(ModelError):
        failing.score(TEXTS)
    assert load_model(Counted(), scores=scores).probabilities(TEXTS)[:, 1] == pytest.approx(truth(TEXTS))


# Claims a key, and leaves a child process behind, as a data loader would.
CLAIMING = """
import os, pathlib, sys
from sjp_audit.scoring.cache.claims import Claims
from sjp_audit.scoring.cache.store import Store

with Claims(Store(pathlib.Path(sys.argv[1]))).held([b"theirs"], list):
    if os.fork():
        print("claimed", flush=True)
    sys.stdin.read()
    os._exit(0)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_worker_s_claim_is_waited_for_until_it_is_killed(tmp_path, monkeypatch):
    shared, events = Store(tmp_path / "shared.sqlite"), []
    command = [sys.executable, "-c", CLAIMING, shared.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert worker.stdout.readline()

        def while_waiting():
            assert "killed" not in events
            events.append("killed")
            worker.kill()
            worker.wait()

        monkeypatch.setattr(memory, "still_working", while_waiting)
        memory.Memory(shared=shared).work_through(
            {b"theirs": "", b"free": ""}, pace=Pace(), most=2, take=print, work=lambda own: events.extend(own) or [b""]
        )
    assert events == [b"free", "killed", b"theirs"]


def durations(seconds_for, lengths):
    pace, waiting, taken = Pace(by_time=True), {key_of(str(at)): "x" * each for at, each in enumerate(lengths)}, []
    while waiting:
        texts = [waiting.pop(key) for key in pace.choose(waiting, waiting, 128)]
        taken.append(seconds_for(texts))
        pace.note(texts, taken[-1])
    return taken


def test_a_slow_model_s_calls_take_seconds_whatever_the_length_of_the_texts():
    taken = durations(lambda texts: sum(map(len, texts)) / 8000, [400] * 300 + [4000] * 300)
    assert max(taken) <= 4
    assert np.median(taken) > 3


@pytest.mark.parametrize("delay", [0.001, 30])
def test_a_model_whose_calls_all_take_alike_gets_full_calls(delay):
    assert len(durations(lambda texts: delay, [100] * 1280)) <= 17


def test_the_table_finds_every_row_and_needs_few_bytes_for_it(monkeypatch):
    monkeypatch.setattr(table, "_LOOSE_KEYS", 500)
    # NumPy drops the zeros at the end of a byte string.
    keys = [number.to_bytes(16, "little") for number in np.random.default_rng(0).permutation(21_000).tolist()]
    tracemalloc.start()
    scores = table.ScoreTable()
    for start in range(0, 20_000, 100):
        scores.add(keys[start : start + 100], np.arange(start, start + 100)[:, None] * np.ones(3))
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    places = scores.places(keys)
    assert scores.rows(places[:20_000])[:, 2].tolist() == list(range(20_000))
    assert set(places[20_000:]) == {-1}
    assert size < 70 * 20_000


@pytest.mark.parametrize(("stated", "share"), [({}, 3), ({"OMP_NUM_THREADS": "7"}, 3), ({"OMP_NUM_THREADS": "2"}, 2)])
def test_two_workers_share_seven_cores_in_every_library(monkeypatch, stated, share):
    limits = []
    monkeypatch.setattr(os, "environ", dict(stated))
    monkeypatch.setattr(joblib, "cpu_count", lambda: 7)
    monkeypatch.setattr(threadpoolctl, "threadpool_limits", limits.append)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(set_num_threads=limits.append))
    share_cores(2)
    assert {os.environ[f"{each}_NUM_THREADS"] for each in ("OMP", "MKL", "OPENBLAS", "RAYON")} == {str(share)}
    assert limits == [share, share]
