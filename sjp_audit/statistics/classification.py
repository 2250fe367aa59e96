"""Scores of predicted against true classes."""

import numpy as np

from sjp_audit.statistics.estimate import Estimate, Floats, Integers, Interval
from sjp_audit.statistics.means import bounded_mean

_DRAWS = 4000


def class_f1(is_true: Integers, is_predicted: Integers) -> Estimate:
    """F1 of one class. It is 2J / (1 + J), and the Jaccard index J is a binomial share, so the interval is exact."""
    return f1_from_jaccard(bounded_mean((is_true & is_predicted)[(is_true | is_predicted) == 1]), len(is_true))


def f1_from_jaccard(jaccard: Estimate, case_count: int) -> Estimate:
    """`jaccard` rests on those of the `case_count` cases in which the class is true or predicted."""
    f1 = jaccard.mapped(lambda share: 2 * share / (1 + share))
    if (bounds := f1.bounds) is None:
        return Estimate(None, case_count)
    return Estimate(f1.value, case_count, lambda tail, cases: bounds(tail, max(1, round(f1.n * cases / case_count))))


def chance_f1(true_share: float, guessed_share: float) -> float:
    """The F1 of guessing a class at random, for `guessed_share` of the instances."""
    return 2 * true_share * guessed_share / (true_share + guessed_share)


def macro_f1(truth: Integers, predicted: Integers) -> Estimate:
    """Mean F1 over the classes that occur in `truth`; undefined for fewer than two.

    The interval comes from Dirichlet draws of the confusion matrix, with half a mistake added to each class for the
    lower end and half a hit for the upper. A bootstrap would give two cases without a mistake the interval [1, 1].
    """
    classes = np.unique(truth)
    if len(classes) < 2:
        return Estimate(None, len(truth))
    pseudo_cases = np.column_stack([np.tile(classes, 2), np.concatenate([classes, np.roll(classes, 1)])])
    cells, cell_of = distinct_rows(np.vstack([np.column_stack([truth, predicted]), pseudo_cases]))
    counts = np.bincount(cell_of[: len(truth)], minlength=len(cells))
    prior = np.bincount(cell_of[len(truth) :], minlength=len(cells)) / 2
    is_hit = cells[:, 0] == cells[:, 1]
    in_row, in_column = (cells[:, [side]] == classes for side in (0, 1))
    hits, involved = (in_row & in_column) * 2.0, in_row * 1.0 + in_column

    def quantile(weights: Floats, level: float) -> float:
        draws = np.random.default_rng(0).gamma(weights, size=(_DRAWS, len(cells)))
        return float(np.quantile((draws @ hits / (draws @ involved)).mean(axis=1), level))

    def bounds(tail: float, cases: int) -> Interval:
        scaled = counts * cases / len(truth)
        return Interval(quantile(scaled + prior * ~is_hit, tail), quantile(scaled + prior * is_hit, 1 - tail))

    return Estimate(float((counts @ hits / (counts @ involved)).mean()), len(truth), bounds)


def distinct_rows(rows: Integers) -> tuple[Integers, Integers]:
    """`np.unique` over rows of class numbers, with its inverse. As one number each, they sort ten times faster."""
    shape = (rows.max() + 1,) * rows.shape[1]
    codes, inverse = np.unique(np.ravel_multi_index(tuple(rows.T), shape), return_inverse=True)
    return np.column_stack(np.unravel_index(codes, shape)), inverse


def chance_macro_f1(truth: Integers) -> float:
    """The highest macro-F1 of a guess that ignores the text.

    Guessing a class of share p with probability q gives it an F1 of 2pq / (p + q). The sum of these is concave and
    peaks at q = p, where it is 1, however unbalanced the classes are.
    """
    return 1 / max(len(np.unique(truth)), 2)
