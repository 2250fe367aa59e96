"""What the gate has to achieve, and whether the study's runs show that it does not."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd
from scipy.stats import binomtest

from benchmarks.validation.ceilings import CEILINGS
from benchmarks.validation.faults import FAULTS, Fault

_CHANCE_OF_A_FALSE_MISS = 0.01
Results = Mapping[str, pd.DataFrame]


class Target(NamedTuple):
    claim: str
    share: float
    is_floor: bool = True


CLEAN_FAILS = Target("A clean model gets `fail`, over a whole run", 0.05, is_floor=False)
CLEAN_PASSES = Target("A clean model gets `pass`, from 1,000 cases", 0.9)
LIMIT_PASSES = Target("A figure at its limit passes", 0.05, is_floor=False)
TWICE_BLOCKS = Target("An overall or per-language fault at twice its limit blocks (`regression` aside)", 0.99)
TWICE_FAILS = Target("Such a fault is called `fail` at 3,000 cases (`regression` too)", 0.9)
SLICE_FAILS = Target("One in a finer slice of 1,000 cases is called `fail`, where any test could", 0.9)
COVERS = Target("A 95% interval covers the truth", 0.93)
AGREES = Target("The real audits give the shortcut's findings and verdict", 1)
FINDS = Target("The real screen finds the planted descriptor, and it fails", 0.9)


class Outcome(NamedTuple):
    target: Target
    where: str
    hits: int
    runs: int
    metric: str | None = None

    @property
    def share(self) -> float:
        return self.hits / self.runs

    @property
    def is_met(self) -> bool:
        return self.share >= self.target.share if self.target.is_floor else self.share <= self.target.share

    @property
    def is_missed(self) -> bool:
        """By more than Monte Carlo error."""
        side = "less" if self.target.is_floor else "greater"
        return bool(binomtest(self.hits, self.runs, self.target.share, side).pvalue < _CHANCE_OF_A_FALSE_MISS)


def outcomes(results: Results) -> Iterator[Outcome]:
    if "clean" in results:
        whole = results["clean"].query("audit == 'whole run'")
        whole = whole.assign(fails=whole.verdict == "fail", passes=whole.verdict == "pass")
        yield from _tally(CLEAN_FAILS, "Clean", whole, "fails", "size")
        yield from _tally(CLEAN_PASSES, "Clean", whole.query("size >= 1000"), "passes", "size")
    for fault in FAULTS:
        if fault.name in results:
            yield from _of_fault(fault, results[fault.name])
    if "intervals" in results:
        yield from _tally(COVERS, "Intervals", results["intervals"], "covers", "setting", "metric", "size")
    if "real" in results:
        agreeing = results["real"].eval("agrees = differing == 0 and real == shortcut")
        yield from _tally(AGREES, "Real audits", agreeing, "agrees", "audit")
    if "search" in results:
        yield from _tally(FINDS, "Real audits", results["search"].eval("fails = real == 'fail'"), "fails", "audit")


def _of_fault(fault: Fault, rows: pd.DataFrame) -> Iterator[Outcome]:
    graded, twice = rows.query("not is_full_slice"), rows.query("leads and strength == 2")
    yield from _tally(COVERS, fault.title, graded, "covers", "metric", "strength", "size")
    yield from _tally(LIMIT_PASSES, fault.title, graded.query("leads and strength == 1"), "passes", "size")
    if fault.blocks_unless_passed:
        yield from _tally(TWICE_BLOCKS, fault.title, twice, "blocks", "size")
    if not fault.is_finer:
        yield from _tally(TWICE_FAILS, fault.title, twice.query("size == 3000"), "fails", "size")
    elif not (ceiling := CEILINGS.get((fault.name, None))) or ceiling() >= SLICE_FAILS.share:
        yield from _tally(SLICE_FAILS, fault.title, twice.query("is_full_slice"), "fails", "size")


def _tally(target: Target, title: str, rows: pd.DataFrame, column: str, *by: str) -> Iterator[Outcome]:
    for values, own in rows.dropna(subset=column).groupby(list(by)):
        setting = dict(zip(by, values, strict=True))
        where = ", ".join([title, *(f"{name} {value}" for name, value in setting.items())])
        yield Outcome(target, where, int(own[column].sum()), len(own), setting.get("metric"))
