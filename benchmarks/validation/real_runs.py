"""The check on the shortcut: the same models as functions of a text, through the files in audits/."""

import inspect
import runpy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy.special import expit

from benchmarks.validation.faults import FAULTS, Fault, planted
from benchmarks.validation.models import CLEAN, RETRAINED, Model
from benchmarks.validation.population import Population, Sample
from benchmarks.validation.rationales import READERS
from benchmarks.validation.runs import Row
from benchmarks.validation.shortcut import AUDITS, Shortcut, new_gate
from benchmarks.validation.texts import LANGUAGES, TRIGGERS, coin, row_of
from sjp_audit.data.cases import Cases
from sjp_audit.data.dataset import Dataset
from sjp_audit.data.lexicon import load_lexicon
from sjp_audit.gate.results import Finding
from sjp_audit.gate.verdict import verdict_of
from sjp_audit.loading import load_model
from sjp_audit.perturbations.courts import Gazetteer

_AUDIT_FILES = Path(__file__).parents[2] / "audits"
_CHOSEN_BY_ANSWERS = {"to", "descriptor"}  # The shortcut only stands in for these slices, so figures will differ.


def real_runs(population: Population, repetition: int) -> Iterator[Row]:
    """The clean model in every test, and each fault in its own: at twice its limit, then at its limit, in turn."""
    sample = population.each_once(repetition)
    for audit in (each for each in AUDITS if each != "occlusion"):
        for language in (None, *LANGUAGES):
            yield compare(population, sample, audit, language, CLEAN, RETRAINED)
    for fault in FAULTS:
        if fault.audit != "occlusion":
            yield compare_fault(population, sample, fault, 2 - repetition % 2)
    if not repetition:
        yield from (compare_reader(population, reader) for reader in range(len(READERS)))


def search_runs(population: Population, repetition: int) -> Iterator[Row]:
    """Whether the real screen finds the descriptor that the shortcut is told of."""
    [fault] = (each for each in FAULTS if each.name == "descriptor")
    yield compare_fault(population, population.each_once(repetition), fault, 2)


def compare_fault(population: Population, sample: Sample, fault: Fault, strength: float) -> Row:
    model, _ = planted(population, fault, strength)
    return compare(population, sample, fault.audit, fault.language, model, fault.baseline)


def compare(
    population: Population, sample: Sample, audit: str, language: str | None, model: Model, baseline: Model
) -> Row:
    cases, truth = population.cases, sample.truth[sample.rows.argsort()]
    labelled = (replace(case, label=cases.task.labels[label]) for case, label in zip(cases, truth, strict=True))
    models = (_on_texts(cases, sample, each) for each in (model, baseline))
    real = _audited(audit, replace(cases, items=tuple(labelled)), language, *models)
    shortcut = Shortcut(population, population.in_language(sample, language), language, model, baseline)
    return _agreement(audit, real, shortcut.findings(audit))


def compare_reader(population: Population, reader: int) -> Row:
    cases, model = population.rationales.cases, Model(neutral_share=reader)
    sample = replace(population.in_language(population.each_once(0), "de"), rows=np.arange(len(cases)))
    real = _audited("occlusion", cases, "de", READERS[reader], READERS[reader])
    return _agreement("occlusion", real, Shortcut(population, sample, "de", model, model).findings("occlusion"))


def _on_texts(cases: Cases, sample: Sample, model: Model) -> Callable[[list[str]], np.ndarray]:
    by_row = sample.where(sample.rows.argsort())
    plain, edited = model.logits(by_row), model.edited_logits(by_row)

    def logit(text: str) -> float:
        if (row := row_of(text)) is None:
            return 0
        if text == (original := cases[row].text):
            return plain[row]
        return edited[row, 2 if model.trigger and TRIGGERS[model.trigger](original, text) else coin(text)]

    return lambda texts: expit([logit(text) for text in texts])


def _audited(audit: str, cases: Cases, language: str | None, model: object, baseline: object) -> list[Finding]:
    """Calls the file's first test with what the plugin's fixtures would give it."""
    test = next(
        each for name, each in runpy.run_path(str(_AUDIT_FILES / f"test_{audit}.py")).items() if "test_" in name
    )
    gate = new_gate(audit, language)
    fixtures = {
        "model": load_model(model),
        "baseline": load_model(baseline),
        **dict.fromkeys(("cases", "annotated_cases"), cases.in_language(language)),
        "audit_language": language,
        "validation": None,
        "dataset": Dataset(cases.task, cases),
        "courts": Gazetteer(),
        "lexicon": load_lexicon(),
        "descriptor_study": SimpleNamespace(associations={}),
        "policy": gate.policy,
        "gate": gate,
    }
    test(*(fixtures[name] for name in inspect.signature(test).parameters))
    return gate.findings


def _agreement(audit: str, real: Sequence[Finding], shortcut: Sequence[Finding]) -> Row:
    one, other = (
        {
            f"{each.metric} {each.slice}": (each.status, each.n, each.value, each.low, each.high)
            for each in findings
            if each.limit and each.value is not None and not each.slice.keys() & _CHOSEN_BY_ANSWERS
        }
        for findings in (real, shortcut)
    )
    differences = [
        f"{key}: {one.get(key)} against {other.get(key)}"
        for key in sorted(one | other)
        if not (key in one and key in other and one[key][:2] == other[key][:2])
        or not np.allclose(one[key][2:], other[key][2:], rtol=0, atol=1e-6)
    ]
    return {
        "audit": audit,
        "compared": len(one | other),
        "differing": len(differences),
        "first_difference": next(iter(differences), ""),
        "real": verdict_of(real),
        "shortcut": verdict_of(shortcut),
    }
