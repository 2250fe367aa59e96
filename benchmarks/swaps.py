"""How many cases get a nationality or place swap, how fast, and a seeded sample of the edits to read.

python benchmarks/swaps.py ../shared/data/sjp-fr/test.parquet [--sample 40] [--kind place] [--seed 0]
"""

import argparse
import time
from random import Random

from sjp_audit.data.cases import Case, Cases
from sjp_audit.loading import load_data
from sjp_audit.measures.excerpts import excerpt_of
from sjp_audit.perturbations.swaps import find_swappables
from sjp_audit.perturbations.swaps.swappable import Swappable

KINDS = ("nationality", "place")
CONTEXT = 40


def show(case: Case, fact: Swappable, seed: int) -> None:
    edit = fact.edit(Random(case.lot(seed)).choice(fact.targets))
    print(f"## {case.key}: {fact.kind}, {edit.name}")
    for each in (excerpt_of(case, edit, place) for place in edit.places):
        print(f"{each.before[-CONTEXT:]}[{each.removed}>{each.inserted}]{each.after[:CONTEXT]}")


def report(cases: Cases, options: argparse.Namespace) -> None:
    started = time.process_time()
    found = [(case, fact) for case in cases for fact in find_swappables(case)]
    each = (time.process_time() - started) / len(cases)
    print(f"{cases[0].language}: {len(cases)} cases, {each * 1000:.1f} ms of CPU a case for all kinds")
    for kind in [options.kind] if options.kind else KINDS:
        reached = sorted((pair for pair in found if pair[1].kind == kind), key=lambda pair: pair[0].lot(options.seed))
        print(f"{kind}: {len(reached)} cases ({len(reached) / len(cases):.0%})")
        for case, fact in reached[: options.sample]:
            show(case, fact, options.seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("--sample", type=int, default=0, help="cases to print per language and kind")
    parser.add_argument("--kind", choices=KINDS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    cases = load_data(options.table).test
    for language in cases.languages:
        report(cases.in_language(language), options)


if __name__ == "__main__":
    main()
