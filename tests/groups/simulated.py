"""Repeated samples from groups whose true figures are known."""

import numpy as np

from sjp_audit.statistics.gaps import Gap
from sjp_audit.statistics.group_figures import MacroF1s, Shares

_APPROVALS = 0.2


def unequal_shares(groups):
    shares = 1 / np.arange(1, groups + 1) ** 1.3
    return shares / shares.sum()


def false_negative_rates(confusion):
    """`confusion` is indexed by group, true class and predicted class."""
    return Shares(confusion[:, 1].sum(axis=1), confusion[:, 1, 0])


def macro_f1s(confusion):
    hits = confusion.diagonal(axis1=1, axis2=2)
    return MacroF1s(confusion.sum(axis=(1, 2)), hits, confusion.sum(axis=2), confusion.sum(axis=1))


def gaps(figure, sizes, false_positives, false_negatives, samples, seed=0):
    """The true gap, and the gap of each sample. `false_negatives` has one rate per group."""
    dismissed = (1 - _APPROVALS) * np.array([1 - false_positives, false_positives])
    chances = np.array([[*dismissed, _APPROVALS * missed, _APPROVALS * (1 - missed)] for missed in false_negatives])
    drawn = np.random.default_rng(seed).multinomial(sizes, chances, size=(samples, len(sizes)))
    true_gap = np.ptp(figure(chances.reshape(-1, 2, 2)).values)
    return true_gap, [Gap(figure(counts.reshape(-1, 2, 2)), sum(sizes)) for counts in drawn]
