"""The model of an earlier run, as far as its scores tell."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sjp_audit.errors import NotAssessable
from sjp_audit.models.base import Decided
from sjp_audit.models.predictions.keys import key_of
from sjp_audit.models.predictions.model import ScoredElsewhere

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("key", "seen", "prediction", "characters_read")


class EarlierRun(ScoredElsewhere):
    """`scores` has the `COLUMNS` of `scores.parquet` and its probabilities."""

    skips_passages = True

    def __init__(self, scores: "pd.DataFrame", provenance: dict[str, str]) -> None:
        # An unseen edit's row repeats the original's answer, which is no answer to its own text.
        self._unseen = set(scores.loc[~scores["seen"], "key"])
        self._read: dict[str, int] = dict(scores[["key", "characters_read"]].dropna().itertuples(index=False))
        seen = scores[scores["seen"]].drop_duplicates("key")
        self._row_of = {key: row for row, key in enumerate(seen["key"])}
        self._predictions = seen["prediction"].to_numpy(dtype=object)
        columns = [name for name in seen.columns if name.startswith("p_")]
        self._probabilities = seen[columns].to_numpy(dtype=np.float64)
        self.classes = [name.removeprefix("p_") for name in columns] or None
        self.provenance = provenance

    def predict(self, texts: list[str]) -> object:
        keys = list(map(key_of, texts))
        if not all(key in self._row_of for key in keys):
            raise NotAssessable(
                "The earlier run did not score these texts: it left out their audit, or had other courts, descriptors, "
                "swaps or exemptions, or another version of sjp-audit. Run it again, or give its model as the baseline."
            )
        rows = [self._row_of[key] for key in keys]
        predictions = self._predictions[rows]
        if self.classes is None:
            return predictions.tolist()
        return Decided(self._probabilities[rows], 1.0 * (predictions[:, None] == np.array(self.classes, dtype=object)))

    def has_met(self, text: str) -> bool:
        return (key := key_of(text)) in self._row_of or key in self._unseen

    def characters_read(self, texts: Sequence[str]) -> list[int]:
        return [int(self._read.get(key_of(text), len(text))) for text in texts]

    def reads_alike(self, original: str, edited: str) -> bool:
        return (key := key_of(edited)) in self._unseen and key not in self._row_of

    def describe_reading(self, texts: Sequence[str]) -> str:
        return "The baseline's answers are those stored by an earlier run, with the threshold and reading it had then."
