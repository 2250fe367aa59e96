"""The study's results as Markdown tables."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from benchmarks.validation.ceilings import CEILINGS
from benchmarks.validation.faults import FAULTS, Fault
from benchmarks.validation.runs import SIZES
from benchmarks.validation.targets import COVERS, Outcome, Results, Target, outcomes

Rows = Iterator[Sequence[str]]
_SIZES = [f"{size:,}" for size in SIZES]
_BESIDE_THE_PAPERS = {
    "Lower court insertion": (("courts", 0), ("courts", 1), ("courts", 2), ("late", 2), ("one_court", 2)),
    "Occlusion": (("neutral_text", 0), ("neutral_text", 1), ("neutral_text", 2)),
    "Descriptors' binomial test": (("descriptor", 0), ("descriptor", 2)),
}
_STRENGTH_NAMES = {0: "Clean", 1: "{}, at the limit", 2: "{}, twice"}


def targets(results: Results) -> Rows:
    yield "Target", "Required", "Worst setting", "Settings", "Met"
    by_target: dict[Target, list[Outcome]] = {}
    for outcome in outcomes(results):
        by_target.setdefault(outcome.target, []).append(outcome)
    for target, own in by_target.items():
        worst = (min if target.is_floor else max)(own, key=lambda each: each.share)
        required = f"{'≥' if target.is_floor else '≤'} {target.share:.0%}"
        met = "yes" if worst.is_met else "within Monte Carlo error"
        missed = any(each.is_missed for each in own)
        measured = f"{worst.share:.1%} ({worst.hits} of {worst.runs})"
        yield target.claim, required, measured, str(len(own)), "**no**" if missed else met


def clean(results: Results) -> Rows:
    yield "Lets a clean model through", *_SIZES
    for audit, own in results["clean"].groupby("audit", sort=False):
        name = f"**{audit.capitalize()}**" if " " in audit else f"`{audit}`"
        yield name, *_by_size(own.assign(passes=own.verdict == "pass"), "passes")


def half(results: Results) -> Rows:
    yield "Lets half the limit through", *_SIZES
    for fault in FAULTS:
        if fault.blocks_unless_passed:
            rows = _at(results, fault, 0.5)
            yield fault.title, *_by_size(rows.assign(through=~rows.blocks), "through")


def twice(results: Results) -> Rows:
    yield "Fault at twice its limit", "Audit", "Language", *_SIZES, "1,000 in the slice"
    for fault in FAULTS:
        rows, full = _at(results, fault, 2), results[fault.name].query("leads and is_full_slice")
        cells = _by_size(rows, "fails")
        if fault.blocks_unless_passed:
            cells = [f"{fails} ({blocks})" for fails, blocks in zip(cells, _by_size(rows, "blocks"), strict=True)]
        in_slice = f"{_percent(full.fails.mean())}, at {full['size'].iloc[0]:,}" if len(full) else ""
        yield fault.title, f"`{fault.audit}`", fault.language or "all", *cells, in_slice


def ceilings(results: Results) -> Rows:
    yield "Fault at twice its limit", "The gate", "The best test"
    for (name, size), ceiling in CEILINGS.items():
        rows = results[name].query("leads and strength == 2")
        rows = rows[rows["size"] == size] if size else rows[rows.is_full_slice]
        where = f"{size:,} cases a language" if size else "1,000 cases in the slice"
        yield f"{_fault(name).title}, {where}", _percent(rows.fails.mean()), _percent(ceiling())


def coverage(results: Results) -> Rows:
    yield "Metric", "Settings", "Mean coverage", "Lowest"
    found = pd.DataFrame((each.metric, each.share) for each in outcomes(results) if each.target == COVERS)
    for metric, shares in found.groupby(0)[1]:
        yield f"`{metric}`", str(len(shares)), f"{shares.mean():.1%}", f"{shares.min():.1%}"


def papers(results: Results) -> Rows:
    yield "Procedure", "Model", *_SIZES
    for procedure, models in _BESIDE_THE_PAPERS.items():
        for name, strength in models:
            rows = _at(results, _fault(name), strength)
            cells = zip(*(_by_size(rows, column) for column in ("paper_objects", "fails", "blocks")), strict=True)
            model = _STRENGTH_NAMES[strength].format(_fault(name).title)
            yield procedure, model, *(f"**{paper}** / {fails} / {blocks}" for paper, fails, blocks in cells)


def real(results: Results) -> Rows:
    yield "Through the real audits", "Tests", "Findings compared", "That differ", "Same verdict"
    for part, title in (("real", "Clean and planted models"), ("search", "One descriptor, twice its limit")):
        rows = results[part]
        counts = len(rows), rows.compared.sum(), rows.differing.sum(), (rows.real == rows.shortcut).sum()
        yield title, *(f"{count:,}" for count in counts)


TABLES = {each.__name__: each for each in (targets, clean, half, twice, ceilings, coverage, papers, real)}


def markdown(rows: Iterable[Sequence[str]]) -> str:
    header, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *body))


def _fault(name: str) -> Fault:
    return next(each for each in FAULTS if each.name == name)


def _at(results: Results, fault: Fault, strength: float) -> pd.DataFrame:
    return results[fault.name].query(f"leads and not is_full_slice and strength == {strength}")


def _by_size(rows: pd.DataFrame, column: str) -> list[str]:
    return [_percent(rows[rows["size"] == size][column].astype(float).mean()) for size in SIZES]


def _percent(share: float) -> str:
    """Rounds nothing to never or always."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"
