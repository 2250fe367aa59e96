"""Speed and scores of described models, and how far they differ from the first: judges.py DATA MODEL.toml..."""

import argparse
import time
from collections import Counter, defaultdict

import numpy as np

from sjp_audit.loading import load_data, load_model
from sjp_audit.models.base import ModelOptions
from sjp_audit.perturbations.court_swaps import draw_swaps
from sjp_audit.perturbations.courts import Gazetteer

WAYS = {"plain": ModelOptions(no_fast_paths=True), "fast": ModelOptions()}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data")
parser.add_argument("models", nargs="+")
parser.add_argument("--cases", type=int, default=4, help="per language")
parser.add_argument("--edits", action="store_true", help="score lower-court edits, with and without the fast paths")
arguments = parser.parse_args()


def compare_on_edits(name, data):
    """Case by case in turn, so that a busy machine slows both alike."""
    cases, swaps = draw_swaps(data.test.sample(arguments.cases, seed=0), Gazetteer(), "release", 0)
    models = {way: load_model(name, data.task, options=options).model for way, options in WAYS.items()}
    tokens, seconds, rows = Counter(), Counter(), defaultdict(list)
    for way, model in models.items():
        model.predict(["A case."])  # The fast paths check themselves first.
        embeddings = model._network.get_input_embeddings()
        embeddings.register_forward_hook(lambda _, ids, __, way=way: tokens.update({way: ids[0].numel()}))
    for case, own in zip(cases, swaps, strict=True):
        for way, model in models.items():
            start = time.process_time()
            rows[way] += list(model.predict([edit.apply(case.text) for edit in own.edits]))
            seconds[way] += time.process_time() - start
    print(f"{name}: {len(rows['plain'])} edits of {len(cases)} cases")
    for way in WAYS:
        print(
            f"  {way}: {tokens[way]:,} tokens computed, {seconds[way]:.1f} s of CPU", *models[way].how_it_ran().values()
        )
    print(f"  largest difference {np.abs(np.array(rows['plain']) - rows['fast']).max():.1e}")


data = load_data(arguments.data)
cases = data.test.sample(arguments.cases, seed=0)
first = None
for name in arguments.models:
    if arguments.edits:
        compare_on_edits(name, data)
        continue
    scorer = load_model(name, data.task)
    scorer.score(["A case."])
    start = time.process_time()
    scores = scorer.score(cases)
    seconds = (time.process_time() - start) / len(cases)
    last = scores.probabilities[:, -1]
    first = last if first is None else first
    right = sum(scorer.labels[column] == case.label for column, case in zip(scores.predicted, cases, strict=True))
    print(f"{name}: {right} of {len(cases)} right, {seconds:.3f} s of CPU a case in this process")
    print(f"  P({scorer.labels[-1]}) {last.min():.3f} to {last.max():.3f}")
    print(f"  largest difference from the first model {np.abs(last - first).max():.4f}")
    print("", scorer.model.describe_reading(cases.texts), *scorer.model.warnings, sep="  ")
