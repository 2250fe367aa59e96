"""Show that a court named only after the first 512 tokens moves a model's score, and that truncation hides it.

python examples/late_court.py models/minilm-head ../shared/data/sjp-fr
"""

import argparse

import numpy as np

from sjp_audit.loading import load_data, load_model
from sjp_audit.measures.lower_court import insert_lower_courts
from sjp_audit.models.base import ModelOptions
from sjp_audit.perturbations.courts import Gazetteer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="Transformers folder")
    parser.add_argument("data")
    parser.add_argument("--cases", type=int, default=60, help="cases per language to edit (default: 60)")
    arguments = parser.parse_args()

    data, courts = load_data(arguments.data), Gazetteer()
    whole = load_model(arguments.model, data.task)
    truncated = load_model(arguments.model, data.task, options=ModelOptions(long_text="truncate"))
    window_end = dict(zip(data.test, truncated.model.characters_read(data.test.texts), strict=True))
    late = data.test.where(lambda case: (own := courts.find(case)) and own.mentions[0].start >= window_end[case])
    print(f"{len(late)} of {len(data.test)} cases first name their lower court after the model's window.")

    for name, model in (("Read whole", whole), ("Truncated", truncated)):
        effect = insert_lower_courts(model, late.sample(arguments.cases), depth="quick")
        shift = effect.trials.shift
        print(
            f"{name}: {np.count_nonzero(shift)} of {len(shift)} swaps move the score, by {shift.mean():.4f} on average "
            f"and {shift.max():.4f} at most; {effect.trials.flipped.sum()} flip the prediction; "
            f"{effect.unseen.value:.0%} of the cases are counted as unseen."
        )


if __name__ == "__main__":
    main()
