"""Scoring edits in lower precision, and again in float32 wherever rounding could change a label or a sign."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from sjp_audit.scoring.scorer import Scorer, Scores
from sjp_audit.statistics.estimate import Flags, Floats, Integers

SAMPLE = 32  # Edits that are scored both ways, to measure the rounding error.
_FEWEST_EDITS = 4 * SAMPLE  # With fewer, the sample costs more than the rest saves.
_MARGIN = 3  # A call is close within this many times the largest error seen.
_FLOAT32_ERROR = 1e-5
_MOST_CLOSE_CALLS = 0.25  # With a larger share, scoring twice is slower than float32 alone.


def score_edits(model: Scorer, texts_at: Callable[[Integers], Iterable[str]], originals: Floats) -> Scores:
    """`originals` has, for each edit, the exact probabilities of the text that it changed."""
    rows = np.arange(len(originals))

    def score(scorer: Scorer, chosen: Integers) -> Scores:
        return scorer.score(texts_at(chosen), total=len(chosen))

    if model.rough is None or len(rows) < _FEWEST_EDITS:
        return score(model, rows)
    again = np.random.default_rng(0).choice(rows, SAMPLE, replace=False)
    rough = score(model.rough, again).probabilities
    error = _largest_error(rough, score(model, again).probabilities)
    close = _is_close(rough, originals[again], model.thresholds, _MARGIN * error)
    # Where bfloat16 stepped aside, the sample bounds nothing: another worker or a later run may round the rest.
    if error < _FLOAT32_ERROR or close.mean() > _MOST_CLOSE_CALLS:
        return score(model, rows)

    rough, predicted = score(model.rough, rows)
    probabilities, is_exact = rough.copy(), np.zeros(len(rows), dtype=bool)
    while len(again):  # Each round may show a larger error, which makes more calls close.
        probabilities[again], predicted[again] = score(model, again)
        is_exact[again] = True
        error = _largest_error(rough[is_exact], probabilities[is_exact])
        again = np.flatnonzero(_is_close(rough, originals, model.thresholds, _MARGIN * error) & ~is_exact)
    return Scores(probabilities, predicted)


def _largest_error(rough: Floats, exact: Floats) -> float:
    """In the log-odds of any two labels, which bounds that of one label against the rest."""
    return float(np.ptp(_log(rough) - _log(exact), axis=1).max())


def _is_close(rough: Floats, originals: Floats, thresholds: Sequence[float], bound: float) -> Flags:
    """To a tie of the likeliest labels, to a threshold, or to where the text stood before the edit."""
    second, first = np.sort(_log(rough), axis=1)[:, -2:].T
    odds = _log_odds(rough)
    marks = [_log_odds(originals), *(np.log(each / (1 - each)) for each in thresholds)]
    return np.asarray((first - second <= bound) | np.any([np.abs(odds - mark) <= bound for mark in marks], axis=(0, 2)))


def _log_odds(probabilities: Floats) -> Floats:
    """The rest is added up, since one minus a probability near one has lost its digits."""
    return _log(probabilities) - _log(probabilities @ (1 - np.eye(probabilities.shape[1])))


def _log(probabilities: Floats) -> Floats:
    return np.asarray(np.log(probabilities.clip(np.finfo(np.float64).tiny)))
