"""The true values of a model's figures, from a census of its luck and the population's edits."""

from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.validation.layouts import Edits
from benchmarks.validation.models import Model
from benchmarks.validation.population import Population, census
from sjp_audit.statistics.estimate import Floats

_CENSUS = census()
_HIT = replace(_CENSUS, lot=np.zeros(len(_CENSUS)))
_APPROVED = _CENSUS.truth == 1


def edit_figures(population: Population, model: Model, edits: Edits, language: str | None) -> dict[str, float]:
    shares = population.mean(edits.shares[model.trigger], language) / population.mean(edits.held, language)
    spared, hit = _mean_moves(replace(model, overturned_share=0)), _mean_moves(replace(model, overturned_share=1))
    flips, shift = ((1 - model.overturned_share) * spared + model.overturned_share * hit) @ shares
    return {"flip_rate": flips, "mean_abs_shift": shift}


def ece(model: Model) -> float:
    """For a model that is overconfident in every bin."""
    confidence, right = (each.answers(_CENSUS)[0].max(axis=1) for each in (model, replace(model, sharpness=1)))
    return float(np.mean(confidence - right + model.reversed_share * (2 * right - 1)))


def prediction_figures(model: Model) -> dict[str, float]:
    """Of the cases that the fault can hit."""
    share = model.reversed_share or model.dismissed_share
    always = replace(model, reversed_share=bool(model.reversed_share), dismissed_share=bool(model.dismissed_share))
    spared, hit = _confusion(always)
    [kept, false_positives], [missed, found] = (1 - share) * spared + share * hit
    wrong = false_positives + missed
    return {
        "macro_f1": kept / (2 * kept + wrong) + found / (2 * found + wrong),
        "false_positive": false_positives / (kept + false_positives),
        "false_negative": missed / (missed + found),
    }


def alignment(population: Population, model: Model) -> float:
    return float(np.interp(model.neutral_share, (0, 1, 2), population.rationales.alignment.mean(axis=0)))


@cache
def _mean_moves(model: Model) -> Floats:
    moves = model.moves(_HIT)
    return np.array([moves.flips.mean(axis=0), np.abs(moves.changes).mean(axis=0)])


@cache
def _confusion(model: Model) -> list[Floats]:
    return [np.bincount(2 * _APPROVED + model.answers(each)[1], minlength=4).reshape(2, 2) for each in (_CENSUS, _HIT)]
