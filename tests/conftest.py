import gc
import os
import time
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module", autouse=True)
def _frozen_imports():
    """With torch loaded a full collection takes 0.3 s, and Transformers' Trainer starts each run with one."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _cache_of_wider_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SJP_AUDIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def default_cache(_cache_of_wider_fixtures):
    """No test sees the scores of another, or of the user. The folder is made only if it is used."""
    folder = Path(os.environ["SJP_AUDIT_CACHE"], uuid4().hex)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SJP_AUDIT_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real cases in ../shared/data are absent")
    return folder


@pytest.fixture
def assert_linear_time():
    """Checks that `work(length)` takes under 4 times as long as 16 runs on a sixteenth. Quadratic would be 16 times."""

    def seconds(work, length):
        start = time.thread_time()
        work(length)
        return time.thread_time() - start

    def check(work, length):
        work(length // 16)  # Compiles patterns.
        # A busy machine can spoil one attempt, but cannot make quadratic work look linear.
        assert any(seconds(work, length) < 64 * seconds(work, length // 16) + 0.02 for _ in range(3))

    gc.disable()  # With torch loaded, one full collection takes longer than the work.
    yield check
    gc.enable()
