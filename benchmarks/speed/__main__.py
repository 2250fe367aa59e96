"""The audit's speed against other ways to the same numbers, side by side. Run it on an idle machine: `make bench`."""

import argparse
import os
import platform
import sys
from pathlib import Path
from time import perf_counter

import attributions
import edit_audits
import material
import short_texts
import torch
import transformers
from ratios import summarize

PARTS = ("chunked", "hierarchical", "short", "attributions")


def processor() -> str:
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="has sjp-fr/ and movie-rationales/")
    parser.add_argument("--models", type=Path, default=Path("models/bench"), help="keeps the models and the export")
    parser.add_argument("--cases", type=int, default=12, help="for the lower-court audit")
    parser.add_argument("--annotated", type=int, default=25, help="for occlusion, as published for one language")
    parser.add_argument("--tokens", type=int, default=180_000, help="the most to encode for occlusion")
    parser.add_argument("--sample", type=int, default=8, help="texts on which a rival is timed")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()

    start = perf_counter()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    print(f"{processor()}, {torch.get_num_threads()} threads")
    print(f"torch {torch.__version__}, Transformers {transformers.__version__}")
    material.build_models(arguments.models)
    french = arguments.data / "sjp-fr"
    cases, annotated = (material.french_cases(french, count) for count in (arguments.cases, arguments.annotated))
    workload = edit_audits.Workload(cases, annotated, arguments.tokens)
    targets = []
    for part in arguments.parts:
        if part == "short":
            targets += short_texts.compare(arguments.models, cases)
        elif part == "attributions":
            targets += attributions.compare(arguments.data / "movie-rationales")
        else:
            targets += edit_audits.compare(part, arguments.models, workload, arguments.sample)
    summarize(targets)
    print(f"\nThis took {(perf_counter() - start) / 60:.1f} minutes.")
    return not all(target.holds for target in targets)


sys.exit(main())
