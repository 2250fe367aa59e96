"""How close `sjp-audit check` comes to a real run of the gate, with a function that logs its calls.

python benchmarks/preflight.py ../shared/data/sjp-fr
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from pathlib import Path

import numpy as np


def model(texts):
    """A bag of words with random weights."""
    start = time.perf_counter()
    sums = [sum(zlib.crc32(word) / 2**31 - 1 for word in text.encode().split()) / len(text) ** 0.5 for text in texts]
    if audit := re.search(r"test_(\w+)\.py", os.environ.get("PYTEST_CURRENT_TEST", "")):
        with Path(os.environ["CALLS"]).open("a") as log:
            print(json.dumps([audit[1], len(texts), time.perf_counter() - start]), file=log)
    return 1 / (1 + np.exp(-4 * np.array(sums)))


def real_run(data, folder):
    """Each audit's texts, and its seconds in the model."""
    options = [f"--model={__file__}:model", f"--data={data}", f"--audit-report={folder}"]
    environment = os.environ | {"CALLS": f"{folder}/calls"}
    subprocess.run(
        [sys.executable, "-m", "pytest", "audits", "--audit-all-cases", *options], env=environment, capture_output=True
    )
    texts, seconds = Counter(), Counter()
    for audit, count, spent in map(json.loads, Path(folder, "calls").read_text().splitlines()):
        texts[audit] += count
        seconds[audit] += spent
    return texts, seconds


def compare(data):
    from sjp_audit.gate.policy import Policy
    from sjp_audit.preflight.check import check

    plans = check(Policy(data=data, model=f"{__file__}:model")).plans
    print(f"The check took {time.process_time():.1f} s of CPU time. Estimated, then real:")
    with tempfile.TemporaryDirectory() as folder:
        texts, seconds = real_run(data, folder)
    rows = {each.audit: (each.texts, texts[each.audit], each.model_seconds, seconds[each.audit]) for each in plans}
    for audit, row in (rows | {"all": np.sum(list(rows.values()), axis=0)}).items():
        print("{:18} calls {:7,.0f} {:7,.0f}   model time {:4.1f} {:4.1f} s".format(audit, *row))
    estimated, used = sum(each.model_seconds + each.own_seconds for each in plans), os.times()
    print(f"With own work: {estimated:.0f} s, against {used.children_user + used.children_system:.0f} s of CPU time.")


if __name__ == "__main__":
    compare(sys.argv[1])
