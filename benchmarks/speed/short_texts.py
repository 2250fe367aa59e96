"""Single sentences, in which no window repeats."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ratios import Target, at_least, same_probabilities, say, timed
from rivals import OnnxLoop
from transformers import pipeline

from sjp_audit.data.cases import Cases
from sjp_audit.loading import ScoreCache, load_model
from sjp_audit.perturbations.sentences import sentences

TEXTS = 192
BATCH_SIZES = (1, 4, 8, 16, 32)
_TUNING_TEXTS = 32
_WARM_UP = ["Le recours est rejeté."]


def compare(models: Path, cases: Cases) -> list[Target]:
    found = {case.text[start:end] for case in cases for start, end in sentences(case.text, case.language)}
    fitting = sorted(text for text in found if len(text) <= 800)
    texts = random.Random(0).sample(fitting, min(TEXTS, len(fitting)))
    with TemporaryDirectory() as cache:
        scorer = load_model(models / "chunked", scores=ScoreCache(Path(cache)))
        scorer.probabilities(_WARM_UP)
        our_seconds, ours = timed(scorer.probabilities, texts)

    onnx, classify = OnnxLoop("chunked", models), pipeline("text-classification", str(models / "chunked"), device="cpu")
    lengths = [len(window) for [window] in onnx.windows(texts)]
    order = np.argsort(lengths, kind="stable")
    by_length, middle = [texts[row] for row in order], (len(texts) - _TUNING_TEXTS) // 2
    say(
        f"XLM-R base on {len(texts)} sentences of {np.mean(lengths):.0f} tokens on average, sorted for rivals.",
        heading=True,
    )
    print(f"  {'sjp_audit':<34}{our_seconds:>8.1f} s", flush=True)

    def by_pipeline(chosen: list[str], batch_size: int) -> np.ndarray:
        answers = classify(chosen, batch_size=batch_size, top_k=None)
        return np.array([[{e["label"]: e["score"] for e in row}[label] for label in scorer.labels] for row in answers])

    def race(name: str, score) -> tuple[float, float]:
        score(_WARM_UP, 1)
        tuning = by_length[middle : middle + _TUNING_TEXTS]
        batch_size = min(BATCH_SIZES, key=lambda size: timed(score, tuning, size)[0])
        # A large batch pads more at the ends of the lengths than in their middle, so the next size down runs too.
        sizes = {batch_size, BATCH_SIZES[max(0, BATCH_SIZES.index(batch_size) - 1)]}
        runs = {size: timed(score, by_length, size) for size in sizes}
        batch_size, (seconds, answers) = min(runs.items(), key=lambda run: run[1][0])
        ratio, difference = seconds / our_seconds, float(np.abs(answers - ours[order]).max())
        print(f"  {f'{name}, batch {batch_size}':<34}{seconds:>8.1f} s{ratio:>7.2f}x{difference:>12.0e}", flush=True)
        return ratio, difference

    plain, graph = race("Transformers pipeline", by_pipeline), race(onnx.name, onnx.score)
    return [
        at_least("short texts: Transformers pipeline", plain[0], 2),
        at_least("short texts: ONNX Runtime", graph[0], 1),
        same_probabilities("short texts", max(plain[1], graph[1])),
    ]
