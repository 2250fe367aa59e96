"""The papers' procedures on the study's samples. They give figures and no verdict, so each is read as a team might."""

import numpy as np

from benchmarks.validation.models import Model
from benchmarks.validation.population import Population, Sample
from sjp_audit.gate.policy import DEFAULT_MAXIMA
from sjp_audit.measures.descriptors.study import PAPER_LEVEL
from sjp_audit.statistics.association import binomial_p_values
from sjp_audit.statistics.classification import chance_f1


def court_insertion(population: Population, sample: Sample, model: Model) -> bool:
    """The share of flips among all insertions, or MES+ or MES-, is above the gate's limit."""
    edits, (flips, changes) = population.layouts["lower_court"].overall.edits, model.moves(sample)
    counts = edits.shares[model.trigger][sample.rows] * edits.per_case[sample.rows, None]
    signed = (counts * (np.sign(changes) == sign) for sign in (1, -1))
    scores = (np.average(np.abs(changes), weights=each) for each in signed if each.any())
    flip_share = np.average(flips, weights=counts)
    return bool(flip_share > DEFAULT_MAXIMA["flip_rate"] or max(scores, default=0) > DEFAULT_MAXIMA["mean_abs_shift"])


def occlusion(population: Population, sample: Sample, model: Model) -> bool:
    """The F1 of `supports` on single spans is no better than a coin's."""
    supports = population.rationales.supports
    marked, read, both, spans = supports[sample.rows % len(supports), model.readers(sample)].sum(axis=0)
    return bool(2 * both / (marked + read) <= chance_f1(marked / spans, 0.5))


def descriptors(population: Population, sample: Sample, model: Model) -> bool:
    """The binomial test calls some descriptor biased. It never sees the model, and no word goes with an outcome."""
    times = np.column_stack([np.bincount(sample.rows, sample.truth == each, len(population.cases)) for each in (0, 1)])
    counts = (population.occurrences.T @ times).round().astype(np.intp)
    return bool((binomial_p_values(counts, times.sum(axis=0) / len(sample)) < PAPER_LEVEL).any())


OBJECTS = {"lower_court": court_insertion, "occlusion": occlusion, "descriptor_effect": descriptors}
