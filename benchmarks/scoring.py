"""Time the scorer against a plain Transformers loop on the texts of one lower-court audit.

python benchmarks/scoring.py models/minilm-head ../shared/data/sjp-fr
"""

import argparse
from time import perf_counter

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sjp_audit.loading import load_data, load_model
from sjp_audit.measures.lower_court import insert_lower_courts


@torch.inference_mode()
def plain_loop(network, tokenizer, texts: list[str], batch_size: int) -> np.ndarray:
    """The same chunks and the same pooling, sorted by length, for a model with one special token at each end."""
    room = tokenizer.model_max_length - 2
    chunks = [
        (number, tokens[start : start + room], len(tokens))
        for number, tokens in enumerate(tokenizer(texts, add_special_tokens=False, verbose=False).input_ids)
        for start in range(0, len(tokens), room)
    ]
    chunks.sort(key=lambda chunk: len(chunk[1]))
    logits = torch.zeros(len(texts), network.config.num_labels)
    for start in range(0, len(chunks), batch_size):
        batch = chunks[start : start + batch_size]
        ids = [[tokenizer.cls_token_id, *part, tokenizer.sep_token_id] for _, part, _ in batch]
        outputs = network(**tokenizer.pad({"input_ids": ids}, return_tensors="pt")).logits
        for (number, part, length), output in zip(batch, outputs, strict=True):
            logits[number] += output * len(part) / length
    return logits.softmax(1).numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="Transformers folder whose labels are in the data's order")
    parser.add_argument("data")
    parser.add_argument("--cases", type=int, default=10)
    arguments = parser.parse_args()

    cases = load_data(arguments.data).test.sample(arguments.cases)
    texts = []
    insert_lower_courts(load_model(lambda batch: texts.extend(batch) or [0.5] * len(batch)), cases)

    scorer = load_model(arguments.model)
    start = perf_counter()
    ours = scorer.probabilities(texts)
    our_time = perf_counter() - start
    print(f"sjp_audit: {len(texts)} texts in {our_time:.1f} s")

    network = AutoModelForSequenceClassification.from_pretrained(arguments.model).eval()
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    for batch_size in (1, 4, 16):
        start = perf_counter()
        theirs = plain_loop(network, tokenizer, texts, batch_size)
        seconds = perf_counter() - start
        print(
            f"Transformers, batch {batch_size}: {seconds:.1f} s, {seconds / our_time:.2f} times as long; "
            f"probabilities within {abs(theirs - ours).max():.0e}"
        )


if __name__ == "__main__":
    main()
