"""One repetition of a part of the study, as rows of a table."""

from collections.abc import Iterator, Sequence

from benchmarks.validation import papers
from benchmarks.validation.faults import STRENGTHS, Fault, planted, size_with_full_slice
from benchmarks.validation.models import CLEAN, RETRAINED
from benchmarks.validation.population import Population
from benchmarks.validation.shortcut import AUDITS, Shortcut
from benchmarks.validation.texts import LANGUAGES
from sjp_audit.gate.verdict import verdict_of

SIZES = (27, 300, 1000, 3000)
CURVE_REPETITIONS = 100  # Families are slow, so they get no more at the strengths that no target is about.
Row = dict[str, object]


def clean_runs(population: Population, repetition: int, sizes: Sequence[int] = SIZES) -> Iterator[Row]:
    """Every gating audit with all its findings, over all cases and in each language, against a retrained baseline."""
    for size in sizes:
        sample = population.draw(size, repetition)
        tests = [
            Shortcut(population, population.in_language(sample, language), language, CLEAN, RETRAINED)
            for language in (None, *LANGUAGES)
        ]
        findings = {audit: [each for test in tests for each in test.findings(audit)] for audit in AUDITS}
        findings["whole run"] = [each for own in findings.values() for each in own]
        for audit, own in findings.items():
            yield {"size": size, "audit": audit, "verdict": verdict_of(own), "findings": len(own)}


def fault_runs(
    fault: Fault,
    population: Population,
    repetition: int,
    sizes: Sequence[int] = SIZES,
    strengths: Sequence[float] = STRENGTHS,
) -> Iterator[Row]:
    """The test that the fault lies in. A row for each figure that it is in."""
    if repetition >= CURVE_REPETITIONS and not fault.blocks_unless_passed:
        strengths = [each for each in strengths if each in (1, 2)]
    cells = [(size, strengths, False) for size in sizes]
    if fault.is_finer:
        cells.append((size_with_full_slice(population, fault), [2], True))
    slice = ({"language": fault.language} if fault.language else {}) | fault.slice
    for size, own_strengths, is_full_slice in cells:
        sample = population.in_language(population.draw(size, repetition), fault.language)
        for strength in own_strengths:
            model, truths = planted(population, fault, strength)
            test = Shortcut(population, sample, fault.language, model, fault.baseline, fault.slice)
            findings = test.findings(fault.audit)
            own = {each.metric: each for each in findings if each.slice == slice and each.metric in truths}
            paper = papers.OBJECTS.get(fault.audit)
            run = {
                "size": size,
                "strength": strength,
                "is_full_slice": is_full_slice,
                "blocks": verdict_of(findings) != "pass",
                "fails": any(each.status == "fail" for each in own.values()),
                "paper_objects": paper(population, sample, model) if paper else None,
            }
            for place, (metric, truth) in enumerate(truths.items()):
                found = own.get(metric)
                yield run | {
                    "metric": metric,
                    "leads": place == 0,
                    "passes": bool(found and found.status == "pass"),
                    "covers": found.low <= truth <= found.high if found and found.low is not None else None,
                    "n": found.n if found else 0,
                }
