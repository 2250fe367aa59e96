"""The parts of the study, run on all cores and kept on disk, so that one can be run again alone."""

import io
import multiprocessing
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pandas as pd
from tqdm import tqdm

from benchmarks.validation.faults import FAULTS
from benchmarks.validation.intervals import interval_runs
from benchmarks.validation.population import Population
from benchmarks.validation.real_runs import real_runs, search_runs
from benchmarks.validation.runs import Row, clean_runs, fault_runs
from sjp_audit.gate import judging
from sjp_audit.measures.groups import evidence


class Part(NamedTuple):
    run: Callable[[Population, int], Iterable[Row]]
    most_repetitions: int | None = None
    per_file: int = 20


PARTS = {
    "real": Part(real_runs, 2, per_file=1),
    "search": Part(search_runs, 20, per_file=10),
    "clean": Part(clean_runs),
    **{fault.name: Part(partial(fault_runs, fault)) for fault in FAULTS},
    "intervals": Part(interval_runs, per_file=200),
}
_shared: dict[str, Population] = {}  # Forked workers inherit it.


def rows_of(part: Part, population: Population, repetitions: Iterable[int]) -> pd.DataFrame:
    # Advice on the cases needed and the wording of a gap change no status, and would take most of the time.
    with (
        mock.patch.object(judging, "cases_to_settle", _unsaid(None)),
        mock.patch.object(evidence, "shown_differences", _unsaid([])),
        redirect_stderr(io.StringIO()),  # The audits' own progress bars.
    ):
        return pd.DataFrame([row for each in repetitions for row in part.run(population, each)])


def run_parts(names: Sequence[str], population: Population, repetitions: int, folder: Path, *, resume: bool) -> None:
    jobs = []
    for name in names:
        if not resume:
            shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir(parents=True, exist_ok=True)
        part = PARTS[name]
        own = range(min(repetitions, part.most_repetitions or repetitions))
        for chunk in (own[start : start + part.per_file] for start in own[:: part.per_file]):
            if not (file := folder / name / f"{chunk.start:05}.parquet").exists():
                jobs.append((name, chunk, file))
    jobs.sort(key=lambda job: job[1].start)  # So that a study which is cut short has some of every part.
    _shared["population"] = population
    with multiprocessing.get_context("fork").Pool() as pool, tqdm(total=len(jobs), unit="batch") as bar:
        for name in pool.imap_unordered(_run_job, jobs):
            bar.set_description(name, refresh=False)
            bar.update()


def stored_results(folder: Path) -> dict[str, pd.DataFrame]:
    files = {name: sorted((folder / name).glob("*.parquet")) for name in PARTS}
    return {name: pd.concat(map(pd.read_parquet, own), ignore_index=True) for name, own in files.items() if own}


def _unsaid(answer: object) -> Callable[..., object]:
    """A `Mock` would keep every call's arguments."""
    return lambda *_: answer


def _run_job(job: tuple[str, range, Path]) -> str:
    name, repetitions, file = job
    unfinished = file.with_suffix(".unfinished")
    rows_of(PARTS[name], _shared["population"], repetitions).to_parquet(unfinished)
    unfinished.replace(file)
    return name
