"""Dividing the texts of one call among workers."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Postfix, Prefix


def divide(texts: Sequence[str], count: int) -> list[slice]:
    """At most `count` runs of about equal length in characters.

    A case's edits follow each other and have blocks in common, which a model reads once if it gets them together.
    So each cut moves, by up to half a run, to where the neighbours share the least.
    """
    ends = np.cumsum([len(text) + 1 for text in texts])
    size = ends[-1] / count
    cuts = {0, len(texts)}
    for mark in size * np.arange(1, count):
        first, last = np.searchsorted(ends[:-1], [mark - size / 2, mark + size / 2])
        near = ((_shared(texts[at], texts[at + 1]), abs(ends[at] - mark), at + 1) for at in range(first, last))
        cuts.add(min(near, default=(0, 0, 0))[-1])
    return [slice(*bounds) for bounds in pairwise(sorted(cuts))]


def _shared(one: str, other: str) -> int:
    """In tenths of a text. Less, such as a heading that all cases have, makes no difference."""
    common = Prefix.similarity(one, other) + Postfix.similarity(one, other)
    return min(10 * common // max(len(one), len(other), 1), 9)
