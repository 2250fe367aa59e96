"""The model calls of the whole gate at depths `release` and `full`, on a test set of the Swiss data's size.

python benchmarks/early_stopping.py                        # fictional cases in three languages
python benchmarks/early_stopping.py ../shared/data/sjp-fr  # real ones, repeated
"""

import json
import re
import subprocess
import sys
import tempfile
import zlib
from itertools import cycle, islice
from pathlib import Path

import numpy as np

SIZES = {"de": 9_725, "fr": 6_820, "it": 812}  # Of the published test set.
LETTERS = "bcdfghklmn"  # Digits would be edited as a date.
TOKEN = re.compile(rf"zz([{LETTERS}]{{3}})[{LETTERS}]+$")


def stated(texts):
    """The calibrated probability with which each text ends. Where an edit took it away, a half."""
    found = (TOKEN.search(text[-40:]) for text in texts)
    return np.array([int("".join(str(LETTERS.index(c)) for c in each[1])) / 999 if each else 0.5 for each in found])


def mirrored(texts, share):
    """A share of all texts gets the opposite answer, so an edit flips about twice as often."""
    lots = np.array([zlib.crc32(text.encode()) / 2**32 for text in texts])
    return np.where(lots < share, 1 - stated(texts), stated(texts))


def sound(texts):
    return mirrored(texts, 0.002)


def unsteady(texts):
    return mirrored(texts, 0.03)


def cases_of(source):
    if source:
        from sjp_audit.loading import load_data

        return list(islice(cycle(load_data(source).test), sum(SIZES.values())))
    from sjp_audit.demo.corpus import fictional_cases

    told = [case for telling in range(5) for case in fictional_cases("train", telling=telling)]
    return [case for name, size in SIZES.items() for case in [each for each in told if each.language == name][:size]]


def write_cases(source, file):
    rng = np.random.default_rng(0)
    with file.open("w", encoding="utf-8") as table:
        for number, case in enumerate(cases_of(source)):
            probability = rng.beta(0.15, 0.35)
            token = "".join(LETTERS[int(digit)] for digit in f"{round(999 * probability):03d}{number}")
            row = {"id": number, "language": case.language, "text": f"{case.text} zz{token}", **case.metadata}
            print(json.dumps(row | {"label": "approval" if rng.random() < probability else "dismissal"}), file=table)


def run(model, depth, folder):
    settings = {"model": f"{__file__}:{model}", "data": folder / "test.jsonl", "depth": depth, "report": folder}
    options = [f"--audit-{key}={value}" for key, value in settings.items()]
    subprocess.run([sys.executable, "-m", "pytest", "audits/", *options], stdout=subprocess.DEVNULL)
    results = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    calls = next(int(part["texts_scored"]) for part in results["provenance"].values() if "texts_scored" in part)
    return results["verdict"], calls


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        write_cases(sys.argv[1] if len(sys.argv) > 1 else None, Path(name, "test.jsonl"))
        for model in ("sound", "unsteady"):
            (verdict, calls), (full_verdict, full_calls) = (
                run(model, each, Path(name)) for each in ("release", "full")
            )
            print(
                f"{model}: release {verdict} after {calls:,} calls, full {full_verdict} after {full_calls:,}: "
                f"{full_calls / calls:.1f} times as many",
                flush=True,
            )
