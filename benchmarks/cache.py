"""What the scorer and its cache cost for each text, with a model that costs nothing."""

import argparse
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sjp_audit.loading import ScoreCache, load_model

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--texts", type=int, default=2_000_000)
parser.add_argument("--characters", type=int, default=3000)
arguments = parser.parse_args()
filling = "é" + "x" * arguments.characters


def free(texts):
    return np.full(len(texts), 0.25)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def measure(name, scores):
    model, start = load_model(free, scores=scores), time.process_time()
    for first in range(0, arguments.texts, 50_000):
        model.score(f"{filling}{number}" for number in range(first, min(first + 50_000, arguments.texts)))
    print(f"{name}: {1e6 * (time.process_time() - start) / arguments.texts:.1f} µs of CPU a text")


free.cache_version = 1
before = peak_megabytes()
measure("No cache", None)
print(f"Peak memory grew by {peak_megabytes() - before:.0f} MB")
with TemporaryDirectory() as name:
    folder = Path(name)
    measure("Empty cache", ScoreCache(folder))
    measure("Full cache", ScoreCache(folder))
    print(f"{sum(file.stat().st_size for file in folder.rglob('*.sqlite')) / arguments.texts:.0f} bytes a text on disk")
    measure("As a worker, with claims", ScoreCache(keeps=False, shared=folder / "shared"))
