"""python -m benchmarks.validation [PART ...], or `make validate`."""

import argparse
import sys
from pathlib import Path

from benchmarks.validation.parts import PARTS, run_parts, stored_results
from benchmarks.validation.population import Population
from benchmarks.validation.publish import publish
from benchmarks.validation.tables import markdown, targets
from benchmarks.validation.targets import outcomes

ROOT = Path(__file__).parents[2]
REPETITIONS, CASES_PER_LANGUAGE = 400, 1000


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure how often the gate is wrong. Exits 1 if a target is missed.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"run only these of: {', '.join(PARTS)}")
    parser.add_argument("--repetitions", type=int, default=REPETITIONS)
    parser.add_argument("--french", type=Path, default=ROOT / "../shared/data/sjp-fr", help="real cases, if it exists")
    parser.add_argument("--results", type=Path, default=ROOT / "build/validation", help="where the runs are kept")
    parser.add_argument("--resume", action="store_true", help="keep the runs that are there")
    parser.add_argument("--publish", action="store_true", help="write the tables and curves into docs/")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}. The parts are {', '.join(PARTS)}.")
    if options.repetitions < 1:
        parser.error("--repetitions must be at least 1.")

    chosen = options.parts or list(PARTS)
    if options.publish and (
        absent := [name for name in PARTS if name not in {*chosen, *stored_results(options.results)}]
    ):
        parser.error(f"--publish needs every part, and {absent[0]} has not been run.")

    french = options.french if options.french.exists() else None
    print(f"Editing the cases; the French ones are {'real' if french else 'fictional'}.", file=sys.stderr)
    population = Population(french, CASES_PER_LANGUAGE)
    run_parts(chosen, population, options.repetitions, options.results, resume=options.resume)

    results = stored_results(options.results)
    print(markdown(targets(results)))
    if options.publish:
        publish(results, ROOT / "docs")
    missed = [each for each in outcomes(results) if each.is_missed]
    for each in missed:
        print(f"MISSED  {each.target.claim}: {each.hits} of {each.runs} ({each.where})")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
