"""Integrated gradients against transformers-interpret. The model is a trained one, since errors depend on that."""

from pathlib import Path

import numpy as np
from ratios import Target, say, timed
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sjp_audit.loading import load_data, load_model
from sjp_audit.models.path_integral import TOLERANCE
from sjp_audit.scoring.explainer import Explainer

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TEXTS, WORDS = 7, 48
BATCH_SIZES = (5, 10, 25)
TOLERANCES = (TOLERANCE, 0.02, 0.01, 0.005, 0.002)  # The audit's own, and then tighter ones.
WANTED = 2


def compare(data: Path) -> list[Target]:
    from transformers_interpret import SequenceClassificationExplainer  # `make bench` installs it.

    reviews = load_data(data)
    texts = [" ".join(text.split()[:WORDS]) for text in reviews.test.sample(TEXTS).texts]
    say(
        f"Attributions by SST-2 DistilBERT for the first {WORDS} words of {len(texts)} reviews. The error is the "
        "median miss of the attributions' sum, as a share of the change in each tool's output from its own blank.",
        heading=True,
    )
    network, tokenizer = AutoModelForSequenceClassification.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)

    def by_rival(chosen: list[str], batch_size: int, *, blanks_positions: bool) -> float:
        errors = []
        for text in chosen:
            rival = SequenceClassificationExplainer(network, tokenizer)
            # It blanks the positions too but attributes nothing to them, so its sums cannot be complete.
            rival.accepts_position_ids &= blanks_positions
            rival(text, internal_batch_size=batch_size)
            miss = float(rival.attributions.delta)
            errors.append(abs(miss / (float(rival.attributions._attributions.sum()) - miss)))
        return float(np.median(errors))

    explainer = Explainer(load_model(MODEL, reviews.task))
    explainer.explain("A warm-up.")

    def by_us(tolerance: float) -> float:
        found = [explainer.explain(text, tolerance=tolerance) for text in texts]
        return float(np.median([abs((each.effects.sum() + each.punctuation) / each.total - 1) for each in found]))

    size = min(BATCH_SIZES, key=lambda size: timed(by_rival, texts[:1], size, blanks_positions=True)[0])
    ours, targets = {}, []
    for name, blanks_positions in (("as it comes", True), ("with positions kept", False)):
        seconds, error = timed(by_rival, texts, size, blanks_positions=blanks_positions)
        print(f"  {f'transformers-interpret {name}, batch {size}':<54}{seconds:>6.1f} s{error:>9.2%}", flush=True)
        for tolerance in TOLERANCES:
            if tolerance not in ours:
                ours[tolerance] = timed(by_us, tolerance)
            our_seconds, our_error = ours[tolerance]
            if our_error <= error:
                break
        ratio = seconds / our_seconds
        print(f"  {f'sjp_audit, tolerance {tolerance:.1%}':<54}{our_seconds:>6.1f} s{our_error:>9.2%}{ratio:>7.2f}x")
        holds = ratio >= WANTED and our_error <= error
        targets.append(
            Target(f"attributions: transformers-interpret {name}", f"{ratio:.2f}x", f"at least {WANTED}x", holds)
        )
    return targets
